"""A corpus's language and stemmer are set once."""

import pytest
from support.corpora import generate_documents, ingest_literals, query_rows
from support.states import assert_consistent, execute_statements, read_state

import corpusdb
from corpusdb import CorpusError


def format_conllu(*pairs):
    lines = (f"{n}\t{form}\t{lemma}" + "\t_" * 7 for n, (form, lemma) in enumerate(pairs, 1))
    return "\n".join(lines) + "\n\n"


def test_the_language_is_needed_once(db):
    with pytest.raises(CorpusError, match="`language"):
        ingest_literals(db, [("a", 1930, "IRMAK")], language=None)
    ingest_literals(db, [("a", 1930, "IRMAK")])
    ingest_literals(db, [("b", 1930, "IRMAK")], corpus=None, language=None)
    assert query_rows(db, "SELECT word, count FROM word_frequencies") == [("ırmak", 2)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "en"}, "is tr, not en"),
        ({"stemmer": "none"}, "corpusdb stem"),
        ({"corpus": "lawz", "language": None}, "Did you mean 'laws'"),
    ],
)
def test_conflicting_settings_are_refused(db, options, message):
    ingest_literals(db, [(1930, "su")], corpus="laws")
    with pytest.raises(CorpusError, match=message):
        ingest_literals(db, [("b", 1930, "ev")], **{"corpus": "laws", **options})


@pytest.mark.parametrize("change", ["stemmer_version = 'old'", "word_rules_version = 0"])
def test_versions_never_mix(db, change):
    ingest_literals(db, [(1930, "su")])
    query = "SELECT stemmer_version, word_rules_version FROM corpora"
    versions = query_rows(db, query)
    execute_statements(db, f"UPDATE corpora SET {change}")
    assert ingest_literals(db, [("b", 1930, "ev")]).added == 1
    assert query_rows(db, query) == versions
    assert_consistent(db)


def test_given_lemmas(db, write):
    write("a-1930.conllu", format_conllu(("Yüzü", "yüz"), ("yazar", "yazar")))
    write("b-1930.conllu", format_conllu(("yazar", "yaz"), ("Ankara'da", "Ankara")))
    write("c-1930.txt", "lemmasız")
    summary = db.ingest(".", corpus="c", language="tr", stemmer="given")
    assert "no lemmas" in summary.failed[0].cause
    pairs = "SELECT word, stem FROM tokens ORDER BY document_id, position"
    expected = [("yüzü", "yüz"), ("yazar", "yazar"), ("yazar", "yaz"), ("ankara'da", "ankara")]
    assert query_rows(db, pairs) == expected

    write("b-1930.conllu", format_conllu(("yazar", "yazar"), ("Ankara'da", "Ankara")))
    assert db.ingest("b-1930.conllu").failed
    assert db.ingest("b-1930.conllu", replace=True).replaced == 1
    assert sorted(query_rows(db, "SELECT stem FROM stems")) == [("ankara",), ("yazar",), ("yüz",)]
    assert_consistent(db)


def test_a_statistical_stemmer_is_trained_by_the_first_ingest(db, new_location):
    documents = generate_documents(10)
    ingest_literals(db, documents, stemmer="bigram")
    with corpusdb.connect(new_location()) as other:
        ingest_literals(other, documents).corpus.stem("bigram")
        assert read_state(db) == read_state(other)
    assert query_rows(db, "SELECT count(*) FROM stem_ngrams") != [(0,)]
