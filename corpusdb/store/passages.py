"""Writes the original text, and reads the passages of it that contain the requested tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sqlalchemy as sa
import zstandard

from corpusdb.arrays import Integers, compute_bounds
from corpusdb.store import bulk, packing, tokens
from corpusdb.store.backends import Values
from corpusdb.store.checksums import build_damage_error, compute_checksums, find_damaged_rows
from corpusdb.store.packing import SEGMENT_TOKENS
from corpusdb.store.schema import passages

# Each passage's word flags are padded to this many, a whole number of 64-bit integers.
ROW_TOKENS = 1024


class Bitmap:
    """Counts and locates the set bits of `data`, whose length is a multiple of eight."""

    def __init__(self, data: bytes) -> None:
        self._chunks = np.frombuffer(data, "<u8")
        self._ranks = compute_bounds(np.bitwise_count(self._chunks))

    def count_before(self, indexes: Integers) -> Integers:
        masks = (np.uint64(1) << (indexes & 63).astype(np.uint64)) - np.uint64(1)
        partial_counts = np.bitwise_count(self._chunks.take(indexes >> 6, mode="clip") & masks)
        counts: Integers = self._ranks[indexes >> 6] + partial_counts
        return counts

    def find_set_bits(self, ranks: Integers) -> Integers:
        """Return the index of each `ranks`-th set bit, counted from 0."""
        rows = np.searchsorted(self._ranks, ranks, "right") - 1
        chunks = self._chunks[rows]
        # Eight running totals, one per byte of each chunk, locate the byte that has the bit.
        byte_counts = np.bitwise_count(chunks.view(np.uint8)).view("<u8")
        totals = byte_counts * _LOW_BITS
        remaining = (ranks - self._ranks[rows]).astype(np.uint64)
        shifts = np.bitwise_count((remaining * _LOW_BITS | _HIGH_BITS) - totals & _HIGH_BITS) * 8
        remaining -= totals << 8 >> shifts & 0xFF
        indexes: Integers = rows * 64 + shifts + _SET_BITS[chunks >> shifts & 0xFF, remaining]
        return indexes


_LOW_BITS, _HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
# The indexes of each byte's set bits, in order.
_SET_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype(np.uint8)


@dataclass(frozen=True)
class Passages:
    """Passages by document id and position. A token's index is `row * ROW_TOKENS + offset`."""

    keys: Integers
    packed_marks: Sequence[bytes]
    frames: Sequence[bytes]
    packed_word_flags: Sequence[bytes]

    @cached_property
    def text_bounds(self) -> Integers:
        return compute_bounds(
            [zstandard.frame_content_size(frame) if frame else 0 for frame in self.frames]
        )

    @cached_property
    def text(self) -> memoryview:
        import pyarrow as pa

        # Arrow decompresses all frames in one call; zstandard takes the GIL again for each.
        size = int(self.text_bounds[-1])
        return memoryview(pa.decompress(b"".join(self.frames), size, "zstd") if size else b"")

    @cached_property
    def word_flags(self) -> Bitmap:
        return Bitmap(
            b"".join([blob.ljust(ROW_TOKENS // 8, b"\0") for blob in self.packed_word_flags])
        )

    def find_indexes(self, document_ids: Integers, positions: Integers) -> Integers:
        rows = np.searchsorted(self.keys, tokens.build_segment_keys(document_ids, positions))
        return rows * ROW_TOKENS + positions % SEGMENT_TOKENS

    def find_offsets(self, indexes: Integers, at_end: Integers) -> Integers:
        """Return these tokens' start offsets in `text`, or end offsets where `at_end` is 1."""
        joined = b"".join(self.packed_marks)
        marks = Bitmap(joined + bytes(-len(joined) % 8))
        first_bits = compute_bounds(list(map(len, self.packed_marks)))[:-1] * 8
        rows, offsets = np.divmod(indexes, ROW_TOKENS)
        bits = marks.find_set_bits(marks.count_before(first_bits)[rows] + 2 * offsets + at_end)
        byte_offsets: Integers = (self.text_bounds[:-1] - first_bits)[rows] + bits - offsets
        return byte_offsets


def write_passages(
    connection: sa.Connection,
    document_ids: Integers,
    bounds: Integers,
    marks: list[bytes],
    frames: list[bytes],
    word_flags: list[bytes],
) -> None:
    """Store the passages of `document_ids`, whose tokens have `bounds`."""
    layout = packing.SegmentLayout.from_bounds(bounds)
    values: Values = {
        "document_id": document_ids[layout.documents],
        "position": layout.positions,
        "marks": marks,
        "text": frames,
        "word_flags": word_flags,
        "checksum": compute_checksums(marks, frames, word_flags),
    }
    bulk.insert_rows(connection, passages, values)


def delete_passages(connection: sa.Connection, document_ids: Integers) -> None:
    connection.execute(
        passages.delete().where(bulk.build_in_clause(passages.c.document_id, document_ids))
    )


def read_passages(
    connection: sa.Connection, document_ids: Integers, starts: Integers, stops: Integers
) -> Passages:
    """Read the passages of the token ranges `starts:stops`; using them needs no connection."""
    keys = tokens.list_segment_keys(document_ids, starts, stops)
    columns = "marks, text, word_flags, checksum"
    *blobs, checksums = tokens.fetch_segment_rows(connection, passages, columns, keys)
    if damaged := find_damaged_rows(checksums, *blobs):
        raise build_damage_error(connection, (keys[damaged] >> 32).tolist())
    return Passages(keys, *blobs)
