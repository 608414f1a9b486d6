"""The text of a document, with the character offsets of a hit."""

from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.query.selection import Selection
from corpusdb.store.passages import read_passages
from corpusdb.store.schema import document_records as records
from corpusdb.text.sanitizing import sanitize_text


class DocumentText(NamedTuple):
    """`text[start:end]` spans the requested tokens."""

    text: str
    start: int | None = None
    end: int | None = None


def read_document_text(
    selection: Selection, name: str, position: int | None, length: int
) -> DocumentText:
    query = sa.select(records.c.id).filter_by(corpus_id=selection.corpus.id)
    document_id = selection.connection.scalar(query.filter_by(name=sanitize_text(name)))
    if document_id is None:
        raise CorpusError(f"There is no document {name!r} in {selection}.")
    ids = np.array([document_id])
    counts = selection.get_position_counts(ids)
    passages = read_passages(selection.connection, ids, np.zeros_like(ids), np.maximum(counts, 1))
    text = bytes(passages.text)
    if position is None:
        return DocumentText(text.decode())
    if position + length > int(counts[0]):
        raise CorpusError(
            f"{name!r} has {counts[0]:,} tokens, counted from 0, "
            f"so it has no token {position + length - 1:,}."
        )
    indexes = passages.find_indexes(ids, np.array([position, position + length - 1]))
    start, end = passages.find_offsets(indexes, at_end=np.array([0, 1]))
    return DocumentText(text.decode(), len(text[:start].decode()), len(text[:end].decode()))
