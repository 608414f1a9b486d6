"""Means over all sliding windows of a given size in a text, in one pass.

A token adds a type to exactly the windows that contain it but not its term's previous occurrence,
so windows are never enumerated. A window as long as the text gives the raw statistic.
"""

from dataclasses import dataclass

import numpy as np

from corpusdb.analysis.lexical.texts import Texts
from corpusdb.arrays import Floats, Integers, compute_bounds, divide_or_nan
from corpusdb.compiled import Kernel

_TOKENS, _TOKEN_LETTERS, _TYPES, _TYPE_LETTERS, _REPEATED_TYPES = range(5)


@dataclass(frozen=True)
class WindowMeans:
    """An entry per text; NaN where the text is shorter than the window."""

    texts: Texts
    window: Integers
    sums: Floats

    @property
    def types(self) -> Floats:
        return divide_or_nan(
            self.texts.sum_by_text(self.sums[_TYPES]), self.texts.sizes - self.window + 1
        )

    @property
    def types_per_token(self) -> Floats:
        """With a short window, Covington and McFall's MATTR."""
        return self._divide_sums(_TYPES, _TOKENS)

    @property
    def types_per_token_margin(self) -> Floats:
        return self.texts.compute_margin(self.sums[_TYPES], self.sums[_TOKENS])

    @property
    def hapax_share(self) -> Floats:
        return 1 - self._divide_sums(_REPEATED_TYPES, _TYPES)

    @property
    def token_length(self) -> Floats:
        return self._divide_sums(_TOKEN_LETTERS, _TOKENS)

    @property
    def token_length_margin(self) -> Floats:
        return self.texts.compute_margin(self.sums[_TOKEN_LETTERS], self.sums[_TOKENS])

    @property
    def type_length(self) -> Floats:
        return self._divide_sums(_TYPE_LETTERS, _TYPES)

    def _divide_sums(self, numerator: int, denominator: int) -> Floats:
        return divide_or_nan(
            *(self.texts.sum_by_text(self.sums[row]) for row in (numerator, denominator))
        )


class WindowAccumulator:
    """Accumulates terms, split into batches at any point; `means` has one entry per window."""

    def __init__(self, texts: Texts, term_lengths: Integers, *windows: Integers | int) -> None:
        self._texts = texts
        self._windows = np.array([np.broadcast_to(size, len(texts.sizes)) for size in windows])
        self._segment_bounds = compute_bounds(texts.segment_sizes)
        # Last two positions and length share a row, so that a token costs one cache miss.
        self._term_state = np.full((len(term_lengths), 3), -1, np.int64)
        self._term_state[:, 2] = term_lengths
        self._sums = np.zeros((len(texts.segment_sizes), len(windows), 5))
        self._offset = 0

    def add_terms(self, terms: Integers) -> None:
        _add_windows(
            np.ascontiguousarray(terms, np.int32),
            self._offset,
            int(np.searchsorted(self._segment_bounds, self._offset, "right")) - 1,
            self._segment_bounds,
            self._texts.segment_to_text,
            self._texts.bounds,
            self._windows,
            self._term_state,
            self._sums,
        )
        self._offset += len(terms)

    @property
    def means(self) -> list[WindowMeans]:
        return [
            WindowMeans(self._texts, window, self._sums[:, row].T)
            for row, window in enumerate(self._windows)
        ]


@Kernel
def _add_windows(
    terms: Integers,
    offset: int,
    segment: int,
    segment_bounds: Integers,
    segment_to_text: Integers,
    text_bounds: Integers,
    windows: Integers,
    term_state: Integers,
    sums: Floats,
) -> None:
    for index in range(len(terms)):
        position, term = offset + index, terms[index]
        while position >= segment_bounds[segment + 1]:
            segment += 1
        text = segment_to_text[segment]
        previous, before_previous = term_state[term, 0], term_state[term, 1]
        length = term_state[term, 2]
        term_state[term, 0], term_state[term, 1] = position, previous
        for row in range(len(windows)):
            # The windows that contain this token start after `earliest` and up to `latest`.
            earliest = max(position - windows[row, text], text_bounds[text] - 1)
            latest = min(position, text_bounds[text + 1] - windows[row, text])
            window_count = max(0, latest - earliest)
            as_first = max(0, latest - max(earliest, previous))
            as_second = max(0, min(latest, previous) - max(earliest, before_previous))
            sums[segment, row, _TOKENS] += window_count
            sums[segment, row, _TOKEN_LETTERS] += window_count * length
            sums[segment, row, _TYPES] += as_first
            sums[segment, row, _TYPE_LETTERS] += as_first * length
            sums[segment, row, _REPEATED_TYPES] += as_second
