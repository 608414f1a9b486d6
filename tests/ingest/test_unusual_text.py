import json
import random
import sqlite3
import string

import pytest
import sqlalchemy as sa
from support.corpora import ingest_literals, make_corpus, query_rows, read_word_counts
from support.states import assert_consistent, read_state

from corpusdb import analysis


def test_spellings_of_one_word(db):
    text = "İZMİR izmir IRMAK ırmak göç go\u0308c\u0327 Konya'dan Konya’dan 'Konya' 1923'te"
    corpus = make_corpus(db, [(1930, text)])
    assert read_word_counts(db) == {"izmir": 2, "ırmak": 2, "göç": 2, "konya'dan": 2, "konya": 1}
    assert query_rows(db, "SELECT length FROM words WHERE word = 'göç'") == [(3,)]
    assert query_rows(db, "SELECT count FROM stem_frequencies WHERE stem = 'konya'") == [(3,)]
    assert corpus.freq("IRMAK")["count"].tolist() == [2]


def test_nul_becomes_a_space(db):
    corpus = make_corpus(db, [{"id": "a", "date": 1930, "text": "su\0ev", "note": "x\0y"}])
    assert read_word_counts(db) == {"su": 1, "ev": 1}
    assert read_state(db)["metadata"] == {("c", "a"): {"note": "x y"}}
    assert corpus.text("a").text == "su ev"


def test_a_long_run_is_skipped_and_counted(db):
    run = "".join(random.Random(0).choices(string.ascii_letters, k=6000))
    summary = ingest_literals(db, [(1930, f"su {run} ev")])
    assert summary.long_runs == 1
    assert query_rows(db, "SELECT token_count, skipped_count FROM documents") == [(2, 1)]
    assert_consistent(db)


@pytest.mark.parametrize("stemmer", [None, "none", "bigram"])
def test_documents_without_words(db, write, stemmer):
    write("1930/empty.txt", "")
    write("1930/dots.txt", "...")
    corpus = db.ingest("1930", corpus="c", language="tr", stemmer=stemmer).corpus
    assert query_rows(db, "SELECT document_count, token_count FROM decades") == [(2, 0)]
    assert_consistent(db)
    ingest_literals(db, [(1940, "su")])
    ttr = analysis.richness(corpus, by="document")["word_ttr"]
    assert ttr.isna().tolist() == [True, True, False]
    corpus.remove("1930/empty.txt", "1930/dots.txt")
    assert_consistent(db)


@pytest.mark.parametrize("size", [999, 1000, 1001, 50_000])
def test_every_token_of_a_long_cell_keeps_its_position(db, write, size):
    words = [f"w{number}" for number in range(size)]
    write("a.csv", f"id,date,text\na,1930,{' '.join(words)}\n")
    corpus = db.ingest("a.csv", corpus="c", language="tr", stemmer="none").corpus
    assert query_rows(db, "SELECT position, word FROM tokens ORDER BY 1") == list(enumerate(words))
    assert corpus.text("a").text == " ".join(words)


def test_names_and_metadata_that_look_like_code_stay_text(db):
    odd = "o'x\"%_\\ :a $1 %s; -- \t\n😀x"
    fields = {odd[:3]: odd, "large": 1e30, "nested": {"a": [1, 2.5, None, True]}}
    corpus = make_corpus(
        db, [{"id": odd, "date": 1930, "text": "su", "title": odd, "odd": fields}], corpus="%_'\""
    )
    ((name, metadata),) = query_rows(db, "SELECT name, metadata FROM documents")
    stored = json.loads(metadata)["odd"]
    assert (stored["o'x"], float(stored["large"])) == (odd, 1e30)
    assert stored["nested"] == fields["nested"]
    assert corpus.remove(name) == 1


def test_a_name_too_long_for_an_index_fails_alone(db):
    name = "".join(random.Random(0).choices(string.ascii_letters, k=3000))
    summary = ingest_literals(db, [(name, 1930, "ev"), (name[:2000], 1930, "su")])
    assert "`id_column`" in summary.failed[0].cause
    assert read_word_counts(db) == {"su": 1}


def test_the_first_and_last_years(db):
    make_corpus(db, [("0001-01-01", "su"), ("2099-12-31", "su")], language="en")
    assert query_rows(db, "SELECT decade FROM word_frequencies ORDER BY 1") == [(0,), (2090,)]
    assert_consistent(db)


def test_sqlites_oldest_limit_on_variables(sqlite_db):
    sqlite_db.close()
    sa.event.listen(
        sqlite_db.store.engine,
        "connect",
        lambda driver, _: driver.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999),
    )
    words = [f"w{number}" for number in range(2000)]
    corpus = make_corpus(sqlite_db, [(word, 1930, word) for word in words], stemmer="none")
    assert corpus.freq(*words)["count"].tolist() == [1] * 2000
    assert corpus.remove(*words) == 2000
    assert_consistent(sqlite_db)


def test_hyphenated_words_of_a_scanned_pdf_are_joined(sqlite_db, data_directory):
    sqlite_db.ingest(data_directory / "samples/scan-1920.pdf", corpus="c", language="tr")
    words = read_word_counts(sqlite_db)
    assert words.keys() >= {"kaydiyle", "olunduğu"}
    assert not words.keys() & {"diyle", "duğu"}
