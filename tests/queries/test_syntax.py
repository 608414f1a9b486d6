"""Parsing of the simple syntax, of regular expressions and of CQL."""

import pickle
import random
import re
import time
from fnmatch import fnmatchcase
from itertools import product

import pyarrow as pa
import pytest

from corpusdb.errors import UsageError
from corpusdb.languages import get_language
from corpusdb.query.automaton import compile_query
from corpusdb.query.parsing import QuerySyntaxError
from corpusdb.query.syntax import match_whole_words, parse_query
from corpusdb.query.tree import (
    ANY_TOKEN,
    ANY_WORD,
    Alternation,
    And,
    Concatenation,
    Equals,
    Matches,
    Not,
    Query,
    Repetition,
    Token,
)

ANY_NUMBER = Equals("kind", ("number",), False)
SIMPLE, REGEX, CQL = {}, {"regex": True}, {"cql": True}


def parse_pattern(text, language="tr", unit="word", **options):
    return parse_query(text, get_language(language), unit, **options).pattern


def build_word(*values):
    return Token(Equals("word", values, True))


def build_phrase(text):
    """Build a token per space-separated word; a leading ^ sets `may_start_sentence`."""
    tokens = [
        Token(Equals("word", (word.lstrip("^"),), True), None, word[0] == "^")
        for word in text.split()
    ]
    return tokens[0] if len(tokens) == 1 else Concatenation(tuple(tokens))


def select_values(test, values):
    """Return the `values` that pass `test`, filtered by its prefix and suffix too."""
    if isinstance(test, Equals):
        return [value for value in values if value in test.values]
    flags = match_whole_words(pa.array(values), (test.pattern,)).to_pylist()
    return [
        value
        for value, flag in zip(values, flags, strict=True)
        if flag and value.startswith(test.prefix) and value.endswith(test.suffix)
    ]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("IRMAK", "tr", "ırmak"),
        (" ( su ) ", "tr", "su"),
        ("tarihli ve 442 sayılı", "tr", "tarihli ve 442 sayılı"),
        ("1923’TE 3,5", "tr", "1923'te 3,5"),
        ("efendim, ben", "tr", "efendim , ben"),
        (", ben", "tr", ", ben"),
        ("John F. Kennedy", "en", "john f . ^kennedy"),
        ("John F. (Kennedy)", "en", "john f . ^kennedy"),
        ("Mr. (Smith)", "en", "mr . smith"),
        ("co-operation", "en", "co-operation"),
        ("ſo", "en", "so"),
        ("l'histoire", "fr", "l' histoire"),
        ("l'(histoire)", "fr", "l' histoire"),
        (r"\(a\) \* \| \[b\] ne\?", "tr", "( a ) * | [ b ] ne ?"),
    ],
)
def test_a_phrase_follows_the_word_rules(text, language, expected):
    assert parse_pattern(text, language) == build_phrase(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sene|yıl|(Sene|yaş)", build_word("sene", "yıl", "yaş")),
        ("a b|c d", Alternation((build_phrase("a b"), build_phrase("c d")))),
        ("bu (sene|yıl)", Concatenation((build_word("bu"), build_word("sene", "yıl")))),
        ("a *{0,3}", Concatenation((build_word("a"), Repetition(Token(ANY_WORD), 0, 3)))),
        ("*{2}", Concatenation((Token(ANY_WORD), Token(ANY_WORD)))),
        ("**", Token(ANY_WORD)),
        ("K*ı", Token(And((Matches("word", "k.*ı", True, "k", "ı"), ANY_WORD)))),
        ("19??", Token(And((Matches("word", "19..", True, "19", ""), ANY_NUMBER)))),
    ],
)
def test_simple_operators(text, expected):
    assert parse_pattern(text) == expected


def test_a_wildcard_is_part_of_a_hyphenated_word():
    expected = Matches("word", ".*-based", True, "", "-based")
    assert parse_pattern("*-based", "en") == Token(And((expected, ANY_WORD)))


def test_the_unit_is_the_attribute():
    tags = tuple(Token(And((Equals("pos", (tag,), False), ANY_WORD))) for tag in ("INTJ", "NOUN"))
    assert parse_pattern("INTJ NOUN", unit="pos") == Concatenation(tags)
    assert parse_pattern("3PL|A3pl", unit="suffix").test == Equals("suffix", ("3PL", "A3pl"), False)
    assert parse_pattern('"Ev"', unit="stem", cql=True).test == Equals("stem", ("ev",), True)
    with pytest.raises(UsageError, match="--cql"):
        parse_pattern("Pass+Prog2", unit="suffix")


def test_regex_parts_match_words_unless_they_start_with_a_digit():
    tokens = parse_pattern(r".+ \d+ [0-9]+ 19.. .*", regex=True).items
    assert [token.test.operands[1] for token in tokens[:-1]] == [ANY_WORD, *[ANY_NUMBER] * 3]
    assert tokens[-1] == Token(ANY_WORD)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"have|DO"', Equals("word", ("have", "do"), True)),
        ('[lemma="(Işık|ev)"]', Equals("stem", ("ışık", "ev"), True)),
        ('[word="a" | word="b"]', Equals("word", ("a", "b"), True)),
        ('("a" | "b")', Equals("word", ("a", "b"), True)),
        (r'"\.|,|-|e-posta"', Equals("word", (".", ",", "-", "e-posta"), True)),
        (r'"\""', Equals("word", ('"',), True)),
        ('""""', Equals("word", ('"',), True)),
        (r"'ev\'e'", Equals("word", ("ev'e",), True)),
        (r'"\\"', Equals("word", ("\\",), True)),
        ('"ev’e|a\u0302"', Equals("word", ("ev'e", "â"), True)),
        ('"a.?"%l', Equals("word", ("a.?",), True)),
        ('[form="US"]', Equals("form", ("US",), False)),
        ('[form="IRMAK" %c]', Equals("form", ("ırmak",), True)),
        ('[pos!="ADJ"]', Not(Equals("pos", ("ADJ",), False))),
        ('[!!((pos="ADJ"))]', Equals("pos", ("ADJ",), False)),
        ('"ab?c.*de"', Matches("word", "ab?c.*de", True, "a", "de")),
        ("[ ] within s;", ANY_TOKEN),
    ],
)
def test_cql_tests(text, expected):
    assert parse_query(text, get_language("tr"), "word", cql=True) == Query(Token(expected))


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        (r'"g\w+"', ["göç", "g."], ["göç"]),
        (r'"\W"', ["ç", "."], ["."]),
        ('"[A-Z]+"', ["ırmak", "iz", "ç"], ["ırmak", "iz"]),
        ('"[^IÇ]"', ["ı", "i", "ç"], ["i"]),
        ('"a{,2}"', ["aa", "aaa"], ["aa"]),
        ('[pos="intj"%c]', ["INTJ", "X"], ["INTJ"]),
        (r'[form="\p{Lu}.*"]', ["Çay", "çay"], ["Çay"]),
        (r'[features=".*\bCase=Loc\b.*"]', ["A=B|Case=Loc", "Case=Lo"], ["A=B|Case=Loc"]),
    ],
)
def test_cql_expressions(text, values, expected):
    assert select_values(parse_pattern(text, cql=True).test, values) == expected


def test_random_expressions_match_as_python_does():
    rng = random.Random(1)
    values = ["".join(letters) for size in range(4) for letters in product("ab.", repeat=size)]
    atoms = ["a", "b", "ab", "A", r"\.", ".", "[ab]", "[^a]", "[|(]", "(a|b)", "(?:ab|)", r"\x61"]
    for _ in range(1500):
        pieces = [
            rng.choice(atoms) + rng.choice(["", "", "", "", "?", "*", "+", "{0,2}", "|"])
            for _ in range(rng.randint(1, 4))
        ]
        expression = rng.choice(["{}", "{}", "({})", "({})?", "({})|b"]).format("".join(pieces))
        expected = [value for value in values if re.fullmatch(expression, value, re.IGNORECASE)]
        test = parse_pattern(f'"{expression}"', cql=True).test
        assert select_values(test, values) == expected, expression


def test_random_wildcards_match_as_the_shell_does():
    rng = random.Random(2)
    values = ["".join(letters) for size in range(1, 5) for letters in product("aç", repeat=size)]
    for _ in range(200):
        pattern = "".join(rng.sample([*rng.choices("aç*?", k=2), "a", rng.choice("*?")], 4))
        expected = [value for value in values if fnmatchcase(value, pattern)]
        assert select_values(parse_pattern(pattern).test.operands[0], values) == expected, pattern


@pytest.mark.parametrize(
    ("marked_text", "options", "message"),
    [
        ("su|→", SIMPLE, "Expected .* a word"),
        ("(su→", SIMPLE, r"Expected '\)'"),
        ("su→)", SIMPLE, "the end of the query"),
        ("su →*{3,1}", SIMPLE, "exceeds the maximum"),
        ("kita→.*", SIMPLE, "--regex"),
        ("kitab→(ı|a)", SIMPLE, "--regex"),
        ("(su→)?", SIMPLE, "--regex"),
        ("su→{2}", SIMPLE, "--regex"),
        ('→[pos="ADJ"]', SIMPLE, "CQL: add --cql"),
        ('→"su" "ev"', SIMPLE, "CQL: add --cql"),
        ("su →(a)\\1", REGEX, "RE2"),
        ("→a)|(b", REGEX, "RE2"),
        ("→\\bgöç", REGEX, "whole word"),
        ("→\\W", REGEX, "punctuation"),
        ('[pos="ADJ"→', CQL, "Expected .*']'"),
        ("[pos=→ADJ]", CQL, "between quotes"),
        ('"su" →"ev', CQL, "closing quote"),
        ('[→upos="X"]', CQL, "Did you mean 'pos'"),
        ('[→feats="X"]', CQL, "Did you mean 'features'"),
        ('[→lema="X"]', CQL, "Did you mean 'lemma'"),
        ('"su"→%cd', CQL, "diacritics"),
        ('→"?"', CQL, "backslash"),
        ('→"\\p{Lu}.*"', CQL, "form="),
        ('→<text> "su"', CQL, "--where"),
        ('"su" within →p', CQL, "within document"),
        ("a:[] :: a.pos = →b.pos", CQL, "Unknown label 'b'"),
        ("a:[] [pos=→a.pos]", CQL, "after '::'"),
        ("a:[] b:[] :: a.suffix →= b.suffix", CQL, "'suffixes'"),
    ],
)
def test_a_syntax_error_points_at_its_position(marked_text, options, message):
    text, position = marked_text.replace("→", ""), marked_text.index("→")
    with pytest.raises(QuerySyntaxError, match=message) as raised:
        parse_pattern(text, **options)
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.position == position
    assert str(error).splitlines()[-2:] == [f"  {text}", f"  {' ' * position}^"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" ", SIMPLE, "empty"),
        ("a\0", CQL, "UTF-8"),
        ("a", REGEX | CQL, "not both"),
        ("a" * 2001, SIMPLE, "2,000 characters"),
        ("su " + "a" * 101, SIMPLE, "at most 100"),
        ("a " * 257, SIMPLE, "256 tokens"),
        ("*{0,99999999999}", SIMPLE, "256 tokens"),
        ("(((([]{20}){20}){20}){20})", CQL, "256 tokens"),
        ("(" * 900 + "a" + ")" * 900, SIMPLE, "nested 20"),
        ("[" + "(" * 900, CQL, "nested 20"),
        (" ".join(f"{label}:[]" for label in "abcdefghi"), CQL, "8 labels"),
        ("|".join(f"a{index}*" for index in range(65)), SIMPLE, "64 distinct"),
        (" ".join(rf"(\w{{{count}}}){{3}}" for count in range(20, 99)), REGEX, "200 classes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_limit_is_enforced_quickly(text, options, message):
    start_time = time.process_time()
    with pytest.raises(UsageError, match=message):
        parse_pattern(text, **options)
    assert time.process_time() - start_time < 2


@pytest.mark.parametrize("options", [SIMPLE, REGEX, CQL])
def test_any_text_is_compiled_or_refused(options):
    rng = random.Random(3)
    fragments = [
        *"*?|.'’-()[]{}^+\\ \n%\"!&:aIİ1一\u0302\u00ad\u00a0\x1c",
        "su",
        " ",
        r"\w",
        "(?i)",
    ]
    fragments += ["{2}", "*{0,2}", '"su"', "[]", "a:", "::", "a.pos", "=", "<s>", "</s>", "%c"]
    compiled_count = 0
    for _ in range(2500):
        text = "".join(rng.choices(fragments, k=rng.randint(1, 6)))
        if options == CQL:
            text = rng.choice(["{}", '"{}"', "a:[]{}", "[pos{}]"]).format(text)
        unit = rng.choice(["word", "word", "pos"])
        try:
            compile_query(parse_query(text, get_language("tr"), unit, **options))
        except UsageError:
            continue
        compiled_count += 1
    assert compiled_count > 200
