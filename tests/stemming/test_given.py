import random
from itertools import pairwise

import pytest

from corpusdb.languages import get_language
from corpusdb.languages.stemmer import Stem
from corpusdb.stemming.given import apply_annotations
from corpusdb.text.interning import split_strings
from corpusdb.text.tags import NO_TAG, Annotation, Tag
from corpusdb.text.tokenizer import find_tokens, tokenize_texts

ENGLISH = get_language("en")


def apply_to_texts(texts, annotations, language=ENGLISH):
    """Return (spelling, form, stem, starts_sentence) per token of each text, and skip counts."""
    original = tokenize_texts([text.encode() for text in texts], language)
    tokens, stems = apply_annotations(original, annotations, language)
    pairs = list(zip(split_strings(tokens.forms), stems, strict=True))
    assert len(set(pairs)) == len(pairs)
    rows = [
        (tokens.text[start:end].decode(), *pairs[index], starts_sentence)
        for start, end, index, starts_sentence in zip(
            tokens.starts, tokens.ends, tokens.form_indexes, tokens.sentence_starts, strict=True
        )
    ]
    return [rows[start:end] for start, end in pairwise(tokens.bounds)], list(tokens.skipped_counts)


def annotate_spellings(text, *spellings, starts_sentence=None):
    annotations, end = [], 0
    for spelling in spellings:
        start = text.index(spelling, end)
        end = start + len(spelling)
        annotations.append(Annotation(start, end, "lemma", NO_TAG, starts_sentence))
    return annotations


@pytest.mark.parametrize(
    ("spelling", "lemma", "form", "stem", "analysed"),
    [
        ("Işıklar", "Işık", "Işıklar", "ışık", True),
        ("IRMAK", None, "IRMAK", "ırmak", False),
        ("Su", " \0", "Su", "su", False),
        ("Su", "a" * 101, "Su", "su", False),
        ("go\u0308z", "go\u0308z", "göz", "göz", True),
        ("New\n  York", "New\tYork", "New York", "new york", True),
        ("10\u00a0000", "on bin", "10 000", "10 000", False),
        ("?!", "soru", "?!", "?!", False),
        ("www.Example.org", "site", "www.Example.org", "www.Example.org", False),
    ],
)
def test_form_and_stem(spelling, lemma, form, stem, analysed):
    annotation = Annotation(0, len(spelling), lemma, Tag("X", "a\tb\n", ""))
    (rows,), _ = apply_to_texts([spelling], [[annotation]], get_language("tr"))
    assert rows == [(spelling, form, Stem(stem, analysed, None, Tag("X", "a b", "")), True)]


@pytest.mark.parametrize("spelling", ["--", "-LRB-", "e-mail", "1-2", "n't", "U.S."])
def test_form_keeps_its_punctuation(spelling):
    (rows,), _ = apply_to_texts([spelling], [annotate_spellings(spelling, spelling)])
    assert [row[1] for row in rows] == [spelling]


def test_the_rest_of_a_partly_annotated_token_is_kept():
    text = "cannot see 3rd"
    (rows,), _ = apply_to_texts([text], [annotate_spellings(text, "can", "rd")])
    assert [(row[1], row[2].text) for row in rows] == [
        ("can", "lemma"),
        ("not", "not"),
        ("see", "see"),
        ("3", "3"),
        ("rd", "lemma"),
    ]


def test_word_split_at_a_line_end_has_the_form_that_the_tokenizer_gives():
    text = "history his-\ntory"
    (rows,), _ = apply_to_texts([text], [annotate_spellings(text, "his-\ntory")])
    assert [row[1] for row in rows] == ["history", "history"]


def test_long_tokens_are_counted_once_and_pass_on_their_sentence_start():
    long_word = "x" * 101
    texts = [f"a {long_word} b", f"a {long_word}", long_word, "y " * 51]
    annotations = [
        [Annotation(2, 103, "x", NO_TAG, True), Annotation(104, 105, "b", NO_TAG, False)],
        [],
        [Annotation(0, 50, "x"), Annotation(50, 101, "x")],
        [Annotation(0, 101, "y")],
    ]
    rows, skipped_counts = apply_to_texts(texts, annotations)
    assert (list(map(len, rows)), skipped_counts) == ([2, 1, 2, 0], [1, 1, 0, 1])
    assert rows[0][1][3]


@pytest.mark.parametrize(("length", "skipped_count"), [(500, 0), (501, 1)])
def test_urls_have_their_own_length_limit(length, skipped_count):
    url = "www.".ljust(length, "x")
    (rows,), skipped_counts = apply_to_texts([url], [annotate_spellings(url, url)])
    assert (len(rows), skipped_counts) == (1 - skipped_count, [skipped_count])


def test_invisible_annotation_only_starts_a_sentence():
    annotations = [Annotation(2, 2, None, NO_TAG, True), Annotation(4, 5, None, NO_TAG, True)]
    (rows,), _ = apply_to_texts(["a b \u00ad c d"], [annotations])
    assert [(row[1], row[3]) for row in rows] == list(zip("abcd", [1, 1, 1, 0], strict=True))


@pytest.mark.parametrize("texts", [[], [""], ["", " "]])
def test_no_tokens(texts):
    assert apply_to_texts(texts, [[]] * len(texts)) == ([[]] * len(texts), [0] * len(texts))


def build_random_case(generator):
    """Return a text, annotations that cover one or two tokens each, and the expected rows."""
    pieces = ["Cats", "éclair", "ran", "𐐀𐐨", "12", ".", "?", ",", "\n\n"]
    text = " ".join(generator.choices(pieces, k=generator.randrange(25)))
    tokens, annotations, expected = find_tokens(text, ENGLISH), [], []
    while tokens:
        size = generator.choice([1, 1, 2])
        first, last = tokens[0], tokens[:size][-1]
        spelling, lemma, tag, flag = text[first.start : last.end], None, NO_TAG, None
        if size == 2 or generator.random() < 0.7:
            lemma = generator.choice([None, "", "Run", "cat"])
            tag = generator.choice([NO_TAG, Tag("NOUN", "", None)])
            flag = generator.choice([None, False, True])
            annotations.append(Annotation(first.start, last.end, lemma, tag, flag))
        form = " ".join(spelling.split())
        if next(filter(str.isalnum, form), "").isalpha():
            stem = Stem((lemma or form).lower(), bool(lemma), None, tag)
        else:
            stem = Stem(form, False, None, tag)
        starts_sentence = not expected or (first.starts_sentence if flag is None else flag)
        expected.append((spelling, form, stem, starts_sentence))
        del tokens[:size]
    return text, annotations, expected


@pytest.mark.parametrize("seed", range(20))
def test_random_annotations_match_a_naive_version(seed):
    generator = random.Random(seed)
    texts, annotations, expected = zip(
        *(build_random_case(generator) for _ in range(8)), strict=True
    )
    assert apply_to_texts(texts, annotations) == (list(expected), [0] * 8)
