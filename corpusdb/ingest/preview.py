"""A dry run: what an ingest would do with each document."""

from typing import TYPE_CHECKING

from corpusdb.ingest.batching import read_batches
from corpusdb.ingest.entry import Entry
from corpusdb.ingest.pipeline import Ingest
from corpusdb.ingest.reconciliation import reconcile_documents
from corpusdb.ingest.stored_documents import DocumentLookup
from corpusdb.ingest.triage import Triage
from corpusdb.progress import show_progress
from corpusdb.readers import DocumentStream
from corpusdb.store.corpora import find_corpus

if TYPE_CHECKING:
    import pandas as pd

_EXCERPT_WORD_COUNT = 8


def build_preview(ingest: Ingest, reading: DocumentStream) -> pd.DataFrame:
    """A row per dated document in the order read, then one per document that would be removed."""
    import pandas as pd

    summary, rows = ingest.summary, list[list[str | None]]()
    deferred: list[Entry] = []
    deferred_rows: list[list[str | None]] = []
    with (
        ingest.store.begin_read() as connection,
        show_progress("Reading", reading.total_bytes) as advance,
    ):
        corpus = find_corpus(connection, ingest.target.name)
        context = ingest.build_context(connection, corpus, reading)
        triage = Triage(context)
        for batch in read_batches(reading, context, summary):
            verdicts = triage.classify_entries(connection, corpus, batch.entries)
            for entry, text, verdict in zip(batch.entries, batch.texts, verdicts, strict=True):
                excerpt = " ".join(
                    text[:1000].decode(errors="ignore").split()[:_EXCERPT_WORD_COUNT]
                )
                document, entry.document.annotations = entry.document, None
                rows.append([document.name, document.date, document.date_origin, verdict, excerpt])
                if verdict not in ("add", "keep"):
                    deferred.append(entry)
                    deferred_rows.append(rows[-1])
                elif entry.date_failure:
                    batch.problems.append(entry.date_failure)
                    context.sources.failed_files.add(entry.file)
            summary.record_problems(batch.problems)
            advance(batch.progress_amount)
        if corpus:
            result = reconcile_documents(DocumentLookup(connection, corpus.id), deferred, context)
            for row, decision in zip(deferred_rows, result.decisions, strict=True):
                document = decision.entry.document
                row[1:4] = document.date, document.date_origin, decision.action
                if decision.failure:
                    summary.record_problems([decision.failure])
            summary.missing = result.missing_count
            rows += [[old.name, old.date, old.date_origin, "remove", ""] for old in result.removed]
    columns = ["name", "date", "dated_by", "action", "first_words"]
    return pd.DataFrame([row for row in rows if row[1]], columns=columns)
