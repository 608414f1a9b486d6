"""Writes and reads tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import (
    Flags,
    Integers,
    compute_bounds,
    compute_segment_positions,
    drop_repeats,
    expand_ranges,
    iter_batch_slices,
)
from corpusdb.store import bulk, packing
from corpusdb.store.backends import Values, get_backend
from corpusdb.store.checksums import build_damage_error, compute_checksums, find_damaged_rows
from corpusdb.store.packing import SEGMENT_TOKENS
from corpusdb.store.schema import passages, segments, settings, token_rows

BATCH_TOKENS = 2_000_000
TOKEN_INDEX_SETTING = "token_index"

_SELECT_SEGMENTS = (
    sa.select(*segments.c["document_id", "position", "forms", "checksum"])
    .where(bulk.build_in_clause(segments.c.document_id, sa.bindparam("ids")))
    .order_by(segments.c.document_id, segments.c.position)
)


@dataclass(frozen=True)
class PackedTokens:
    """Tokens of every kind. Document `i`, or an excerpt of it, is `bounds[i]:bounds[i + 1]`."""

    document_ids: Integers
    bounds: Integers
    values: Integers  # as in `packing`

    @cached_property
    def form_ids(self) -> Integers:
        return packing.decode_form_ids(self.values)

    @cached_property
    def sentence_starts(self) -> Flags:
        return (self.values.astype(np.uint8) & 1).view(bool)

    @cached_property
    def is_word(self) -> Flags:
        return self.values >= 0

    def select_words(self) -> TokenBatch:
        indexes = np.flatnonzero(self.is_word)
        form_ids = self.values.take(indexes)
        form_ids >>= 1
        bounds = np.searchsorted(indexes, self.bounds)
        return TokenBatch(self.document_ids, bounds, form_ids, self, indexes)


@dataclass(frozen=True)
class TokenBatch:
    """The words of whole documents: document `i` is `bounds[i]:bounds[i + 1]`."""

    document_ids: Integers
    bounds: Integers
    form_ids: Integers
    all_tokens: PackedTokens
    indexes: Integers  # of each word in `all_tokens`

    @cached_property
    def sentence_starts(self) -> Flags:
        """Whether each word is the first word of its sentence."""
        return find_first_words(self.all_tokens.sentence_starts, self.indexes)

    @cached_property
    def follows_gap(self) -> Flags:
        """Whether each word starts a sentence, or follows a token that is not a word."""
        flags = self.all_tokens.sentence_starts.take(self.indexes)
        flags[1:] |= np.diff(self.indexes) > 1
        flags[:1] = True
        return flags


def find_first_words(sentence_starts: Flags, word_indexes: Integers) -> Flags:
    """Return whether each of the tokens at `word_indexes` is the first of them in its sentence."""
    flags = np.zeros(len(word_indexes) + 1, bool)
    flags[np.searchsorted(word_indexes, np.flatnonzero(sentence_starts))] = True
    return flags[:-1]


def write_tokens(connection: sa.Connection, tokens: PackedTokens) -> None:
    layout = packing.SegmentLayout.from_bounds(tokens.bounds)
    buffer = tokens.values.astype("<i4", copy=False).view(np.uint8).data
    blobs = packing.split_buffer(buffer, layout.bounds * 4)
    values: Values = {
        "document_id": tokens.document_ids[layout.documents],
        "position": layout.positions,
        "forms": blobs,
        "checksum": compute_checksums(blobs),
    }
    bulk.insert_rows(connection, segments, values)
    if has_token_index(connection):
        write_token_rows(connection, tokens)


def delete_tokens(connection: sa.Connection, document_ids: Integers) -> None:
    for table in (segments, token_rows):
        connection.execute(
            table.delete().where(bulk.build_in_clause(table.c.document_id, document_ids))
        )


def write_token_rows(connection: sa.Connection, tokens: PackedTokens) -> None:
    sizes = np.diff(tokens.bounds)
    values = {
        "document_id": np.repeat(tokens.document_ids, sizes),
        "position": compute_segment_positions(sizes),
        "form_id": tokens.form_ids,
    }
    bulk.insert_rows(connection, token_rows, values)


def has_token_index(connection: sa.Connection) -> bool:
    setting = sa.select(settings.c.value).where(settings.c.name == TOKEN_INDEX_SETTING)
    return bool(connection.scalar(setting))


def update_tokens_view(connection: sa.Connection) -> None:
    source = "indexed_tokens" if has_token_index(connection) else "packed_tokens"
    get_backend(connection).replace_view(connection, "all_tokens", f"SELECT * FROM {source}")


def read_all_tokens(connection: sa.Connection, document_ids: Integers) -> PackedTokens:
    """Return the tokens of `document_ids`, in that order. Raises DamageError."""
    rows = bulk.fetch_blob_rows(connection, _SELECT_SEGMENTS, ids=bulk.encode_values(document_ids))
    owners, positions, all_blobs, checksums = transpose_rows(rows, 4)
    if damaged := find_damaged_rows(checksums, all_blobs):
        raise build_damage_error(connection, {owners[index] for index in damaged})
    blobs: dict[int, list[bytes]] = {document_id: [] for document_id in document_ids.tolist()}
    for document_id, position, blob in zip(owners, positions, all_blobs, strict=True):
        if position != len(parts := blobs[document_id]) * SEGMENT_TOKENS:
            raise build_damage_error(connection, [document_id])
        parts.append(blob)
    if len(set(owners)) < len(blobs):
        raise build_damage_error(connection, blobs.keys() - set(owners))
    bounds = compute_bounds([sum(map(len, parts)) // 4 for parts in blobs.values()])
    _verify_last_segments(connection, document_ids, np.diff(bounds))
    joined = b"".join([blob for parts in blobs.values() for blob in parts])
    return PackedTokens(document_ids, bounds, np.frombuffer(joined, "<i4"))


def _verify_last_segments(connection: sa.Connection, ids: Integers, sizes: Integers) -> None:
    """Raise if a document whose last segment is full has a further passage, so lost a segment."""
    if (is_full := (sizes > 0) & (sizes % SEGMENT_TOKENS == 0)).any():
        ids, sizes = ids[is_full], sizes[is_full]
        if rows := bulk.fetch_by_keys(connection, passages, "document_id", ids, sizes):
            raise build_damage_error(connection, [document_id for _, document_id in rows])


def read_excerpts(
    connection: sa.Connection, document_ids: Integers, starts: Integers, stops: Integers
) -> PackedTokens:
    """Return the non-empty ranges `starts:stops`, which ascend by document and position."""
    keys = list_segment_keys(document_ids, starts, stops)
    blobs, checksums = fetch_segment_rows(connection, segments, "forms, checksum", keys)
    if damaged := find_damaged_rows(checksums, blobs):
        raise build_damage_error(connection, (keys[damaged] >> 32).tolist())
    offsets = compute_bounds(list(map(len, blobs))) // 4
    rows = np.searchsorted(keys, build_segment_keys(document_ids, starts))
    indexes = expand_ranges(offsets[rows] + starts % SEGMENT_TOKENS, stops - starts)
    values = np.frombuffer(b"".join(blobs), "<i4").take(indexes)
    return PackedTokens(document_ids, compute_bounds(stops - starts), values)


def build_segment_keys(document_ids: Integers, positions: Integers) -> Integers:
    """Identify the segments, and so the passages, that contain the tokens at `positions`."""
    return document_ids.astype(np.int64) << 32 | positions // SEGMENT_TOKENS


def list_segment_keys(document_ids: Integers, starts: Integers, stops: Integers) -> Integers:
    """Return the ascending keys of the segments that contain the ranges `starts:stops`."""
    firsts = build_segment_keys(document_ids, starts)
    counts = build_segment_keys(document_ids, stops - 1) - firsts + 1
    return drop_repeats(np.sort(expand_ranges(firsts, counts)))


def fetch_segment_rows(
    connection: sa.Connection, table: sa.Table, columns: str, keys: Integers
) -> list[Sequence[Any]]:
    """Return the SQL `columns` of `table` at the segment `keys`; a missing row is damage."""
    positions = (keys & 0xFFFFFFFF) * SEGMENT_TOKENS
    rows = bulk.fetch_by_keys(connection, table, columns, keys >> 32, positions)
    indexes, *values = transpose_rows(rows, columns.count(",") + 2)
    if len(indexes) < len(keys):
        raise build_damage_error(connection, (np.delete(keys, list(indexes)) >> 32).tolist())
    return values


def transpose_rows(rows: Sequence[Sequence[Any]], width: int) -> list[Sequence[Any]]:
    """Return the `width` columns of `rows`; `zip(*rows)` would allocate an iterator per row."""
    return [list(map(itemgetter(index), rows)) for index in range(width)]


def read_tokens(connection: sa.Connection, document_ids: Integers) -> TokenBatch:
    """Return the words of `document_ids`, in that order."""
    return read_all_tokens(connection, document_ids).select_words()


def stream_tokens(
    connection: sa.Connection,
    document_ids: Integers,
    token_counts: Integers,
    batch_tokens: int = BATCH_TOKENS,
) -> Iterator[TokenBatch]:
    for part in iter_batch_slices(token_counts, batch_tokens):
        yield read_tokens(connection, document_ids[part])
