from collections import Counter
from math import log2

import pytest
from scipy import stats
from support.corpora import make_corpus
from support.known_tokens import (
    SLICES,
    TERMS,
    count_known_tokens,
    count_known_words,
    filter_documents,
    generate_known_documents,
    ingest_shuffled,
)

from corpusdb.query import collocates


def count_collocates_naively(documents, predicates, window):
    neighbours, hits = Counter(), 0
    for document in documents:
        for index in document.find_hits(*predicates):
            hits += 1
            after = index + len(predicates)
            neighbours.update(
                document.words[max(0, index - window) : index]
                + document.words[after : after + window]
            )
    return neighbours, hits


@pytest.mark.parametrize("lookup_cost", [0, 10**9], ids=["index lookup", "vocabulary scan"])
def test_measures_match_the_naive_implementation(db, monkeypatch, lookup_cost):
    monkeypatch.setattr(collocates, "_LOOKUP_COST", lookup_cost)
    corpus = ingest_shuffled(db, generate_known_documents())
    for (options, filters), window in zip(SLICES, (5, 1, 2, 12), strict=True):
        documents = filter_documents(generate_known_documents(), **filters)
        counts, tokens = count_known_words(documents), count_known_tokens(documents)
        for term in ("IRMAK", "su su", "kita*", "yok"):
            neighbours, hits = count_collocates_naively(documents, TERMS[term], window)
            table = corpus.collocates(term, window=window, limit=0, **options)
            assert table.set_index("collocate")["count"].to_dict() == neighbours
            assert table["log_dice"].is_monotonic_decreasing
            for row in table.iloc[::6].itertuples():
                joint, frequency, slots = (
                    neighbours[row.collocate],
                    counts[row.collocate],
                    neighbours.total(),
                )
                assert row.log_dice == pytest.approx(14 + log2(2 * joint / (hits + frequency)))
                assert row.mi == pytest.approx(log2(joint / (slots * frequency / tokens)))
                elsewhere = 2 * window * frequency - joint
                cells = [
                    [joint, slots - joint],
                    [elsewhere, 2 * window * tokens - slots - elsewhere],
                ]
                test = stats.chi2_contingency(cells, False, "log-likelihood")
                assert row.log_likelihood == pytest.approx(test[0] * (1 if row.mi > 0 else -1))


def test_decades_side_by_side(sqlite_db):
    corpus = ingest_shuffled(sqlite_db, generate_known_documents())
    long = corpus.collocates("göç", by="decade", sort="mi", min_count=2, limit=4)
    wide = corpus.collocates("göç", side_by_side=True, sort="mi", min_count=2, limit=4)
    assert long["period"].nunique() > 3
    for decade, rows in long.groupby("period"):
        single = corpus.collocates("göç", period=f"{decade}s", sort="mi", min_count=2, limit=4)
        assert rows.drop(columns="period").reset_index(drop=True).equals(single)
        assert wide[str(decade)].dropna().tolist() == single["collocate"].tolist()
    assert corpus.collocates("yok", side_by_side=True).empty


def test_windows_cross_sentences_but_not_documents_and_ties_sort_by_word(sqlite_db):
    texts = [(1950, "uzak"), (1950, "zil. Su. Ev"), (1950, "öte")]
    table = make_corpus(sqlite_db, texts, stemmer="none").collocates("su")
    assert table["collocate"].tolist() == ["ev", "zil"]
