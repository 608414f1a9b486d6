"""Read-only databases, and servers with non-default settings."""

import os
import pwd
import shutil
import tempfile
from pathlib import Path

import psycopg
import pytest
from support.analyses import read_run_counts, run_count_analysis
from support.children import Child
from support.corpora import generate_documents, ingest_literals, make_corpus, read_word_counts
from support.states import assert_consistent, read_state

import corpusdb
from corpusdb import CorpusError
from corpusdb.compiled import Kernel


@pytest.fixture
def directory():
    """A temporary directory outside pytest's, which only its owner can access."""
    path = Path(tempfile.mkdtemp())
    with corpusdb.connect(path / "corpus.db") as db:
        make_corpus(db, [("a", 1930, "su su")], stemmer="none")
        assert_queries_work(db)  # loads the modules, which another user may not be able to read
    yield path
    path.chmod(0o700)
    shutil.rmtree(path)


def run_unprivileged(directory, function):
    """Run `function` in a child that is not root, because root bypasses permissions."""

    def run():
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody").pw_uid
            for path in (directory, *directory.iterdir()):
                os.chown(path, nobody, -1)
            os.setuid(nobody)
        function()

    return Child(run).assert_success()


def assert_queries_work(db):
    assert read_word_counts(db) == {"su": 2}
    assert db.corpus().freq("su")["count"].tolist() == [2]
    assert db.info()["token_count"].tolist() == [2]
    assert read_run_counts(
        run_count_analysis(db.corpus(), "1930s" if db.store.read_only else None)
    ) == {"su": 2}
    assert_consistent(db)


def assert_read_only(location):
    with corpusdb.connect(location) as db:
        assert_queries_work(db)
        with pytest.raises(CorpusError, match=r"may read .* but not change it"):
            db.remove("a")


@pytest.mark.parametrize(
    ("directory_mode", "file_mode"), [(0o555, 0o644), (0o755, 0o444), (0o555, 0o444)]
)
def test_protected_file_or_directory_is_read_only(directory, directory_mode, file_mode):
    (directory / "corpus.db").chmod(file_mode)
    directory.chmod(directory_mode)
    child = run_unprivileged(directory, lambda: assert_read_only(directory / "corpus.db"))
    assert "is not stored" in child.output
    assert [path.name for path in directory.iterdir()] == ["corpus.db"]


def test_changes_to_a_protected_file_are_detected(directory):
    path = directory / "corpus.db"

    def add_as_owner(name):
        path.chmod(0o644)
        with corpusdb.connect(path) as owner_db:
            ingest_literals(owner_db, [(name, 1930, "su")])
        path.chmod(0o444)

    def read():
        path.chmod(0o444)
        with corpusdb.connect(path) as db:
            assert read_run_counts(run_count_analysis(db.corpus())) == {"su": 2}
            add_as_owner("b")
            assert read_run_counts(run_count_analysis(db.corpus())) == {"su": 3}
            with pytest.raises(CorpusError, match="changed while"), db.corpus().read():
                add_as_owner("c")

    run_unprivileged(directory, read)


@pytest.mark.parametrize("restriction", ["role", "standby"])
def test_read_only_role_or_server(postgres, restriction):
    with postgres.scratch_databases() as create:
        location = create()
        with corpusdb.connect(location) as db:
            make_corpus(db, [("a", 1930, "su su")])
        if restriction == "role":
            with psycopg.connect(location) as admin:
                admin.execute("CREATE ROLE reader LOGIN")
                admin.execute("GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader")
            location = location.replace("postgres@", "reader@")
        else:
            location += "?options=-c%20default_transaction_read_only%3Don"
        assert_read_only(location)


def test_unprivileged_owner_with_non_default_server_settings(postgres, sqlite_db):
    postgres.execute_sql("CREATE ROLE linguist LOGIN")
    postgres.execute_sql(
        "CREATE DATABASE unusual OWNER linguist TEMPLATE template0 "
        "LOCALE_PROVIDER icu ICU_LOCALE 'tr'"
    )
    for setting in (
        "search_path = 'my words'",
        "default_transaction_isolation = serializable",
        "DateStyle = 'German'",
        "TimeZone = 'Asia/Istanbul'",
        "extra_float_digits = -5",
        "bytea_output = escape",
        "client_encoding = LATIN5",
        "standard_conforming_strings = off",
    ):
        postgres.execute_sql(f"ALTER DATABASE unusual SET {setting}")
    location = postgres.get_url("unusual").replace("postgres@", "linguist@")
    with psycopg.connect(location) as owner:
        owner.execute('CREATE SCHEMA "my words"; CREATE TABLE public.documents (id int)')

    with corpusdb.connect(location) as db:
        results = []
        for database in (db, sqlite_db):
            corpus = make_corpus(
                database,
                [*generate_documents(10), {"id": "İ\\", "date": "1930", "text": "ı i I â 한"}],
            )
            database.remove("d3")
            database.index()
            assert_consistent(database)
            run_count_analysis(corpus)
            top = corpus.top(limit=0).to_dict("list")
            results.append(
                (
                    read_state(database),
                    top,
                    list(read_run_counts(run_count_analysis(corpus)).items()),
                )
            )
        assert results[0] == results[1]


def test_non_utf8_database_is_refused(postgres):
    postgres.execute_sql("CREATE DATABASE latin TEMPLATE template0 ENCODING LATIN1")
    with pytest.raises(CorpusError, match="UTF8"):
        corpusdb.connect(postgres.get_url("latin"))


def test_kernels_run_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert Kernel(lambda number: number + 1)(1) == 2
