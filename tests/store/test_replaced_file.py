"""A SQLite file that is deleted, replaced or overwritten while a program holds it."""

import shutil
import subprocess

import pytest
from support.commands import CORPUSDB
from support.corpora import generate_documents, ingest_literals, read_word_counts, write_json_lines
from support.states import assert_consistent

import corpusdb
from corpusdb import CorpusError
from corpusdb.web.app import create_app


def build_database(path, text):
    """Ingest in another process, creating a larger file than the one that it replaces."""
    source = write_json_lines(path.with_name("rows.jsonl"), [{"date": 1950, "text": text}] * 2000)
    settings = "--corpus", "c", "--language", "tr", "--stemmer", "none", "--db", path
    subprocess.run([*CORPUSDB, "ingest", source, *settings], check=True, capture_output=True)


def delete_and_rebuild(path):
    path.unlink()
    build_database(path, "ev")


def move_over(path):
    build_database(path.with_name("new.db"), "ev")
    path.with_name("new.db").replace(path)


def copy_over(path):
    build_database(path.with_name("new.db"), "ev")
    shutil.copyfile(path.with_name("new.db"), path)


@pytest.mark.parametrize("replace_file", [delete_and_rebuild, move_over, copy_over])
def test_open_database_switches_to_the_new_file(sqlite_db, tmp_path, replace_file):
    corpus = ingest_literals(sqlite_db, [(1930, "su")], stemmer="none").corpus
    assert corpus.top()["term"].tolist() == ["su"]
    replace_file(tmp_path / "corpus.db")
    assert corpus.top()["term"].tolist() == ["ev"]
    assert ingest_literals(sqlite_db, [(1960, "yol")]).added == 1
    sqlite_db.close()
    with corpusdb.connect(tmp_path / "corpus.db") as db:
        assert read_word_counts(db) == {"ev": 2000, "yol": 1}
        assert_consistent(db)


@pytest.mark.parametrize("replace_file", [delete_and_rebuild, move_over, copy_over])
def test_the_explorer_shows_the_new_file(tmp_path, replace_file):
    path = tmp_path / "corpus.db"
    with corpusdb.connect(path) as db:
        ingest_literals(db, [(1930, "vesika")], stemmer="none")
    with corpusdb.connect(path, read_only=True) as db:
        client = create_app(db, render_timeout=60).test_client()
        assert "vesika" in client.get("/corpus").text
        replace_file(path)
        response = client.get("/corpus")
        assert (response.status_code, "vesika" in response.text) == (200, False)


def test_a_deleted_file_is_an_error(sqlite_db, tmp_path):
    ingest_literals(sqlite_db, [(1930, "su")], stemmer="none")
    (tmp_path / "corpus.db").unlink()
    for operation in (
        sqlite_db.info,
        lambda: read_word_counts(sqlite_db),
        lambda: ingest_literals(sqlite_db, [(1, "")]),
    ):
        with pytest.raises(CorpusError, match="was deleted or moved"):
            operation()
    assert not (tmp_path / "corpus.db").exists()


def test_a_file_replaced_during_a_write_is_an_error(sqlite_db, tmp_path):
    ingest_literals(sqlite_db, generate_documents(2), stemmer="none")
    with (
        pytest.raises(CorpusError, match="replaced by another file"),
        sqlite_db.store.begin_write(),
    ):
        delete_and_rebuild(tmp_path / "corpus.db")
    assert read_word_counts(sqlite_db) == {"ev": 2000}
