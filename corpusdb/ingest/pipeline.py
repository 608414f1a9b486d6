"""An ingest: one thread reads, workers tokenize, and the caller's thread writes.

New documents stream through in a first pass. Those that may be versions of stored ones are
deferred, reconciled once all input has been read, and written in a second pass.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import sqlalchemy as sa

from corpusdb.ingest.batching import DocumentBatch, batch_decisions, read_batches
from corpusdb.ingest.decision import Decision, Reconciliation
from corpusdb.ingest.deferred import DeferredDocuments
from corpusdb.ingest.prefetch import prefetch_batches
from corpusdb.ingest.reconciliation import reconcile_documents
from corpusdb.ingest.record_updates import apply_reconciliation, changes_records
from corpusdb.ingest.removal import prune_forms, remove_documents
from corpusdb.ingest.source_index import IngestContext, SourceIndex
from corpusdb.ingest.stored_documents import DocumentLookup
from corpusdb.ingest.summary import IngestSummary
from corpusdb.ingest.target import IngestTarget
from corpusdb.ingest.tokenization import TextBatch, TokenizedBatch, tokenize_batch
from corpusdb.ingest.triage import Triage
from corpusdb.ingest.vocabulary import FormResolver
from corpusdb.ingest.writer import write_documents
from corpusdb.progress import show_progress
from corpusdb.readers import DocumentStream
from corpusdb.runs.query_stems import update_query_stem_flags
from corpusdb.stemming.configuration import GIVEN_METHOD
from corpusdb.store.connection import Store
from corpusdb.store.corpora import CorpusRecord, find_corpus, mark_changed
from corpusdb.store.schema import decade_sizes
from corpusdb.store.vacuum import request_vacuum
from corpusdb.workers import Workers

# The text stored by one transaction: more is cheaper per token, and takes more memory.
MIN_BLOCK_BYTES = 16 << 20
MAX_BLOCK_BYTES = range(56 << 20, 256 << 20)

type _BatchPair = tuple[DocumentBatch, TokenizedBatch]


@dataclass
class Ingest:
    store: Store
    target: IngestTarget
    workers: Workers
    prefix: str
    replace: bool
    summary: IngestSummary

    def run(self, reading: DocumentStream) -> None:
        with self.store.begin_read() as connection:
            corpus = find_corpus(connection, self.target.name)
            self._context = self.build_context(connection, corpus, reading)
        # While the corpus has only this ingest's documents, nothing stored can conflict.
        self._is_sole_writer = corpus is None
        self._last_revision: int | None = None
        self._triage = Triage(self._context)
        self._resolver = FormResolver(self.target.stemming, self.workers)
        self._deferred = DeferredDocuments()
        with closing(self._deferred):
            self._write_batches(self._read_new_documents(reading), reading.total_bytes)
            if not self._is_sole_writer and (pending := self._reconcile_deferred()):
                batches = batch_decisions(self._deferred.read_texts(pending))
                self._write_batches(batches, len(pending))
        self._finish_writing()

    def build_context(
        self, connection: sa.Connection, corpus: CorpusRecord | None, reading: DocumentStream
    ) -> IngestContext:
        lookup = DocumentLookup(connection, corpus.id) if corpus else None
        sources = SourceIndex(reading.containers, lookup)
        return IngestContext(sources, self.summary.document_ids, self.prefix, self.replace)

    def _read_new_documents(self, reading: DocumentStream) -> Iterator[DocumentBatch]:
        """Skip stored documents before tokenization; the writer checks again under its lock."""
        for batch in read_batches(reading, self._context, self.summary):
            with self.store.begin_read() as connection:
                corpus = find_corpus(connection, self.target.name)
                mask = self._triage_batch(connection, corpus, batch, batch.texts.__getitem__)
            batch.filter_entries(mask)
            yield batch

    def _triage_batch(
        self,
        connection: sa.Connection,
        corpus: CorpusRecord | None,
        batch: DocumentBatch,
        get_text: Callable[[int], bytes],
    ) -> list[bool]:
        """Return a mask of the new entries. The others are counted, deferred or reported."""
        corpus = None if self._is_sole_writer else corpus
        verdicts = self._triage.classify_entries(connection, corpus, batch.entries)
        mask = [verdict == "add" for verdict in verdicts]
        for index, (entry, verdict) in enumerate(zip(batch.entries, verdicts, strict=True)):
            if verdict == "keep":
                batch.unchanged_count += 1
            elif verdict == "defer":
                self._deferred.add_entry(entry, get_text(index))
            elif entry.date_failure:
                batch.problems.append(entry.date_failure)
                self._context.sources.failed_files.add(entry.file)
                mask[index] = False
        return mask

    def _reconcile_deferred(self) -> dict[int, Decision]:
        """Apply the changes that need no tokenizing; return the others by entry index."""
        with self.store.begin_read() as connection:
            if (corpus := find_corpus(connection, self.target.name)) is None:
                if self._deferred.entries:
                    raise self.target.build_conflict_error("removed all")
                return {}
            result, pending = self._plan_changes(DocumentLookup(connection, corpus.id))
        if changes_records(result):
            with self.store.begin_write() as connection:
                if (current := self.target.open_corpus(connection)) != corpus:
                    result, pending = self._plan_changes(DocumentLookup(connection, current.id))
                apply_reconciliation(connection, current, result)
                update_query_stem_flags(self.store, connection, current.name)
        self.summary.record_reconciliation(self._deferred.entries, result)
        return pending

    def _plan_changes(self, lookup: DocumentLookup) -> tuple[Reconciliation, dict[int, Decision]]:
        result = reconcile_documents(lookup, self._deferred.entries, self._context)
        decisions = enumerate(result.decisions)
        pending = {index: decision for index, decision in decisions if decision.needs_tokenizing}
        return result, pending

    def _write_batches(self, batches: Iterator[DocumentBatch], progress_total: int) -> None:
        pairs, limits = self._tokenize_batches(batches), (MIN_BLOCK_BYTES, MAX_BLOCK_BYTES)
        with (
            show_progress(f"Ingesting into {self.target.name}", progress_total or None) as advance,
            prefetch_batches(pairs, lambda pair: pair[0].byte_count, *limits) as groups,
            ThreadPoolExecutor(1) as checkpointer,
        ):
            for group in groups:
                if nonempty := [pair for pair in group if pair[0].entries]:
                    with self.store.begin_write(is_durable=False) as connection:
                        self.store.backend.defer_checkpoint(connection)
                        self._write_group(connection, nonempty)
                    checkpointer.submit(self.store.backend.run_checkpoint, self.store.engine)
                for batch, _ in group:
                    self.summary.unchanged += batch.unchanged_count
                    self.summary.record_problems(batch.problems)
                    advance(batch.progress_amount)
                group.clear()  # free the batches before waiting for the next group
                nonempty.clear()

    def _tokenize_batches(self, batches: Iterator[DocumentBatch]) -> Generator[_BatchPair]:
        submitted: deque[DocumentBatch] = deque()

        def detach_texts(batch: DocumentBatch) -> TextBatch:
            submitted.append(batch)
            texts, batch.texts, annotations = batch.texts, [], None
            if self.target.stemming.method == GIVEN_METHOD:
                annotations = [entry.document.annotations or [] for entry in batch.entries]
                for decision in batch.decisions:
                    decision.entry.document.annotations = None  # decisions outlive the batch
            return TextBatch(texts, annotations)

        task = partial(tokenize_batch, self.target.stemming)
        for tokenized in self.workers.map_tasks(task, map(detach_texts, batches)):
            yield submitted.popleft(), tokenized

    def _write_group(self, connection: sa.Connection, group: list[_BatchPair]) -> None:
        """Check the entries again under the write lock, and store the remaining as one block."""
        self._is_sole_writer &= self._read_revision(connection) == self._last_revision
        corpus = self.target.open_corpus(connection)
        entries, tokenized_batches, replaced_ids = [], [], []
        for batch, tokenized in group:
            if batch.decisions:
                mask = self._confirm_decisions(DocumentLookup(connection, corpus.id), batch)
            else:
                mask = self._triage_batch(connection, corpus, batch, tokenized.get_text)
                self.summary.added += sum(mask)
            batch.filter_entries(mask)
            entries += batch.entries
            tokenized_batches.append(tokenized.select_documents(np.array(mask)))
            replaced_ids += [decision.stored.id for decision in batch.decisions if decision.stored]
        if not entries:
            return
        form_ids = remove_documents(connection, corpus, replaced_ids) if replaced_ids else None
        ids, token_count = write_documents(
            connection, corpus, self._resolver, entries, tokenized_batches
        )
        self._context.claimed_ids.update(ids.tolist())
        if form_ids is not None:
            prune_forms(connection, corpus, form_ids)
        mark_changed(connection, corpus.id)
        update_query_stem_flags(self.store, connection, corpus.name)
        self._last_revision = self._read_revision(connection)
        self.summary.tokens += token_count
        for tokenized in tokenized_batches:
            self.summary.long_runs += int(tokenized.skipped_counts.sum())

    def _confirm_decisions(self, lookup: DocumentLookup, batch: DocumentBatch) -> list[bool]:
        """Return a mask of the decisions whose documents no other ingest has changed since."""
        rows = lookup.find_by_name([entry.name for entry in batch.entries])
        mask = []
        for decision in batch.decisions:
            entry, stored, row = decision.entry, decision.stored, rows.get(decision.entry.name)
            expected = stored and (stored.id, stored.text_digest)
            is_valid = expected == (row and (row.id, row.text_digest))
            mask.append(is_valid)
            if is_valid:
                self.summary.record_decision(decision)
                if decision.action == "replace":
                    request_vacuum(lookup.connection)
            elif row and row.digest == entry.compute_digest(entry.name):
                batch.unchanged_count += 1
                self._context.claimed_ids.add(row.id)
            else:
                cause = f"another program changed {entry.name!r} during this ingest: run it again."
                batch.problems.append(entry.build_failure(cause))
        return mask

    def _read_revision(self, connection: sa.Connection) -> int | None:
        corpus = find_corpus(connection, self.target.name)
        return corpus.revision if corpus else None

    def _finish_writing(self) -> None:
        """Make the blocks durable, and update the statistics if they were a large change."""
        if self._last_revision is None:
            return
        with self.store.begin_write() as connection:
            if corpus := find_corpus(connection, self.target.name):
                mark_changed(connection, corpus.id)  # an empty transaction would flush nothing
            total = connection.scalar(sa.select(sa.func.sum(decade_sizes.c.token_count))) or 0
            if self.summary.tokens > total / 10:
                self.store.backend.refresh_statistics(connection)
