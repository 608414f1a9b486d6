"""A plan gives what it would give on a new database, or says why not."""

import pandas as pd
import pytest
from support.analyses import read_stale_flags, run_count_analysis
from support.corpora import generate_documents, ingest_literals, query_rows, write_json_lines
from support.states import execute_statements, read_state_at

import corpusdb
from corpusdb import analysis, plans

OVERRIDES = 'command = "stem"\noverrides = "fixes.csv"'
TOP = 'command = "top"\nunit = "stem"\noutput = "top.csv"'


def assert_equals_new_database(path, location):
    assert plans.run(path, db=location).attrs["leftovers"] == []
    plans.run(path, db="new.db")
    assert read_state_at(location) == read_state_at("new.db")


@pytest.mark.parametrize("remaining", ["suda,suda\n", ""])
def test_a_line_deleted_from_the_overrides_is_forgotten(plan, study_directory, location, remaining):
    (study_directory / "fixes.csv").write_text("word,stem\nevde,evde\nsuda,suda\n")
    plans.run(plan(OVERRIDES, TOP), db=location)
    (study_directory / "fixes.csv").write_text(f"word,stem\n{remaining}")
    assert_equals_new_database(plan(OVERRIDES, TOP), location)


def test_a_stemmer_trained_at_ingest_is_retrained(plan, study_directory, location):
    path = plan(TOP, header=plan().read_text() + 'stemmer = "bigram"\n')
    plans.run(path, db=location)
    write_json_lines(
        study_directory / "texts/second.jsonl", generate_documents(30, seed=5, prefix="new")
    )
    assert_equals_new_database(path, location)
    query = "SELECT stem, count FROM stem_ngrams ORDER BY label"
    with corpusdb.connect(location) as db, corpusdb.connect("new.db") as expected:
        assert query_rows(db, query) == query_rows(expected, query)


def test_a_query_on_a_users_table_follows_it(plan, study_directory, location):
    path = plan('command = "sql"\nquery = "SELECT * FROM my_view"\noutput = "mine.csv"')
    with corpusdb.connect(location) as db:
        execute_statements(
            db, "CREATE TABLE mine AS SELECT 1 AS n", "CREATE VIEW my_view AS SELECT n FROM mine"
        )
        plans.run(path, db=location)
        assert set(plans.run(path, db=location)["status"]) == {"fresh"}
        execute_statements(db, "UPDATE mine SET n = 2")
    assert plans.run(path, db=location)["status"].tolist() == ["fresh", "done"]
    assert pd.read_csv(study_directory / "mine.csv")["n"].tolist() == [2]


@pytest.mark.parametrize(
    ("removed_step", "expected"),
    [
        (OVERRIDES, "overrides of c that no earlier step sets: 'evde'"),
        ('command = "stem"\nmethod = "first"', "stemmed with first"),
        ('command = "ingest"\npaths = "1950.txt"', "no earlier step ingests: '1950.txt'"),
        ('command = "ingest"\npaths = "texts"\nmetadata = "sheet.csv"', "sheet no longer gives: 1"),
        ('command = "lengths"', "runs that no earlier step makes: 1"),
    ],
)
def test_the_effect_of_a_removed_step_is_reported(
    plan, study_directory, location, cli, removed_step, expected
):
    (study_directory / "fixes.csv").write_text("word,stem\nevde,evde\n")
    (study_directory / "1950.txt").write_text("su")
    (study_directory / "sheet.csv").write_text("file,date\nd1,1999\n")
    last_step = 'command = "export"\nrelation = "runs"\noutput = "runs.csv"'
    assert plans.run(plan(removed_step, last_step), db=location).attrs["leftovers"] == []
    for _ in range(2):  # also when every step is fresh
        result = cli("run", plan(last_step), "--db", location)
        assert expected in result.stderr
        assert "may differ on a new database" in result.stdout


def test_overrides_set_outside_the_plan_are_kept_and_reported(plan, study_directory, sqlite_db):
    (study_directory / "fixes.csv").write_text("word,stem\nevde,evde\n")
    (study_directory / "manual.csv").write_text("word,stem\nsuda,suda\n")
    plans.run(plan(OVERRIDES, TOP))
    sqlite_db.corpus().stem(overrides=study_directory / "manual.csv")
    (message,) = plans.run(plan(OVERRIDES, TOP)).attrs["leftovers"]
    assert "'suda'" in message
    assert len(query_rows(sqlite_db, "SELECT * FROM stem_overrides")) == 2


def test_a_run_is_stale_while_its_query_means_another_stem(plan, study_directory, location):
    """`evde` is a form of `ev` until a later document makes it a stem itself."""
    (study_directory / "fixes.csv").write_text("word,stem\nyeni,evde\n")
    correlate = 'command = "correlate"\na = "evde"\nb = "su"\nunit = "stem"\nperiod = "1930-1979"'
    path = plan(OVERRIDES, correlate)
    plans.run(path, db=location)
    with corpusdb.connect(location) as db:
        run_count_analysis(db.corpus(), "1930-1979", "stem")
        ingest_literals(db, [("later", 2000, "yeni")])
        assert read_stale_flags(db) == {1: True, 2: False}
        assert plans.run(path, db=location)["status"].iloc[-1] == "done"
        db.remove("later")
        assert read_stale_flags(db) == {1: False, 2: False, 3: True}
        result = analysis.correlate(db.corpus(), "evde", "su", unit="stem", period="1930-1979")
        assert result.attrs["run_id"] == 1
