"""Array type aliases and the array helpers that every layer uses."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Integers = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Flags = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]
type Strings = NDArray[np.object_]


def compute_bounds(sizes: Integers | list[int]) -> Integers:
    """Return the start offsets of consecutive segments of `sizes`, then the last end offset."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.asarray(sizes, np.int64).cumsum(out=bounds[1:])
    return bounds


def compute_segment_positions(sizes: Integers) -> Integers:
    """Return `arange(size)` for each of `sizes`, concatenated."""
    return expand_ranges(np.zeros(len(sizes), np.int64), sizes)


def expand_ranges(starts: Integers, sizes: Integers) -> Integers:
    """Return `arange(start, start + size)` for each of `starts` and `sizes`, concatenated."""
    bounds = compute_bounds(sizes)
    indexes: Integers = np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(sizes)
    return indexes


def find_members(values: Integers, members: Integers) -> Flags:
    """`np.isin` for ascending `members`, without its overhead on short arrays."""
    if not len(members):
        return np.zeros(len(values), bool)
    mask: Flags = members.take(members.searchsorted(values), mode="clip") == values
    return mask


def drop_repeats(values: Integers) -> Integers:
    """Return the distinct `values`, which are sorted."""
    return values[find_run_bounds(values)[:-1]]


def find_run_bounds(values: Integers) -> Integers:
    """Return the start offset of each run of equal `values`, then `len(values)`."""
    if not len(values):
        return np.zeros(1, np.int64)
    is_bound = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_bound[1:-1])
    return is_bound.nonzero()[0]


def iter_batch_slices(sizes: Integers, budget: int) -> Iterator[slice]:
    """Yield slices of `sizes` whose sums exceed `budget` by less than their last element."""
    for start, stop in pairwise(find_run_bounds(compute_bounds(sizes)[:-1] // budget).tolist()):
        yield slice(start, stop)


def divide_or_nan(numerators: Integers | Floats, denominators: Integers | Floats) -> Floats:
    """Return `numerators / denominators`, with NaN where the denominator is not positive."""
    ratios: Floats = numerators / np.where(denominators > 0, denominators, np.nan)
    return ratios
