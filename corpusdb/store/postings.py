"""The byte format of the positional index of one block.

A block's documents are concatenated, and a position counts tokens from the start of the first.
Each row of `postings` is one bucket of one block:

- A frequent form has the bucket of its id. The entries are the gaps between its positions, the
  first from -1. They have 8 bits if the row's length is odd, and else 16. A 0 stands for as many
  positions without the form as the largest such number.
- Other forms share the buckets from FIRST_SHARED_BUCKET on, FORMS_PER_BUCKET consecutive ids each.
  An entry has 32 bits: the form's offset in the bucket, then POSITION_BITS for the position.
- FLAG_BUCKET has two bitmaps of equal length: the sentence starts, and the words.
- DIRECTORY_BUCKET has a bit per shared bucket that has a row, so that a lost row is detected.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Integers, compute_bounds
from corpusdb.compiled import Kernel
from corpusdb.store.tokens import PackedTokens

FLAG_BUCKET, FIRST_SHARED_BUCKET = 0, 1 << 30
DIRECTORY_BUCKET = FIRST_SHARED_BUCKET - 1
FORMS_PER_BUCKET = 32
POSITION_BITS = 27
MAX_GAP = 0xFFFF
NO_POSITION = -1
_MIN_FREQUENT_COUNT = 128
_MAX_NARROW_MEAN_GAP = 256
_MIN_SIZE_TO_COMPILE = 20_000


class PackedPostings(NamedTuple):
    buckets: Integers  # ascending
    entries: list[memoryview]
    frequent_forms: Integers  # rows of form id and count, by ascending id


def get_shared_buckets(form_ids: Integers) -> Integers:
    return FIRST_SHARED_BUCKET + form_ids // FORMS_PER_BUCKET


def get_padded_size(position_count: int) -> int:
    """The length of a block's bitmaps. The padding, at least one position, starts sentences."""
    return position_count // 8 * 8 + 8


def pack_postings(parts: Sequence[PackedTokens]) -> PackedPostings:
    """Index the concatenation of `parts`."""
    size = sum(len(part.values) for part in parts)
    is_small = size < _MIN_SIZE_TO_COMPILE
    max_id = max(int((part.values & 0x7FFFFFFF).max(initial=0)) for part in parts) >> 1
    counts = np.zeros(max_id + 1, np.int32)
    for part in parts:
        (_count_forms.interpreted if is_small else _count_forms)(part.values, counts)
    form_ids = np.flatnonzero(counts)
    # Below the second limit, a form's gaps would take more space than shared entries.
    is_frequent = counts[form_ids] >= max(_MIN_FREQUENT_COUNT, size // MAX_GAP)
    frequent_ids, rare_ids = form_ids[is_frequent], form_ids[~is_frequent]
    shared_buckets, rare_slots = np.unique(get_shared_buckets(rare_ids), return_inverse=True)
    shared_sizes = np.bincount(rare_slots, counts[rare_ids]).astype(np.int64)
    shared_starts = compute_bounds(shared_sizes)[:-1]
    gap_starts = compute_bounds(counts[frequent_ids] + size // MAX_GAP)

    slots = np.zeros(len(counts), np.int32)  # a frequent form's index, or ~ its bucket's index
    slots[frequent_ids], slots[rare_ids] = np.arange(len(frequent_ids)), ~rare_slots
    shared, gaps = np.empty(shared_sizes.sum(), "<u4"), np.empty(gap_starts[-1], "<u2")
    shared_stops, gap_stops = shared_starts.copy(), gap_starts[:-1].copy()
    last_positions, offset = np.full(len(frequent_ids), -1), 0
    for part in parts:
        scatter = _scatter_positions.interpreted if is_small else _scatter_positions
        scatter(part.values, offset, slots, shared, shared_stops, gaps, gap_stops, last_positions)
        offset += len(part.values)

    padding = np.ones(get_padded_size(size) - size, bool)
    sentence_starts = [(part.values.astype(np.uint8) & 1).view(bool) for part in parts]
    flags = np.concatenate([*sentence_starts, padding, *(p.values >= 0 for p in parts), ~padding])
    is_dense = (counts[frequent_ids].astype(np.int64) * _MAX_NARROW_MEAN_GAP > size).tolist()
    entries = [
        np.packbits(flags, bitorder="little").data,
        *map(_narrow_gaps, _split_entries(gaps, gap_starts[:-1], gap_stops), is_dense, strict=True),
        np.packbits(np.bincount(shared_buckets - FIRST_SHARED_BUCKET)).data,
        *_split_entries(shared, shared_starts, shared_stops),
    ]
    buckets = np.concatenate([[FLAG_BUCKET], frequent_ids, [DIRECTORY_BUCKET], shared_buckets])
    return PackedPostings(buckets, entries, np.column_stack([frequent_ids, counts[frequent_ids]]))


def unpack_directory(blob: bytes) -> Integers:
    """Return the ascending shared buckets that have rows."""
    return FIRST_SHARED_BUCKET + np.flatnonzero(np.unpackbits(np.frombuffer(blob, np.uint8)))


def unpack_gaps(
    blobs: Sequence[bytes | memoryview], offsets: Integers
) -> tuple[Integers, Integers]:
    """Return the positions in rows of frequent forms, each plus its row's one of `offsets`.

    They include NO_POSITION for each 0 entry. The second array has the length of each row.
    """
    rows = [np.frombuffer(blob, np.uint8 if len(blob) % 2 else "<u2") for blob in blobs]
    bounds = compute_bounds(list(map(len, rows)))
    gaps = np.concatenate(rows, dtype=np.int32)
    escapes = (gaps == 0).nonzero()[0]
    escape_counts = np.diff(escapes.searchsorted(bounds))
    gaps[escapes] = np.repeat([0xFF if len(blob) % 2 else MAX_GAP for blob in blobs], escape_counts)
    # One running sum serves all rows, if each first gap also undoes the sum of the previous row.
    steps = offsets.astype(np.int32) - 1
    steps[1:] -= (steps + np.add.reduceat(gaps, bounds[:-1], dtype=np.int32))[:-1]
    gaps[bounds[:-1]] += steps
    positions = gaps.cumsum(out=gaps)
    positions[escapes] = NO_POSITION
    return positions, np.diff(bounds)


def unpack_shared(
    blobs: Sequence[bytes], buckets: Integers, masks: Integers, offsets: Integers
) -> tuple[Integers, Integers]:
    """Return the form ids and positions in shared rows, of the forms whose bits are in `masks`.

    `offsets` has the amount to add to each row's positions.
    """
    entries = np.frombuffer(b"".join(blobs), "<u4")
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs)) // 4
    form_offsets = entries >> POSITION_BITS
    indexes = np.flatnonzero((np.repeat(masks.astype(np.uint32), sizes) >> form_offsets & 1) != 0)
    counts = np.diff(np.searchsorted(indexes, compute_bounds(sizes)))
    first_ids = (buckets - FIRST_SHARED_BUCKET) * FORMS_PER_BUCKET
    form_ids = np.repeat(first_ids, counts) + form_offsets[indexes]
    positions = (entries[indexes] & (1 << POSITION_BITS) - 1).view(np.int32)
    return form_ids, positions + np.repeat(offsets.astype(np.int32), counts)


def _narrow_gaps(blob: memoryview, is_dense: bool) -> memoryview:
    """Convert 16-bit gaps to 8 bits if `is_dense`."""
    if not is_dense:
        return blob
    positions, _ = unpack_gaps([blob], np.zeros(1, np.int32))
    wide_gaps = np.diff(positions[positions != NO_POSITION], prepend=np.int32(-1))
    zero_counts, remainders = np.divmod(wide_gaps - 1, 0xFF)
    stops = np.cumsum(zero_counts + 1)
    gaps = np.zeros(stops[-1] | 1, np.uint8)
    gaps[stops - 1] = remainders + 1
    return gaps.data


def _split_entries(entries: Integers, starts: Integers, stops: Integers) -> list[memoryview]:
    buffer, width = entries.view(np.uint8).data, entries.itemsize
    spans = zip((starts * width).tolist(), (stops * width).tolist(), strict=True)
    return [buffer[start:stop] for start, stop in spans]


@Kernel
def _count_forms(values: Integers, counts: Integers) -> None:
    for value in values:
        counts[np.uint32((value & 0x7FFFFFFF) >> 1)] += 1


@Kernel
def _scatter_positions(
    values: Integers,
    offset: int,
    slots: Integers,
    shared: Integers,
    shared_cursors: Integers,
    gaps: Integers,
    gap_cursors: Integers,
    last_positions: Integers,
) -> None:
    for index in range(len(values)):
        form_id, position = (int(values[index]) & 0x7FFFFFFF) >> 1, offset + index
        slot = slots[np.uint32(form_id)]
        if slot < 0:
            cursor = shared_cursors[np.uint32(~slot)]
            shared[np.uint64(cursor)] = form_id % FORMS_PER_BUCKET << POSITION_BITS | position
            shared_cursors[np.uint32(~slot)] = cursor + 1
        else:
            cursor = gap_cursors[np.uint32(slot)]
            gap = position - last_positions[np.uint32(slot)]
            while gap > MAX_GAP:
                gaps[np.uint64(cursor)] = 0
                cursor, gap = cursor + 1, gap - MAX_GAP
            gaps[np.uint64(cursor)] = gap
            gap_cursors[np.uint32(slot)], last_positions[np.uint32(slot)] = cursor + 1, position
