import gzip
import json
import random
import re
from collections import Counter
from functools import cache
from itertools import islice, pairwise

import numpy as np
import pytest
from support.corpora import query_rows
from support.naive import tokenize_and_count_skipped, tokenize_naively

from corpusdb.languages import get_language
from corpusdb.text import interning, scanner
from corpusdb.text.kinds import classify_forms
from corpusdb.text.tokenizer import tokenize_texts

COMMON_FRAGMENTS = [*"aaabbeAIİıÇğ19", *"   \n\n", *"--''’..,", "-\n", "-\n", " ab ", " a-\nb "]
FRAGMENTS = {
    "characters": [
        *"iâßΣς𐌰한ſﬁﬃ٣\u0301\u0307",
        *"\t\u00a0\u2003\r\f\u2028\x01",
        *"\u2010ʼ!_—😀²¬⸗·",
        *"\u00ad\ufeff\u200b\u200e\u2060\u0640",
        *["-\r\n", "¬\n", "⸗ \n ", "\u00ad\n", "x" * 49, "ş" * 50, "7" * 99],
    ],
    "scripts": ["a\u200cb", " \u200c", "\u200d ", "क्", "क्\u200d ", *'אב"״׳՞\u066b'],
    "urls": [
        *["http://", "HTTPS://", " www.", "@", "a@b.co", "co", "é", "x" * 240],
        *"/()[]?:!_%”<",
    ],
    "words": ["l'", "L’", "qu", "jus", "dell", "s", "to", "day", "in", "To-day", "un", "de"],
}


@pytest.fixture(params=["interpreted", "compiled"])
def kernel_mode(request, monkeypatch):
    threshold = 0 if request.param == "compiled" else 10**9
    for module in (scanner, interning):
        monkeypatch.setattr(module, "_MIN_SIZE_TO_COMPILE", threshold)
    return request.param


def assert_matches_naive(texts, language):
    tokens = tokenize_texts([text.encode() for text in texts], get_language(language))
    forms = interning.split_strings(tokens.forms)
    assert len(set(forms)) == len(forms) == len(np.unique(tokens.form_indexes))
    assert (tokens.starts < tokens.ends).all()
    assert (tokens.ends[:-1] <= tokens.starts[1:]).all()
    types = list(zip(forms, classify_forms(forms).tolist(), strict=True))
    pairs = [types[index] for index in tokens.form_indexes.tolist()]
    spans = pairwise(tokens.bounds)
    for text, (start, stop), skipped in zip(texts, spans, tokens.skipped_counts, strict=True):
        expected = tokenize_and_count_skipped(text, language)
        assert (pairs[start:stop], skipped) == expected, ascii(text[:200])
        assert start == stop or tokens.sentence_starts[start]


@pytest.mark.parametrize("fragments", FRAGMENTS)
@pytest.mark.parametrize("language", ["tr", "en", "fr", "it"])
def test_tokenizer_matches_naive_on_random_texts(kernel_mode, language, fragments):
    rng = random.Random(language)
    count = 3000 if kernel_mode == "compiled" else 300
    population = COMMON_FRAGMENTS + FRAGMENTS[fragments]
    texts = ["".join(rng.choices(population, k=rng.randrange(25))) for _ in range(count)]
    # The rules do not say which of two soft hyphens takes the blanks between them.
    assert_matches_naive([text for text in texts if not re.search(r"\xad\W*\xad", text)], language)


@pytest.mark.parametrize("name", ["tr-laws", "en-un"])
def test_tokenizer_matches_naive_on_real_corpora(data_directory, name):
    (path,) = (data_directory / name).glob("*.jsonl.gz")
    with gzip.open(path) as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, 0, None, 20)]
    assert_matches_naive(texts, name[:2])


def test_interning_distinguishes_strings_with_long_common_prefixes(kernel_mode):
    rng = random.Random(0)
    strings = [
        "a" * rng.randrange(40) + "".join(rng.choices("abş", k=rng.randrange(9)))
        for _ in range(150_000)
    ]
    ids, joined = interning.intern_joined(interning.join_strings(strings))
    distinct = interning.split_strings(joined)
    assert distinct == list(dict.fromkeys(strings))
    assert [distinct[index] for index in ids.tolist()] == strings


@cache
def count_words_naively(path, language):
    counts, document_counts = Counter(), Counter()
    with gzip.open(path) as lines:
        for document in map(json.loads, lines):
            decade = int(document["date"][:3]) * 10
            for word, count in Counter(tokenize_naively(document["text"], language)).items():
                counts[decade, word] += count
                document_counts[decade, word] += 1
    return {(*key, count, document_counts[key]) for key, count in counts.items()}


@pytest.mark.parametrize("name", ["tr-laws", "en-un"])
def test_stored_frequencies_match_naive_on_real_corpora(db, data_directory, name):
    (path,) = (data_directory / name).glob("*.jsonl.gz")
    assert not db.ingest(path, corpus=name, language=name[:2], stemmer="none").failed
    stored = query_rows(db, "SELECT decade, word, count, document_count FROM word_frequencies")
    expected = count_words_naively(path, name[:2])
    assert len(stored) == len(expected)
    assert not expected.symmetric_difference(stored)
