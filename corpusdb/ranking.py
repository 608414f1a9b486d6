"""Top-k selection. A `limit` of 0 selects all scores."""

import numpy as np

from corpusdb.arrays import Floats, Integers


def select_top(scores: Integers | Floats, limit: int) -> Integers:
    """Return the ascending indexes of the `limit` highest `scores` and of their ties."""
    if not 0 < limit < len(scores):
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -limit)[-limit])


def rank_top(scores: Integers | Floats, limit: int) -> Integers:
    """Return the indexes of the `limit` highest `scores`, highest first, with ties by index."""
    top = select_top(scores, limit)
    ranked: Integers = top[np.argsort(-scores[top], kind="stable")]
    return ranked[: limit or None]
