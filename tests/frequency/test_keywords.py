import random
from math import log, log2

import numpy as np
import pytest
from scipy import stats
from support.corpora import generate_topical_text, make_corpus
from support.known_tokens import (
    compute_naive_burstiness,
    count_known_tokens,
    count_known_words,
    filter_documents,
    generate_known_documents,
    ingest_shuffled,
)

from corpusdb import CorpusError, analysis

ALL = generate_known_documents()
EARLY, LATE, LAWS = (
    filter_documents(ALL, 1928, 1935),
    filter_documents(ALL, 1960, 1989),
    filter_documents(ALL, kind="law"),
)


def assert_equals_naive(table, base, target):
    old, new, old_size, new_size = (
        count_known_words(base),
        count_known_words(target),
        count_known_tokens(base),
        count_known_tokens(target),
    )
    assert set(table["term"]) == set(old + new)
    assert table["log_likelihood"].is_monotonic_decreasing
    for row in table.itertuples():
        a, b = old[row.term], new[row.term]
        rate = (a + b) / (old_size + new_size)
        parts = [n * log(n / (rate * total)) for n, total in ((a, old_size), (b, new_size)) if n]
        assert (row.base_count, row.target_count) == (a, b)
        assert row.log_likelihood == pytest.approx(2 * sum(parts))
        assert row.log_ratio == pytest.approx(log2((b or 0.5) / new_size / (a or 0.5) * old_size))
        assert row.target_dispersion == np.mean([row.term in document.words for document in target])
        assert row.base_dispersion == np.mean([row.term in document.words for document in base])
    np.testing.assert_allclose(table["p_value"], stats.chi2.sf(table["log_likelihood"], 1))
    inflation = [
        max(compute_naive_burstiness(base, term), compute_naive_burstiness(target, term))
        for term in table["term"]
    ]
    corrected = stats.chi2.sf(table["log_likelihood"] / inflation, 1)
    np.testing.assert_allclose(table["q_value"], stats.false_discovery_control(corrected))


def test_periods_slices_and_the_rest_equal_a_naive_computation(db):
    corpus, news = ingest_shuffled(db, ALL), filter_documents(ALL, kind="news")
    for options, base, target in (
        ({"base": "1928-1935", "target": "1960-1989"}, EARLY, LATE),
        ({"base_where": "kind=news", "target_where": "kind=law"}, news, LAWS),
        ({"target_where": "kind=law"}, news, LAWS),
        ({"base": "1928-1935"}, EARLY, filter_documents(ALL, 1936)),
        (
            {"target": "1960-1989", "where": "kind=law"},
            filter_documents(LAWS, 0, 1959),
            filter_documents(LAWS, 1960),
        ),
    ):
        assert_equals_naive(analysis.keywords(corpus, limit=0, **options), base, target)


def test_another_corpus_as_the_base_makes_the_run_stale_when_it_changes(db):
    corpus = make_corpus(db, [(1950, "su su ev")], stemmer="none")
    other = make_corpus(db, [(1900, "ev at"), (1901, "at")], corpus="other", stemmer="none")
    table = analysis.keywords(corpus, base_corpus=other)
    assert table[["term", "base_count", "target_count"]].to_numpy().tolist() == [
        ["at", 2, 0],
        ["su", 0, 2],
        ["ev", 1, 1],
    ]
    other.remove("d1")
    assert db.sql("select stale from runs")["stale"].all()


def test_filters_keep_the_order_of_the_full_list(sqlite_db):
    corpus, sides = ingest_shuffled(sqlite_db, ALL), {"base": "1928-1935", "target": "1960-1989"}
    full = analysis.keywords(corpus, limit=0, **sides)
    for options, expected in (
        ({"limit": 4}, full[:4]),
        ({"direction": "rises"}, full[full["log_ratio"] > 0]),
        ({"min_count": 100}, full[full["base_count"] + full["target_count"] >= 100]),
    ):
        assert 0 < len(expected) < len(full)
        assert list(analysis.keywords(corpus, **sides, **options).term) == list(expected.term)


def test_document_topics_cause_no_false_discoveries(sqlite_db):
    rng = random.Random(0)
    texts = [
        (year, generate_topical_text(rng) + " yeni" * (year - 1950)) for year in [1950, 1951] * 60
    ]
    corpus, sides = make_corpus(sqlite_db, texts, stemmer="none"), {"base": 1950, "target": 1951}
    assert (analysis.keywords(corpus, limit=0, **sides)["p_value"] < 0.001).sum() > 100
    assert analysis.keywords(corpus, fdr=0.05, **sides)["term"].tolist() == ["yeni"]


def test_single_texts_are_compared_token_by_token(sqlite_db, caplog):
    texts = [(1950, "su ev " * 50), (1960, "su " * 99)]
    table = analysis.keywords(make_corpus(sqlite_db, texts, stemmer="none"), target="1960s")
    np.testing.assert_allclose(table["q_value"], stats.false_discovery_control(table["p_value"]))
    assert "takes tokens as independent" in caplog.text


def test_identical_sides_raise_and_overlapping_sides_warn(sqlite_db, caplog):
    corpus = ingest_shuffled(sqlite_db, ALL)
    for options in ({}, {"base": "1930s", "target": "1930-1939"}):
        with pytest.raises(CorpusError, match="two different"):
            analysis.keywords(corpus, **options)
    with pytest.raises(CorpusError, match="nothing is left"):
        analysis.keywords(corpus, target="1900-1999")
    analysis.keywords(corpus, base="1930s", target="1939-1999")
    assert f"share {len(filter_documents(ALL, 1939, 1939))} of their documents" in caplog.text


def test_corpora_that_are_stemmed_differently_are_not_compared_by_stem(sqlite_db):
    make_corpus(sqlite_db, [(1930, "evler evde su")], corpus="words", stemmer="none")
    corpus = make_corpus(sqlite_db, [(1930, "evler evde su")], corpus="stems")
    with pytest.raises(CorpusError, match="stemmed differently"):
        analysis.keywords(corpus, base_corpus="words", unit="stem")
    sqlite_db.corpus("words").stem("ranked")
    keywords = analysis.keywords(corpus, base_corpus="words", unit="stem")
    assert not keywords["log_likelihood"].any()
