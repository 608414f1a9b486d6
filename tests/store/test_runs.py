import math

import pandas as pd
import pytest
from support.analyses import COUNT_TABLE, read_run_counts, read_stale_flags, run_count_analysis
from support.corpora import ingest_literals, make_corpus, query_rows
from support.states import assert_consistent

import corpusdb
from corpusdb import CorpusError
from corpusdb.analysis.runs import run_analysis
from corpusdb.runs import frames, storage


@pytest.fixture
def corpus(db):
    return make_corpus(db, [("a", 1930, "su evler"), ("b", 1950, "su")])


def test_a_fresh_run_is_reused_with_its_table_and_notices(db, corpus, caplog):
    first, again = run_count_analysis(corpus), run_count_analysis(corpus, on_compute=pytest.fail)
    assert (again.id, first.reused, again.reused) == (first.id, False, True)
    pd.testing.assert_frame_equal(first.table(COUNT_TABLE), again.table(COUNT_TABLE))
    pd.testing.assert_frame_equal(
        first.table(COUNT_TABLE, term="su"), again.table(COUNT_TABLE, term="su")
    )
    assert caplog.messages == ["Tallied."] * 2
    assert run_count_analysis(corpus, "1930s").id != first.id


def test_only_runs_with_changed_inputs_become_stale(db, corpus):
    ids = [
        run_count_analysis(corpus, *request).id for request in [(), ("1930s",), ("1930s", "stem")]
    ]
    ingest_literals(db, [("a", 1930, "su")], corpus="other")
    assert not any(read_stale_flags(db).values())
    ingest_literals(db, [("c", 2020, "yol")])
    assert [read_stale_flags(db)[run_id] for run_id in ids] == [True, False, False]
    assert read_run_counts(run_count_analysis(corpus)) == {"su": 2, "evler": 1, "yol": 1}
    corpus.stem("none")
    assert [read_stale_flags(db)[run_id] for run_id in ids] == [True, False, True]
    assert db.info("c")["stale_runs"].iloc[0] == 2


def test_corrected_metadata_makes_a_run_stale(db):
    documents = [{"id": name, "date": 1930, "text": name, "kind": name} for name in ("su", "ev")]
    corpus = make_corpus(db, documents)
    first = run_count_analysis(corpus, where="kind=su")
    ingest_literals(db, [{**documents[1], "kind": "su"}])
    assert read_stale_flags(db) == {first.id: True}
    assert read_run_counts(run_count_analysis(corpus, where="kind=su")) == {"su": 1, "ev": 1}


def test_a_new_version_of_the_method_outdates_the_old_run(db, corpus):
    old, new = run_count_analysis(corpus), run_count_analysis(corpus, version=2)
    assert read_stale_flags(db) == {old.id: True, new.id: False}


def test_a_changed_input_file_makes_a_run_stale(db, corpus, tmp_path):
    (file := tmp_path / "pairs.csv").write_text("one")
    first = run_count_analysis(corpus, files=[file])
    file.write_text("two")
    assert db.info()["stale_runs"].iloc[0] == 1
    second = run_count_analysis(corpus, files=[file])
    assert read_stale_flags(db) == {first.id: True, second.id: False}
    file.write_text("one")
    assert run_count_analysis(corpus, files=[file]).id == first.id
    assert read_stale_flags(db) == {first.id: False, second.id: True}


def test_analysis_during_an_ingest_reads_one_snapshot_and_is_stale(db, corpus):
    def modify_corpus():
        ingest_literals(db, [("a", 1930, "yol"), ("c", 1930, "su")], replace=True)

    run = run_count_analysis(corpus, on_compute=modify_corpus)
    assert read_run_counts(run) == {"su": 2, "evler": 1}
    assert read_stale_flags(db) == {run.id: True}
    assert read_run_counts(run_count_analysis(corpus)) == {"su": 2, "yol": 1}


def test_run_is_not_stored_if_its_corpus_id_is_reused(db, corpus):
    def modify_corpus():
        db.remove(corpus="c", whole_corpus=True)
        ingest_literals(db, [(1930, "yol")], corpus="other")

    with pytest.raises(CorpusError, match="removed during"):
        run_count_analysis(corpus, on_compute=modify_corpus)
    assert read_stale_flags(db) == {}
    assert_consistent(db)


def test_two_programs_that_compute_the_same_run_store_it_once(db, corpus):
    run = run_count_analysis(corpus, on_compute=lambda: run_count_analysis(corpus))
    assert read_stale_flags(db) == {run.id: False}
    assert read_run_counts(run) == {"su": 2, "evler": 1}


def test_reading_a_deleted_run_is_an_error(db, corpus):
    run_count_analysis(corpus)
    run = run_count_analysis(corpus)
    with db.store.begin_write() as connection:
        storage.delete_runs(connection, [run.id])
    with pytest.raises(CorpusError, match="deleted"):
        run.table(COUNT_TABLE)
    assert run_count_analysis(corpus).id > run.id


def test_a_database_opened_for_reading_stores_nothing(db, corpus, location):
    with corpusdb.connect(location, read_only=True) as reader:
        run = run_count_analysis(reader.corpus())
        assert (run.id, read_run_counts(run)) == (None, {"su": 2, "evler": 1})
        ingest_literals(db, [("c", 1930, "su")])
        assert read_run_counts(run_count_analysis(reader.corpus()))["su"] == 3
        with pytest.raises(CorpusError, match="reading only"):
            reader.remove("a")
    assert read_stale_flags(db) == {}


def test_values_round_trip_exactly(db, corpus, monkeypatch):
    monkeypatch.setattr(frames, "_BATCH_ROWS", 2)
    frame = pd.DataFrame(
        {
            "term": ["nan", "007", None, "", "\\N\t\n"],
            "period": pd.array([2**62 + 1, None, 0, -1, 1], "Int64"),
            "per_million": [0.1 + 0.2, math.nan, math.inf, 5e-324, 1.0],
        }
    )

    def run(**parameters):
        with corpus.read() as selection:
            settings = {"version": 1, "reads": [selection], "stems": False}
            return run_analysis(
                "x", parameters=parameters, compute=lambda: {COUNT_TABLE: frame}, **settings
            )

    for result in (run(), run()):
        pd.testing.assert_frame_equal(
            result.table(COUNT_TABLE), frame.replace(math.inf, math.nan), check_exact=True
        )
    assert query_rows(db, "SELECT count(per_million) FROM correlation_series") == [(3,)]
    with pytest.raises(CorpusError, match="cannot be stored"):
        run(seed=10**30)
