import os
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors
from support.commands import CORPUSDB
from support.corpora import ingest_literals, make_corpus, query_rows
from support.invented import generate_markov_documents

import corpusdb
from corpusdb import CorpusError, analysis

DOCUMENTS = [*generate_markov_documents(1930), *generate_markov_documents(1990)]


def build_corpus(db, documents=DOCUMENTS):
    return make_corpus(db, documents, stemmer="none")


def read_vectors(db, run_id):
    records = query_rows(
        db, "select term, vector from embeddings where run_id = :id", id=int(run_id)
    )
    return {term: np.frombuffer(vector, "<f4") for term, vector in records}


def test_only_changed_periods_are_trained_again(db):
    corpus = build_corpus(db)
    first = analysis.embed(corpus)
    assert first["period"].tolist() == [1930, 1990]
    ingest_literals(db, generate_markov_documents(1995, documents=1))
    assert (analysis.embed(corpus)["run_id"] == first["run_id"]).tolist() == [True, False]


def test_neighbours_are_the_cosines_of_the_stored_vectors(db):
    corpus = build_corpus(db)
    vectors = read_vectors(db, analysis.embed(corpus, period="1930s", dimensions=20)["run_id"][0])
    reference = KeyedVectors(20)
    reference.add_vectors(list(vectors), list(vectors.values()))
    words, cosines = zip(*reference.most_similar("kala", topn=5), strict=True)
    table = analysis.neighbours(corpus, "KALA", period="1930s", dimensions=20, limit=5)
    assert table["rank"].tolist() == [1, 2, 3, 4, 5]
    assert tuple(table["neighbour"]) == words
    np.testing.assert_allclose(table["score"], cosines, atol=1e-5)


def test_rare_word_error_gives_count_and_suggestion(sqlite_db):
    corpus = build_corpus(sqlite_db, [*DOCUMENTS, ("rare", 1931, "kalas kalas")])
    with pytest.raises(CorpusError, match=r"occurs 2 times in c in 1930s; it needs 5.*'kala'"):
        analysis.neighbours(corpus, "kalas", period="1930s")


@pytest.mark.parametrize("model", ["svd", "cbow"])
def test_the_end_of_a_long_unpunctuated_line_is_trained(sqlite_db, model):
    ((_, _, fillers),) = generate_markov_documents(1930, documents=1, length=10_000)
    corpus = build_corpus(sqlite_db, [(1930, fillers + " kedi süt" * 200)])
    vectors = read_vectors(sqlite_db, analysis.embed(corpus, model=model)["run_id"][0])
    # gensim's untrained vectors are shorter than 0.1.
    assert np.linalg.norm(vectors["kedi"]) > 0.3


def test_an_untrained_model_is_not_stored(sqlite_db):
    with pytest.raises(CorpusError, match=r"learned nothing.*leave out `preset`"):
        analysis.embed(build_corpus(sqlite_db), model="cbow", preset="paper")
    assert query_rows(sqlite_db, "select count(*) from embeddings") == [(0,)]


def test_a_collapsed_model_is_rejected(real_corpus):
    with pytest.raises(CorpusError, match="collapsed"):
        analysis.embed(real_corpus("tr-laws"), period="1920-1959", model="cbow", preset="paper")


def test_cbow_without_gensim_reports_the_install_command(sqlite_db, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(CorpusError, match=r"needs gensim.* -m corpusdb\.install_gensim"):
        analysis.embed(build_corpus(sqlite_db), model="cbow")


def test_a_decade_with_too_little_text_does_not_stop_the_others(sqlite_db, caplog):
    corpus = build_corpus(sqlite_db, [*DOCUMENTS, ("tiny", 1950, "su")])
    assert analysis.embed(corpus)["period"].tolist() == [1930, 1990]
    assert "1950s" in caplog.text
    assert analysis.embed(corpus, period=["1930s", "1950s"]).attrs["unanswered"] == ["1950s"]


def test_results_do_not_depend_on_ingest_order_or_hash_seed(tmp_path):
    results = []
    for seed, documents in enumerate((DOCUMENTS, DOCUMENTS[::-1])):
        path = tmp_path / f"{seed}.db"
        with corpusdb.connect(path) as db:
            build_corpus(db, documents[:7])
            corpus = build_corpus(db, documents[7:])
            command = "evaluate", tmp_path / "pairs.csv", "--base=1930s", "--target=1990s"
            (tmp_path / "pairs.csv").write_text("old,new\nkala,muzo\nsezo,rano\n")
            output = subprocess.check_output(
                [*CORPUSDB, *command, "--model=svd", "--model=cbow", "--show=ranks", "--db", path],
                env=os.environ | {"PYTHONHASHSEED": str(seed)},
            )
            vectors = query_rows(
                db, "select term, vector from embeddings order by run_id, row_index"
            )
            table = analysis.synonyms(corpus, "kala", base="1930s", target="1990s")
            results.append((output, vectors, table.to_csv()))
    assert results[0] == results[1]
