"""Groups incoming documents into batches of about equal size."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

from corpusdb.ingest.decision import Decision
from corpusdb.ingest.deduplication import DuplicateDetector
from corpusdb.ingest.entry import Entry
from corpusdb.ingest.source_index import IngestContext
from corpusdb.ingest.summary import IngestSummary
from corpusdb.readers import DocumentStream, Failure, Skipped
from corpusdb.readers.document import EMPTY_TABLE_REASON
from corpusdb.store.sources import split_source

BATCH_BYTES = 4 << 20
# Ctrl-C takes effect between batches, and some formats are slow to read.
_MAX_BATCH_SECONDS = 1
# The approximate memory use of a document, excluding its text.
_BYTES_PER_ENTRY = 600


@dataclass
class DocumentBatch:
    entries: list[Entry] = field(default_factory=list)
    texts: list[bytes] = field(default_factory=list)  # per entry; emptied by tokenization
    decisions: list[Decision] = field(default_factory=list)  # per entry, if they were deferred
    problems: list[Failure | Skipped] = field(default_factory=list)
    unchanged_count: int = 0
    byte_count: int = 0
    progress_amount: int = 0
    start_time: float = field(default_factory=time.monotonic)

    def filter_entries(self, mask: Sequence[bool]) -> None:
        self.entries = list(compress(self.entries, mask))
        self.texts = list(compress(self.texts, mask))
        self.decisions = list(compress(self.decisions, mask))


def read_batches(
    reading: DocumentStream, context: IngestContext, summary: IngestSummary
) -> Iterator[DocumentBatch]:
    """Batch the documents of `reading`, and record their files in `context.sources`."""
    sources, duplicates = context.sources, DuplicateDetector()
    batch, offset = DocumentBatch(), 0

    def add_problem(problem: Failure | Skipped) -> None:
        batch.problems.append(problem)
        if isinstance(problem, Failure):
            sources.failed_files.add(split_source(problem.source)[0])
        elif problem.reason == EMPTY_TABLE_REASON:
            sources.read_counts[problem.source] += 0

    for item in reading:
        batch.byte_count += _BYTES_PER_ENTRY
        date_failure = None
        if isinstance(item, Failure) and item.undated_document:
            date_failure, item = Failure(item.source, item.cause, item.line), item.undated_document
        if isinstance(item, Failure | Skipped):
            add_problem(item)
            continue
        text, item.text = item.text.encode(), ""
        entry = Entry.from_document(item, text, context.prefix)
        entry.date_failure = date_failure
        sources.read_counts[entry.file] += 1
        result = duplicates.check_entry(entry)
        if isinstance(result, Failure):
            add_problem(date_failure or result)
        elif result == "duplicate":
            batch.unchanged_count += 1
        else:
            summary.record_date(item)
            batch.entries.append(entry)
            batch.texts.append(text)
            batch.byte_count += len(text)
        is_full = batch.byte_count >= BATCH_BYTES
        if is_full or time.monotonic() > batch.start_time + _MAX_BATCH_SECONDS:
            batch.progress_amount, offset = reading.bytes_read - offset, reading.bytes_read
            yield batch
            batch = DocumentBatch()
    batch.progress_amount = reading.bytes_read - offset
    yield batch


def batch_decisions(decisions: Iterable[tuple[Decision, bytes]]) -> Iterator[DocumentBatch]:
    """Batch deferred documents, given with their texts. Progress is counted in documents."""
    batch = DocumentBatch()
    for decision, text in decisions:
        batch.entries.append(decision.entry)
        batch.texts.append(text)
        batch.decisions.append(decision)
        batch.byte_count += _BYTES_PER_ENTRY + len(text)
        batch.progress_amount += 1
        if batch.byte_count >= BATCH_BYTES:
            yield batch
            batch = DocumentBatch()
    if batch.entries:
        yield batch
