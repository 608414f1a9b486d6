import pytest
from support.analyses import run_count_analysis
from support.corpora import generate_documents, ingest_literals, query_rows
from support.states import assert_consistent, read_state

from corpusdb import CorpusError
from corpusdb.store.tables import complete_metadata


def test_removing_undoes_adding(db):
    ingest_literals(db, generate_documents(150, length=20))
    before = read_state(db)
    more = generate_documents(20, seed=1, prefix="more")
    ingest_literals(db, more)
    assert db.remove(*(document["id"] for document in more), "more0") == 20
    assert read_state(db) == before
    assert_consistent(db)


def test_an_unknown_name_removes_nothing(db):
    ingest_literals(db, [("1930/kanun.txt", 1930, "su"), ("b", 1930, "ev")])
    before = read_state(db)
    with pytest.raises(CorpusError, match=r"Did you mean '1930/kanun\.txt'"):
        db.remove("b", "kanun.txt")
    for name in ("%", "b\0", "\udcff"):
        with pytest.raises(CorpusError):
            db.remove(name)
    assert read_state(db) == before


def test_corpora_that_share_words_and_names_are_independent(db):
    ingest_literals(db, [("a", 1930, "su evler")], corpus="kept")
    before = read_state(db)
    ingest_literals(
        db, [("a", 1930, "su evler yol"), ("b", 1930, "su")], corpus="other", language="en"
    )
    with pytest.raises(CorpusError, match="kept, other"):
        db.remove("a")
    db.remove("a", corpus="other")
    assert_consistent(db)
    db.remove(corpus="other", whole_corpus=True)
    assert read_state(db) == before


def test_a_whole_corpus_leaves_no_row(db):
    db.index()
    run_count_analysis(ingest_literals(db, generate_documents(5), stemmer="bigram").corpus)
    assert db.remove(corpus="c", whole_corpus=True) == 5
    filled = [
        name for name in complete_metadata().tables if query_rows(db, f"SELECT 1 FROM {name}")
    ]
    assert sorted(filled) == ["segment_offsets", "settings"]
