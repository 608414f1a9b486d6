"""The terms of a period that are frequent enough to be modelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corpusdb.arrays import Floats, Integers, Strings
from corpusdb.errors import CorpusError, suggest_similar
from corpusdb.query.selection import Selection
from corpusdb.ranking import rank_top

MAX_TERM_COUNT = 100_000
MIN_TERM_COUNT = 5
_TOKENS_PER_OCCURRENCE = 2_000_000


@dataclass(frozen=True)
class Terms:
    """Terms by descending count, then alphabetically. A term's index is its matrix row."""

    texts: Strings
    counts: Integers
    min_count: int

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {text: row for row, text in enumerate(self.texts)}

    def find_rows(self, texts: Sequence[str] | Strings) -> Integers:
        """Return the row of each of `texts`, or -1 if it is absent."""
        return np.array([self.rows.get(text, -1) for text in texts], np.int32)

    def map_forms_to_rows(self, selection: Selection, unit: str) -> Integers:
        """Return an array that maps each form id of `selection` to its term's row, or to -1."""
        vocabulary = selection.vocabulary(unit)
        rows = np.full(len(vocabulary) + 1, -1, np.int32)
        rows[np.searchsorted(vocabulary.terms, self.texts)] = np.arange(len(self))
        return rows[vocabulary.form_to_index]


def select_frequent_terms(selection: Selection, unit: str, min_count: int | None = None) -> Terms:
    """Return the words or stems (`unit`) with at least `min_count` occurrences in `selection`."""
    counts = selection.require_text().counts(unit).counts
    min_count = min_count or choose_min_count(counts)
    indexes = np.flatnonzero(counts >= min_count)
    if len(indexes) < 2:
        raise CorpusError(
            f"Fewer than two {unit}s occur {min_count} times in {selection}: "
            "choose a longer period or a lower --min-count."
        )
    indexes = indexes[np.argsort(-counts[indexes], kind="stable")]
    return Terms(selection.vocabulary(unit).terms[indexes], counts[indexes], min_count)


def choose_min_count(counts: Integers) -> int:
    """Return a threshold for `counts` that caps the vocabulary and excludes recurring typos."""
    threshold = max(MIN_TERM_COUNT, int(counts.sum()) // _TOKENS_PER_OCCURRENCE)
    if len(counts) > MAX_TERM_COUNT:
        highest_excluded = np.partition(counts, -MAX_TERM_COUNT - 1)[-MAX_TERM_COUNT - 1]
        threshold = max(threshold, int(highest_excluded) + 1)
    return threshold


def count_terms(selection: Selection, texts: Sequence[str] | Strings, unit: str) -> Integers:
    """Return the count in `selection` of each of `texts`, with no frequency threshold."""
    terms, queries = selection.vocabulary(unit).terms, np.array(texts, object)
    counts = selection.get_cached(("term counts", unit), lambda: selection.counts(unit).counts)
    indexes = np.minimum(np.searchsorted(terms, queries), len(terms) - 1)
    return np.where(terms[indexes] == queries, counts[indexes], 0)


def describe_rare_term(term: str, terms: Terms, selection: Selection, unit: str) -> str:
    """Return the error message for a `term` that is below the `min_count` of `terms`."""
    count = int(count_terms(selection, [term], unit)[0])
    return (
        f"The {unit} {term!r} occurs {count} time{'s' * (count != 1)} in {selection}; "
        f"it needs {terms.min_count} (--min-count).{suggest_similar(term, terms.texts)}"
    )


def rank_candidates(scores: Floats, limit: int) -> Integers:
    """Return `rank_top(scores, limit)` without the rows that a score of -inf excludes."""
    rows = rank_top(scores, limit)
    return rows[scores[rows] > -np.inf]
