"""Writes blocks: runs of a corpus's documents, by ascending id, that are indexed together.

A block is never changed, only written again from its documents' tokens. So the index keeps no
trace of a removed document.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers, iter_batch_slices
from corpusdb.store import bulk
from corpusdb.store.backends import Values
from corpusdb.store.checksums import REPAIR_HINT, DamageError, compute_checksums, find_damaged_rows
from corpusdb.store.postings import PackedPostings, pack_postings
from corpusdb.store.schema import blocks, postings
from corpusdb.store.schema import document_records as records
from corpusdb.store.tokens import BATCH_TOKENS, PackedTokens, read_all_tokens

MAX_BLOCK_POSITIONS = 1 << 25
# A new block with fewer positions absorbs the preceding ones of about its size, up to the limit.
SMALL_BLOCK_POSITIONS, _MAX_MERGED_POSITIONS = 1 << 20, 1 << 23


class Block(NamedTuple):
    id: int
    documents: Integers  # rows of id and position count
    frequent_forms: Integers  # rows of form id and count

    @property
    def position_count(self) -> int:
        return int(self.documents[:, 1].sum())


def build_index_error(block_id: int) -> DamageError:
    return DamageError(f"The database is damaged in block {block_id} of its index. {REPAIR_HINT}")


def read_blocks(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[Block]:
    """Return the blocks that satisfy `condition`, by ascending id."""
    query = sa.select(*blocks.c["id", "checksum", "documents", "frequent_forms"]).where(condition)
    result = []
    for block_id, checksum, *blobs in bulk.fetch_blob_rows(connection, query.order_by(blocks.c.id)):
        if find_damaged_rows([checksum], *([blob] for blob in blobs)):
            raise build_index_error(block_id)
        result.append(Block(block_id, *(np.frombuffer(b, "<i4").reshape(-1, 2) for b in blobs)))
    return result


def read_block_tokens(
    connection: sa.Connection, documents: Integers, batch_tokens: int = BATCH_TOKENS
) -> Iterator[PackedTokens]:
    """Yield the tokens of `documents`, rows as in a Block, in batches."""
    for part in iter_batch_slices(documents[:, 1] + 1, batch_tokens):
        yield read_all_tokens(connection, documents[part, 0])


def pack_blocks(parts: Sequence[PackedTokens]) -> list[tuple[Block, PackedPostings]]:
    """Index the documents of `parts` in as few blocks as their size allows."""
    groups: list[list[PackedTokens]] = []
    size = MAX_BLOCK_POSITIONS
    for part in chain.from_iterable(map(_split_documents, parts)):
        if (size := size + len(part.values) + 1) > MAX_BLOCK_POSITIONS:
            groups.append([])
            size = len(part.values)
        groups[-1].append(part)
    return list(map(pack_block, groups))


def pack_block(parts: Sequence[PackedTokens]) -> tuple[Block, PackedPostings]:
    documents = np.vstack([np.column_stack([p.document_ids, np.diff(p.bounds)]) for p in parts])
    packed = pack_postings(parts)
    return Block(int(documents[0, 0]), documents, packed.frequent_forms), packed


def write_block(
    connection: sa.Connection, corpus_id: int, block: Block, packed: PackedPostings
) -> None:
    documents, frequent_forms = (array.astype("<i4").tobytes() for array in block[1:])
    row: Values = {
        "documents": [documents],
        "frequent_forms": [frequent_forms],
        "checksum": compute_checksums([documents], [frequent_forms]),
    }
    constants = {"id": block.id, "corpus_id": corpus_id, "position_count": block.position_count}
    bulk.insert_rows(connection, blocks, row, constants)
    values: Values = {
        "bucket": packed.buckets,
        "entries": packed.entries,
        "checksum": compute_checksums(packed.entries),
    }
    bulk.insert_rows(connection, postings, values, {"block": block.id})
    # `+ 0` stops the planner from using the index by corpus, which scans every document.
    in_block = records.c.id.between(block.id, int(block.documents[-1, 0]))
    has_moved = (records.c.corpus_id + 0 == corpus_id) & (records.c.block != block.id)
    connection.execute(records.update().where(in_block, has_moved).values(block=block.id))


def delete_blocks(connection: sa.Connection, block_ids: Sequence[int]) -> None:
    for table, column in ((postings, postings.c.block), (blocks, blocks.c.id)):
        connection.execute(table.delete().where(bulk.build_in_clause(column, block_ids)))


def delete_corpus_blocks(connection: sa.Connection, corpus_id: int) -> None:
    query = sa.select(blocks.c.id).filter_by(corpus_id=corpus_id)
    delete_blocks(connection, connection.scalars(query).all())


def absorb_small_blocks(
    connection: sa.Connection, corpus_id: int, position_count: int
) -> list[PackedTokens]:
    """Delete the blocks to merge with a new one of `position_count`, and return their tokens.

    Sizes at least double from the last block backwards, so each token is merged a few times.
    """
    if position_count >= SMALL_BLOCK_POSITIONS:
        return []
    query = sa.select(*blocks.c["id", "position_count"]).filter_by(corpus_id=corpus_id)
    block_ids = []
    for block_id, size in connection.execute(query.order_by(blocks.c.id.desc()).limit(64)).all():
        if (
            size > 2 * position_count
            or (position_count := position_count + size) > _MAX_MERGED_POSITIONS
        ):
            break
        block_ids.append(block_id)
    if not block_ids:
        return []
    absorbed = read_blocks(connection, bulk.build_in_clause(blocks.c.id, block_ids))
    delete_blocks(connection, block_ids)
    return [part for block in absorbed for part in read_block_tokens(connection, block.documents)]


def remove_from_blocks(
    connection: sa.Connection, corpus_id: int, block_ids: Sequence[int], document_ids: Integers
) -> None:
    """Write the blocks `block_ids` again without the documents `document_ids`."""
    for block in read_blocks(connection, bulk.build_in_clause(blocks.c.id, block_ids)):
        delete_blocks(connection, [block.id])
        if len(documents := block.documents[~np.isin(block.documents[:, 0], document_ids)]):
            parts = list(read_block_tokens(connection, documents))
            write_block(connection, corpus_id, *pack_block(parts))


def _split_documents(tokens: PackedTokens) -> Iterator[PackedTokens]:
    """A document can have 2**POSITION_BITS tokens, so a very long one must be alone in a block."""
    if len(tokens.values) > MAX_BLOCK_POSITIONS:
        for index, (start, stop) in enumerate(zip(tokens.bounds, tokens.bounds[1:], strict=False)):
            ids = tokens.document_ids[index : index + 1]
            yield PackedTokens(ids, np.array([0, stop - start]), tokens.values[start:stop])
    elif len(tokens.document_ids):
        yield tokens
