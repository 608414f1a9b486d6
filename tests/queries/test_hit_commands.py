"""`kwic`, `collocates`, `breakdown` and `freq` on an annotated corpus, against naive versions."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import product
from math import log, log2

import numpy as np
import pytest
from support.annotated_corpus import (
    SELECTIONS,
    generate_annotated_documents,
    ingest_annotated,
    iter_plans,
)
from support.naive_matcher import find_labelled_hits

from corpusdb.errors import UsageError
from corpusdb.query import breakdown, collocates, concordance, search
from corpusdb.query.intervals import compute_korn_graubard

DOCUMENTS = generate_annotated_documents()


def build_token(attribute, regex, label=None):
    return "token", ("value", attribute, regex, False), label


NOUNS, NUMBERS, PHRASES = (
    'a:[pos="NOUN"]',
    'a:[kind="number"]',
    '[pos="DET|ADJ"]+ a:[pos="NOUN|PRON"]? [word!="the"]',
)
PATTERNS = {
    NOUNS: build_token("pos", "NOUN", "a"),
    NUMBERS: build_token("kind", "number", "a"),
    PHRASES: (
        "sequence",
        [
            ("repeat", build_token("pos", "DET|ADJ"), 1, None),
            ("repeat", build_token("pos", "NOUN|PRON", "a"), 0, 1),
            ("token", ("not", ("value", "word", "the", False)), None),
        ],
    ),
}
CQL = {"cql": True, "strategy": "longest"}


@pytest.fixture
def corpus(db, tmp_path, monkeypatch):
    return ingest_annotated(db, tmp_path, monkeypatch)


@cache
def find_document_hits(query, document):
    return find_labelled_hits((PATTERNS[query], None, False), document.tokens, True, "a")


def list_hits(query, documents):
    """Return the document, start, end and label position of each hit."""
    return [(doc, *hit) for doc in documents for hit in find_document_hits(query, doc)]


def find_neighbours(tokens, start, end):
    """Return the positions of the words before and after `start:end`, the nearest first."""
    positions = [index for index, token in enumerate(tokens) if token["kind"] == "word"]
    return [p for p in reversed(positions) if p < start], [p for p in positions if p >= end]


@cache
def build_line(document, start, end, window):
    """A run of tokens without words is far below the byte limit of a line."""
    forms, (before, after) = (
        [token["form"] for token in document.tokens],
        find_neighbours(document.tokens, start, end),
    )
    first = before[window - 1] if len(before) >= window else 0
    last = after[window - 1] + 1 if len(after) >= window else None
    parts = forms[first:start], forms[start:end], forms[end:last]
    return [document.name, *map(" ".join, parts), start, document.genre]


def build_sort_key(hit, sort):
    document, start, end, _ = hit
    words = [unicodedata.normalize("NFD", token["word"]) for token in document.tokens]
    before, after = find_neighbours(document.tokens, start, end)
    context = [words[position] for position in (before if sort == "left" else after)[:3]]
    return [] if sort == "date" else [" ".join(words[start:end])] * (sort == "match") + context


def list_lines(table):
    rows = table[["document", "left", "match", "right", "position", "genre"]].to_numpy().tolist()
    return [[cell.strip() if isinstance(cell, str) else cell for cell in row] for row in rows]


def test_lines_have_a_window_of_words(corpus):
    for query, window, (options, is_selected) in zip(
        [NUMBERS, NOUNS, PHRASES, NUMBERS], (1, 2, 30, 3), SELECTIONS, strict=True
    ):
        table = corpus.kwic(query, window=window, limit=0, columns="genre", **CQL, **options)
        hits = list_hits(query, filter(is_selected, DOCUMENTS))
        assert list_lines(table) == [build_line(*hit[:3], window) for hit in hits]


@pytest.mark.parametrize("max_retained", [10**6, 20], ids=["hits retained", "hits found again"])
def test_lines_are_sampled_sorted_and_paged(corpus, monkeypatch, max_retained):
    monkeypatch.setattr(concordance, "_MAX_RETAINED_HITS", max_retained)
    monkeypatch.setattr(concordance, "_HITS_PER_SORT", 30)
    for (options, is_selected), sort, sample in product(
        SELECTIONS[::2], ["date", "left", "right", "match"], [0, 90]
    ):
        hits = list_hits(PHRASES, filter(is_selected, DOCUMENTS))
        total, page = len(hits), {"sort": sort, "sample": sample, "seed": 3, "columns": "genre"}
        if sample:
            indexes = np.random.default_rng(3).choice(total, sample, replace=False)
            hits = [hits[index] for index in sorted(indexes)]
        hits.sort(key=lambda hit: build_sort_key(hit, sort))
        pages = (0, 0), (80, 15), (3, 2)
        for plan, (offset, limit) in zip(iter_plans(monkeypatch), pages, strict=True):
            table = corpus.kwic(PHRASES, offset=offset, limit=limit, **page, **CQL, **options)
            expected = [build_line(*hit[:3], 8) for hit in hits[offset:][: limit or None]]
            assert list_lines(table) == expected, (plan, sort, sample)
            assert table.attrs["total"] == total


def compute_g_squared(cells):
    total, rows, columns = np.sum(cells), np.sum(cells, 1), np.sum(cells, 0)
    return 2 * sum(
        count * log(count * total / rows[row] / columns[column])
        for (row, column), count in np.ndenumerate(cells)
        if count
    )


@pytest.mark.parametrize("lookup_cost", [0, 10**9], ids=["index lookup", "vocabulary scan"])
def test_collocates_count_the_words_of_asymmetric_windows(corpus, monkeypatch, lookup_cost):
    monkeypatch.setattr(collocates, "_LOOKUP_COST", lookup_cost)
    windows = (1, 0, "word"), (0, 2, "stem"), (4, 1, "stem"), (1, 7, "word")
    for query, ((left, right, unit), (options, is_selected)) in product(
        PATTERNS, zip(windows, SELECTIONS, strict=True)
    ):
        documents = list(filter(is_selected, DOCUMENTS))
        counts = Counter(word[unit] for document in documents for word in document.words)
        hits, pairs = list_hits(query, documents), Counter()
        for document, start, end, _ in hits:
            before, after = find_neighbours(document.tokens, start, end)
            pairs.update(document.tokens[index][unit] for index in before[:left] + after[:right])
        table = corpus.collocates(query, left=left, right=right, unit=unit, **CQL, **options)
        assert table.set_index("collocate")["count"].to_dict() == pairs
        for row in table.itertuples():
            joint, count = pairs[row.collocate], counts[row.collocate]
            assert row.collocate_count == count
            assert row.log_dice == pytest.approx(14 + log2(2 * joint / (len(hits) + count)))
            assert row.mi == pytest.approx(log2(joint * counts.total() / pairs.total() / count))
            elsewhere = max(0, (left + right) * count - joint)
            rest = max(0, (left + right) * counts.total() - pairs.total() - elsewhere)
            expected = compute_g_squared([[joint, pairs.total() - joint], [elsewhere, rest]])
            assert abs(row.log_likelihood) == pytest.approx(expected, abs=1e-6)


def count_values_naively(query, documents, attribute, label):
    names = defaultdict(list)
    for document, start, end, position in list_hits(query, documents):
        if not label or position >= 0:
            tokens = [document.tokens[position]] if label else document.tokens[start:end]
            names[" ".join(token[attribute] for token in tokens)].append(document.name)
    total, size = sum(map(len, names.values())), sum(len(doc.words) for doc in documents)
    rows = [
        [value, len(hits), len(hits) * 1e6 / size, len(hits) / total, len(set(hits))]
        for value, hits in names.items()
    ]
    return sorted(rows, key=lambda row: (-row[1], row[0]))


def test_breakdown_counts_whole_hits_and_labelled_tokens(corpus, monkeypatch):
    monkeypatch.setattr(breakdown, "_MAX_PENDING_ROWS", 10)
    attributes = "word", "form", "stem", "root", "pos", "xpos", "features", "kind"
    for plan in iter_plans(monkeypatch):
        for (attribute, (options, is_selected)), label in product(
            zip(attributes, SELECTIONS * 2, strict=True), [None, "a"]
        ):
            table = corpus.breakdown(
                PHRASES, attribute=attribute, label=label, limit=0, **CQL, **options
            )
            documents = list(filter(is_selected, DOCUMENTS))
            expected = count_values_naively(PHRASES, documents, attribute, label)
            assert table.to_numpy().tolist() == expected, (plan, attribute, label)
            assert table.attrs["total"] == sum(row[1] for row in expected)
    with pytest.raises(UsageError, match="no label 'b'"):
        corpus.breakdown(NOUNS, label="b", cql=True)


def test_breakdown_by_period_and_group(corpus):
    options = {"attribute": "lemma", "by": 20, "group_by": "genre", "min_count": 2, "limit": 3}
    table, expected = corpus.breakdown(PHRASES, **options, **CQL), []
    for genre, period in product(["law", "news"], range(1920, 2000, 20)):
        documents = [d for d in DOCUMENTS if d.genre == genre and d.year // 20 * 20 == period]
        rows = count_values_naively(PHRASES, documents, "stem", None)
        expected += [[genre, period, *row] for row in rows[:3] if row[1] >= 2]
    assert table.to_numpy().tolist() == expected
    assert "total" not in table.attrs
    assert corpus.breakdown("absent", by="year", group_by="genre").empty


def test_shares_and_intervals_by_group(corpus, monkeypatch):
    monkeypatch.setattr(search, "_UNION_BATCH_TOKENS", 300)
    for _ in iter_plans(monkeypatch):
        table = corpus.freq(*PATTERNS, by=50, share=True, intervals=True, group_by="genre", **CQL)
        assert len(table) == 2 * 2 * len(PATTERNS)
        for row in table.to_dict("records"):
            documents = [
                document
                for document in DOCUMENTS
                if (document.genre, document.year // 50 * 50) == (row["group"], row["period"])
            ]
            counts = np.array([len(find_document_hits(row["term"], doc)) for doc in documents])
            sizes = np.array([len(document.words) for document in documents])
            starts = {hit[:2] for query in PATTERNS for hit in list_hits(query, documents)}
            assert (row["count"], row["token_count"]) == (counts.sum(), sizes.sum())
            assert row["share"] == counts.sum() / len(starts)
            if row["term"] == NOUNS:
                bounds = np.array(compute_korn_graubard(counts, sizes)) * 1e6
                assert [row["low"], row["high"]] == pytest.approx(bounds)
            assert row["low"] <= row["per_million"] <= row["high"]


def test_forms_of_a_stem_and_of_a_number_pattern(corpus):
    for options, is_selected in SELECTIONS:
        tokens = [token for document in filter(is_selected, DOCUMENTS) for token in document.tokens]
        for query, unit, regex in ("law", "stem", "law"), ("1*s", "word", "1.*[sS]"):
            expected = Counter(
                token["word"] for token in tokens if re.fullmatch(regex, token[unit])
            )
            table = corpus.forms(query, unit=unit, **options)
            assert table.set_index("word")["count"].to_dict() == expected
