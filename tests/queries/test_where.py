import numpy as np
import pytest
from support.corpora import make_corpus

from corpusdb import CorpusError

DOCUMENTS = [
    {"id": "a", "date": 1950, "text": "bir", "Law Kind": "tax", "tags": ["x", "y"], "İl": "Van"},
    {"id": "b", "date": 1961, "text": "iki", "Law Kind": "civil", "tags": ["y"], "İl": "Muş"},
    {"id": "c", "date": 1962, "text": "üç", "Law Kind": None, "tags": None, "İl": "Van"},
]


def test_documents_are_filtered_by_metadata_and_builtin_fields(db):
    corpus = make_corpus(db, DOCUMENTS, stemmer="none")
    for where, words in (
        ("law_kind=tax", ["bir"]),
        (["Law Kind=tax", "Law Kind=civil"], ["bir", "iki"]),
        ("law_kind=", ["üç"]),
        ("tags=y", ["bir", "iki"]),
        ({"İL": "Van", "decade": 1960}, ["üç"]),
        ("name=b", ["iki"]),
    ):
        assert corpus.top(where=where)["term"].tolist() == words


def test_an_unknown_key_or_value_is_an_error_with_the_choices(db):
    corpus = make_corpus(db, DOCUMENTS, stemmer="none")
    with pytest.raises(CorpusError, match=r"Values include Muş, Van. Did you mean 'Van'"):
        corpus.freq("bir", where="il=van")
    with pytest.raises(CorpusError, match="Did you mean 'tags'"):
        corpus.kwic("bir", where="tag=x")
    with pytest.raises(CorpusError, match=r"no words in c in 1950s with il=Muş; .* 1950-1962"):
        corpus.top(period="1950s", where="il=Muş")


def test_results_reflect_changes_to_the_corpus(db):
    corpus = make_corpus(db, DOCUMENTS, stemmer="none")
    assert corpus.top(where="il=Van")["term"].tolist() == ["bir", "üç"]
    corpus.remove("a")
    assert corpus.top(where="il=Van")["term"].tolist() == ["üç"]
    assert corpus.kwic("bir").empty


def test_values_may_come_from_an_array_or_an_iterator(sqlite_db):
    rows = [{"date": 1950, "text": "su", "kind": kind} for kind in "abc"]
    corpus = make_corpus(sqlite_db, rows, stemmer="none")
    assert corpus.freq("su", where={"kind": np.array(["a", "c"])})["count"].tolist() == [2]
    with pytest.raises(CorpusError, match="no value"):
        corpus.freq("su", where={"kind": iter([])})
