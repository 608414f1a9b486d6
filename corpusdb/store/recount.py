"""Recomputes all data derived from the tokens, per decade, and compares it with the tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
import sqlalchemy as sa

from corpusdb.arrays import Integers, compute_segment_positions, iter_batch_slices
from corpusdb.progress import show_progress
from corpusdb.store import bulk, integrity, tokens
from corpusdb.store.checksums import DamageError, read_document_names
from corpusdb.store.connection import Store
from corpusdb.store.corpora import CorpusRecord, get_corpus, list_corpus_names
from corpusdb.store.counts import COUNT_TABLES, SIZE_TABLES, compute_period_sizes, count_periods
from corpusdb.store.digests import DIGEST_BITS
from corpusdb.store.forms import FormCounts, count_by_row, read_forms
from corpusdb.store.index_check import check_index
from corpusdb.store.schema import DAMAGED, forms, run_records, token_rows
from corpusdb.store.schema import document_records as records
from corpusdb.store.stem_models import read_verified_model
from corpusdb.store.suffix_counts import SuffixCounts, count_suffixes, read_suffix_counts
from corpusdb.store.text_check import check_texts, find_damaged_documents
from corpusdb.store.vector_checksums import VECTOR_TABLE_NAME, find_damaged_runs

# The inconsistent relation, and a description.
type Difference = tuple[str, str]
INGEST_AGAIN = "ingest its source again"
_BATCH_TOKEN_COUNT = 4_000_000


def check_database(store: Store, name: str | None) -> pd.DataFrame:
    """Return a row per inconsistency in the corpus `name`, or in all corpora if it is None."""
    with store.begin_read() as connection:
        rows: list[tuple[str | None, str, str]] = []
        for corpus_name in list_corpus_names(connection) if name is None else [name]:
            checker = _CorpusChecker(connection, get_corpus(connection, corpus_name))
            rows += [(corpus_name, *difference) for difference in checker.check_corpus()]
        rows += [(None, *difference) for difference in integrity.check_integrity(connection)]
    return pd.DataFrame(rows, columns=["corpus", "relation", "difference"], dtype="str")


class _CorpusChecker:
    def __init__(self, connection: sa.Connection, corpus: CorpusRecord) -> None:
        self._connection, self._corpus = connection, corpus
        self._forms = read_forms(connection, forms.c.corpus_id == corpus.id)
        self._column_of_form = np.full(int(self._forms.ids.max(initial=0)) + 2, -1, np.int32)
        self._column_of_form[self._forms.ids] = np.arange(len(self._forms.ids))
        self._is_used = np.zeros(len(self._forms.ids), bool)
        self._is_readable = True
        self._suffix_counts: SuffixCounts = Counter()

    def check_corpus(self) -> Iterator[Difference]:
        query = sa.select(records.c.name).filter_by(corpus_id=self._corpus.id, defect=DAMAGED)
        for name in sorted(self._connection.scalars(query)):
            yield "documents", f"only part of {name!r} could be recovered: {INGEST_AGAIN}"
        try:
            read_verified_model(self._connection, self._corpus)
        except DamageError:
            yield "stem_ngrams", "the stem model and overrides do not match their digest"
        in_corpus = run_records.c.corpus_id == self._corpus.id
        for run_id in find_damaged_runs(self._connection, in_corpus):
            yield VECTOR_TABLE_NAME, f"the vectors of run {run_id} are damaged"
        query = sa.select(*records.c["id", "year", "digest", "token_count"])
        query = query.filter_by(corpus_id=self._corpus.id)
        documents = np.column_stack(bulk.fetch_columns(self._connection, query))
        decades = documents[:, 1] // 10 * 10
        stored_decades = {
            period // 10 * 10
            for step in SIZE_TABLES
            for table in (SIZE_TABLES[step], COUNT_TABLES[step])
            for period in self._connection.scalars(
                sa.select(table.c[step]).filter_by(corpus_id=self._corpus.id).distinct()
            )
        }
        with show_progress(f"Checking {self._corpus.name}", int(documents[:, -1].sum())) as advance:
            for decade in sorted(stored_decades.union(decades.tolist())):
                subset = documents[decades == decade]
                order = np.lexsort((subset[:, 0], subset[:, 1]))
                yield from self._check_decade(decade, subset[order])
                advance(int(subset[:, -1].sum()))
        if not self._is_readable:
            return
        yield from check_index(self._connection, self._corpus.id)
        if read_suffix_counts(self._connection, self._corpus.id) != self._suffix_counts:
            yield "suffix_counts", "the counts differ from the tokens"
        if not self._is_used.all():
            yield "forms", f"{(~self._is_used).sum():,} forms occur in no document"

    def _check_decade(self, decade: int, documents: Integers) -> Iterator[Difference]:
        counts: dict[tuple[str, int, int], list[Integers]] = defaultdict(list)
        sizes: dict[tuple[str, int], Integers] = defaultdict(lambda: np.zeros(4, np.int64))
        is_readable = True
        for part in iter_batch_slices(documents[:, -1].clip(0) + 1, _BATCH_TOKEN_COUNT):
            ids, years, digests, token_counts = documents[part].T
            if damaged := find_damaged_documents(self._connection, ids):
                for document_id, name in read_document_names(self._connection, damaged).items():
                    yield damaged[document_id], f"a row of {name!r} is damaged or missing"
                is_readable = False
                continue
            batch = tokens.read_all_tokens(self._connection, ids)
            columns = self._column_of_form.take(batch.form_ids, mode="clip")
            if (columns < 0).any() or (self._forms.is_word[columns] != batch.is_word).any():
                yield "forms", f"tokens of the {decade}s refer to forms that do not exist"
                is_readable = False
                continue
            form_counts = FormCounts(
                self._forms, count_by_row(columns, batch.bounds, len(self._is_used))
            )
            for document_id in ids[form_counts.count_words() != token_counts].tolist():
                yield "documents", f"document {document_id} has an incorrect token_count"
            yield from self._check_documents(batch)
            self._is_used[form_counts.matrix.indices] = True
            self._suffix_counts += count_suffixes(self._connection, years, form_counts)
            for change in count_periods(years, form_counts, self._corpus.counted_units):
                key = change.step, change.period, self._corpus.get_unit_code(change.unit)
                counts[key].append(np.column_stack(change[3:]))
            for step, periods in (("year", years), ("decade", years // 10 * 10)):
                for period, size in compute_period_sizes(periods, digests, form_counts).items():
                    sizes[step, period] += [*size[:3], size[3] % 2**DIGEST_BITS]
                    sizes[step, period][3] %= 2**DIGEST_BITS
        if not is_readable:
            self._is_readable = False
            return
        year_keys = [("year", year) for year in range(decade, decade + 10)]
        for step, period in [("decade", decade), *year_keys]:
            yield from self._check_sizes(step, period, sizes.get((step, period)))
            for unit in (0, 1):
                yield from self._check_counts(step, period, unit, counts[step, period, unit])

    def _check_documents(self, batch: tokens.PackedTokens) -> Iterator[Difference]:
        sizes = np.diff(batch.bounds)
        yield from check_texts(self._connection, self._corpus, batch)
        if tokens.has_token_index(self._connection):
            in_batch = bulk.build_in_clause(token_rows.c.document_id, batch.document_ids)
            stored = bulk.fetch_columns(self._connection, token_rows.select().where(in_batch))
            expected = (
                np.repeat(batch.document_ids, sizes),
                compute_segment_positions(sizes),
                batch.form_ids,
            )
            if _compute_checksum(*stored) != _compute_checksum(*expected):
                first_id = batch.document_ids[0]
                yield "token_rows", f"rows differ from the tokens near document {first_id}"

    def _check_sizes(
        self, step: str, period: int, expected: Integers | None
    ) -> Iterator[Difference]:
        table = SIZE_TABLES[step]
        query = table.select().filter_by(corpus_id=self._corpus.id, **{step: period})
        row = self._connection.execute(query).first()
        stored = None if row is None else list(row[2:])
        recounted = None if expected is None else expected.tolist()[: len(table.c) - 2]
        if stored != recounted:
            yield table.name, f"{step} {period}: stored {stored}, recounted {recounted}"

    def _check_counts(
        self, step: str, period: int, unit: int, parts: list[Integers]
    ) -> Iterator[Difference]:
        table = COUNT_TABLES[step]
        query = sa.select(*table.c["term_id", "count", "document_count"])
        query = query.filter_by(corpus_id=self._corpus.id, unit=unit, **{step: period})
        stored = np.column_stack(bulk.fetch_columns(self._connection, query))
        rows = np.vstack([stored * [1, -1, -1], *parts])
        term_ids = rows[:, 0].clip(0)
        wrong = (np.bincount(term_ids, rows[:, 1]) != 0) | (np.bincount(term_ids, rows[:, 2]) != 0)
        if count := int(wrong.sum() + (stored[:, 1] == 0).sum()):
            unit_name = ("words", "stems")[unit]
            yield table.name, f"{step} {period}: wrong counts for {count:,} {unit_name}"


def _compute_checksum(*columns: Integers) -> int:
    """Return an order-independent checksum of the rows that `columns` form."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed = (mixed + column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(31)
    return int(mixed.sum())
