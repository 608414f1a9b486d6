from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import product

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpora import make_corpus

from corpusdb import CorpusError
from corpusdb.errors import UsageError
from corpusdb.languages import get_language
from corpusdb.query import form_sets
from corpusdb.query.syntax import match_whole_words, parse_query
from corpusdb.query.terms import iter_nodes
from corpusdb.query.tree import Matches

TURKISH = get_language("tr")
FRAGMENTS = [
    *"*?|.'’-()[]{}^$+\\ \n\0%_\"aIİ1一丁\u0302\u00ad\ud800",
    r"\w",
    r"\pL",
    "(?i)",
    "{9}",
    "su",
]
QUERIES = st.one_of(
    st.text(max_size=12), st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join)
)


@settings(max_examples=1500)
@given(QUERIES, st.booleans())
def test_any_text_is_parsed_or_rejected(query, regex):
    try:
        parsed = parse_query(query, TURKISH, "word", regex=regex)
    except UsageError:
        return
    tests = [node for node in iter_nodes(parsed) if hasattr(node, "attribute")]
    assert tests
    for test in tests:
        if isinstance(test, Matches):
            assert len(match_whole_words(pa.array(["su", "一"]), (test.pattern,))) == 2


def test_any_text_is_searched_for_or_rejected(db):
    corpus = make_corpus(db, [(1950, "su ev ısı 一 su")], stemmer="none")

    @settings(max_examples=120)
    @given(QUERIES, st.booleans(), st.sampled_from(["word", "stem"]))
    def check_query(query, regex, unit):
        with suppress(UsageError):
            total = corpus.freq(query, regex=regex, unit=unit)["count"].sum()
            assert len(corpus.kwic(query, regex=regex, unit=unit)) == total

    check_query()


def test_wildcards_match_as_the_shell_does(sqlite_db):
    words = ["".join(letters) for length in range(1, 6) for letters in product("aç", repeat=length)]
    corpus = make_corpus(sqlite_db, [(1950, " ".join(words))], stemmer="none")

    @given(st.text("aç*?", min_size=1, max_size=6))
    def check_pattern(pattern):
        expected = [word for word in words if fnmatchcase(word, pattern)]
        assert corpus.kwic(pattern, limit=0)["match"].tolist() == expected

    check_pattern()


@pytest.mark.parametrize(
    ("expression", "matches"),
    [
        ("kita[bp].*", ["Kitabı", "kitap"]),
        ("kita", []),
        (r"g\w+", ["göç"]),
        (r"[\w]{3}", ["göç"]),
        ("IRMAK|göç", ["göç", "ırmak"]),
        (r"^\p{Ll}öç$ (ır)+mak", ["göç ırmak"]),
    ],
)
def test_an_expression_matches_whole_words_in_any_script(sqlite_db, expression, matches):
    corpus = make_corpus(sqlite_db, [(1950, "Kitabı kitap göç ırmak")], stemmer="none")
    assert corpus.kwic(expression, regex=True)["match"].tolist() == matches


@pytest.mark.parametrize(
    ("query", "regex", "message"),
    [
        ("", False, "empty"),
        (" ", True, "empty"),
        ("su|", False, "Expected .*a word"),
        ("su " + "a" * 101, False, "at most 100"),
        ("a" * 2001, True, "2,000 characters"),
        ("su " * 257, False, "256 tokens"),
        ("kita.*", False, "--regex"),
        ("a)|(b", True, "RE2"),
        (r"(a)\1", True, "RE2"),
        ("(a{999}){999}", True, "RE2"),
        (r"\bgöç", True, "whole word"),
    ],
)
def test_errors_name_the_cause(query, regex, message):
    with pytest.raises(UsageError, match=message):
        parse_query(query, TURKISH, "word", regex=regex)


def test_patterns_cause_no_catastrophic_backtracking(sqlite_db, monkeypatch):
    corpus = make_corpus(sqlite_db, [(1950, "a" * 100)], stemmer="none")
    assert corpus.freq("(a+)+b", "(a|aa)*", regex=True)["count"].tolist() == [0, 1]
    assert corpus.freq("*a" * 45 + "b")["count"].tolist() == [0]
    monkeypatch.setattr(form_sets, "MATCH_TIMEOUT", -1)
    with pytest.raises(CorpusError, match="simplify"):
        corpus.freq("*a")
