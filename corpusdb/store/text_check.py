"""Verifies stored documents: their rows' checksums, and their tokens against their text."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers
from corpusdb.store import bulk, packing
from corpusdb.store.checksums import find_damaged_rows
from corpusdb.store.corpora import CorpusRecord
from corpusdb.store.digests import TEXT_DIGEST_BYTES, compute_text_digest
from corpusdb.store.forms import find_unique_ids
from corpusdb.store.schema import DAMAGED, forms, passages, segments, terms
from corpusdb.store.schema import document_records as records
from corpusdb.store.tokens import PackedTokens, transpose_rows
from corpusdb.text import interning
from corpusdb.text.tokenizer import Tokens, tokenize_texts


def find_damaged_documents(connection: sa.Connection, ids: Integers) -> dict[int, str]:
    """Map those of `ids` that have a damaged or missing row to its table."""
    damaged, keys = dict[int, str](), {}
    for table in (passages, segments):
        query = table.select().where(bulk.build_in_clause(table.c.document_id, ids))
        rows = bulk.fetch_blob_rows(connection, query)
        owners, positions, *blobs, checksums = transpose_rows(rows, len(table.c))
        damaged |= {owners[row]: table.name for row in find_damaged_rows(checksums, *blobs)}
        keys[table.name] = set(zip(owners, positions, strict=True))
    present = keys[passages.name] | keys[segments.name]
    expected = present | {(document_id, 0) for document_id in ids.tolist()}
    expected |= {(owner, max(0, position - packing.SEGMENT_TOKENS)) for owner, position in present}
    for table_name, table_keys in keys.items():
        damaged |= {owner: table_name for owner, _ in expected - table_keys}
    return damaged


def check_texts(
    connection: sa.Connection, corpus: CorpusRecord, stored: PackedTokens
) -> Iterator[tuple[str, str]]:
    """Yield a relation and a description for each difference. The rows must be intact."""
    ids = stored.document_ids.tolist()
    frames, marks = defaultdict[int, list[bytes]](list), defaultdict[int, list[bytes]](list)
    for document_id, frame, passage_marks in connection.execute(
        sa.select(*passages.c["document_id", "text", "marks"])
        .where(bulk.build_in_clause(passages.c.document_id, ids))
        .order_by(passages.c.document_id, passages.c.position)
    ):
        frames[document_id].append(frame)
        marks[document_id].append(passage_marks)
    texts = {key: b"".join(packing.decompress_frames(frames[key])) for key in ids}
    query = sa.select(*records.c["id", "name", "text_digest", "defect"])
    query = query.where(bulk.build_in_clause(records.c.id, ids))
    for document_id, name, digest, defect in bulk.fetch_blob_rows(connection, query):
        if defect != DAMAGED and digest[:TEXT_DIGEST_BYTES] != compute_text_digest(
            texts[document_id]
        ):
            yield "passages", f"the text of {name!r} does not match its digest"
    if corpus.stemmer == "given":  # its tokens are those of the source files
        return
    tokens, location = (
        tokenize_texts(list(texts.values()), corpus.language),
        f"near document {ids[0]}",
    )
    if not _are_tokens_equal(connection, stored, tokens):
        yield "tokens", f"the tokens do not match the text {location}"
        return
    layout = packing.SegmentLayout.from_bounds(stored.bounds)
    expected_marks, _ = packing.pack_passages(
        tokens.text, tokens.text_bounds, tokens.starts, tokens.ends, layout
    )
    if expected_marks != [blob for document_id in ids for blob in marks[document_id]]:
        yield "passages", f"the marks do not match the token offsets {location}"


def _are_tokens_equal(connection: sa.Connection, stored: PackedTokens, tokens: Tokens) -> bool:
    form_ids, spellings = bulk.fetch_columns(
        connection,
        sa.select(forms.c.id, sa.func.coalesce(forms.c.spelling, terms.c.text).label("spelling"))
        .join_from(forms, terms, terms.c.id == forms.c.word_id)
        .where(bulk.build_in_clause(forms.c.id, find_unique_ids(stored.form_ids))),
    )
    # The text's spellings are interned first, so they keep their numbers.
    numbers, _ = interning.intern_joined(tokens.forms + interning.join_strings(spellings.tolist()))
    number_of_form = np.full(int(stored.form_ids.max(initial=0)) + 1, -1, np.int32)
    number_of_form[form_ids] = numbers[len(numbers) - len(form_ids) :]
    return (
        np.array_equal(stored.bounds, tokens.bounds)
        and np.array_equal(number_of_form[stored.form_ids], numbers[tokens.form_indexes])
        and np.array_equal(stored.sentence_starts, tokens.sentence_starts)
    )
