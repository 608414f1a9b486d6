"""Creating, upgrading and refusing databases."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from support.corpora import ingest_literals, read_word_counts
from support.states import execute_statements

import corpusdb
from corpusdb import CorpusError
from corpusdb.store.tables import complete_metadata

ROOT = Path(__file__).parents[2]


def execute_externally(location, *statements):
    """Run `statements` without corpusdb. Return the last one's rows, or the table names."""
    is_file = not location.startswith("postgresql")
    url = f"sqlite:///{location}" if is_file else location.replace(":", "+psycopg:", 1)
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        *_, last = map(connection.exec_driver_sql, statements)
        return last.all() if last.returns_rows else sa.inspect(connection).get_table_names()


def test_migrations_match_the_schema(db):
    with db.store.begin_read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), complete_metadata()) == []
        # Alembic does not compare keys.
        inspector = sa.inspect(connection)
        for name, table in complete_metadata().tables.items():
            key = inspector.get_pk_constraint(name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()


def test_alembic_upgrade_from_the_checkout(location):
    subprocess.run(
        [sys.executable, "-m", "alembic", "upgrade", "head"],
        cwd=ROOT,
        env={**os.environ, "CORPUSDB_DB": location},
        check=True,
    )
    with corpusdb.connect(location, create=False) as db:
        ingest_literals(db, [(1930, "su")])
        assert read_word_counts(db) == {"su": 1}


def test_a_newer_database_is_refused_untouched(location):
    with corpusdb.connect(location) as db:
        execute_statements(db, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(CorpusError, match="newer release"):
        corpusdb.connect(location)
    assert execute_externally(location, "SELECT * FROM alembic_version") == [("9999",)]


@pytest.mark.parametrize("table", ["documents", "alembic_version"])
def test_a_foreign_database_is_refused_untouched(location, table):
    execute_externally(location, f"CREATE TABLE {table} (version_num text)")
    file = Path(location)
    content = file.is_file() and file.read_bytes()
    with pytest.raises(CorpusError, match="not a corpusdb database"):
        corpusdb.connect(location)
    if content:
        assert (file.read_bytes(), list(file.parent.iterdir())) == (content, [file])
    assert execute_externally(location, f"DELETE FROM {table}") == [table]


def test_invalid_paths_are_refused_untouched(tmp_path):
    (tmp_path / "notes.txt").write_text("su " * 1000)
    for path in ("notes.txt", ".", "notes.txt/x.db", "no/such/directory.db", "x" * 300):
        with pytest.raises(CorpusError):
            corpusdb.connect(tmp_path / path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["su " * 1000]


def test_only_ingest_creates_a_database(cli, location, tmp_path):
    (text := tmp_path / "1930.txt").write_text("su")
    ingest = ["ingest", "--corpus", "c", "--language"]
    for arguments, status in (
        (["info"], 1),
        (["sql", "SELECT 1"], 1),
        (["index"], 1),
        (["ingest", text], 2),
        ([*ingest, "no language", text], 2),
        ([*ingest, "tr", tmp_path / "absent"], 1),
        ([*ingest, "tr", text, "--dry-run"], 0),
    ):
        assert cli(*arguments, "--db", location).exit_code == status
        assert "There is no corpusdb database" in cli("info", "--db", location).stderr
        assert not Path(location).exists()


def test_missing_server_database_is_created(postgres):
    url = postgres.get_url("Özel-1")
    with pytest.raises(CorpusError, match="There is no corpusdb database"):
        corpusdb.connect(url, create=False)
    with corpusdb.connect(url) as db:
        assert ingest_literals(db, [(1930, "su")]).added == 1
    assert execute_externally(url, "SELECT current_database()") == [("Özel-1",)]


@pytest.mark.parametrize("name", ["100% özel.db", "a?mode=ro#b.db", "me@home:1.db"])
def test_special_characters_in_file_names(tmp_path, name):
    with corpusdb.connect(tmp_path / name) as db:
        ingest_literals(db, [(1930, "su")])
        assert read_word_counts(db) == {"su": 1}
    assert [path.name for path in tmp_path.iterdir()] == [name]
    with closing(sqlite3.connect(tmp_path / name)) as connection:
        assert connection.execute("SELECT word FROM words").fetchall() == [("su",)]
