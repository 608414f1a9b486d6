"""Users key their own tables by document ids, and blocks are named after them."""

import math

from support.corpora import generate_documents, make_corpus, query_rows
from support.states import assert_consistent

import corpusdb


def add_document(db, name):
    make_corpus(db, [(name, 1930, name)])
    return query_rows(db, "SELECT id FROM documents WHERE name = :name", name=name)[0][0]


def test_ids_are_never_reused(db, new_location, tmp_path):
    assert [add_document(db, "a"), add_document(db, "b")] == [1, 2]
    db.remove("b")
    assert add_document(db, "c") == 3
    db.remove(corpus="c", whole_corpus=True)
    assert add_document(db, "d") == 4
    db.remove("d")
    for location in (new_location(), tmp_path / "copy.db"):
        db.copy(location)
        with corpusdb.connect(location) as copy:
            assert add_document(copy, "e") == 5


def test_small_ingests_keep_few_blocks(db):
    for count, document in enumerate(generate_documents(40, length=30), 1):
        make_corpus(db, [document], corpus="ab"[count % 2], stemmer="none")
        block_counts = query_rows(db, "SELECT count(*) FROM blocks GROUP BY corpus_id")
        assert max(block_counts)[0] <= math.log2(count) + 1
    assert_consistent(db)
