"""A permutation test for a change point in a term's contexts."""

from typing import NamedTuple

import numpy as np

from corpusdb.analysis.drift.settings import MIN_DOCUMENTS_PER_SIDE
from corpusdb.arrays import Floats, Integers


class Change(NamedTuple):
    split_index: int  # of the first use after the change point
    observed: float
    shuffled: float
    p_value: float


def compute_r_squared(sums_before: Floats, sizes_before: Integers, centred: Floats) -> Floats:
    """Return R squared of each split of `centred`, from the sum and number of rows before it."""
    size = len(centred)
    between = (sums_before**2).sum(axis=-1) * size / (sizes_before * (size - sizes_before))
    share: Floats = between / max(float((centred**2).sum()), 1e-12)
    return share


def generate_permutations(size: int, shuffles: int, seed: int) -> Integers:
    """Return the identity permutation of `size` documents, then `shuffles` random ones."""
    permutations = np.tile(np.arange(size, dtype=np.int16), (shuffles + 1, 1))
    permutations[1:] = np.random.default_rng(seed).permuted(permutations[1:], axis=1)
    return permutations


def find_change(uses: Floats, periods: Integers, permutations: Integers) -> Change | None:
    """Compare the best split between `periods` with the best split under each permutation.

    `uses` has a row per document, sorted by period. Dates are permuted among the term's own
    documents, so the null distribution has the term's frequency and dispersion.
    """
    splits = np.flatnonzero(np.diff(periods)) + 1
    splits = splits[np.minimum(splits, len(uses) - splits) >= MIN_DOCUMENTS_PER_SIDE]
    if not len(splits):
        return None
    centred = uses - uses.mean(axis=0)
    before = (permutations[:, None] < splits.astype(permutations.dtype)[:, None]).astype(np.float32)
    sums = (before.reshape(-1, len(uses)) @ centred).reshape(len(permutations), len(splits), -1)
    shares = compute_r_squared(sums, splits, centred)
    best = shares.max(axis=1)
    p_value = np.mean(best >= best[0] - 1e-6)
    return Change(int(splits[shares[0].argmax()]), float(best[0]), float(best[1:].mean()), p_value)


def compute_distances(
    uses: Floats, start: Integers, later: Integers, permutations: Integers
) -> Floats:
    """Return the cosine distance between the mean `start` and `later` uses, per permutation."""
    pooled = uses[np.concatenate([start, later])]
    first = (permutations < len(start)) @ pooled
    second = pooled.sum(axis=0) - first
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    distances: Floats = 1 - (first * second).sum(axis=1) / np.maximum(lengths, 1e-12)
    return distances
