"""Results depend on a corpus's current documents, not on the order of past updates."""

import pandas as pd
from support.corpora import make_corpus
from support.known_tokens import generate_known_documents

import corpusdb
from corpusdb import analysis

SIDES = {"base": "1928-1944", "target": "1960-1989"}


def iter_results(corpus):
    laws = {"unit": "stem", "where": "kind=law"}
    yield corpus.freq("kitabı", "su su", "*al", by=25, share=True, intervals=True, **laws)
    yield corpus.top(ngram=2, **laws)
    yield corpus.kwic("kitap", sort="left", sample=30, **laws)
    yield corpus.collocates("su", unit="stem")
    yield analysis.keywords(corpus, **SIDES, **laws)
    yield analysis.divergence(corpus, **SIDES, unit="stem", shuffles=2)
    yield analysis.trends(corpus, unit="stem")
    yield analysis.lengths(corpus, by="document", where="kind=news")


def test_results_after_updates_by_another_connection_equal_a_fresh_corpus(db, location, sqlite_db):
    rows = [
        {"id": document.name, "date": document.year, "text": document.text, "kind": document.kind}
        for document in generate_known_documents()
    ]
    make_corpus(db, [(1930, "zzz su kitabı kitap aaa")], corpus="neighbour")
    corpus, stemmer = make_corpus(db, rows[::-1], stemmer="none"), "none"
    list(iter_results(corpus))
    with corpusdb.connect(location) as other:
        for change in ("kind", "date", "text", "remove", "stem"):
            if change == "remove":
                other.corpus(corpus.name).remove(*(rows.pop()["id"] for _ in range(9)))
            elif change == "stem":
                other.corpus(corpus.name).stem(stemmer := "first")
            else:
                values = [row[change] for row in rows]
                for row, value in zip(rows, values[7:] + values[:7], strict=True):
                    row[change] = value
                make_corpus(other, rows, replace=change == "text")
            fresh = make_corpus(sqlite_db, rows, corpus=change, stemmer=stemmer)
            for actual, expected in zip(iter_results(corpus), iter_results(fresh), strict=True):
                pd.testing.assert_frame_equal(actual, expected, check_exact=True, obj=change)
