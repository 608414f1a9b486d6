"""A language model over integer labels, smoothed by absolute discounting (Ney et al. 1994)."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Flags, Floats, Integers, compute_bounds, find_run_bounds

ORDERS_BY_NAME = {"unigram": 1, "bigram": 2, "trigram": 3}
BOUNDARY, AMBIGUOUS, UNKNOWN, FIRST_LABEL = range(4)
LABEL_BITS = 21  # three labels fit in an int64
LABEL_MASK = (1 << LABEL_BITS) - 1
DISCOUNT = 0.75
# Additive smoothing of unigrams: the count added per label, and the assumed number of labels.
_PSEUDOCOUNT, _ASSUMED_LABEL_COUNT = 0.5, 100_000


class NgramCounts(NamedTuple):
    keys: Integers  # ascending; an n-gram's labels, the first in the highest bits
    counts: Integers


class SmoothedNgrams(NamedTuple):
    """N-grams of one order: P(w | h) = discounted[h, w] + backoff[h] * P(w | shorter h)."""

    bounds: Integers  # each context's range in `labels` and `discounted`
    labels: Integers
    discounted: Floats
    backoff: Floats


@dataclass(frozen=True)
class NgramModel:
    order: int
    unigrams: NgramCounts
    bigrams: NgramCounts
    trigrams: NgramCounts

    @cached_property
    def digest(self) -> str:
        hasher = hashlib.sha256()
        for array in (*self.unigrams, *self.bigrams, *self.trigrams):
            hasher.update(np.ascontiguousarray(array, "<i8").data)
        return hasher.hexdigest()

    @cached_property
    def smoothed(self) -> tuple[Floats, SmoothedNgrams, SmoothedNgrams]:
        """Unigrams and bigrams by label, trigrams by bigram index. The last label means unseen."""
        counts = np.zeros(int(self.unigrams.keys.max(initial=FIRST_LABEL)) + 2)
        counts[self.unigrams.keys] = self.unigrams.counts
        unigram = (counts + _PSEUDOCOUNT) / (counts.sum() + _PSEUDOCOUNT * _ASSUMED_LABEL_COUNT)
        pairs = np.searchsorted(self.bigrams.keys, self.trigrams.keys >> LABEL_BITS)
        bigram = _discount_counts(self.bigrams, self.bigrams.keys >> LABEL_BITS, counts)
        return unigram, bigram, _discount_counts(self.trigrams, pairs, self.bigrams.counts)


def _discount_counts(
    ngrams: NgramCounts, contexts: Integers, totals: Integers | Floats
) -> SmoothedNgrams:
    """discounted = (c(h w) - D) / c(h); backoff is the remaining mass, including pruned n-grams."""
    discounted = (ngrams.counts - DISCOUNT) / totals[contexts]
    return SmoothedNgrams(
        compute_bounds(np.bincount(contexts, minlength=len(totals))).astype(np.int32),
        (ngrams.keys & LABEL_MASK).astype(np.int32),
        discounted,
        1.0 - np.bincount(contexts, discounted, len(totals)),
    )


def replace_labels(model: NgramModel, labels: Integers) -> NgramModel:
    """Return `model` with `labels` for its unigram keys; n-grams that coincide are summed."""
    tables = []
    for order, ngrams in enumerate((model.unigrams, model.bigrams, model.trigrams), 1):
        keys = np.zeros(len(ngrams.keys), np.int64)
        for shift in range(0, order * LABEL_BITS, LABEL_BITS):
            indexes = np.searchsorted(model.unigrams.keys, ngrams.keys >> shift & LABEL_MASK)
            keys |= labels[indexes].astype(np.int64) << shift
        distinct_keys, inverse = np.unique(keys, return_inverse=True)
        counts = np.zeros(len(distinct_keys), np.int64)
        np.add.at(counts, inverse, ngrams.counts)
        tables.append(NgramCounts(distinct_keys, counts))
    return NgramModel(model.order, *tables)


def count_ngrams(texts: Iterable[tuple[Integers, Flags]], order: int) -> NgramModel:
    """Count n-grams up to `order` in `texts`, which are pairs of labels and sentence starts.

    Omits n-grams that contain AMBIGUOUS, which decoding never looks up; those that span two
    sentences; and, as in the paper's toolkit, trigrams that occur once.
    """
    segments = [np.insert(labels, np.flatnonzero(starts), BOUNDARY) for labels, starts in texts]
    stream = np.concatenate([*segments, np.full(int(any(map(len, segments))), BOUNDARY, np.int32)])
    del segments
    totals = np.bincount(stream)
    seen = np.flatnonzero(totals)
    unigrams = NgramCounts(seen, totals[seen])
    bigrams = trigrams = NgramCounts(seen[:0], seen[:0])
    is_known = stream != AMBIGUOUS
    if order >= 2:
        pairs = is_known[:-1] & is_known[1:]
        bigrams = _count_rows([stream[:-1][pairs], stream[1:][pairs]], 1)
    if order >= 3:
        triples = pairs[:-1] & pairs[1:] & (stream[1:-1] != BOUNDARY)
        columns = [stream[:-2][triples], stream[1:-1][triples], stream[2:][triples]]
        trigrams = _count_rows(columns, 2)
    return NgramModel(order, unigrams, bigrams, trigrams)


def _count_rows(columns: list[Integers], min_count: int) -> NgramCounts:
    keys = columns[0].astype(np.int64)
    for column in columns[1:]:
        keys <<= LABEL_BITS
        keys |= column
    keys.sort()
    run_bounds = find_run_bounds(keys)
    counts = np.diff(run_bounds)
    return NgramCounts(keys[run_bounds[:-1][counts >= min_count]], counts[counts >= min_count])
