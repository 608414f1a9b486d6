"""Writes and reads a corpus's stem overrides and n-gram model."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers
from corpusdb.languages.ngrams import LABEL_BITS, LABEL_MASK, NgramCounts, NgramModel
from corpusdb.languages.stemmers import NGRAM_ORDERS
from corpusdb.store import bulk
from corpusdb.store.backends import Values
from corpusdb.store.checksums import REPAIR_HINT, DamageError
from corpusdb.store.corpora import CorpusRecord
from corpusdb.store.digests import compute_integer_digest
from corpusdb.store.stem_tables import stem_ngrams, stem_overrides


def read_overrides(connection: sa.Connection, corpus_id: int) -> dict[str, str]:
    query = sa.select(*stem_overrides.c["word", "stem"]).filter_by(corpus_id=corpus_id)
    return {row.word: row.stem for row in connection.execute(query)}


def read_override_sources(connection: sa.Connection, corpus_id: int) -> dict[str, str | None]:
    query = sa.select(*stem_overrides.c["word", "source"]).filter_by(corpus_id=corpus_id)
    return {row.word: row.source for row in connection.execute(query)}


def replace_overrides(
    connection: sa.Connection,
    corpus_id: int,
    overrides: Mapping[str, str],
    new_sources: Mapping[str, str | None],
) -> None:
    """Store exactly `overrides`. A word that is not in `new_sources` keeps its recorded file."""
    sources = {**read_override_sources(connection, corpus_id), **new_sources}
    connection.execute(stem_overrides.delete().filter_by(corpus_id=corpus_id))
    columns: Values = {
        "word": list(overrides),
        "stem": list(overrides.values()),
        "source": [sources[word] for word in overrides],
    }
    bulk.insert_rows(connection, stem_overrides, columns, {"corpus_id": corpus_id})


def compute_stem_digest(
    method: str, version: str, model: NgramModel | None, overrides: Mapping[str, str]
) -> int:
    """The value of `corpora.stem_digest`."""
    return compute_integer_digest(method, version, model and model.digest, overrides)


def read_verified_model(connection: sa.Connection, corpus: CorpusRecord) -> NgramModel | None:
    """Return the model, if the corpus's method has one. Raises DamageError."""
    if corpus.stemmer not in NGRAM_ORDERS:
        return None
    with suppress(TypeError, ValueError):  # from a blob of another type or length
        model = _read_model(connection, corpus.id, NGRAM_ORDERS[corpus.stemmer])
        overrides = read_overrides(connection, corpus.id)
        digest = compute_stem_digest(corpus.stemmer, corpus.stemmer_version, model, overrides)
        if digest == corpus.stem_digest:
            return model
    raise DamageError(f"The database is damaged in the stem model of {corpus.name}. {REPAIR_HINT}")


def _read_model(connection: sa.Connection, corpus_id: int, order: int) -> NgramModel:
    query = sa.select(*stem_ngrams.c["label", "count", "bigrams", "trigrams"])
    rows = bulk.fetch_blob_rows(connection, query.filter_by(corpus_id=corpus_id).order_by("label"))
    labels, counts, bigrams, trigrams = ([row[column] for row in rows] for column in range(4))
    unigrams = NgramCounts(np.array(labels, np.int64), np.array(counts, np.int64))
    return NgramModel(
        order,
        unigrams,
        _unpack_ngrams(unigrams.keys, bigrams, 2),
        _unpack_ngrams(unigrams.keys, trigrams, 3),
    )


def read_model_labels(connection: sa.Connection, corpus_id: int) -> Sequence[str]:
    """Return the text of each unigram label of the model, by ascending label."""
    query = sa.select(stem_ngrams.c.stem).filter_by(corpus_id=corpus_id)
    return connection.scalars(query.order_by(stem_ngrams.c.label)).all()


def delete_model(connection: sa.Connection, corpus_id: int) -> None:
    connection.execute(stem_ngrams.delete().filter_by(corpus_id=corpus_id))


def write_model(
    connection: sa.Connection, corpus_id: int, model: NgramModel, stems: Sequence[str]
) -> None:
    """Store `model`. `stems` has the stem of each unigram label."""
    labels = model.unigrams.keys
    columns: Values = {
        "label": labels,
        "stem": stems,
        "count": model.unigrams.counts,
        "bigrams": _pack_ngrams(labels, model.bigrams, 2),
        "trigrams": _pack_ngrams(labels, model.trigrams, 3),
    }
    bulk.insert_rows(connection, stem_ngrams, columns, {"corpus_id": corpus_id})


def _pack_ngrams(labels: Integers, ngrams: NgramCounts, order: int) -> list[bytes]:
    suffix_labels = [
        ngrams.keys >> LABEL_BITS * shift & LABEL_MASK for shift in range(order - 2, -1, -1)
    ]
    rows = np.column_stack([*suffix_labels, ngrams.counts]).astype("<i4")
    ends = np.searchsorted(ngrams.keys >> LABEL_BITS * (order - 1), labels, "right")
    return [part.tobytes() for part in np.split(rows, ends)[:-1]]


def _unpack_ngrams(labels: Integers, blobs: Sequence[bytes], order: int) -> NgramCounts:
    rows = np.frombuffer(b"".join(blobs), "<i4").reshape(-1, order)
    keys = np.repeat(labels, np.array([len(blob) // (4 * order) for blob in blobs], np.int64))
    for column in range(order - 1):
        keys = keys << LABEL_BITS | rows[:, column]
    return NgramCounts(keys, rows[:, -1].astype(np.int64))
