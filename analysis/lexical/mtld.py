"""McCarthy and Jarvis's measure of textual lexical diversity."""

import numpy as np

from corpusdb.arrays import Floats, Integers, compute_bounds, divide_or_nan
from corpusdb.compiled import Kernel

THRESHOLD = 0.72


class FactorCounter:
    """Counts MTLD factors: segments over which the type-token ratio falls to THRESHOLD."""

    def __init__(self, sizes: Integers, vocabulary_size: int) -> None:
        self._sizes, self._bounds = sizes, compute_bounds(sizes)
        self._last_seen = np.full(vocabulary_size, -1, np.int64)
        self._state = np.zeros(4, np.int64)
        self._factors = np.zeros(len(sizes))

    def add_terms(self, terms: Integers) -> None:
        terms = np.ascontiguousarray(terms, np.int32)
        _add_factors(terms, self._bounds, self._last_seen, self._state, self._factors)

    @property
    def mean_length(self) -> Floats:
        """NaN for a text that repeats no term."""
        return divide_or_nan(self._sizes, self._factors)


def compute_mtld(forwards: FactorCounter, backwards: FactorCounter) -> Floats:
    """Return each text's MTLD. `backwards` has consumed the same tokens in reverse."""
    return (forwards.mean_length + backwards.mean_length[::-1]) / 2


@Kernel
def _add_factors(
    terms: Integers, bounds: Integers, last_seen: Integers, state: Integers, factors: Floats
) -> None:
    position, text, start, types = state[0], state[1], state[2], state[3]
    for term in terms:
        while position >= bounds[text + 1]:
            text += 1
        types += last_seen[term] < start
        last_seen[term] = position
        position += 1
        ttr = types / (position - start)
        if ttr <= THRESHOLD or position == bounds[text + 1]:
            factors[text] += min(1.0, (1 - ttr) / (1 - THRESHOLD))
            start, types = position, 0
    state[0], state[1], state[2], state[3] = position, text, start, types
