"""Stores tokenized documents: their records, tokens, text, index and counts."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import orjson
import sqlalchemy as sa
from scipy.sparse import csr_array, vstack

from corpusdb.arrays import Integers, compute_bounds
from corpusdb.ingest.entry import Entry
from corpusdb.ingest.stored_documents import encode_sheet_keys
from corpusdb.ingest.tokenization import TokenizedBatch
from corpusdb.ingest.vocabulary import FormResolver
from corpusdb.store import blocks, bulk, packing
from corpusdb.store.backends import Values
from corpusdb.store.corpora import CorpusRecord
from corpusdb.store.counts import apply_counts, apply_sizes, count_periods
from corpusdb.store.forms import FormCounts, find_unique_ids
from corpusdb.store.passages import write_passages
from corpusdb.store.schema import document_records
from corpusdb.store.sources import compute_file_digest
from corpusdb.store.tokens import PackedTokens, write_tokens
from corpusdb.text import interning


class Contents(NamedTuple):
    """What `write_contents` stored."""

    counts: FormCounts
    tokens: list[PackedTokens]
    block_ids: Integers  # per document


def write_documents(
    connection: sa.Connection,
    corpus: CorpusRecord,
    resolver: FormResolver,
    entries: Sequence[Entry],
    batches: Sequence[TokenizedBatch],
) -> tuple[Integers, int]:
    """Return the ids of the new documents, and their number of words."""
    ids = np.arange(len(entries)) + bulk.reserve_ids(connection, "last_document_id", len(entries))
    years = np.array([entry.document.year for entry in entries])
    digests = np.array([entry.compute_digest(entry.document.name) for entry in entries])
    contents = write_contents(connection, corpus, resolver, ids, years, digests, batches)
    token_counts = contents.counts.count_words()
    values = {
        "id": ids,
        "digest": digests,
        "block": contents.block_ids,
        "token_count": token_counts,
        "skipped_count": np.concatenate([batch.skipped_counts for batch in batches]),
    }
    _write_records(connection, corpus, entries, values)
    return ids, int(token_counts.sum())


def write_contents(
    connection: sa.Connection,
    corpus: CorpusRecord,
    resolver: FormResolver,
    ids: Integers,
    years: Integers,
    digests: Integers,
    batches: Sequence[TokenizedBatch],
) -> Contents:
    """Store all but the records of the documents `ids`, which follow those already indexed."""
    batch_ids = packing.split_buffer(ids, compute_bounds([len(b.skipped_counts) for b in batches]))
    # The database is the bottleneck, so threads compute each step during the previous write.
    with ThreadPoolExecutor(2) as executor:
        merged = executor.submit(merge_counts, [(batch.keys, batch.counts) for batch in batches])
        new_keys = executor.submit(lambda: resolver.find_new_keys(corpus, merged.result()[0]))
        for batch, document_ids in zip(batches, batch_ids, strict=True):
            blobs = batch.marks, batch.frames, batch.word_flags
            write_passages(connection, document_ids, batch.bounds, *blobs)
        _, columns, matrix = merged.result()
        with resolver.resolve_keys(connection, corpus, new_keys.result()) as forms:
            counts = FormCounts(forms, matrix)
            word_counts = executor.submit(list, count_periods(years, counts, ["word"]))
            pack = partial(_pack_tokens, packing.encode_forms(forms.ids, forms.is_word))
            parts = []
            for part in executor.map(pack, batches, batch_ids, columns):
                write_tokens(connection, part)
                parts.append(part)
            position_count = sum(len(part.values) for part in parts)
            absorbed = blocks.absorb_small_blocks(connection, corpus.id, position_count)
            packed_blocks = executor.submit(blocks.pack_blocks, absorbed + parts)
            apply_counts(connection, corpus, word_counts.result(), 1)
        stem_counts = executor.submit(list, count_periods(years, counts, corpus.counted_units[1:]))
        for block, packed in packed_blocks.result():
            blocks.write_block(connection, corpus.id, block, packed)
        apply_counts(connection, corpus, stem_counts.result(), 1)
    apply_sizes(connection, corpus.id, years, digests, counts, 1)
    block_ids = np.array([block.id for block, _ in packed_blocks.result()])
    return Contents(counts, parts, block_ids[np.searchsorted(block_ids, ids, "right") - 1])


def _pack_tokens(
    form_values: Integers, batch: TokenizedBatch, document_ids: Integers, columns: Integers
) -> PackedTokens:
    values = form_values[columns].take(batch.key_indexes)
    values |= batch.sentence_starts
    return PackedTokens(document_ids, batch.bounds, values)


def _write_records(
    connection: sa.Connection, corpus: CorpusRecord, entries: Sequence[Entry], computed: Values
) -> None:
    documents = [entry.document for entry in entries]
    values: Values = {
        **computed,
        "name": [document.name for document in documents],
        "date": [document.date for document in documents],
        "year": [document.year for document in documents],
        "title": [document.title for document in documents],
        "metadata": [orjson.dumps(document.metadata).decode() for document in documents],
        "source": [document.source for document in documents],
        "file_digest": [compute_file_digest(entry.file) for entry in entries],
        "date_origin": [document.date_origin for document in documents],
        "sheet_keys": list(map(encode_sheet_keys, documents)),
        "origin_digest": [entry.origin_digest for entry in entries],
        "text_digest": [entry.text_digest for entry in entries],
    }
    bulk.insert_rows(connection, document_records, values, {"corpus_id": corpus.id})


def merge_counts(
    parts: Sequence[tuple[bytes, csr_array]],
) -> tuple[bytes, list[Integers], csr_array]:
    """Return the used keys, each part's keys as indexes into them, and all documents' counts."""
    all_indexes, joined = interning.intern_joined(b"".join(keys for keys, _ in parts))
    part_indexes = packing.split_buffer(
        all_indexes, compute_bounds([counts.shape[1] for _, counts in parts])
    )
    is_used = np.zeros(joined.count(0), bool)
    for (_, counts), indexes in zip(parts, part_indexes, strict=True):
        is_used[indexes[find_unique_ids(counts.indices)]] = True
    index_to_column = (np.cumsum(is_used, dtype=np.int32) - 1).clip(0)
    columns = [index_to_column[indexes] for indexes in part_indexes]
    width = int(is_used.sum())
    matrices = [
        csr_array((counts.data, indexes[counts.indices], counts.indptr), (counts.shape[0], width))
        for (_, counts), indexes in zip(parts, columns, strict=True)
    ]
    if not is_used.any():
        columns = [indexes[:0] for indexes in columns]
    if not is_used.all():
        joined = interning.join_strings(
            list(compress(interning.split_strings(joined), is_used.tolist()))
        )
    return joined, columns, vstack(matrices, format="csr")
