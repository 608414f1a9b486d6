"""Concatenated texts, and the default size at which they are compared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corpusdb.arrays import (
    Floats,
    Integers,
    compute_bounds,
    compute_segment_positions,
    divide_or_nan,
)

# Above this count, adjacent documents are pooled, which bounds memory and narrows no interval.
_MAX_SEGMENT_COUNT = 1000
_MIN_SIZE = 100
_MIN_SIZE_RATIO = 0.1


@dataclass(frozen=True)
class Texts:
    """Each text consists of consecutive segments, the resampling units of its intervals."""

    segment_sizes: Integers
    segment_to_text: Integers

    @classmethod
    def from_sizes(cls, sizes: Integers) -> Texts:
        return cls(np.asarray(sizes, np.int64), np.arange(len(sizes)))

    @classmethod
    def from_documents(cls, token_counts: Integers, document_counts: Integers) -> Texts:
        """Text `i` is the next `document_counts[i]` documents."""
        counts = np.minimum(document_counts, _MAX_SEGMENT_COUNT)
        texts = np.repeat(np.arange(len(counts)), counts)
        starts = compute_segment_positions(counts) * document_counts[texts] // counts[texts]
        return cls(
            np.add.reduceat(token_counts, compute_bounds(document_counts)[texts] + starts), texts
        )

    @cached_property
    def sizes(self) -> Integers:
        return self.sum_by_text(self.segment_sizes).astype(np.int64)

    @cached_property
    def bounds(self) -> Integers:
        return compute_bounds(self.sizes)

    def sum_by_text(self, segment_values: Floats | Integers) -> Floats:
        return np.bincount(self.segment_to_text, segment_values).astype(float)

    def compute_margin(self, numerators: Floats, denominators: Floats) -> Floats:
        """Return the 95% half-width of each text's ratio of sums, by jackknife over segments."""
        from scipy.special import stdtrit

        text, is_used = self.segment_to_text, denominators > 0
        counts = self.sum_by_text(is_used.astype(float))
        sums = self.sum_by_text(numerators)[text], self.sum_by_text(denominators)[text]
        estimates = divide_or_nan(sums[0] - numerators, sums[1] - denominators)
        centre = divide_or_nan(self.sum_by_text(np.where(is_used, estimates, 0)), counts)
        squares = self.sum_by_text(np.where(is_used, estimates - centre[text], 0) ** 2)
        margins: Floats = np.sqrt(squares * divide_or_nan(counts - 1, counts))
        margins[counts > 1] *= stdtrit(counts[counts > 1] - 1, 0.975)
        return margins


def choose_equal_size(sizes: Integers) -> int:
    """Return the smallest of `sizes`, ignoring outliers that are far below the median."""
    usable = sizes[sizes >= min(_MIN_SIZE, sizes.max() * _MIN_SIZE_RATIO)]
    median = np.quantile(usable, 0.5, method="lower")
    return int(usable[usable >= median * _MIN_SIZE_RATIO].min())
