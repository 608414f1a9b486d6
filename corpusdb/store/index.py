"""Reads the positional index of a corpus."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import (
    Bytes,
    Integers,
    compute_bounds,
    find_members,
    find_run_bounds,
    iter_batch_slices,
)
from corpusdb.store import bulk, postings, schema
from corpusdb.store.blocks import Block, build_index_error, read_blocks
from corpusdb.store.checksums import find_damaged_rows
from corpusdb.store.tokens import transpose_rows

PART_POSITIONS = 40_000_000


class RowPlan(NamedTuple):
    """The rows of `postings` that hold some forms: those of frequent forms, then shared ones."""

    buckets: Integers
    block_indexes: Integers
    masks: Integers  # per shared row, a bit for each of the forms in it
    frequent_count: int  # the number of positions in the rows of frequent forms


class TokenFlags(NamedTuple):
    """Bitmaps by position."""

    sentence_starts: Bytes
    words: Bytes


@dataclass(frozen=True, eq=False)
class IndexPart:
    """Consecutive blocks, whose positions are numbered through, with padding after each block."""

    blocks: list[Block]
    # Once it has been read: the ascending keys of all shared rows.
    _shared_keys: list[Integers] = field(default_factory=list, init=False)

    @cached_property
    def offsets(self) -> Integers:
        """Each block's first position, then the total."""
        return compute_bounds([postings.get_padded_size(b.position_count) for b in self.blocks])

    @cached_property
    def document_ids(self) -> Integers:
        return np.concatenate([block.documents[:, 0] for block in self.blocks]).astype(np.int64)

    @cached_property
    def position_counts(self) -> Integers:
        return np.concatenate([block.documents[:, 1] for block in self.blocks])

    @cached_property
    def document_starts(self) -> Integers:
        pairs = zip(self.offsets, self.blocks, strict=False)
        starts = [offset + compute_bounds(block.documents[:, 1])[:-1] for offset, block in pairs]
        return np.concatenate(starts).astype(np.int32)

    def plan_rows(self, form_ids: Integers) -> RowPlan:
        """Find the rows for the ascending `form_ids`, without reading any."""
        keys = (np.arange(len(self.blocks))[:, None] << 32 | form_ids).ravel()
        frequent_keys, counts = self._frequent_forms
        indexes = np.searchsorted(frequent_keys, keys)
        is_frequent = frequent_keys[indexes] == keys
        frequent, rare = keys[is_frequent], keys[~is_frequent]
        runs = find_run_bounds(rare // postings.FORMS_PER_BUCKET)[:-1]
        masks = np.bitwise_or.reduceat(1 << rare % postings.FORMS_PER_BUCKET, runs)
        buckets = frequent & 0xFFFFFFFF, postings.get_shared_buckets(rare[runs] & 0xFFFFFFFF)
        block_indexes = np.concatenate([frequent, rare[runs]]) >> 32
        frequent_count = int(counts[indexes[is_frequent]].sum())
        return RowPlan(np.concatenate(buckets), block_indexes, masks, frequent_count)

    def read_positions(self, connection: sa.Connection, plan: RowPlan) -> Integers:
        """Return the positions of the forms of `plan` in any order, among negative numbers."""
        return self._read_postings(connection, plan)[0]

    def read_occurrences(
        self, connection: sa.Connection, form_ids: Integers
    ) -> tuple[Integers, Integers]:
        """Return the form id and position of each token of the ascending `form_ids`, unordered."""
        plan = self.plan_rows(form_ids)
        positions, counts, rare_ids = self._read_postings(connection, plan)
        owners = np.append(plan.buckets[: len(counts)].repeat(counts), rare_ids)
        is_position = positions != postings.NO_POSITION
        return owners[is_position], positions[is_position]

    def find_absent_forms(self, connection: sa.Connection, form_ids: Integers) -> Integers:
        """Return those of the ascending `form_ids` that no token of this part has."""
        rare_ids = form_ids[~np.isin(form_ids, self._frequent_forms[0][:-1] & 0xFFFFFFFF)]
        return rare_ids[~np.isin(rare_ids, self.read_occurrences(connection, rare_ids)[0])]

    def read_flags(self, connection: sa.Connection) -> TokenFlags:
        indexes = np.arange(len(self.blocks))
        buckets = np.full(len(indexes), postings.FLAG_BUCKET)
        _, blobs = self._fetch_rows(connection, buckets, indexes, len(indexes))
        halves = [np.frombuffer(blob, np.uint8).reshape(2, -1) for blob in blobs]
        return TokenFlags(*np.hstack(halves))

    def find_documents(self, positions: Integers) -> Integers:
        """Return the index in `document_ids` of the document at each of `positions`."""
        return np.searchsorted(self.document_starts, positions, "right") - 1

    @cached_property
    def _frequent_forms(self) -> tuple[Integers, Integers]:
        """Ascending keys of a block's index and a form id, with a sentinel; and their counts."""
        keys = [
            index << 32 | block.frequent_forms[:, 0].astype(np.int64)
            for index, block in enumerate(self.blocks)
        ]
        counts = [block.frequent_forms[:, 1] for block in self.blocks]
        return np.concatenate([*keys, [np.iinfo(np.int64).max]]), np.concatenate(counts)

    def _read_postings(
        self, connection: sa.Connection, plan: RowPlan
    ) -> tuple[Integers, Integers, Integers]:
        """Return the positions, the length of each frequent form's row, and the rare form ids."""
        count = len(plan.buckets) - len(plan.masks)
        rows, blobs = self._fetch_rows(connection, plan.buckets, plan.block_indexes, count)
        offsets = self.offsets[plan.block_indexes[rows]]
        empty: Integers = np.zeros(0, np.int32)
        positions = counts = rare_ids = empty
        if count:
            positions, counts = postings.unpack_gaps(blobs[:count], offsets[:count])
        if len(shared := rows[count:]):
            rare_ids, rare_positions = postings.unpack_shared(
                blobs[count:], plan.buckets[shared], plan.masks[shared - count], offsets[count:]
            )
            positions = np.concatenate([positions, rare_positions])
        return positions, counts, rare_ids

    def _fetch_rows(
        self, connection: sa.Connection, buckets: Integers, indexes: Integers, required_count: int
    ) -> tuple[Integers, list[bytes]]:
        """Return the indexes and entries of the rows that exist, as the first few must."""
        block_ids = np.array([block.id for block in self.blocks])[indexes]
        rows = bulk.fetch_by_keys(
            connection, schema.postings, "entries, checksum", block_ids, buckets
        )
        numbers, blobs, checksums = transpose_rows(rows, 3)
        damaged = [numbers[row] for row in find_damaged_rows(checksums, blobs)]
        if damaged := damaged or sorted({*range(required_count)} - {*numbers[:required_count]}):
            raise build_index_error(block_ids[damaged[0]])
        existing = np.array(numbers, np.int64)
        if len(existing) < len(buckets):
            self._verify_absence(connection, np.delete(indexes << 32 | buckets, existing))
        return existing, list(blobs)

    def _verify_absence(self, connection: sa.Connection, keys: Integers) -> None:
        """Raise if a block's directory lists one of `keys`: its index and a shared bucket."""
        if not self._shared_keys:
            indexes = np.arange(len(self.blocks))
            buckets = np.full(len(indexes), postings.DIRECTORY_BUCKET)
            _, blobs = self._fetch_rows(connection, buckets, indexes, len(indexes))
            parts = [i << 32 | postings.unpack_directory(blob) for i, blob in enumerate(blobs)]
            self._shared_keys.append(np.concatenate(parts))
        if len(lost := keys[find_members(keys, self._shared_keys[0])]):
            raise build_index_error(self.blocks[lost[0] >> 32].id)


def read_index(connection: sa.Connection, corpus_id: int) -> list[IndexPart]:
    """Return the parts of a corpus's index, whose documents ascend by id."""
    blocks = read_blocks(connection, schema.blocks.c.corpus_id == corpus_id)
    _verify_documents(connection, corpus_id, blocks)
    sizes = np.array([block.position_count for block in blocks], np.int64)
    return [IndexPart(blocks[part]) for part in iter_batch_slices(sizes, PART_POSITIONS)]


def list_documents(parts: list[IndexPart]) -> Integers:
    """Return two rows: the ascending ids of the documents in `parts`, and their position counts."""
    rows = [block.documents for part in parts for block in part.blocks]
    return np.vstack([np.zeros((0, 2), np.int64), *rows]).T.copy()


def _verify_documents(connection: sa.Connection, corpus_id: int, blocks: list[Block]) -> None:
    """Raise if a document of the corpus is in none of `blocks`, because its block was lost."""
    sizes, records = schema.decade_sizes, schema.document_records
    total = sa.select(sa.func.sum(sizes.c.document_count)).where(sizes.c.corpus_id == corpus_id)
    if (connection.scalar(total) or 0) != sum(len(block.documents) for block in blocks):
        query = sa.select(*records.c["id", "block"]).filter_by(corpus_id=corpus_id)
        ids, block_ids = bulk.fetch_columns(connection, query)
        if len(lost := block_ids[~np.isin(ids, list_documents([IndexPart(blocks)])[0])]):
            raise build_index_error(lost.min())
