"""The file that `copy` writes: its permissions, and what it must not contain."""

import os
import shutil
import sqlite3
import stat
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support.corpora import ingest_literals
from support.states import execute_statements

import corpusdb
from corpusdb import CorpusError
from corpusdb.store.backends.copy import files


@pytest.fixture(autouse=True)
def _set_umask():
    previous_umask = os.umask(0o022)
    yield
    os.umask(previous_umask)


@pytest.fixture
def target(tmp_path_factory):
    return tmp_path_factory.mktemp("target") / "copy.db"


def get_mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_a_private_copy_is_never_readable_by_others(db, location, target):
    ingest_literals(db, [(1930, "su")])
    if not location.startswith("postgresql"):
        Path(location).chmod(0o600)
    modes, is_finished = set(), threading.Event()

    def record_modes():
        while not is_finished.wait(0.001):
            with suppress(FileNotFoundError):
                modes.update(get_mode(path) for path in target.parent.rglob("*"))

    watcher = threading.Thread(target=record_modes)
    watcher.start()
    try:
        db.copy(target)
    finally:
        is_finished.set()
        watcher.join()
    assert modes and modes <= {0o600, 0o700}
    assert get_mode(target) == 0o600
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize(
    ("mode", "can_set_group", "expected"),
    [
        (0o640, True, 0o640),
        (0o666, True, 0o644),
        (0o444, True, 0o644),
        (0o640, False, 0o600),
        (0o604, False, 0o600),
    ],
)
def test_the_copy_has_the_mode_and_group_of_its_source(
    sqlite_db, target, monkeypatch, mode, can_set_group, expected
):
    group_ids = {12345} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not group_ids:
        pytest.skip("the account has no supplementary group")
    os.chown(sqlite_db.store.name, -1, group_id := group_ids.pop())
    Path(sqlite_db.store.name).chmod(mode)

    def refuse_chown(*_):
        raise PermissionError

    if not can_set_group:
        monkeypatch.setattr(os, "chown", refuse_chown)
    sqlite_db.copy(target)
    assert get_mode(target) == expected
    assert (target.stat().st_gid == group_id) == can_set_group


def test_an_open_empty_target_is_restricted_and_filled(db, location, target):
    ingest_literals(db, [(1930, "su")])
    if not location.startswith("postgresql"):
        Path(location).chmod(0o600)
    with corpusdb.connect(target) as copy:
        db.copy(target)
        assert list(copy.corpora()) == ["c"]
        assert [get_mode(path) for path in target.parent.iterdir()] == [0o600] * 3


def test_a_corpus_added_to_the_target_during_the_copy_is_kept(sqlite_db, target, monkeypatch):
    ingest_literals(sqlite_db, [(1930, "su")])
    with corpusdb.connect(target) as other:
        monkeypatch.setattr(
            files,
            "require_enforced_modes",
            lambda *_: ingest_literals(other, [(1930, "ev")], corpus="x"),
        )
        with pytest.raises(CorpusError, match="already holds a corpus"):
            sqlite_db.copy(target)
        assert list(other.corpora()) == ["x"]


@pytest.mark.parametrize("is_excluded", [False, True])
def test_deleted_and_excluded_rows_are_not_in_the_file(sqlite_db, target, is_excluded):
    execute_statements(sqlite_db, "CREATE TABLE private AS SELECT 'confidential' AS note")
    if not is_excluded:
        execute_statements(sqlite_db, "PRAGMA secure_delete = OFF", "DELETE FROM private")
    sqlite_db.copy(target, exclude=["private"] * is_excluded)
    assert b"confidential" not in target.read_bytes()


def test_the_log_of_a_deleted_database_is_not_applied(sqlite_db, target, tmp_path):
    ingest_literals(sqlite_db, [(1930, "su")])
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; CREATE TABLE t (a)")
        shutil.copy(tmp_path / "old.db-wal", f"{target}-wal")
    sqlite_db.copy(target)
    with corpusdb.connect(target) as copy:
        assert list(copy.corpora()) == ["c"]
