import numpy as np
import pytest
from scipy import stats
from support.corpora import make_corpus, query_rows
from support.known_tokens import SLICES, WORDS, generate_known_documents, ingest_shuffled

from corpusdb import CorpusError, analysis


def test_rho_equals_scipy_and_omits_empty_periods(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    for options, _ in SLICES[::2]:
        series = corpus.freq("su", "ev ev", by="year", **options).dropna()
        expected = stats.spearmanr(*series["per_million"].to_numpy().reshape(2, -1))
        row = analysis.correlate(corpus, "su", "ev ev", by="year", **options).iloc[0]
        assert (row.rho, row.p_value) == pytest.approx(tuple(expected))
        assert row.periods == len(series) / 2


def test_results_are_stored_and_a_constant_series_gives_null(db):
    texts = [(1935, "su ev ve ve"), (1945, "ev ve ve ve"), (1965, "su su ev ve")]
    corpus = make_corpus(db, texts, stemmer="none")
    run = analysis.correlate(corpus, "su", "ev").attrs["run_id"]
    assert query_rows(db, "select a, b, rho, p_value, periods from correlations") == [
        ("su", "ev", None, None, 3)
    ]
    series = "select per_million from correlation_series where term = 'su' order by period"
    assert query_rows(db, series) == [(250000,), (0,), (None,), (500000,)]
    assert analysis.correlate(corpus, "su", "ev", by=10).attrs["run_id"] == run
    with pytest.raises(CorpusError, match="one rate throughout"):
        analysis.correlate(corpus, "ev")


def test_p_value_is_bounded_by_the_permutation_count(sqlite_db):
    texts = [(1930 + 10 * n, "su " * n + "ev") for n in range(4)]
    corpus = make_corpus(sqlite_db, texts, stemmer="none")
    row = analysis.correlate(corpus, "su", "ev").iloc[0]
    assert (row.rho, row.p_value) == pytest.approx((-1, 2 / 24))
    assert np.isnan(analysis.correlate(corpus, "su", "ev", period="1930-1949").p_value[0])
    assert np.isnan(analysis.correlate(corpus, "su", "ev", period="1940s").rho[0])


def test_single_term_lists_the_highest_and_lowest_correlations(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    series = corpus.freq(*WORDS, by="year").dropna().groupby("term")["per_million"]
    rho = {word: stats.spearmanr(rates, series.get_group("su"))[0] for word, rates in series}
    del rho["su"]
    table = analysis.correlate(corpus, "su", by="year", limit=3)
    ranked = sorted(rho.values())
    assert table["rho"].tolist() == pytest.approx(ranked[:-4:-1] + ranked[:3])
    assert table["rho"].tolist() == pytest.approx([rho[word] for word in table["b"]])
    assert analysis.correlate(corpus, "su", min_count=10**6).empty
