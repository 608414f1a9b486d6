"""Values at the numeric limits of SQLite, PostgreSQL and NumPy."""

import sqlite3

import pytest
from support.analyses import COUNT_TABLE, run_count_analysis
from support.corpora import generate_documents, ingest_literals, make_corpus, query_rows
from support.states import execute_statements

import corpusdb
from corpusdb import CorpusError, analysis


def test_a_corpus_of_billions_of_tokens(db):
    """Every stored count is multiplied, which must leave every rate as it was."""
    corpus, factor = make_corpus(db, generate_documents(40), stemmer="none"), 2_000_000

    def compute_rates():
        sides = {"base": "1930-1959", "target": "1960-1979", "limit": 0}
        keywords = analysis.keywords(corpus, **sides).query("base_count > 0 and target_count > 0")
        return [
            *corpus.freq("su", "ev")["per_million"],
            *corpus.top()["per_million"],
            *db.sql("SELECT per_million FROM word_frequencies ORDER BY decade, word")[
                "per_million"
            ],
            *sorted(keywords["log_ratio"]),
            *sorted(analysis.divergence(corpus, shuffles=0, **sides)["contribution"]),
            *analysis.correlate(corpus, "su", "ev")["rho"],
        ]

    before, total = compute_rates(), db.info()["token_count"].sum()
    db.runs(*db.runs()["id"], delete=True)
    for step in ("year", "decade"):
        execute_statements(
            db,
            f"UPDATE {step}_counts SET count = count * {factor}",
            f"UPDATE {step}_sizes SET token_count = token_count * {factor}",
            "UPDATE corpora SET revision = revision + 1",
        )
    assert compute_rates() == pytest.approx(before)
    assert db.info()["token_count"].sum() == total * factor > 2**33
    ingest_literals(db, [("more", 1935, "su")])
    assert query_rows(db, "SELECT sum(token_count) FROM decades") == [(total * factor + 1,)]


@pytest.mark.parametrize("limit", [2**31, 2**63])
def test_a_limit_beyond_the_databases_integers_means_all(db, limit):
    corpus = make_corpus(db, [(1930, "su ev")], stemmer="none")
    run_count_analysis(corpus)
    assert len(run_count_analysis(corpus).table(COUNT_TABLE, limit)) == 2
    assert len(db.sql("SELECT * FROM words", limit=limit)) == 2


def test_a_corpus_name_fits_an_index(db):
    assert ingest_literals(db, [(1930, "su")], corpus="😀" * 200, stemmer="none").added == 1
    with pytest.raises(CorpusError, match="at most 200"):
        ingest_literals(db, [(1930, "su")], corpus="a" * 201)


def test_excessive_shuffle_count_is_refused(sqlite_db):
    with pytest.raises(CorpusError, match="at most 9999"):
        analysis.divergence(make_corpus(sqlite_db, [(1930, "su")]), shuffles=10**9)


def test_unsupported_sqlite_version_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(CorpusError, match=r"needs 3\.35"):
        corpusdb.connect(tmp_path / "corpus.db")
    assert not list(tmp_path.iterdir())
