from collections import Counter

import pytest
from support.known_tokens import (
    SLICES,
    count_known_tokens,
    count_known_words,
    filter_documents,
    generate_known_documents,
    ingest_shuffled,
)

from corpusdb.query import ngrams


def count_ngrams_naively(documents, length):
    counts, document_counts = Counter(), Counter()
    for document in documents:
        starts = document.find_hits(*[bool] * length)
        grams = [" ".join(document.words[start : start + length]) for start in starts]
        counts.update(grams)
        document_counts.update(set(grams))
    ranked = sorted(counts, key=lambda gram: (-counts[gram], gram))
    return [[gram, counts[gram], document_counts[gram]] for gram in ranked]


def list_rows(table):
    return table[["term", "count", "document_count"]].to_numpy().tolist()


def test_lists_equal_a_naive_count(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    for options, filters in SLICES:
        documents = filter_documents(generate_known_documents(), **filters)
        for length in (1, 2, 5):
            expected = count_ngrams_naively(documents, length)
            for limit in (0, 1, 23):
                table = corpus.top(ngram=length, limit=limit, **options)
                assert list_rows(table) == expected[: limit or None]
            assert table["per_million"][0] == pytest.approx(
                expected[0][1] / count_known_tokens(documents) * 1e6
            )
            common = corpus.top(ngram=length, min_count=9, limit=0, **options)
            assert list_rows(common) == [row for row in expected if row[1] >= 9]


@pytest.mark.parametrize("limit", [0, 3, 200])
def test_ngram_counts_are_exact_with_hash_collisions_and_many_passes(sqlite_db, monkeypatch, limit):
    monkeypatch.setattr(ngrams, "_MAX_BUCKET_BITS", 6)
    monkeypatch.setattr(ngrams, "_NGRAMS_PER_PASS", 900)
    table = ingest_shuffled(sqlite_db, generate_known_documents()).top(ngram=3, limit=limit)
    assert list_rows(table) == count_ngrams_naively(generate_known_documents(), 3)[: limit or None]


def test_the_forms_of_a_pattern(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    for options, filters in SLICES:
        counts = count_known_words(filter_documents(generate_known_documents(), **filters))
        table = corpus.forms("kita*", unit="word", **options)
        expected = {word: counts[word] for word in counts if word.startswith("kita")}
        assert table.set_index("word")["count"].to_dict() == expected
        assert table["count"].is_monotonic_decreasing
    assert corpus.forms("yok").empty
