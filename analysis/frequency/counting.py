"""Counts of terms or n-grams in several selections, indexed by one term list."""

from collections.abc import Iterator, Sequence

import numpy as np

from corpusdb.arrays import Strings
from corpusdb.query.ngrams import Ngrams, count_ngrams, merge_vocabularies
from corpusdb.query.selection import Counts, Selection


def count_by_selection(
    selections: Sequence[Selection], unit: str, ngram: int, min_count: int
) -> tuple[Strings | Ngrams, Iterator[Counts]]:
    """Return the terms in code-point order, and their counts in each of `selections`.

    If `ngram` is above 1, terms with fewer than `min_count` occurrences in all are omitted.
    """
    if ngram > 1:
        return count_ngrams(selections, unit, ngram, min_count)
    terms, indexes = merge_vocabularies(selections, unit)

    def get_counts(selection: Selection) -> Counts:
        totals = np.zeros((2, len(terms) + 1), np.int64)  # the last column is index -1
        totals[:, indexes[selection.corpus.id]] = selection.counts(unit)
        return Counts(*totals[:, :-1])

    return terms, map(get_counts, selections)
