import pytest
from support.corpora import ingest_literals, make_corpus, query_rows

from corpusdb import CorpusError
from corpusdb.languages import get_language
from corpusdb.languages.stemmers import create_stemmer
from corpusdb.progress import record_notices


@pytest.mark.parametrize(
    ("code", "words", "stems"),
    [
        ("en", "policies nation's women was gone i america", "policy nation woman be go i america"),
        ("de", "häuser ging", "haus gehen"),
    ],
)
def test_lemmas_of_lower_cased_words(code, words, stems):
    actual = create_stemmer("simplemma", get_language(code)).stem_words(words.split())
    assert [stem.text for stem in actual] == stems.split()


def test_language_without_stemmer_uses_words_and_emits_one_notice(sqlite_db):
    with record_notices() as notices:
        make_corpus(sqlite_db, [(1950, "kitoblar")], language="uz")
        ingest_literals(sqlite_db, [("later", 1960, "uylar")], language="uz")
    assert notices == ["There is no stemmer for 'uz', so stems will be the words."]
    assert query_rows(sqlite_db, "select stem from tokens order by 1") == [
        ("kitoblar",),
        ("uylar",),
    ]


def test_a_turkish_method_is_rejected_for_another_language(sqlite_db):
    corpus = make_corpus(sqlite_db, [(1950, "policies")], language="en")
    with pytest.raises(CorpusError, match="choose from simplemma, none"):
        corpus.stem("bigram")
