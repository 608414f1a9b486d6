"""Extracting concordance lines from the original text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpusdb.arrays import Bytes, Flags, Integers, compute_bounds, find_run_bounds
from corpusdb.query.hits import Hits
from corpusdb.query.selection import Selection
from corpusdb.store.passages import ROW_TOKENS, Passages, read_passages
from corpusdb.store.tokens import build_segment_keys
from corpusdb.workers import Workers

_PASSAGES_PER_READ = 600
_TOKENS_PER_WORD = 6  # enough for nearly all lines; the others are read again
# This truncates long runs of text that has few words, such as a numeric table.
_MAX_BYTES_PER_WORD = 120
_SPACE = ord(" ")
_COLUMNS = "left", "match", "right"


class _Ranges(NamedTuple):
    """Inclusive positions of each hit (`starts`, `ends`) and of the most that its line may have."""

    document_ids: Integers
    firsts: Integers
    starts: Integers
    ends: Integers
    lasts: Integers
    position_counts: Integers


def read_lines(selection: Selection, hits: Hits, window: int) -> dict[str, pa.Array]:
    """Return the `left`, `match` and `right` text of `hits`, which may be in any order."""
    order = np.lexsort((hits.positions, hits.document_ids))
    hits = hits.select_rows(order)
    pieces, is_short = _read_pieces(selection, hits, window, window * _TOKENS_PER_WORD)
    rows = np.arange(len(order))
    if is_short.any():
        short_hits, margin = hits.select_rows(is_short), window * _MAX_BYTES_PER_WORD
        pieces = pa.concat_arrays([pieces, _read_pieces(selection, short_hits, window, margin)[0]])
        rows[is_short] = len(order) + np.arange(is_short.sum())
    rows = rows[np.argsort(order)] * len(_COLUMNS)
    ordered = pieces.take((rows + np.arange(len(_COLUMNS))[:, None]).ravel())
    return {
        name: ordered.slice(index * len(rows), len(rows)) for index, name in enumerate(_COLUMNS)
    }


def _read_pieces(
    selection: Selection, hits: Hits, window: int, margin: int
) -> tuple[pa.Array, Flags]:
    """Return the result of `_extract_lines`, given `margin` tokens on either side of `hits`."""
    ids, starts, lengths = hits
    ends, counts = starts + lengths - 1, selection.get_position_counts(ids)
    firsts, lasts = np.maximum(starts - margin, 0), np.minimum(ends + margin, counts - 1)
    ranges = _Ranges(ids, firsts, starts, ends, lasts, counts)
    runs = find_run_bounds(build_segment_keys(ids, starts))[:-1:_PASSAGES_PER_READ].tolist()

    def fetch_passages() -> Iterator[tuple[_Ranges, Passages]]:
        for start, stop in pairwise([*runs, len(ids)]):
            part = _Ranges(*(column[start:stop] for column in ranges))
            yield part, read_passages(selection.connection, *part[:2], part.lasts + 1)

    map_batches = Workers().map_tasks if len(runs) > 2 else map
    parts = list(
        map_batches(lambda item: _extract_lines(item[0], item[1], window), fetch_passages())
    )
    if len(parts) == 1:
        return parts[0]
    pieces = pa.chunked_array([pieces for pieces, _ in parts], pa.large_string()).combine_chunks()
    return pieces, np.concatenate([np.zeros(0, bool), *(is_short for _, is_short in parts)])


def _extract_lines(ranges: _Ranges, passages: Passages, window: int) -> tuple[pa.Array, Flags]:
    """Return three strings per hit, the _COLUMNS, and whether its range has too few words."""
    indexes = passages.find_indexes(ranges.document_ids[:, None], np.column_stack(ranges[1:5]))
    words = passages.word_flags
    ranks = words.count_before(indexes + np.array([0, 0, 1, 1]))
    # The context ends at its last word, if the range has that many.
    has_words = np.diff(ranks)[:, ::2] >= window
    if window:
        outer_ranks = ranks[:, 1:3] + np.array([-window, window - 1])
        indexes[:, ::3][has_words] = words.find_set_bits(outer_ranks[has_words])
    cuts = passages.find_offsets(indexes, np.array([0, 0, 1, 1]))
    # A window that passes a document boundary includes all the text up to it.
    is_edge = np.column_stack([ranges.firsts == 0, ranges.lasts + 1 == ranges.position_counts])
    edges = passages.text_bounds[indexes[:, ::3] // ROW_TOKENS + np.array([0, 1])]
    outer, limit = np.where(is_edge & ~has_words, edges, cuts[:, ::3]), window * _MAX_BYTES_PER_WORD
    source, outer = passages.text, np.clip(outer, cuts[:, 1:2] - limit, cuts[:, 2:3] + limit)
    cuts[:, ::3] = _align_to_characters(np.frombuffer(source, np.uint8), outer)
    spans = zip(cuts[:, 0].tolist(), cuts[:, 3].tolist(), strict=True)
    lines = b"".join([source[start:stop] for start, stop in spans])
    pieces = _collapse_whitespace(
        np.frombuffer(lines, np.uint8), compute_bounds(np.diff(cuts).ravel())
    )
    is_complete = has_words | is_edge
    return pieces, ~(is_complete[:, 0] & is_complete[:, 1])


def _align_to_characters(text: Bytes, offsets: Integers) -> Integers:
    """Advance `offsets` past UTF-8 continuation bytes."""
    for _ in range(3):
        is_continuation = text.take(offsets, mode="clip") & 0xC0 == 0x80
        offsets = offsets + (is_continuation & (offsets < len(text)))
    return offsets


def _collapse_whitespace(text: Bytes, bounds: Integers) -> pa.Array:
    """Split `text` at `bounds`, collapsing each run of whitespace and controls to one space."""
    text = np.maximum(text, _SPACE)
    is_space = text == _SPACE
    is_repeat = np.zeros(len(text) + 1, bool)
    is_repeat[1:-1] = is_space[1:] & is_space[:-1]
    is_repeat[bounds] = False
    offsets = bounds - np.searchsorted(np.flatnonzero(is_repeat), bounds)
    return pa.LargeStringArray.from_buffers(
        len(bounds) - 1, pa.py_buffer(offsets), pa.py_buffer(text[~is_repeat[:-1]])
    )
