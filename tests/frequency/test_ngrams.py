import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support.corpora import make_corpus

from corpusdb import analysis
from corpusdb.query import ngrams

WORDS = ["su", "sus", "ev", "göç", "ve", "ırmak", "kitap"]


def generate_documents(seed, words=WORDS):
    """Each document is its fields, with `runs` of adjacent words."""
    rng, documents = random.Random(seed), []
    for number in range(40):
        year = 1930 + 10 * (number % 5)
        weights = [(year - 1920) / 10, *(1 / rank for rank in range(1, len(words)))]
        runs = [rng.choices(words, weights, k=rng.randint(1, 9)) for _ in range(rng.randint(1, 12))]
        text = "".join(" ".join(run) + rng.choice([", ", " 42 ", "! ", " — "]) for run in runs)
        fields = {"id": f"d{number}", "date": year, "text": text, "kind": rng.choice("ab")}
        documents.append((fields, runs))
    return documents


def ingest_documents(db, documents, name="c"):
    return make_corpus(db, [fields for fields, _ in documents], corpus=name, stemmer="none")


def count_naively(documents, size, **equal):
    """Return the occurrence counts, the document frequencies and the number of words."""
    counts, document_counts, word_count = Counter(), Counter(), 0
    for fields, runs in documents:
        if equal.items() <= fields.items():
            terms = [
                " ".join(run[start : start + size])
                for run in runs
                for start in range(len(run) - size + 1)
            ]
            counts.update(terms)
            document_counts.update(set(terms))
            word_count += sum(map(len, runs))
    return counts, document_counts, word_count


def assert_keywords_equal(table, base, target, min_count=1, min_documents=1):
    expected = {
        term: [base[0][term], target[0][term]]
        for term, count in (base[0] + target[0]).items()
        if count >= min_count and max(base[1][term], target[1][term]) >= min_documents
    }
    assert expected
    assert {row.term: [row.base_count, row.target_count] for row in table.itertuples()} == expected
    np.testing.assert_allclose(table["base_per_million"], table["base_count"] * 1e6 / base[2])
    order = list(zip(-table["log_likelihood"], table["term"], strict=True))
    assert order == sorted(order)


@pytest.fixture(params=["one pass", "many passes"])
def _pass_limits(request, monkeypatch):
    if request.param == "many passes":
        monkeypatch.setattr(ngrams, "_MAX_BUCKET_BITS", 5)
        monkeypatch.setattr(ngrams, "_NGRAMS_PER_PASS", 150)
        monkeypatch.setattr(ngrams, "_MAX_KEY", 100)


@pytest.mark.usefixtures("_pass_limits")
@pytest.mark.parametrize(("size", "min_count", "min_documents"), [(2, 1, 1), (3, 6, 1), (5, 1, 2)])
def test_keywords_equal_a_naive_count(db, size, min_count, min_documents):
    documents, others = generate_documents(0), generate_documents(1, ["su", "aş", "ev", "zar"])
    corpus = ingest_documents(db, documents)
    ingest_documents(db, others, "other")
    settings = {"ngram": size, "min_count": min_count, "min_documents": min_documents, "limit": 0}
    for options, base, target in (
        ({"base": 1930, "target": 1970}, (documents, {"date": 1930}), {"date": 1970}),
        ({"target_where": "kind=a"}, (documents, {"kind": "b"}), {"kind": "a"}),
        ({"base_corpus": "other"}, (others, {}), {}),
    ):
        assert_keywords_equal(
            analysis.keywords(corpus, **options, **settings),
            count_naively(base[0], size, **base[1]),
            count_naively(documents, size, **target),
            min_count,
            min_documents,
        )


@pytest.mark.usefixtures("_pass_limits")
def test_trends_equal_a_naive_count(sqlite_db):
    documents, years = generate_documents(2), range(1930, 1980, 10)
    corpus = ingest_documents(sqlite_db, documents)
    counts, document_counts, _ = count_naively(documents, 3)
    periods = [count_naively(documents, 3, date=year) for year in years]
    table = analysis.trends(corpus, ngram=3, min_count=4, limit=0)
    assert set(table["term"]) == {
        term for term in counts if counts[term] >= 4 and document_counts[term] >= 3
    }
    for row in table.itertuples():
        rates = [period[0][row.term] / period[2] for period in periods]
        assert (row.count, row.document_count) == (counts[row.term], document_counts[row.term])
        assert row.rho == pytest.approx(stats.spearmanr(rates, years).statistic, abs=1e-9)
    assert analysis.trends(corpus, min_count=4, limit=0).attrs["run_id"] != table.attrs["run_id"]


def test_a_corpus_without_ngrams_gives_empty_tables(sqlite_db):
    corpus = make_corpus(sqlite_db, [(year, "su ev") for year in (1930, 1940, 1950)])
    assert analysis.keywords(corpus, target=1950, ngram=3).empty
    assert analysis.trends(corpus, ngram=3).empty
    assert corpus.top(ngram=3).empty
