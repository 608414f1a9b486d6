"""Searches through the database under each plan, against the naive matcher and against CQP."""

import csv
import random
from collections import Counter
from functools import cache

import pytest
from support.annotated_corpus import (
    SELECTIONS,
    VOCABULARY,
    generate_annotated_documents,
    ingest_annotated,
    iter_plans,
)
from support.corpora import make_corpus
from support.naive_matcher import find_hits, generate_query, generate_simple_query

from corpusdb.query import search
from corpusdb.store import postings


@cache
def generate_cases(cql, seed=0):
    """Return random queries, each with its options and its expected hits."""
    rng, cases = random.Random(seed), []
    for _ in range(70):
        if cql:
            text, naive_query = generate_query(rng, VOCABULARY)
        else:
            text, pattern = generate_simple_query(rng, VOCABULARY)
            naive_query = pattern, None, False
        # Across sentences, the naive matcher is too slow for the long documents.
        options, is_selected = SELECTIONS[-1] if naive_query[2] else rng.choice(SELECTIONS)
        strategy = rng.choice(["shortest", "longest"])
        expected = [
            (document.name, start, end - start)
            for document in filter(is_selected, generate_annotated_documents())
            for start, end in find_hits(naive_query, document.tokens, strategy == "longest")
        ]
        cases.append((text, {**options, "cql": cql, "strategy": strategy}, expected))
    return cases


def list_hits(corpus, query, **options):
    lines = corpus.kwic(query, limit=0, window=0, **options)
    return list(lines[["document", "position", "length"]].itertuples(index=False, name=None))


def count_calls(monkeypatch, owner, name, counts):
    function = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: counts.update([name]) or function(*args))


@pytest.mark.parametrize("cql", [True, False], ids=["CQL", "simple"])
def test_random_queries_equal_the_naive_matcher(db, tmp_path, monkeypatch, cql):
    corpus, cases = ingest_annotated(db, tmp_path, monkeypatch), generate_cases(cql)
    assert sum(bool(expected) for *_, expected in cases) > len(cases) / 2
    with corpus.read() as selection:
        blocks = [block for part in selection.index for block in part.blocks]
        assert len(blocks) > len(selection.index) > 1
        assert any(len(block.frequent_forms) for block in blocks)
    calls = Counter()
    for name in "_filter_by_flags", "iter_contexts", "read_all_tokens":
        count_calls(monkeypatch, search, name, calls)
    for plan in iter_plans(monkeypatch):
        calls.clear()
        for text, options, expected in cases:
            assert list_hits(corpus, text, **options) == expected, (plan, text, options)
            table = corpus.freq(text, **options)
            assert table["count"].sum() == len(expected)
            assert table["document_count"].sum() == len({name for name, *_ in expected})
        assert bool(calls["_filter_by_flags"]) == (plan == "postings")
        assert bool(calls["iter_contexts"]) == (plan != "scan")


def test_hits_across_segments_long_sentences_and_long_gaps(db, monkeypatch):
    gap = postings.MAX_GAP
    words = ["ev"] * (3 * gap + 2000)
    starts = [*range(0, 600, 4), 999, 1998, 1998 + gap, 1999 + 2 * gap, len(words) - 2]
    for start in starts:
        words[start : start + 2] = "su", "ve"
    words[1500], words[2400] = "ilk", "son"
    texts = [(1950, ""), (1951, " ".join(words)), (1952, ""), (1953, "su. Ve"), (1954, "")]
    corpus = make_corpus(db, texts, stemmer="none")
    expected = {
        '"su" "ve"': [("d1", start, 2) for start in starts],
        '"ilk" []* "son"': [("d1", 1500, 901)],
        '<s> []+ "ilk"': [("d1", 0, 1501)],
        '"son" []* </s>': [("d1", 2400, len(words) - 2400)],
        '"ve" </s>': [("d1", len(words) - 1, 1), ("d3", 2, 1)],
        '"su" "\\."+ "ve" within document': [("d3", 0, 3)],
        '"ve" []* "\\." within document': [],
    }
    for plan in iter_plans(monkeypatch):
        for query, hits in expected.items():
            assert list_hits(corpus, query, cql=True) == hits, (plan, query)


def test_counts_equal_those_of_corpus_workbench(db, data_directory, monkeypatch):
    directory = data_directory / "cql"
    corpus = db.ingest(directory / "ewt-dev.vrt", corpus="c", language="en", stemmer="given").corpus
    rows = list(csv.DictReader((directory / "expected.csv").read_text().splitlines()))

    def check_counts(plan):
        for row in rows:
            for strategy, prefix in ("shortest", ""), ("longest", "longest_"):
                options = {"cql": True, "strategy": strategy}
                lines = corpus.kwic(row["query"], limit=0, **options)
                count = corpus.freq(row["query"], **options)["count"].sum()
                expected = [int(row[prefix + name]) for name in ("hit_count", "token_count")]
                assert [len(lines), lines["length"].sum()] == expected, (plan, row["query"])
                assert count == len(lines)

    assert rows
    check_counts("default")
    for plan in iter_plans(monkeypatch):
        check_counts(plan)


def test_real_queries_with_alternatives_numbers_and_gaps(real_corpus):
    speeches = real_corpus("en-un")
    phrases = "third world", "developing countries"
    totals = speeches.freq(*phrases, "|".join(phrases)).groupby("term", sort=False)["count"].sum()
    assert totals.iloc[2] == totals.iloc[0] + totals.iloc[1] > 8000
    agenda = speeches.freq("2030 agenda").set_index("period")["count"]
    assert agenda[1940] == 0 < agenda[2010]

    laws = real_corpus("tr-laws")
    trigrams = laws.top(ngram=3, limit=30).set_index("term")["count"]
    assert "tarihli ve sayılı" not in trigrams
    counts = laws.freq(*trigrams.index).groupby("term")["count"].sum()
    assert counts.to_dict() == trigrams.to_dict()
    assert len(laws.kwic("tarihli ve 442 sayılı"))
    assert set(laws.kwic("bu *{0,3} hükümleri", limit=0)["length"]) == {2, 3, 4, 5}
