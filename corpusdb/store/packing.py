"""The byte formats of tokens and text.

A document is split every SEGMENT_TOKENS tokens. Each part is a row of `segments` (little-endian
32-bit values: a form's id times two, plus one at a sentence start, plus 2**31 unless it is a word)
and a row of `passages`: the original text in zstd, a bit per token that is a word, and the marks.
These are two bits per token, at its start and end offsets plus its index, so that the marks of
tokens that touch stay apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import zstandard

from corpusdb.arrays import Bytes, Flags, Integers, compute_bounds, compute_segment_positions
from corpusdb.compiled import Kernel

SEGMENT_TOKENS = 1000
NONWORD_BIT = np.int32(-1 << 31)
_MIN_SIZE_TO_COMPILE = 20_000


@dataclass(frozen=True)
class SegmentLayout:
    """The division of consecutive documents into segments; an empty document has one."""

    documents: Integers
    positions: Integers
    bounds: Integers

    @classmethod
    def from_bounds(cls, document_bounds: Integers) -> SegmentLayout:
        counts = np.maximum(1, -(-np.diff(document_bounds) // SEGMENT_TOKENS))
        documents = np.repeat(np.arange(len(counts)), counts)
        positions = compute_segment_positions(counts) * SEGMENT_TOKENS
        bounds = np.append(document_bounds[documents] + positions, document_bounds[-1])
        return cls(documents, positions, bounds)


def encode_forms(form_ids: Integers, is_word: Flags) -> Integers:
    """Return the value of a token of each form, if it does not start a sentence."""
    values: Integers = form_ids.astype(np.int32) << 1 | np.where(is_word, np.int32(0), NONWORD_BIT)
    return values


def decode_form_ids(values: Integers) -> Integers:
    """Return the form id of each of the packed token `values`."""
    form_ids = values & ~NONWORD_BIT
    form_ids >>= 1
    return form_ids


def pack_word_flags(is_word: Flags, layout: SegmentLayout) -> list[bytes]:
    bounds = compute_bounds((np.diff(layout.bounds) + 7) // 8)
    padding = np.diff(bounds) * 8 - np.diff(layout.bounds)
    bits = np.insert(is_word, np.repeat(layout.bounds[1:], padding), False)
    return split_buffer(np.packbits(bits, bitorder="little").tobytes(), bounds)


def pack_passages(
    text: bytes, text_bounds: Integers, starts: Integers, ends: Integers, layout: SegmentLayout
) -> tuple[list[bytes], list[bytes]]:
    """Return each segment's marks and compressed text. In `text`, one byte separates documents."""
    firsts = text_bounds[layout.documents]
    continued = np.flatnonzero(layout.positions)
    firsts[continued] = starts[layout.bounds[continued]]
    lasts = text_bounds[layout.documents + 1] - 1
    lasts[continued - 1] = firsts[continued]

    mark_bounds = compute_bounds((lasts - firsts + np.diff(layout.bounds) + 7) // 8)
    marks = np.zeros(mark_bounds[-1], np.uint8)
    set_marks = _set_marks.interpreted if len(starts) < _MIN_SIZE_TO_COMPILE else _set_marks
    set_marks(marks, mark_bounds[:-1] * 8 - firsts, layout.bounds, starts, ends)
    return split_buffer(marks.tobytes(), mark_bounds), compress_ranges(text, firsts, lasts)


@Kernel
def _set_marks(
    marks: Bytes, shifts: Integers, bounds: Integers, starts: Integers, ends: Integers
) -> None:
    for segment in range(len(shifts)):
        shift = shifts[segment] - bounds[segment]
        for token in range(bounds[segment], bounds[segment + 1]):
            start, end = starts[token] + shift + token, ends[token] + shift + token
            marks[np.uint64(start >> 3)] |= np.uint8(1 << (start & 7))
            marks[np.uint64(end >> 3)] |= np.uint8(1 << (end & 7))


def compress_ranges(buffer: Any, starts: Integers, ends: Integers) -> list[bytes]:
    """Compress each range of `buffer` into a frame, without the GIL. Empty ranges stay empty."""
    nonempty = np.flatnonzero(ends > starts)
    frames = [b""] * len(starts)
    if len(nonempty):
        ranges = np.column_stack([starts, ends - starts])[nonempty].astype(np.uint64)
        segments: Any = zstandard.BufferWithSegments(buffer, ranges.tobytes())
        compressed = zstandard.ZstdCompressor(level=1).multi_compress_to_buffer(segments)
        for number, index in enumerate(nonempty.tolist()):
            frames[index] = compressed[number].tobytes()
    return frames


def decompress_frames(frames: Sequence[bytes]) -> list[bytes]:
    decompressor = zstandard.ZstdDecompressor()
    return [decompressor.decompress(frame) if frame else b"" for frame in frames]


def split_buffer(buffer: Any, bounds: Integers) -> list[Any]:
    return [buffer[start:stop] for start, stop in pairwise(bounds.tolist())]
