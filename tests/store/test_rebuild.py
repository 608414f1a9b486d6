"""The rebuild of corpora whose format, word rules or stemmer are out of date."""

import logging
import os
import shlex
import signal
from functools import partial

import pandas as pd
import pytest
from support.analyses import read_stale_flags, run_count_analysis
from support.children import start_command
from support.corpora import ingest_literals, make_corpus, query_rows
from support.fault_injection import print_steps, sample_fault_points, schedule_fault
from support.mixed_sample import (
    ANALYSES,
    SAMPLE_PATH,
    TEXTS,
    ingest_corpora,
    write_annotated_files,
)
from support.old_databases import create_engine, migrate_database, read_all_tables, restore_sample
from support.states import assert_consistent, execute_statements, read_state

import corpusdb
from corpusdb import CorpusError
from corpusdb.ingest import rebuild
from corpusdb.languages.tr import stemmer
from corpusdb.text.tokenizer import WORD_RULES_VERSION
from corpusdb.web.server import open_server

STALE_FLAGS = {run_id: "changed" in name for run_id, name in enumerate(ANALYSES, 1)}
MODEL_QUERIES = (
    "SELECT stem, count FROM stem_ngrams ORDER BY 1",
    "SELECT word, stem FROM stem_overrides",
    "SELECT name, stemmer, stemmer_version, stem_digest FROM corpora ORDER BY 1",
)


@pytest.fixture
def old_location(location):
    return restore_sample(SAMPLE_PATH, location)


@pytest.fixture(scope="module")
def fresh_db(tmp_path_factory):
    directory = tmp_path_factory.mktemp("fresh")
    with corpusdb.connect(directory / "fresh.db") as db:
        ingest_corpora(db, directory)
        yield db


@pytest.fixture
def assert_upgraded(fresh_db, tmp_path):
    """Asserts that a database equals a fresh ingest, once its annotated files are read again."""

    def assert_upgraded(location):
        with corpusdb.connect(location, create=False) as db:
            assert_consistent(db)
            assert read_stale_flags(db) == STALE_FLAGS
            summary = db.ingest(*write_annotated_files(tmp_path), corpus="given")
            assert (summary.replaced, summary.added, summary.failed) == (2, 0, [])
            assert read_state(db) == read_state(fresh_db)
            for query in MODEL_QUERIES:
                assert sorted(query_rows(db, query)) == sorted(query_rows(fresh_db, query))
            assert db.ingest(*write_annotated_files(tmp_path), corpus="given").unchanged == 2
            assert query_rows(db, "SELECT count(*) FROM token_rows") != [(0,)]
            for run_id, (name, run) in enumerate(ANALYSES.values(), 1):
                result = run(db.corpus(name))
                assert (result.attrs["run_id"] != run_id) == STALE_FLAGS[run_id]
                pd.testing.assert_frame_equal(result, run(fresh_db.corpus(name)))
            assert read_stale_flags(db).items() >= STALE_FLAGS.items()

    return assert_upgraded


@pytest.mark.parametrize("group_tokens", [1, 10**6])
def test_an_upgrade_equals_a_fresh_ingest(old_location, assert_upgraded, monkeypatch, group_tokens):
    monkeypatch.setattr(rebuild, "_GROUP_TOKENS", group_tokens)
    assert_upgraded(old_location)


def test_texts_ids_and_lemmas_survive(old_location):
    query = "SELECT id, name, date, title, source FROM documents ORDER BY id"
    with corpusdb.connect(old_location, read_only=True) as db:
        documents = query_rows(db, query)
    with corpusdb.connect(old_location) as db:
        assert query_rows(db, query) == documents
        for name, texts in TEXTS.items():
            assert [(y, db.corpus(name).text(f"{name} {y}").text) for y, _ in texts] == texts
        stems = db.sql(
            "SELECT stem FROM tokens JOIN documents ON id = document_id WHERE corpus = 'given' "
            "ORDER BY id, position"
        )
        assert stems["stem"].tolist() == ["by-law", "be", "see", "she", "see", "saw"]
        ingest_literals(db, [("new", 1930, "su")], corpus="laws")
        assert query_rows(db, query)[-1][:2] == (documents[-1][0] + 1, "new")


def test_an_upgrade_reports_progress(old_location, monkeypatch, caplog):
    monkeypatch.setattr("corpusdb.progress._SECONDS_BETWEEN_LOG_LINES", -1)
    with caplog.at_level(logging.INFO):
        corpusdb.connect(old_location).close()
    assert "Updating laws" in caplog.text
    assert "Rebuilding laws: 100%" in caplog.text
    assert "given keeps its lemmas" in caplog.text


def test_a_killed_upgrade_changes_nothing(new_location, assert_upgraded):
    run_info = partial(start_command, "info", "--db")
    baseline = run_info(restore_sample(SAMPLE_PATH, new_location()), before=print_steps)
    location = restore_sample(SAMPLE_PATH, new_location())
    tables = read_all_tables(location)
    # The last steps follow the commit.
    for step, _ in sample_fault_points(baseline.assert_success(), 6, "upgrade")[:-1]:
        kill = schedule_fault(step, 0, lambda: os.kill(os.getpid(), signal.SIGKILL))
        assert run_info(location, before=kill).wait_for_exit().status == -signal.SIGKILL
        assert read_all_tables(location) == tables
    assert_upgraded(location)


def test_concurrent_programs_upgrade_once(old_location, assert_upgraded):
    children = [start_command("info", "--db", old_location) for _ in range(3)]
    assert sum("Updating laws" in child.assert_success().output for child in children) == 1
    assert_upgraded(old_location)


def test_a_schema_that_alembic_upgraded_is_rebuilt_when_opened(old_location, assert_upgraded):
    with create_engine(old_location).begin() as connection:
        migrate_database(connection, "head")
    with (
        corpusdb.connect(old_location, read_only=True) as db,
        pytest.raises(CorpusError, match="earlier format"),
    ):
        db.corpus("laws")
    assert_upgraded(old_location)


@pytest.mark.parametrize("target", ["suggested", "postgresql"])
def test_a_read_only_database_is_upgraded_as_a_copy(
    old_location, assert_upgraded, cli, request, tmp_path, monkeypatch, target
):
    monkeypatch.chdir(tmp_path)
    tables = read_all_tables(old_location)
    with monkeypatch.context() as patch, corpusdb.connect(old_location, read_only=True) as db:
        backend, is_writable = db.store.backend, db.store.backend.is_writable
        patch.setattr(
            backend, "is_writable", lambda c: c.engine.url != db.store.engine.url and is_writable(c)
        )
        result = cli("freq", "belge", "--corpus", "laws", "--db", old_location)
        assert result.exit_code == 1
        _, *arguments = shlex.split(result.stderr.split("`")[1])
        if target == "postgresql":
            arguments[1] = request.getfixturevalue("postgres").get_url(tmp_path.name)
        assert cli(*arguments).exit_code == 0
        assert cli("sql", "SELECT * FROM tokens", "--db", old_location).exit_code == 0
    assert read_all_tables(old_location) == tables
    assert read_all_tables(arguments[1])["blocks"]
    assert_upgraded(arguments[1])


def test_the_explorer_upgrades_its_database(old_location, assert_upgraded):
    with open_server(old_location, 0, None):
        assert read_all_tables(old_location)["blocks"]
    assert_upgraded(old_location)


def test_damage_does_not_prevent_an_upgrade(old_location):
    with create_engine(old_location).begin() as connection:
        connection.exec_driver_sql("UPDATE passages SET text = marks WHERE document_id = 1")
        connection.exec_driver_sql(
            "UPDATE segments SET forms = substr(forms, 2) WHERE length(forms) > 0"
        )
        connection.exec_driver_sql("UPDATE stem_ngrams SET count = count + 1")
    with corpusdb.connect(old_location) as db:
        named = {text.split("'")[1] for text in db.check()["difference"]}
        assert named == {"speeches 1930", "1930.conllu", "1940.conllu"}


def test_later_word_rules_rebuild_every_corpus(location, tmp_path, monkeypatch):
    with corpusdb.connect(location) as db:
        ingest_corpora(db, tmp_path)
        for name in ("laws", "given"):
            run_count_analysis(db.corpus(name), unit="stem")
        expected = read_state(db)
        for period in ("1930", "1940"):
            run_count_analysis(db.corpus("english"), period)
        # As if the earlier rules had spelled this word differently.
        execute_statements(db, "UPDATE terms SET text = 'to-morrow' WHERE text = 'to-day'")
    for module in ("ingest.rebuild", "ingest.target", "store.versions"):
        monkeypatch.setattr(f"corpusdb.{module}.WORD_RULES_VERSION", WORD_RULES_VERSION + 1)
    with corpusdb.connect(location) as db:
        assert read_state(db) == expected
        assert read_stale_flags(db) == {1: False, 2: False, 3: False, 4: True}
        assert not run_count_analysis(db.corpus("english"), "1940").reused
        assert ingest_literals(db, [("new", 1930, "su")], corpus="laws").added == 1
        assert_consistent(db)


@pytest.mark.parametrize("method", ["ranked", "bigram"])
def test_a_later_stemmer_rebuilds_at_the_next_ingest(db, monkeypatch, method):
    corpus = make_corpus(db, TEXTS["speeches"], stemmer=method)
    for unit in ("word", "stem"):
        run_count_analysis(corpus, "1930", unit)
    expected = read_state(db)
    # As if the earlier version had given other stems.
    execute_statements(db, "UPDATE forms SET stem_id = word_id")
    monkeypatch.setattr(stemmer, "get_analyser_version", lambda: "next")
    assert ingest_literals(db, TEXTS["speeches"]).unchanged == 3
    assert read_state(db) == expected
    assert read_stale_flags(db) == {1: False, 2: True}
    assert_consistent(db)
