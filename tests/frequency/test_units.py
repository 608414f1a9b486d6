"""Roots, parts of speech and suffixes as units, against counts from the `tokens` relation."""

import random
from collections import Counter

import pandas as pd
import pytest
from scipy import stats
from support.corpora import make_corpus, query_rows

from corpusdb import CorpusError, analysis
from corpusdb.query.term_matrix import build_document_term_matrix

WORDS = [
    "bildirilir",
    "birinci",
    "bir",
    "kitaplar",
    "kitapta",
    "sorumluluk",
    "güzel",
    "ve",
    "yapılmakta",
]
YEARS = range(1930, 1990, 10)
UNITS = {"root": "root", "pos": "pos", "suffix": "suffixes"}


def make_turkish_corpus(db):
    rng = random.Random(0)
    documents = [
        (year, " ".join(rng.choices(WORDS, [year - 1920, *[20] * 8], k=rng.randint(20, 60))))
        for year in [*YEARS] * 3
    ]
    return make_corpus(db, documents)


def count_by_year(db, unit):
    counts, sizes = {year: Counter() for year in YEARS}, Counter()
    query = f"SELECT d.year, t.{UNITS[unit]} FROM tokens t JOIN documents d ON d.id = t.document_id"
    for year, value in query_rows(db, query):
        counts[year].update(set(value.split("+")) if value else ())
        sizes[year] += 1
    return counts, sizes


@pytest.mark.parametrize("unit", UNITS)
def test_analyses_count_the_unit(db, unit):
    corpus = make_turkish_corpus(db)
    counts, sizes = count_by_year(db, unit)
    totals = sum(counts.values(), Counter())
    assert len(totals) > 2

    def list_rates(term):
        return [counts[year][term] / sizes[year] for year in YEARS]

    table = analysis.keywords(corpus, target=1980, unit=unit, limit=0)
    assert {row.term: (row.base_count, row.target_count) for row in table.itertuples()} == {
        term: (count - counts[1980][term], counts[1980][term]) for term, count in totals.items()
    }
    table = analysis.trends(corpus, unit=unit, limit=0)
    assert dict(zip(table["term"], table["count"], strict=True)) == totals
    term = table["term"][0]
    table = analysis.correlate(corpus, term, unit=unit, limit=0)
    assert set(table["b"]) == set(totals) - {term}
    for row in table.itertuples():
        expected = stats.spearmanr(list_rates(term), list_rates(row.b)).statistic
        assert row.rho == pytest.approx(expected)
    with corpus.read() as selection:
        matrix, _, terms = build_document_term_matrix(selection, unit)
    assert dict(zip(terms, matrix.sum(axis=0), strict=True)) == totals

    corpus.stem("first")
    assert {bool(stale) for (stale,) in query_rows(db, "SELECT stale FROM runs")} == {True}


def test_ngrams_may_be_of_tags_but_not_of_suffixes(sqlite_db):
    corpus = make_corpus(sqlite_db, [(1930, "güzel kitaplar"), (1980, "kitaplar ve, kitaplar")])
    table = analysis.keywords(corpus, target=1980, unit="pos", ngram=2)
    assert sorted(table["term"]) == ["ADJ NOUN", "NOUN CCONJ"]
    for function in (analysis.keywords, analysis.trends):
        with pytest.raises(CorpusError, match="several suffixes"):
            function(corpus, unit="suffix", ngram=2)


def test_a_missing_tag_is_not_a_term(sqlite_db, tmp_path):
    for year, tags in ((1930, "ADJ NOUN _ NOUN"), (1980, "_ NOUN VERB")):
        lines = (
            f"{number}\tword\tword\t{tag}" + "\t_" * 6 + "\n"
            for number, tag in enumerate(tags.split(), 1)
        )
        (tmp_path / f"text-{year}.conllu").write_text("".join(lines))
    paths = sorted(tmp_path.glob("*.conllu"))
    corpus = sqlite_db.ingest(paths, corpus="c", language="en", stemmer="given").corpus
    for ngram, expected in (
        (1, {"ADJ": 1, "NOUN": 2, "VERB": 0}),
        (2, {"ADJ NOUN": 1, "NOUN VERB": 0}),
    ):
        table = analysis.keywords(corpus, target=1930, unit="pos", ngram=ngram)
        assert dict(zip(table["term"], table["target_count"], strict=True)) == expected
    with corpus.read() as selection:
        assert build_document_term_matrix(selection, "pos").terms.tolist() == [
            "ADJ",
            "NOUN",
            "VERB",
        ]


def test_correlate_takes_cql_and_reads_stems_only_for_their_attributes(sqlite_db):
    corpus = make_turkish_corpus(sqlite_db)
    expected = analysis.correlate(corpus, "kitap*", "ve", series=True)["per_million"]
    for query in ('"kitap.*"', '[lemma="kitap"]'):
        table = analysis.correlate(corpus, query, '"ve"', cql=True, series=True)
        pd.testing.assert_series_equal(table["per_million"], expected)
    shortest, longest = (
        analysis.correlate(corpus, '"ve"+', '"ve"', cql=True, strategy=strategy, series=True)
        for strategy in ("shortest", "longest")
    )
    assert longest["per_million"].sum() < shortest["per_million"].sum()
    corpus.stem("first")
    flags = query_rows(sqlite_db, "SELECT stale FROM runs ORDER BY id")
    assert flags == [(0,), (0,), (1,), (0,), (0,)]
