"""The input of queries and analyses: a subset of a corpus's documents in one database snapshot."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from corpusdb.arrays import Flags, Integers, find_members
from corpusdb.errors import CorpusError, require_choice
from corpusdb.periods import ALL_YEARS, Period, PeriodLike
from corpusdb.progress import show_progress
from corpusdb.query.counts import iter_stored_counts
from corpusdb.query.document_list import read_documents, read_labels
from corpusdb.query.filters import (
    Conditions,
    Field,
    Where,
    emit_condition_notices,
    format_conditions,
    match_conditions,
    parse_where,
    read_field,
)
from corpusdb.query.tree import ATTRIBUTES
from corpusdb.query.vocabulary import Vocabulary, build_suffix_vocabulary, build_vocabulary
from corpusdb.store import bulk
from corpusdb.store.attributes import (
    DERIVED_ATTRIBUTES,
    AttributeValues,
    describe_missing_attribute,
    lower_values,
    read_attribute,
    read_derived_attribute,
)
from corpusdb.store.cache import Cache
from corpusdb.store.connection import Store
from corpusdb.store.corpora import CorpusRecord, get_corpus
from corpusdb.store.forms import Forms, read_forms
from corpusdb.store.index import IndexPart, list_documents, read_index
from corpusdb.store.schema import UNIT_CODES, forms, year_sizes
from corpusdb.store.schema import document_records as records
from corpusdb.store.tokens import BATCH_TOKENS, TokenBatch, stream_tokens

# In a larger corpus, a few documents are looked up without loading the others.
_MAX_CACHED_DOCUMENTS = 5_000
_MAX_CACHED_TERMS = 400_000


class DocumentIndex(NamedTuple):
    """The numeric columns of documents, by ascending id; cheap even for millions."""

    ids: Integers
    years: Integers
    token_counts: Integers

    def select_rows(self, rows: Flags | Integers | slice) -> DocumentIndex:
        return DocumentIndex(*(column[rows] for column in self))

    def filter_by_period(self, period: Period) -> DocumentIndex:
        return self.select_rows((self.years >= period.first) & (self.years <= period.last))


class Counts(NamedTuple):
    """One entry per term of the corpus's vocabulary; zero for terms absent from the selection."""

    counts: Integers
    document_counts: Integers


@dataclass(frozen=True)
class Selection:
    """Valid inside `Corpus.read`. Treat the returned values as read-only: many are cached."""

    store: Store
    connection: sa.Connection
    corpus: CorpusRecord
    period: Period = ALL_YEARS
    conditions: Conditions = ()

    def with_period(self, period: PeriodLike | None) -> Selection:
        """Return the same corpus and conditions in `period`; None selects all years."""
        return replace(self, period=ALL_YEARS if period is None else Period.from_value(period))

    def add_conditions(self, where: Where) -> Selection:
        """Return this selection with the conditions in `where` added."""
        conditions = parse_where(where)
        emit_condition_notices(conditions, self.get_field)
        return replace(self, conditions=self.conditions + conditions)

    def select_corpus(self, name: str) -> Selection:
        """Select all of the corpus `name`, in the same database snapshot."""
        return Selection(self.store, self.connection, get_corpus(self.connection, name))

    def get_cached[Value](self, key: Hashable, build: Callable[[], Value]) -> Value:
        """Return the result of `build`, cached for this selection until the corpus changes."""
        full_key = self.corpus.id, self.period, self.conditions, key
        return self.store.cache.get_or_build(full_key, self.corpus.revision, build)

    def __str__(self) -> str:
        period = "" if self.period == ALL_YEARS else f" in {self.period}"
        where = format_conditions(self.conditions)
        return f"{self.corpus.name}{period}{f' with {where}' if where else ''}"

    @cached_property
    def documents(self) -> pd.DataFrame:
        """id, name, date, year, decade, title, token_count, metadata; by date, then name."""
        read = partial(read_documents, self.connection, self.corpus.id)
        frame = self.whole.get_cached("documents", read)
        mask = np.isin(frame["id"].to_numpy(), self.document_index.ids, kind="table")
        return frame if mask.all() else frame[mask].reset_index(drop=True)

    def read_names(self) -> pa.ChunkedArray:
        """Read the document names in the order of `documents`, without loading the metadata."""
        labels = self._read_labels()
        return labels["name"].filter(np.isin(labels["id"], self.document_index.ids, kind="table"))

    @cached_property
    def document_index(self) -> DocumentIndex:
        index = self.whole.get_cached(
            "index", lambda: _read_index(self.connection, records.c.corpus_id == self.corpus.id)
        )
        if self.conditions:
            match = partial(match_conditions, self.conditions, index.ids, self.get_field)
            index = index.select_rows(self.with_period(None).get_cached("where", match))
        return index if self.period == ALL_YEARS else index.filter_by_period(self.period)

    @cached_property
    def sorted_index(self) -> DocumentIndex:
        """`document_index` in the order of `documents`."""
        ids = self.whole.get_cached("order", lambda: np.array(self._read_labels()["id"], np.int64))
        index = self.document_index
        ordered_ids = ids[np.isin(ids, index.ids, kind="table")]
        return index.select_rows(np.searchsorted(index.ids, ordered_ids))

    def select_documents(self, ids: Integers) -> DocumentIndex:
        """Return the selected documents among the ascending `ids`; a few are queried directly."""
        count = self.whole.document_count
        if self.conditions or count <= max(_MAX_CACHED_DOCUMENTS, 50 * len(ids)):
            return self.document_index.select_rows(find_members(self.document_index.ids, ids))
        index = _read_index(self.connection, bulk.build_in_clause(records.c.id, ids))
        return index.filter_by_period(self.period)

    def get_period_sizes(self, step: int = 10) -> tuple[Integers, Integers, Integers]:
        """Return the non-empty periods of `step` years, their document counts and token counts."""
        years, documents, tokens = self._year_sizes
        periods, rows = np.unique(years // step * step, return_inverse=True)
        document_counts = sum_by_group(rows, documents, len(periods))
        return periods, document_counts, sum_by_group(rows, tokens, len(periods))

    @property
    def years(self) -> Integers:
        """The years that have documents, ascending."""
        return np.unique(self._year_sizes[0])

    @property
    def document_count(self) -> int:
        return int(self._year_sizes[1].sum())

    @property
    def token_count(self) -> int:
        return int(self._year_sizes[2].sum())

    def split_by_period(self, step: int = 10) -> Iterator[tuple[int, Selection]]:
        """Yield the first year and the selection of each non-empty period of `step` years."""
        for first in np.unique(self._year_sizes[0] // step * step).tolist():
            span = Period(max(first, self.period.first), min(first + step - 1, self.period.last))
            yield first, replace(self, period=span)

    def require_text(self) -> Selection:
        if not self.token_count:
            years = self.whole._year_sizes[0]
            detail = f"its documents span {years.min()}-{years.max()}" if len(years) else None
            raise CorpusError(f"There are no words in {self}; {detail or 'it is empty'}.")
        return self

    @cached_property
    def all_forms(self) -> Forms:
        """Every form of the whole corpus."""
        return self.whole.get_cached(
            "forms", lambda: read_forms(self.connection, forms.c.corpus_id == self.corpus.id)
        )

    @cached_property
    def forms(self) -> Forms:
        """The forms that are words. Several may have the same word and stem."""
        return self.all_forms.select_rows(self.all_forms.is_word)

    @cached_property
    def index(self) -> list[IndexPart]:
        """The positional index of the whole corpus."""
        return self.whole.get_cached("parts", partial(read_index, self.connection, self.corpus.id))

    def get_position_counts(self, ids: Integers) -> Integers:
        """Return the number of tokens of every kind in each of the documents `ids`."""
        all_ids, counts = self.whole.get_cached("sizes", partial(list_documents, self.index))
        position_counts: Integers = counts[all_ids.searchsorted(ids)]
        return position_counts

    def get_attribute(self, name: str, *, lower_case: bool = False) -> AttributeValues:
        """Return the attribute `name` of `all_forms`; an error if the corpus lacks it.

        A form has any number of values of `suffix`, so that gives `suffixes`, which joins them.
        """
        name = "suffixes" if name == "suffix" else name

        def build_values() -> AttributeValues:
            if lower_case:
                return lower_values(self.get_attribute(name), self.corpus.language)
            if name in DERIVED_ATTRIBUTES:
                base = self.get_attribute(DERIVED_ATTRIBUTES[name][1])
                return read_derived_attribute(
                    self.connection, self.corpus.id, self.all_forms, name, base
                )
            return read_attribute(self.connection, self.all_forms, name)

        values = self.whole.get_cached(("attribute", name, lower_case), build_values)
        if values.is_absent:
            raise CorpusError(describe_missing_attribute(self.corpus, name))
        return values

    def vocabulary(self, unit: str) -> Vocabulary:
        """Return the whole corpus's vocabulary of `unit`, so that indexes agree across periods."""
        require_choice("unit", unit, ATTRIBUTES)
        unit = "word" if unit == "stem" and unit not in self.corpus.counted_units else unit

        def build_unit_vocabulary() -> Vocabulary:
            if unit == "suffix":
                return build_suffix_vocabulary(self.vocabulary("suffixes"))
            return build_vocabulary(self.all_forms, self.get_attribute(unit), unit)

        return self.whole.get_cached(("vocabulary", unit), build_unit_vocabulary)

    def has_stored_counts(self, unit: str) -> bool:
        """Whether the count tables answer for `unit` in this selection."""
        return unit in UNIT_CODES and not self.conditions

    def counts(self, unit: str) -> Counts:
        """Return the token and document counts of each term of `vocabulary(unit)`."""
        key = unit, self.period, self.conditions
        if len(self.vocabulary(unit)) > _MAX_CACHED_TERMS and not self.is_whole_corpus:
            return self._count_terms(unit)
        # A separate cache, so that the counts of many periods do not evict the vocabulary.
        cache = self.whole.get_cached("counts", Cache)
        totals = cache.get_or_build(key, None, lambda: self._count_terms(unit))
        return Counts(totals.counts.copy(), totals.document_counts.copy())

    def iter_tokens(
        self, description: str = "Reading tokens", batch_tokens: int = BATCH_TOKENS
    ) -> Iterator[TokenBatch]:
        """Yield batches of whole documents in the order of `documents`, with a progress bar."""
        ids, _, sizes = self.sorted_index
        with show_progress(description, int(sizes.sum())) as advance:
            for batch in stream_tokens(self.connection, ids, sizes, batch_tokens):
                yield batch
                advance(len(batch.form_ids))

    def get_field(self, key: str) -> Field:
        """Return the values of the metadata `key` in all of the corpus's documents."""
        read = partial(read_field, self.connection, self.corpus.id, key)
        return self.whole.get_cached(("field", key), read)

    def read_labels(self, ids: Integers) -> pa.Table:
        """Return the id, date and name of the documents `ids`, by date and name."""
        if self.whole.document_count > _MAX_CACHED_DOCUMENTS:
            return read_labels(self.connection, bulk.build_in_clause(records.c.id, ids))
        labels = self.whole.get_cached("labels", lambda: self._read_labels().combine_chunks())
        return labels.take(np.flatnonzero(find_members(labels["id"].to_numpy(), ids)))

    def _read_labels(self) -> pa.Table:
        return read_labels(self.connection, records.c.corpus_id == self.corpus.id)

    @property
    def is_whole_corpus(self) -> bool:
        return self.period == ALL_YEARS and not self.conditions

    @property
    def whole(self) -> Selection:
        """The selection of the whole corpus, under which corpus-wide values are cached."""
        return self if self.is_whole_corpus else Selection(self.store, self.connection, self.corpus)

    @cached_property
    def _year_sizes(self) -> Sequence[Integers]:
        """Years, which may repeat, with their document counts and token counts."""
        if self.conditions:
            _, years, token_counts = self.document_index
            return years, np.ones_like(years), token_counts
        columns = self.whole.get_cached(
            "years", partial(_read_year_sizes, self.connection, self.corpus.id)
        )
        mask = (columns[0] >= self.period.first) & (columns[0] <= self.period.last)
        return [column[mask] for column in columns]

    def _count_terms(self, unit: str) -> Counts:
        vocabulary = self.vocabulary(unit)
        totals = Counts(*np.zeros((2, len(vocabulary)), np.int64))
        if not self.has_stored_counts(unit):
            for batch in self.iter_tokens("Counting"):
                matrix = vocabulary.count_terms(batch)
                np.add.at(totals.counts, matrix.indices, matrix.data.astype(np.int64))
                np.add.at(totals.document_counts, matrix.indices, np.ones(matrix.nnz, np.int64))
        else:
            for rows in iter_stored_counts(self, unit):
                indexes = vocabulary.id_to_index[rows.term_ids]
                np.add.at(totals.counts, indexes, rows.counts)
                np.add.at(totals.document_counts, indexes, rows.document_counts)
        return totals


def sum_by_group(groups: Integers, values: Integers, count: int) -> Integers:
    """Sum `values` by their index in `groups`, for `count` groups."""
    return np.bincount(groups, values, count).astype(np.int64)


def _read_year_sizes(connection: sa.Connection, corpus_id: int) -> list[Integers]:
    query = sa.select(*year_sizes.c["year", "document_count", "token_count"])
    return bulk.fetch_columns(connection, query.filter_by(corpus_id=corpus_id))


def _read_index(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> DocumentIndex:
    query = sa.select(*records.c["id", "year", "token_count"]).where(condition)
    columns = bulk.fetch_columns(connection, query)
    return DocumentIndex(*columns).select_rows(np.argsort(columns[0], kind="stable"))
