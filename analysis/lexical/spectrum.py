"""Measures of the frequency spectrum and of vocabulary growth."""

from dataclasses import dataclass

import numpy as np

from corpusdb.arrays import Floats, Integers, compute_bounds, divide_or_nan
from corpusdb.compiled import Kernel

HDD_DRAWS = 42
_CHECKPOINTS = 2 ** np.arange(4, 32)
_MIN_POINT_COUNT = 3


@dataclass(frozen=True)
class Spectrum:
    """In text `texts[i]`, `types[i]` types occur `frequencies[i]` times; both ascending."""

    sizes: Integers
    texts: Integers
    frequencies: Integers
    types: Integers

    def sum_by_text(self, values: Floats | Integers) -> Floats:
        return np.bincount(self.texts, values, len(self.sizes)).astype(float)


def compute_yule_k(spectrum: Spectrum) -> Floats:
    """Return Yule's K = 10^4 (sum of f^2 - N) / N^2 for each text."""
    squares = spectrum.sum_by_text(spectrum.types * spectrum.frequencies**2)
    return 1e4 * divide_or_nan(squares - spectrum.sizes, spectrum.sizes**2)


def compute_hdd(spectrum: Spectrum) -> Floats:
    """Return HD-D: the expected type-token ratio of 42 tokens drawn without replacement."""
    sizes = spectrum.sizes[spectrum.texts]
    miss_probability = np.ones(len(sizes))
    for drawn in range(HDD_DRAWS):
        miss_probability *= (1 - spectrum.frequencies / np.maximum(sizes - drawn, 1)).clip(0)
    expected = spectrum.sum_by_text(spectrum.types * (1 - miss_probability))
    return np.where(spectrum.sizes >= HDD_DRAWS, expected / HDD_DRAWS, np.nan)


def fit_zipf(spectrum: Spectrum) -> Floats:
    """Return s of f = C / rank^s, by least squares on logarithms over all types."""
    types = spectrum.sum_by_text(spectrum.types).astype(np.int64)
    log_ranks = np.log(np.arange(types.max() + 1).clip(1))
    rank_sums, square_sums = np.cumsum(log_ranks), np.cumsum(log_ranks**2)
    offsets = np.cumsum(types)[spectrum.texts] - np.cumsum(spectrum.types)
    log_frequencies = np.log(spectrum.frequencies)
    return -_fit_slope(
        types,
        rank_sums[types],
        spectrum.sum_by_text(spectrum.types * log_frequencies),
        square_sums[types],
        spectrum.sum_by_text(
            (rank_sums[offsets + spectrum.types] - rank_sums[offsets]) * log_frequencies
        ),
    )


def fit_heaps(growth: Integers, max_size: float = np.inf) -> tuple[Floats, Floats]:
    """Return K and beta of V = K N^beta, by log-log least squares at N = 16, 32, 64, ..."""
    reached = (growth > 0) & (max_size >= _CHECKPOINTS)
    x, y = np.log(_CHECKPOINTS) * reached, np.log(growth.clip(1)) * reached
    point_count = reached.sum(1)
    beta = _fit_slope(point_count, x.sum(1), y.sum(1), (x * x).sum(1), (x * y).sum(1))
    return np.exp(divide_or_nan(y.sum(1) - beta * x.sum(1), point_count)), beta


def _fit_slope(point_count: Integers, x: Floats, y: Floats, xx: Floats, xy: Floats) -> Floats:
    """Return least-squares slopes from the sums of x, y, x² and xy."""
    return divide_or_nan(
        point_count * xy - x * y, (point_count * xx - x * x) * (point_count >= _MIN_POINT_COUNT)
    )


class SpectrumAccumulator:
    """Accumulates each text's spectrum, that of its first `prefix_size` tokens, and growth."""

    def __init__(self, sizes: Integers, vocabulary_size: int, prefix_size: int) -> None:
        self._sizes, self._bounds, self._prefix_size = sizes, compute_bounds(sizes), prefix_size
        self._counts, self._seen = np.zeros((2, vocabulary_size), np.int64)
        self._state = np.zeros(4, np.int64)
        self._parts: list[Integers] = [np.zeros((2, 0), np.int64)]
        self.growth = np.zeros((len(sizes), len(_CHECKPOINTS)), np.int32)

    def add_terms(self, terms: Integers) -> None:
        keys = np.empty(2 * (len(terms) + len(self._counts)), np.int64)
        terms = np.ascontiguousarray(terms, np.int32)
        buffers = self._counts, self._seen, self._state, self.growth, keys
        key_count = _add_frequencies(terms, self._bounds, self._prefix_size, *buffers)
        self._parts.append(np.array(np.unique(keys[:key_count], return_counts=True)))

    def get_spectrum(self, is_prefix: bool) -> Spectrum:
        keys, types = np.concatenate(self._parts, axis=1)
        mask = (keys >> 32 & 1) == is_prefix
        sizes = self._sizes
        if is_prefix:
            sizes = (sizes >= self._prefix_size) * self._prefix_size
        return Spectrum(sizes, keys[mask] >> 33, keys[mask] & 0xFFFFFFFF, types[mask])


@Kernel
def _add_frequencies(
    terms: Integers,
    bounds: Integers,
    prefix_size: int,
    counts: Integers,
    seen: Integers,
    state: Integers,
    growth: Integers,
    keys: Integers,
) -> int:
    """Write a (text, is_prefix, frequency) key per type of each completed text or prefix."""
    position, text, types, checkpoint = state[0], state[1], state[2], state[3]
    key_count = 0
    for term in terms:
        while position >= bounds[text + 1]:
            text += 1
        if counts[term] == 0:
            seen[types] = term
            types += 1
        counts[term] += 1
        position += 1
        if position - bounds[text] == _CHECKPOINTS[checkpoint]:
            growth[text, checkpoint] = types
            checkpoint += 1
        if position - bounds[text] == prefix_size:
            for index in range(types):
                keys[key_count + index] = text << 33 | 1 << 32 | counts[seen[index]]
            key_count += types
        if position == bounds[text + 1]:
            for index in range(types):
                keys[key_count + index] = text << 33 | counts[seen[index]]
                counts[seen[index]] = 0
            key_count += types
            types = checkpoint = 0
    state[0], state[1], state[2], state[3] = position, text, types, checkpoint
    return key_count
