"""Indexes a corpus's stored tokens again, and compares the result with its blocks."""

from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa

from corpusdb.store import bulk, schema
from corpusdb.store.blocks import Block, pack_block, read_block_tokens, read_blocks
from corpusdb.store.checksums import DamageError, compute_checksums
from corpusdb.store.schema import document_records as records
from corpusdb.store.schema import postings


def check_index(connection: sa.Connection, corpus_id: int) -> Iterator[tuple[str, str]]:
    """Yield a relation and a description for each difference. The tokens must be intact."""
    query = sa.select(*records.c["id", "block"]).filter_by(corpus_id=corpus_id)
    ids, block_ids = bulk.fetch_columns(connection, query)
    stored_ids = connection.scalars(sa.select(schema.blocks.c.id).filter_by(corpus_id=corpus_id))
    for block_id in sorted({*stored_ids, *np.unique(block_ids).tolist()}):
        try:
            blocks = read_blocks(connection, schema.blocks.c.id == block_id)
        except DamageError:
            blocks = []
        if not blocks:
            yield "blocks", f"block {block_id} is damaged or missing"
        elif not np.array_equal(blocks[0].documents[:, 0], np.sort(ids[block_ids == block_id])):
            yield "blocks", f"block {block_id} has other documents than the corpus"
        elif not _matches_tokens(connection, blocks[0]):
            yield "postings", f"block {block_id} does not match its documents' tokens"


def _matches_tokens(connection: sa.Connection, block: Block) -> bool:
    expected, packed = pack_block(list(read_block_tokens(connection, block.documents)))
    query = sa.select(*postings.c["bucket", "entries", "checksum"]).filter_by(block=block.id)
    rows = bulk.fetch_blob_rows(connection, query.order_by("bucket"))
    columns = packed.buckets.tolist(), map(bytes, packed.entries), compute_checksums(packed.entries)
    is_equal = list(rows) == list(zip(*columns, strict=True))
    return is_equal and np.array_equal(np.vstack(block[1:]), np.vstack(expected[1:]))
