import pandas as pd
import pytest
from support.analyses import run_count_analysis

import corpusdb
from corpusdb import CorpusError, analysis


def ingest_rows(db, *documents, corpus="c"):
    frame = pd.DataFrame(documents, columns=["id", "date", "text"])
    return db.ingest(frame, corpus=corpus, language="en", stemmer="none").corpus


@pytest.fixture
def corpus(db):
    return ingest_rows(
        db, ("a", 1950, "su su ev"), ("b", 1960, "su ev ev kapı"), ("c", 1970, "su yol")
    )


def test_runs_are_listed_with_their_staleness(db, corpus, cli, location):
    assert db.runs().empty
    run_count_analysis(corpus, "1950s")
    run_count_analysis(corpus, "1960s")
    run_count_analysis(ingest_rows(db, ("a", 1950, "su"), corpus="other"))
    ingest_rows(db, ("d", 1961, "su"))
    rows = cli("runs", "--db", location, "--format", "json").rows()
    assert [(r["id"], r["corpus"], r["parameters"]["period"], r["stale"]) for r in rows] == [
        (1, "c", "1950s", False),
        (2, "c", "1960s", True),
        (3, "other", None, False),
    ]
    assert db.runs(corpus="other")["id"].tolist() == [3]
    assert "period=1960s" in cli("runs", "--db", location).stdout
    assert "Did you mean 'tally'" in cli("runs", "--analysis", "taly", "--db", location).stderr


def test_a_stored_run_equals_the_computed_result(db, corpus, cli, location):
    computed = analysis.divergence(corpus, base="1950s", target="1960s")
    pd.testing.assert_frame_equal(db.runs(1), computed)
    assert len(db.runs(1, limit=2)) == 2
    assert db.runs(1, table="divergence_matrix")["base"].tolist() == ["1950s"]
    ingest_rows(db, ("d", 1961, "su"))
    result = cli("runs", 1, "--db", location)
    assert "stale" in result.stderr
    assert "tokens are shuffled" in result.stderr
    assert "divergence_matrix (1)" in result.stderr


def test_two_runs_are_compared_row_by_row(db, corpus, cli, location):
    for target in ("1960s", "1970s"):
        analysis.keywords(corpus, base="1950s", target=target)
    result = cli("runs", 1, 2, "--db", location, "--format", "json")
    actual = {
        r["term"]: (r["only_in"], r["target_count_1"], r["target_count_2"]) for r in result.rows()
    }
    assert actual == {
        "su": (None, 1, 1),
        "ev": (None, 2, 0),
        "kapı": (1, 1, None),
        "yol": (2, None, 1),
    }
    assert result.stderr.strip() == "target: 1960s -> 1970s"


def test_a_comparison_omits_equal_rows_and_columns(db, corpus):
    analysis.lengths(corpus, size=2)
    ingest_rows(db, ("d", 1961, "uzunca"))
    analysis.lengths(corpus, size=2)
    changed = db.runs(1, 2)
    assert changed[["period", "tokens_1", "tokens_2"]].to_numpy().tolist() == [[1960, 4, 5]]
    assert "equal_size_1" not in changed
    assert changed.attrs["parameters"] == {}


def test_prune_and_delete_remove_only_the_selected_runs(db, corpus):
    for period in ("1950s", "1960s", "1970s"):
        run_count_analysis(corpus, period)
    assert db.runs(prune=True).empty
    ingest_rows(db, ("d", 1961, "su"))
    assert db.runs(prune=True)["id"].tolist() == [2]
    with pytest.raises(CorpusError, match="no run 2"):
        db.runs(1, 2, delete=True)
    assert db.runs(3, delete=True)["id"].tolist() == [3]
    assert db.sql("SELECT DISTINCT run_id FROM correlation_series")["run_id"].tolist() == [1]


def test_a_read_only_database_keeps_its_runs(corpus, location):
    run_count_analysis(corpus)
    with corpusdb.connect(location, read_only=True) as db:
        with pytest.raises(CorpusError, match="reading only"):
            db.runs(1, delete=True)
        assert len(db.runs()) == 1


def test_invalid_arguments_give_specific_errors(db, corpus, cli, location):
    run_count_analysis(corpus)
    analysis.lengths(corpus)
    for arguments, status, message in (
        ([99], 1, "no run 99"),
        ([1, 2], 1, "only runs of one analysis"),
        ([1, 1], 2, "two different runs"),
        ([1, 2, 1], 2, "or two to compare"),
        ([2, "--table", "length"], 1, "Did you mean 'lengths'"),
        (["--delete"], 2, "needs the ids"),
        ([1, "--prune"], 2, "takes none"),
        ([1, "--delete", "--table", "lengths"], 2, "deleted whole"),
    ):
        result = cli("runs", *arguments, "--db", location)
        assert (result.exit_code, message in result.stderr) == (status, True), result.stderr
    assert len(db.runs()) == 2
