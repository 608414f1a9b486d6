"""Derives a corpus's tokens, counts and index again from its stored text, in one transaction.

This upgrades a corpus whose word rules or stemmer are out of date, and repairs a damaged one.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers, iter_batch_slices
from corpusdb.ingest.entry import compute_document_digest
from corpusdb.ingest.recovery import StoredText, TextRecovery
from corpusdb.ingest.removal import prune_vocabulary
from corpusdb.ingest.tokenization import TextBatch, TokenizedBatch, tokenize_batch
from corpusdb.ingest.vocabulary import FormResolver
from corpusdb.ingest.writer import Contents, write_contents
from corpusdb.progress import emit_notice, log_status, show_progress
from corpusdb.query.selection import Selection
from corpusdb.runs.rebuilt import ChangedYears, update_rebuilt_runs
from corpusdb.stemming.configuration import (
    GIVEN_METHOD,
    Stemming,
    create_stemming,
    load_stemming,
    save_model,
)
from corpusdb.stemming.restemming import RestemRequest, restem_selection
from corpusdb.store import bulk, packing
from corpusdb.store.blocks import delete_corpus_blocks
from corpusdb.store.checksums import DamageError, format_document_names
from corpusdb.store.connection import Store
from corpusdb.store.corpora import CorpusRecord, generate_revision, get_corpus, mark_changed
from corpusdb.store.counts import delete_counts
from corpusdb.store.digests import DIGEST_BITS, TEXT_DIGEST_BYTES
from corpusdb.store.integrity import prepare_recovery
from corpusdb.store.passages import delete_passages
from corpusdb.store.schema import DAMAGED, UNIT_CODES, UNTAGGED, corpora, forms
from corpusdb.store.schema import document_records as records
from corpusdb.store.stem_models import read_overrides
from corpusdb.store.tokens import delete_tokens, find_first_words
from corpusdb.text.tokenizer import WORD_RULES_VERSION
from corpusdb.workers import Workers

_BATCH_TOKENS, _GROUP_TOKENS = 400_000, 16_000_000
_TOKENS_PER_DOCUMENT = 60  # what a document costs in memory, besides its text
_COLUMNS = "id", "year", "digest", "token_count"


def rebuild_outdated(store: Store, connection: sa.Connection) -> None:
    """Rebuild every corpus that was tokenized under other word rules."""
    query = sa.select(corpora.c.name).where(corpora.c.word_rules_version != WORD_RULES_VERSION)
    for name in sorted(connection.scalars(query)):
        log_status(f"Updating {name} to the current word rules, once.")
        rebuild_corpus(store, connection, get_corpus(connection, name))


def update_corpus(store: Store, corpus_name: str, stemmer_version: str) -> None:
    """Rebuild the corpus unless it has the installed word rules and `stemmer_version`."""
    with store.begin_write() as connection:
        rebuild_outdated(store, connection)
        if (corpus := get_corpus(connection, corpus_name)).stemmer_version != stemmer_version:
            log_status(f"Updating {corpus.name} to the current version of {corpus.stemmer}, once.")
            rebuild_corpus(store, connection, corpus)


def rebuild_corpus(store: Store, connection: sa.Connection, corpus: CorpusRecord) -> None:
    """A damaged stem model cannot be recovered, so it is trained again, on the corpus itself."""
    prepare_recovery(connection, corpus.id)
    mark_changed(connection, corpus.id)  # so that no cached vocabulary is used
    corpus = get_corpus(connection, corpus.name)
    try:
        stemming, is_model_damaged = load_stemming(connection, corpus), False
    except DamageError:
        untrained = create_stemming(corpus.stemmer, corpus.language)
        stemming = replace(untrained, overrides=read_overrides(connection, corpus.id))
        is_model_damaged = True
    _Rebuild(Selection(store, connection, corpus), stemming).run()
    if is_model_damaged:
        selection = Selection(store, connection, get_corpus(connection, corpus.name))
        if selection.token_count:
            restem_selection(selection, RestemRequest(), Workers())
        if get_corpus(connection, corpus.name).stem_digest != corpus.stem_digest:
            emit_notice(
                f"The stem model of {corpus.name} was damaged, and has been trained again on "
                f"{corpus.name} itself. `corpusdb stem --train-on` trains it on another corpus."
            )


class _Rebuild:
    def __init__(self, selection: Selection, stemming: Stemming) -> None:
        self._selection, self._connection = selection, selection.connection
        self._stemming = stemming
        self._recovery, self._workers = TextRecovery(selection), Workers()
        self._resolver = FormResolver(self._stemming, self._workers)
        self._changed = ChangedYears(set(), set())
        self._damaged_ids: list[int] = []

    def run(self) -> None:
        connection, old = self._connection, self._selection.corpus
        if old.stemmer != GIVEN_METHOD:
            _drop_annotation_digests(connection, old.id)
        query = sa.select(*records.c[_COLUMNS]).filter_by(corpus_id=old.id)
        rows = np.column_stack(bulk.fetch_columns(connection, query))
        rows = rows[np.argsort(rows[:, 0])]
        connection.execute(forms.delete().filter_by(corpus_id=old.id))
        delete_counts(connection, old.id, UNIT_CODES)
        delete_corpus_blocks(connection, old.id)
        save_model(connection, old.id, self._stemming)
        columns = self._stemming.build_corpus_columns() | {"word_rules_version": WORD_RULES_VERSION}
        mark_changed(connection, old.id, forms_revision=generate_revision(), **columns)
        corpus = get_corpus(connection, old.name)
        sizes = rows[:, -1].clip(0) + _TOKENS_PER_DOCUMENT
        with show_progress(f"Rebuilding {old.name}", int(sizes.sum())) as advance:
            for group in iter_batch_slices(sizes, _GROUP_TOKENS):
                texts, batches = list[StoredText](), []
                for size, batch_texts, batch in self._tokenize_documents(
                    rows[group, 0], sizes[group]
                ):
                    texts += batch_texts
                    batches.append(batch)
                    advance(size / 2)
                self._write_group(corpus, rows[group], texts, batches)
                advance(int(sizes[group].sum()) / 2)
        prune_vocabulary(connection, self._recovery.forms)
        self._flag_defects(corpus)
        update_rebuilt_runs(self._selection, corpus, self._changed, self._recovery.is_words_only)
        self._selection.store.backend.refresh_statistics(connection)

    def _tokenize_documents(
        self, ids: Integers, sizes: Integers
    ) -> Iterator[tuple[int, list[StoredText], TokenizedBatch]]:
        """Yield batches with their sizes, and with what was stored, less its text."""
        submitted: deque[tuple[int, list[StoredText]]] = deque()

        def read_batch(part: slice) -> TextBatch:
            texts = list(self._recovery.read_texts(ids[part]))
            remainder = [text._replace(text=b"", annotations=[]) for text in texts]
            submitted.append((int(sizes[part].sum()), remainder))
            is_given = self._stemming.method == GIVEN_METHOD
            annotations = [text.annotations for text in texts] if is_given else None
            return TextBatch([text.text for text in texts], annotations)

        batches = map(read_batch, iter_batch_slices(sizes, _BATCH_TOKENS))
        for batch in self._workers.map_tasks(partial(tokenize_batch, self._stemming), batches):
            yield *submitted.popleft(), batch

    def _write_group(
        self,
        corpus: CorpusRecord,
        rows: Integers,
        texts: list[StoredText],
        batches: list[TokenizedBatch],
    ) -> None:
        ids, years, digests, _ = rows.T
        is_damaged = np.array([text.is_damaged for text in texts])
        self._damaged_ids += ids[is_damaged].tolist()
        # Another digest makes the runs that read a damaged document stale, until it is replaced.
        digests = (digests + is_damaged) % (1 << DIGEST_BITS)
        delete_tokens(self._connection, ids)
        delete_passages(self._connection, ids)
        contents = write_contents(
            self._connection, corpus, self._resolver, ids, years, digests, batches
        )
        values = {
            "document_id": ids,
            "digest": digests,
            "token_count": contents.counts.count_words(),
            "skipped_count": np.concatenate([batch.skipped_counts for batch in batches]),
        }
        changes = zip(*(column.tolist() for column in values.values()), strict=True)
        self._connection.execute(
            records.update().where(records.c.id == sa.bindparam("document_id")),
            [dict(zip(values, row, strict=True)) for row in changes],
        )
        old = self._selection.corpus
        if (old.word_rules_version, old.stem_digest) != (WORD_RULES_VERSION, corpus.stem_digest):
            self._compare_tokens(years, texts, contents)

    def _compare_tokens(self, years: Integers, texts: list[StoredText], contents: Contents) -> None:
        """Record the years in which a document now has other tokens, or other stems."""
        sides = self._recovery.forms, contents.counts.forms
        tables = [
            [forms.map_ids(forms.get_term_ids(unit)) for forms in sides] for unit in UNIT_CODES
        ]
        new_values = (
            values
            for part in contents.tokens
            for values in packing.split_buffer(part.values, part.bounds)
        )
        for year, text, values in zip(years.tolist(), texts, new_values, strict=True):
            pair = text.values, _select_words(values) if self._recovery.is_words_only else values
            old_ids, new_ids = map(packing.decode_form_ids, pair)
            for changed, (old_table, new_table) in zip(self._changed, tables, strict=True):
                if year not in changed and not np.array_equal(
                    old_table[old_ids], new_table[new_ids]
                ):
                    changed.add(year)
            if not np.array_equal(pair[0] & 1, pair[1] & 1):
                self._changed.tokens.add(year)

    def _flag_defects(self, corpus: CorpusRecord) -> None:
        update = records.update().filter_by(corpus_id=corpus.id)
        if corpus.stemmer != GIVEN_METHOD:
            self._connection.execute(update.filter_by(defect=UNTAGGED).values(defect=None))
        elif self._recovery.is_words_only:
            self._connection.execute(update.values(defect=UNTAGGED))
            emit_notice(
                f"{corpus.name} keeps its lemmas. To add its files' own tokens, sentences and "
                "tags, ingest them again."
            )
        if self._damaged_ids:
            is_damaged = bulk.build_in_clause(records.c.id, self._damaged_ids)
            self._connection.execute(update.where(is_damaged).values(defect=DAMAGED))
            names = format_document_names(self._connection, self._damaged_ids)
            emit_notice(f"Only part of {names} could be recovered: ingest the source again.")


def _select_words(values: Integers) -> Integers:
    """Return the packed `values` as format 0001 has them: a sentence starts at its first word."""
    indexes = np.flatnonzero(values >= 0)
    return values[indexes] & ~1 | find_first_words(values & 1 == 1, indexes)


def _drop_annotation_digests(connection: sa.Connection, corpus_id: int) -> None:
    """Give documents whose annotations were discarded the digests of their plain text."""
    query = sa.select(*records.c["id", "name", "text_digest", "date", "title", "metadata"])
    query = query.filter_by(corpus_id=corpus_id)
    has_annotations = sa.func.length(records.c.text_digest) > TEXT_DIGEST_BYTES
    for document_id, name, old_digest, *fields in connection.execute(
        query.where(has_annotations)
    ).all():
        text_digest = old_digest[:TEXT_DIGEST_BYTES]
        digest = compute_document_digest(name, text_digest, *fields)
        update = records.update().filter_by(id=document_id)
        connection.execute(update.values(text_digest=text_digest, digest=digest))
