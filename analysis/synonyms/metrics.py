"""Recall, mean reciprocal rank and their intervals."""

import numpy as np

from corpusdb.arrays import Floats

CUTOFFS = 1, 10, 100
_RESAMPLES = 2_000


def compute_recall(ranks: Floats, cutoff: int) -> Floats:
    """Return equation 6 for each of `ranks` at `cutoff`; a missing counterpart has rank inf."""
    return (ranks <= cutoff).astype(np.float64)


def compute_reciprocal_ranks(ranks: Floats) -> Floats:
    """Return equation 5 for each of `ranks`."""
    return 1 / ranks


def bootstrap_mean(name: str, values: Floats, seed: int) -> dict[str, float]:
    """Return the mean of `values` and its 95% percentile interval, under keys based on `name`."""
    # scipy.stats.bootstrap gives the same interval, but takes 0.5 s to import and rejects n = 1.
    rng = np.random.default_rng(seed)
    means = [rng.choice(values, len(values)).mean() for _ in range(_RESAMPLES)]
    low, high = np.quantile(means, [0.025, 0.975])
    return {name: float(values.mean()), f"{name}_low": low, f"{name}_high": high}
