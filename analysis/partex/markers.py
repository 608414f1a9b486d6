"""The style markers of whole texts (Tables 5, 6 and 9) and of their blocks (section 5)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.analysis.lexical.measures import Columns, build_length_columns, build_type_columns
from corpusdb.analysis.lexical.texts import Texts
from corpusdb.analysis.lexical.windows import WindowAccumulator
from corpusdb.arrays import Integers

MAX_LENGTH = 20  # of the terms that the discriminant analysis counts


class Terms(NamedTuple):
    """A work's words or stems: both versions' tokens as indexes into `lengths`."""

    versions: Sequence[Integers]
    lengths: Integers


def compute_markers(words: Terms, stems: Terms) -> Columns:
    """Return the markers of both versions; the equal size is that of the shorter one."""
    texts = Texts.from_sizes(np.array([len(version) for version in words.versions]))
    size = int(texts.sizes.min())
    means = []
    for terms in (words, stems):
        windows = WindowAccumulator(texts, terms.lengths, texts.sizes, size)
        for version in terms.versions:
            windows.add_terms(version)
        means.append(windows.means)
    return {
        "word_tokens": texts.sizes.astype(float),
        "equal_size": np.full(2, size),
        **build_type_columns("word", *means[0]),
        **build_type_columns("stem", *means[1]),
        **build_length_columns(*means),
    }


def count_lengths(terms: Integers, lengths: Integers, block_size: int, unit: str) -> Integers:
    """Return the token or type counts per complete block (row) and term length (column)."""
    block_count = len(terms) // block_size
    width = max(int(lengths.max()), MAX_LENGTH) + 1
    if not block_count:
        return np.zeros((0, width), np.int64)
    blocks = np.sort(terms[: block_count * block_size].reshape(block_count, block_size))
    cells = lengths[blocks] + width * np.arange(block_count)[:, None]
    if unit == "type":
        cells = cells[np.diff(blocks, prepend=-1) != 0]
    return np.bincount(cells.ravel(), minlength=block_count * width).reshape(block_count, width)
