"""Calls as they are typed in a notebook."""

import gc
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import corpusdb
from corpusdb import analysis, progress

TEXTS = pd.DataFrame({"id": ["a", "b", "c"], "text": "one two two", "year": [1950, 1960, 1970]})


@pytest.fixture
def notebook(tmp_path):
    with corpusdb.connect(tmp_path / "notebook.db") as db:
        yield db, db.ingest(TEXTS, corpus="c", language="en", stemmer="none").corpus


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, pd.Index, iter])
def test_a_list_stands_for_its_items(notebook, container):
    db, corpus = notebook
    assert corpus.freq(container(["one", "two"])).equals(corpus.freq("one", "two"))
    run = analysis.lengths(corpus).attrs["run_id"]
    assert list(db.runs(container([run]), delete=True)["id"]) == [run]
    assert db.remove(container(["a", "b"])) == 2


def test_ingest_takes_a_glob(notebook, tmp_path):
    for year in (1980, 1990):
        (tmp_path / f"{year}.txt").write_text("three")
    assert notebook[0].ingest(tmp_path.glob("*.txt"), TEXTS).added == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db, c: c.freq("one", units="stem"), "Did you mean 'unit'"),
        (lambda db, c: c.kwic(), "missing a required argument: 'term'"),
        (lambda db, c: analysis.synonyms(c, "one"), "missing.*'base'"),
        (lambda db, c: analysis.richness("c"), "corpus must be a Corpus, not str"),
        (lambda db, c: analysis.evaluate(c, TEXTS, base=1950, target=1960), "a string or a path"),
        (lambda db, c: corpusdb.connect(db), "not Database"),
        (lambda db, c: corpusdb.report.report(c, "r.html"), "must be a Database"),
        (lambda db, c: db.ingest(TEXTS, corpus=c), "corpus must be a string, not Corpus"),
        (lambda db, c: db.sql("select ?", [1]), "params must be a dict"),
        (lambda db, c: db.export(TEXTS, "t.csv"), "relation must be a string"),
    ],
)
def test_a_wrong_call_is_a_corpus_error(notebook, call, message):
    with pytest.raises(corpusdb.CorpusError, match=message):
        call(*notebook)


def test_an_unreferenced_database_is_closed(tmp_path):
    db = corpusdb.connect(tmp_path / "left.db")
    engine = db.store.engine
    assert db.corpora() == [] and engine.pool.checkedin()
    del db
    gc.collect()
    assert not engine.pool.checkedin()


def test_the_packages_need_no_import_of_their_own():
    code = "import corpusdb; corpusdb.analysis.ANALYSES"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_progress_in_a_notebook_is_plain_lines(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LOG_LINES", -1)
    assert list(progress.track_progress("ab", "Reading", 2)) == ["a", "b"]
    assert caplog.messages == ["Reading: 50%", "Reading: 100%"]
