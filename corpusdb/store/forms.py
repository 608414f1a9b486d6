"""Forms, the annotated spellings that tokens refer to, and counting them by document."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Flags, Integers, compute_bounds
from corpusdb.store import bulk
from corpusdb.store.schema import forms
from corpusdb.store.tokens import PackedTokens
from corpusdb.text.kinds import WORD

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FORM_COLUMNS = "id", "word_id", "stem_id", "analysed", "kind", "tag_id"


class Forms(NamedTuple):
    """Parallel arrays of the FORM_COLUMNS, an entry per form."""

    ids: Integers
    word_ids: Integers
    stem_ids: Integers
    analysed: Integers
    kinds: Integers
    tag_ids: Integers

    @property
    def is_word(self) -> Flags:
        return np.asarray(self.kinds == WORD)

    def get_term_ids(self, unit: str) -> Integers:
        return self.word_ids if unit == "word" else self.stem_ids

    def select_rows(self, rows: Flags | Integers) -> Forms:
        return Forms(*(column[rows] for column in self))

    def map_ids(self, values: Integers, default: int = -1) -> Integers:
        """Return a table of `values`, one per form, by form id."""
        table = np.full(int(self.ids.max(initial=0)) + 1, default, np.int32)
        table[self.ids] = values
        return table


@dataclass(frozen=True)
class FormCounts:
    """The count of each of `forms` (columns), words or not, in each document (rows)."""

    forms: Forms
    matrix: csr_array

    def count_words(self) -> Integers:
        counts: Integers = self.matrix @ self.forms.is_word.astype(np.int32)
        return counts


def read_forms(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> Forms:
    """Return the forms that satisfy `condition`, by ascending id."""
    # Converting an integer to text and back costs more than packing the small ones into one.
    packed = sa.cast(forms.c.tag_id, sa.BigInteger) * 8 + forms.c.kind * 2 + forms.c.analysed
    query = sa.select(*forms.c[FORM_COLUMNS[:3]], packed.label("packed")).where(condition)
    *ids, small = bulk.fetch_columns(connection, query)
    unordered = Forms(ids[0], ids[1], ids[2], small & 1, small >> 1 & 3, small >> 3)
    return unordered.select_rows(np.argsort(unordered.ids, kind="stable"))


def count_forms(connection: sa.Connection, tokens: PackedTokens) -> FormCounts:
    is_used = bulk.build_in_clause(forms.c.id, find_unique_ids(tokens.form_ids))
    used = read_forms(connection, is_used)
    columns = used.map_ids(np.arange(len(used.ids)))[tokens.form_ids]
    return FormCounts(used, count_by_row(columns, tokens.bounds, len(used.ids)))


def find_unique_ids(ids: Integers) -> Integers:
    """`np.unique` for small non-negative integers, without sorting them all."""
    present = np.zeros(int(ids.max(initial=0)) + 1, bool)
    present[ids] = True
    return np.flatnonzero(present)


def count_by_row(columns: Integers, bounds: Integers, width: int) -> csr_array:
    """A matrix whose row `i` counts the values of `columns[bounds[i]:bounds[i + 1]]`."""
    from scipy.sparse import csr_array

    occurrences = csr_array(
        (np.ones(len(columns), np.int32), columns, bounds.astype(np.int32)),
        shape=(len(bounds) - 1, width),
    )
    # A product sums duplicate entries in one pass; `sum_duplicates` would sort them.
    return occurrences @ build_group_matrix(np.arange(width), width)


def build_group_matrix(groups: Integers, count: int) -> csr_array:
    """Return a matrix that, as the right factor, sums the columns with the same `groups` value.

    Columns whose value is negative are dropped.
    """
    from scipy.sparse import csr_array

    is_retained = groups >= 0
    indexes, bounds = (
        groups[is_retained].astype(np.int32),
        compute_bounds(is_retained.view(np.uint8)),
    )
    return csr_array(
        (np.ones(len(indexes), np.int32), indexes, bounds.astype(np.int32)),
        shape=(len(groups), count),
    )
