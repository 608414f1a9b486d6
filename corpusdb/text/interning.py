"""Assigns ids to the distinct strings among millions, without creating Python objects for them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpusdb.arrays import Flags, Integers
from corpusdb.compiled import Kernel

_Chunks = NDArray[np.uint64]
_PREFIX_MASKS = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
PADDING = bytes(16)  # a text that ends with this after its last span is not copied
_MIN_SIZE_TO_COMPILE = 20_000


def join_strings(strings: Sequence[str]) -> bytes:
    """Encode `strings` as one buffer of NUL-terminated UTF-8 strings."""
    return "\0".join([*strings, ""]).encode()


def split_strings(joined: bytes) -> list[str]:
    return joined.decode().split("\0")[:-1]


def intern_joined(joined: bytes, token_count: int = 0) -> tuple[Integers, bytes]:
    """Apply `intern_spans` to the NUL-terminated strings in `joined`."""
    return intern_spans(joined, *find_spans(joined), token_count)


def order_by_prefix(strings: Sequence[str]) -> Integers:
    """Return the indexes that sort `strings` by their first 16 bytes, mostly without the GIL."""
    joined = join_strings(strings)
    chunks, (starts, ends) = _view_as_chunks(joined + PADDING), find_spans(joined)
    keys = [
        (chunks[starts + offset] & _PREFIX_MASKS[(ends - starts - offset).clip(0, 8)]).byteswap()
        for offset in (8, 0)
    ]
    return np.lexsort(keys)


def find_spans(joined: bytes) -> tuple[Integers, Integers]:
    ends = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0).astype(np.int32)
    starts = np.zeros_like(ends)
    starts[1:] = ends[:-1] + 1
    return starts, ends


def intern_spans(
    text: bytes, starts: Integers, ends: Integers, token_count: int = 0
) -> tuple[Integers, bytes]:
    """Return the id of each span of `text`, and the distinct spans, NUL-terminated.

    If the spans are the vocabulary of a large `token_count`, Numba is used however few they are.
    """
    interner = Interner(len(starts) if token_count >= _MIN_SIZE_TO_COMPILE else 0)
    return interner.add_spans(text, starts, ends), interner.join_distinct()


def compact_strings(
    joined: bytes, starts: Integers, ends: Integers, ids: Integers
) -> tuple[Integers, bytes]:
    """Merge the equal spans of `joined` and delete those that none of `ids` refers to.

    Return the new `ids`, which overwrite the old ones, and the remaining spans, NUL-terminated.
    """
    is_small = len(ids) < _MIN_SIZE_TO_COMPILE
    is_used = (_mark_used.interpreted if is_small else _mark_used)(ids, len(starts))
    new_ids = np.empty(len(starts), np.int32)
    new_ids[is_used], distinct = intern_spans(joined, starts[is_used], ends[is_used], len(ids))
    (_replace_ids.interpreted if is_small else _replace_ids)(ids, new_ids)
    return ids, distinct


class Interner:
    """Assigns ids to NUL-free spans in order of first occurrence, across calls.

    Uses a dict until there are enough spans to justify importing Numba, unless `capacity`, the
    expected number of distinct spans, is given.
    """

    def __init__(self, capacity: int = 0) -> None:
        self._ids_by_span: dict[bytes, int] = {}
        self._table: _HashTable | None = _HashTable(capacity, b"") if capacity else None

    def add_spans(self, text: bytes, starts: Integers, ends: Integers) -> Integers:
        if self._table is None and len(self._ids_by_span) + len(starts) < _MIN_SIZE_TO_COMPILE:
            known, spans = self._ids_by_span, zip(starts.tolist(), ends.tolist(), strict=True)
            id_list = [known.setdefault(text[start:end], len(known)) for start, end in spans]
            return np.array(id_list, np.int32)
        if self._table is None:
            self._table = _HashTable(len(starts) // 4, self.join_distinct())
        if len(text) < int(ends.max(initial=0)) + len(PADDING):
            text += PADDING
        ids, cursor, chunks = np.empty(len(starts), np.int32), 0, _view_as_chunks(text)
        while (cursor := self._table.insert_spans(chunks, starts, ends, ids, cursor)) < len(starts):
            self._table = _HashTable(2 * self._table.count, self.join_distinct())
        return ids

    def join_distinct(self, first_id: int = 0) -> bytes:
        """Return the distinct spans with ids from `first_id` on, NUL-terminated."""
        if self._table is None:
            return b"\0".join([*self._ids_by_span, b""][first_id:])
        offsets = self._table.offsets
        return self._table.pool[offsets[first_id] : offsets[self._table.count]].tobytes()


class _HashTable:
    """An open-addressing hash table, allocated by NumPy because NumPy requests huge pages."""

    def __init__(self, min_capacity: int, initial_spans: bytes) -> None:
        starts, ends = find_spans(initial_spans)
        capacity = 1 << max(min_capacity, len(starts), 8).bit_length()
        self.count = 0
        self.slots = np.zeros(2 * capacity, np.uint32)  # a span's id plus one; zero is empty
        self.prefixes = np.empty((capacity + 1, 2), np.uint64)  # its first sixteen bytes
        self.offsets = np.zeros(capacity + 1, np.int64)
        self.pool = np.empty(len(PADDING), np.uint8)
        chunks = _view_as_chunks(initial_spans + PADDING)
        self.insert_spans(chunks, starts, ends, np.empty(len(starts), np.int32), 0)

    def insert_spans(
        self, text: _Chunks, starts: Integers, ends: Integers, ids: Integers, cursor: int
    ) -> int:
        """Write `ids` from index `cursor` on, until the table is full; return the next index."""
        used_size = self.offsets[self.count]
        required_size = used_size + len(text) + len(starts) + len(PADDING)
        if required_size > len(self.pool):
            self.pool, old_pool = np.empty(required_size + used_size, np.uint8), self.pool
            self.pool[:used_size] = old_pool[:used_size]
        arrays = self.slots, self.prefixes, self.offsets, _view_as_chunks(self.pool)
        cursor, self.count = _insert_spans(text, starts, ends, ids, cursor, *arrays, self.count)
        return cursor


def _view_as_chunks(buffer: Any) -> _Chunks:
    """View the eight bytes at every offset as a uint64, to compare most words in two steps."""
    return np.ndarray((len(buffer) - 7,), np.uint64, buffer, strides=(1,))


@Kernel
def _insert_spans(
    text: _Chunks,
    starts: Integers,
    ends: Integers,
    ids: Integers,
    cursor: int,
    slots: Integers,
    prefixes: _Chunks,
    offsets: Integers,
    pool: _Chunks,
    count: int,
) -> tuple[int, int]:
    # Unsigned indexes avoid Numba's checks for negative ones.
    unsigned, multiplier = np.uint64, np.uint64(0x9E3779B97F4A7C15)
    shift, slot_mask = unsigned(64 - round(np.log2(len(slots)))), unsigned(len(slots) - 1)
    for index in range(cursor, len(starts)):
        start = starts[index]
        length = ends[index] - start
        first = text[unsigned(start)] & _PREFIX_MASKS[unsigned(min(length, 8))]
        second = text[unsigned(start + 8)] & _PREFIX_MASKS[unsigned(min(max(length - 8, 0), 8))]
        hash_value = (first ^ first >> unsigned(29) ^ second * multiplier) * multiplier
        if length > 16:
            for position in range(16, length, 8):
                chunk = text[start + position] & _PREFIX_MASKS[min(length - position, 8)]
                hash_value = (hash_value ^ hash_value >> unsigned(29) ^ chunk) * multiplier
        slot = hash_value >> shift
        entry = slots[slot]
        while entry:
            if prefixes[entry, 0] == first and prefixes[entry, 1] == second:
                if length < 16:  # no span holds a NUL, so the lengths are equal too
                    break
                offset, difference = offsets[entry - 1], unsigned(0)
                if offsets[entry] - offset == length + 1:
                    for position in range(16, length, 8):
                        mask = _PREFIX_MASKS[min(length - position, 8)]
                        difference |= (text[start + position] ^ pool[offset + position]) & mask
                    if not difference:
                        break
            slot = (slot + unsigned(1)) & slot_mask
            entry = slots[slot]
        if not entry:
            if count + 1 == len(offsets):
                return index, count
            offset = offsets[count]
            for position in range(0, length + 1, 8):
                mask = _PREFIX_MASKS[min(length - position, 8)]
                pool[offset + position] = text[start + position] & mask
            count += 1
            prefixes[count, 0], prefixes[count, 1] = first, second
            offsets[count] = offset + length + 1
            slots[slot] = entry = np.uint32(count)
        ids[index] = entry - 1
    return len(starts), count


# These two are several times as fast as NumPy, which first converts `ids` to 64 bits.
@Kernel
def _mark_used(ids: Integers, count: int) -> Flags:
    is_used = np.zeros(count, np.bool_)
    for value in ids:
        is_used[np.uint32(value)] = True
    return is_used


@Kernel
def _replace_ids(ids: Integers, new_ids: Integers) -> None:
    for index in range(len(ids)):
        ids[index] = new_ids[np.uint32(ids[index])]
