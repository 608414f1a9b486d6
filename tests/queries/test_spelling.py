import pytest
from support.corpora import make_corpus

TEXTS = [(1950, "şahit şahit sabit sabit sabit vesika mesika mesika кошка"), (2000, "tanık")]


@pytest.mark.parametrize("command", ["freq", "kwic", "forms", "collocates"])
def test_a_word_without_hits_gets_spelling_suggestions(db, caplog, command):
    corpus = make_corpus(db, TEXTS, stemmer="none")
    expected = {
        "sahit": "Did you mean 'şahit'?",
        "vesiak": "Did you mean 'vesika'?",
        "esika": "Did you mean 'mesika' or 'vesika'?",
        "кошак": "Did you mean 'кошка'?",
        "tanik": "1950s.",
        "zzz*": "1950s.",
    }
    for query, ending in expected.items():
        getattr(corpus, command)(query, period="1950s")
        assert caplog.messages[-1].startswith(f"{query!r} does not occur")
        assert caplog.messages[-1].endswith(ending)


def test_part_of_a_word_gets_the_whole_word_as_a_suggestion(sqlite_db, caplog):
    corpus = make_corpus(sqlite_db, [(1950, "Don't e-mail Ann's")], language="en", stemmer="none")
    expected = {"n't": "*n't", "'s": "*'s", "do n't": "don't", "e - mail": "e-mail"}
    for query, suggestion in expected.items():
        corpus.freq(query)
        assert caplog.messages[-1].endswith(f"Did you mean {suggestion!r}?")
        assert len(corpus.kwic(suggestion)) == 1
    corpus.freq("ca n't")
    assert caplog.messages[-1].endswith("does not occur in c.")


def test_a_word_or_stem_given_as_a_root_gets_its_root_as_a_suggestion(sqlite_db, caplog):
    corpus = make_corpus(sqlite_db, [(1950, "Karar bildirilir.")])
    for query in "bildir", "bildirilir":
        corpus.freq(query, unit="root")
        assert caplog.messages[-1].endswith("Did you mean 'bil'?")
