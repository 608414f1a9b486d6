"""A database of format 0001, with a user's tables and views, on both kinds of database."""

import pytest
from support.analyses import read_stale_flags
from support.corpora import query_rows
from support.old_databases import create_engine, restore_sample
from support.sample import DOCUMENTS, SAMPLE_DIRECTORY
from support.states import assert_consistent

import corpusdb
from corpusdb import CorpusError, analysis

USER_STATEMENTS = (
    "CREATE TABLE notes (name text PRIMARY KEY, note text)",
    "INSERT INTO notes VALUES ('a', 'checked')",
    "CREATE VIEW my_notes AS SELECT d.date, n.note FROM documents d JOIN notes n USING (name)",
    "CREATE VIEW my_runs AS SELECT * FROM runs WHERE NOT stale",
    "CREATE VIEW my_tokens AS SELECT * FROM tokens WHERE word = 'meclis'",
    "CREATE VIEW my_records AS SELECT name, source FROM document_records",
)


@pytest.fixture
def old_location(location):
    restore_sample(SAMPLE_DIRECTORY / "format-0001.sqlite.gz", location)
    with create_engine(location).begin() as connection:
        for statement in USER_STATEMENTS:
            connection.exec_driver_sql(statement)
    return location


def assert_intact(db):
    assert query_rows(db, "SELECT * FROM my_notes") == [("1931-02-17", "checked")]
    assert query_rows(db, "SELECT id FROM my_runs ORDER BY id") == [(2,), (3,)]
    assert len(query_rows(db, "SELECT * FROM my_tokens")) == 1
    assert len(query_rows(db, "SELECT * FROM my_records")) == 5
    assert analysis.richness(db.corpus(), by="document").attrs["run_id"] == 2
    assert_consistent(db)


def test_users_objects_and_runs_survive_the_upgrade(old_location):
    with corpusdb.connect(old_location) as db:
        assert query_rows(db, "SELECT * FROM alembic_version") == [("0002",)]
        assert_intact(db)
        db.index()
        assert db.ingest(DOCUMENTS).unchanged == 5
        assert len(query_rows(db, "SELECT * FROM my_tokens")) == 1
        assert read_stale_flags(db) == {1: True, 2: False, 3: False}


def test_a_reader_can_use_sql_and_copy(old_location, new_location):
    with corpusdb.connect(old_location, read_only=True) as db:
        assert len(query_rows(db, "SELECT * FROM my_tokens")) == 1
        with pytest.raises(CorpusError, match="earlier format"):
            db.ingest(DOCUMENTS, dry_run=True)
        db.copy(copy := new_location())
        assert query_rows(db, "SELECT * FROM alembic_version") == [("0001",)]
    with corpusdb.connect(copy) as db:
        assert_intact(db)
        assert query_rows(db, "SELECT id FROM document_records WHERE file_digest IS NULL") == []


def test_fields_of_unknown_origin_are_protected(old_location):
    """Format 0001 did not record which fields a sheet set."""
    with corpusdb.connect(old_location) as db:
        changed = DOCUMENTS.drop(columns="kind")
        changed.loc[0, "date"] = "1999"
        (failure,) = db.ingest(changed).failed
        assert "a metadata sheet may have set" in failure.cause
        assert len(db.ingest(changed, replace=True).corrected) == 1
        assert query_rows(db, "SELECT count(metadata ->> 'kind') FROM documents") == [(5,)]
