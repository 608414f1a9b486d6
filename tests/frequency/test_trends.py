import random

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import Table
from support.corpora import generate_topical_text, make_corpus
from support.known_tokens import (
    WORDS,
    compute_naive_burstiness,
    generate_known_documents,
    ingest_shuffled,
)

from corpusdb import CorpusError, analysis

DECADES = range(1900, 1980, 10)


def make_decade_corpus(db, get_prefix, extra=()):
    """Ten documents of 100 tokens a decade; `get_prefix(step, number)` starts each."""
    texts = [
        (decade, " ".join((get_prefix(step, number).split() + ["ve"] * 100)[:100]))
        for step, decade in enumerate(DECADES)
        for number in range(10)
    ]
    return make_corpus(db, [*texts, *extra], stemmer="none")


def test_statistics_equal_scipy(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    table = analysis.trends(corpus, by="year", min_tokens=1, limit=0).set_index("term")
    assert set(table.index) == set(WORDS)
    assert table["q_value"].is_monotonic_increasing
    joint_p_values = table[["p_value", "count_p_value"]].max(axis=1)
    np.testing.assert_allclose(table["q_value"], stats.false_discovery_control(joint_p_values))
    for word, series in corpus.freq(*WORDS, by="year").dropna().groupby("term"):
        rho, p_value = stats.spearmanr(series["period"], series["per_million"])
        slope = 10 * stats.theilslopes(series["per_million"], series["period"]).slope
        actual = table.loc[word, ["rho", "p_value", "slope", "count"]].tolist()
        assert actual == pytest.approx([rho, p_value, slope, series["count"].sum()], abs=1e-5)
        cells = [series["token_count"] - series["count"], series["count"]]
        trend = Table(np.array(cells), shift_zeros=False).test_ordinal_association()
        inflation = (
            1
            if series["count"].all()
            else compute_naive_burstiness(generate_known_documents(), word)
        )
        expected = stats.chi2.sf(trend.zscore**2 / inflation, 1) if trend.zscore * rho > 0 else 1
        assert table.count_p_value[word] == pytest.approx(expected, rel=0.02)
    first = analysis.trends(corpus, by="year", min_tokens=1, limit=7)
    assert first["term"].tolist() == table.index[:7].tolist()


def test_words_that_rise_fall_appear_and_vanish(sqlite_db):
    def get_prefix(step, _):
        return "up " * (1 + step) + "down " * (9 - step) + ("new" if step > 4 else "old")

    corpus = make_decade_corpus(sqlite_db, get_prefix)
    table = analysis.trends(corpus).set_index("term")
    changes = {"up": "rises", "down": "falls", "new": "appears", "old": "vanishes"}
    assert table["change"].to_dict() == changes
    assert (table.first_period["new"], table.last_period["old"]) == (1950, 1940)
    assert table.slope["up"] == pytest.approx(10_000)
    assert analysis.trends(corpus, change="vanishes")["term"].tolist() == ["old"]
    assert analysis.trends(corpus, change="rises")["term"].tolist() == ["up", "new"]


def test_one_bursty_document_makes_no_trend(sqlite_db):
    def get_prefix(step, number):
        burst = "burst " * 40 + "usual " * 50 if (step, number) == (7, 0) else ""
        return burst + "usual " * (2 + step % 2)

    table = analysis.trends(make_decade_corpus(sqlite_db, get_prefix)).set_index("term")
    assert "burst" not in table.index
    assert table.p_value["usual"] > 0.2
    assert table.slope["usual"] < 1000


def test_small_periods_are_omitted(sqlite_db, caplog):
    tiny = [(year, "su " * n + "ev") for n, year in enumerate(range(1980, 2030, 10), 2)]
    assert analysis.trends(make_decade_corpus(sqlite_db, lambda *_: "su", tiny)).empty
    assert "1980, 1990, 2000, 2010, 2020" in caplog.text


def test_rare_words_do_not_rise_merely_because_the_corpus_grows(sqlite_db):
    rng, words = random.Random(0), [f"w{number}" for number in range(4000)]
    texts = [
        (decade, " ".join(rng.choices(words, k=100)))
        for decade, documents in zip(DECADES, (5, 5, 8, 12, 30, 60, 90, 120), strict=True)
        for _ in range(documents)
    ]
    table = analysis.trends(make_corpus(sqlite_db, texts, stemmer="none"), limit=0)
    assert len(table) > 2000
    assert (table["p_value"] < 0.01).sum() > 100
    assert table["q_value"].min() > 0.5


def test_bursty_words_do_not_rise_because_the_corpus_grows(sqlite_db, caplog):
    rng = random.Random(0)
    texts = [
        (1900 + step, generate_topical_text(rng, 1500))
        for step in range(80)
        for _ in range(1 + step // 2)
    ]
    table = analysis.trends(make_corpus(sqlite_db, texts, stemmer="none"), by="year", limit=0)
    assert (table["p_value"] < 0.001).sum() > 30
    assert table["q_value"].min() > 0.05
    assert "q_value under 0.05: 0." in caplog.text


def test_notice_counts_the_terms_below_the_thresholds(sqlite_db, caplog):
    texts = [(1930, "su ev"), (1940, "su su ev"), (1950, "su su su ev")]
    corpus = make_corpus(sqlite_db, texts, stemmer="none")
    assert analysis.trends(corpus)["term"].tolist() == ["su"]
    assert analysis.correlate(corpus, "su").empty
    assert caplog.text.count("1 of 2 terms") == 2


def test_two_periods_are_too_few(sqlite_db):
    with pytest.raises(CorpusError, match="by='year'"):
        analysis.trends(ingest_shuffled(sqlite_db, generate_known_documents()), period="1930-1949")
