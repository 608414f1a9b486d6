"""A backup made with the database's own tools is a working database."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support.analyses import read_stale_flags, run_count_analysis
from support.corpora import generate_documents, make_corpus
from support.postgres import find_programs
from support.states import assert_consistent, read_state

import corpusdb


def assert_is_restored(original, location):
    with corpusdb.connect(location, create=False) as db:
        assert_consistent(db)
        assert read_state(db) == read_state(original)
        assert run_count_analysis(db.corpus()).reused
        run_count_analysis(db.corpus(), unit="stem")
        assert read_stale_flags(db) == {1: False, 2: False}


def test_vacuum_into(sqlite_db, tmp_path):
    run_count_analysis(make_corpus(sqlite_db, generate_documents(3)))
    with closing(sqlite3.connect(sqlite_db.store.name)) as connection:
        connection.execute("VACUUM INTO ?", [str(tmp_path / "backup.db")])
    assert_is_restored(sqlite_db, tmp_path / "backup.db")


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="sqlite3 is not installed")
def test_sqlite_dump(sqlite_db, tmp_path):
    run_count_analysis(make_corpus(sqlite_db, generate_documents(3)))
    dump = subprocess.check_output(["sqlite3", sqlite_db.store.name, ".dump"])
    subprocess.run(["sqlite3", "-bail", tmp_path / "backup.db"], input=dump, check=True)
    assert_is_restored(sqlite_db, tmp_path / "backup.db")


def test_pg_dump(postgres):
    with postgres.scratch_databases() as create, corpusdb.connect(source := create()) as db:
        run_count_analysis(make_corpus(db, generate_documents(3)))
        dump = subprocess.check_output([find_programs() / "pg_dump", "--format=custom", source])
        restore = [find_programs() / "pg_restore", "--dbname", target := create()]
        subprocess.run(restore, input=dump, check=True)
        assert_is_restored(db, target)
