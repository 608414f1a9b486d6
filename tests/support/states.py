"""Reads a database's contents in a form that is independent of ids and dialect."""

import json
from collections import Counter
from contextlib import contextmanager

import pytest

import corpusdb
from corpusdb.ingest import batching, pipeline
from support.corpora import query_rows

QUERIES = {
    "documents": "SELECT corpus, name, date, year, decade, title, token_count, skipped_count "
    "FROM documents",
    "tokens": "SELECT d.corpus, d.name, t.position, t.word, t.stem "
    "FROM tokens t JOIN documents d ON d.id = t.document_id",
    "all_tokens": "SELECT d.corpus, d.name, t.position, t.word, t.stem, t.form, t.kind, t.pos, "
    "t.xpos, t.features, t.root, t.suffixes "
    "FROM all_tokens t JOIN documents d ON d.id = t.document_id",
    "tags": "SELECT pos, xpos, features, suffixes FROM tags",
    "words": "SELECT word, length FROM words",
    "stems": "SELECT stem, length FROM stems",
    "terms": "SELECT text FROM terms",
    **{
        name: f"SELECT * FROM {name}"
        for name in (
            "decades",
            "years",
            "word_frequencies",
            "stem_frequencies",
            "suffix_frequencies",
            "word_frequencies_by_year",
            "stem_frequencies_by_year",
        )
    },
}


def read_state(db, without=()):
    """Return the multiset of rows of each relation that is not in `without`."""
    contents = {
        name: Counter(query_rows(db, query))
        for name, query in QUERIES.items()
        if name not in without
    }
    contents["metadata"] = {
        (corpus, name): json.loads(metadata)
        for corpus, name, metadata in query_rows(db, "SELECT corpus, name, metadata FROM documents")
    }
    return contents


def read_state_at(location, without=()):
    with corpusdb.connect(location, create=False) as db:
        assert_consistent(db)
        return read_state(db, without)


def assert_consistent(db):
    differences = db.check()
    assert differences.empty, differences.to_string()


def execute_statements(db, *statements):
    """Run `statements` directly, bypassing corpusdb's bookkeeping."""
    with db.store.begin_write() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


@contextmanager
def use_small_transactions(size=4000):
    """Makes a small ingest commit many times, as a large one does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batching, "BATCH_BYTES", size)
        patch.setattr(pipeline, "MIN_BLOCK_BYTES", 1)
        patch.setattr(pipeline, "MAX_BLOCK_BYTES", range(1, 1))
        yield
