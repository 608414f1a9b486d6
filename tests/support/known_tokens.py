"""A random corpus with known tokens, for the naive reference implementations of the queries."""

import random
from collections import Counter
from dataclasses import dataclass
from functools import cache
from math import log

from support.corpora import make_corpus

WORDS = ["su", "ev", "ve", "kitap", "kitabı", "göç", "ırmak", "hâlâ", "kitaplar", "konya'dan"]
WORDS += [first + second for first in "bcçdz" for second in ("al", "en", "ık", "or", "üm")]
YEARS = 1928, 1931, 1935, 1939, 1944, 1962, 1963, 1970, 1985
_SEPARATORS = [" "] * 8 + [", ", "\n", " 1923 ", " — “", "  \t"]


@dataclass(frozen=True)
class Document:
    name: str
    year: int
    kind: str
    text: str
    words: list
    spans: list
    sentence_starts: set
    positions: list  # of each word, among the tokens of every kind

    def find_hits(self, *predicates):
        """Return the indexes into `words` from which adjacent words satisfy `predicates`."""
        predicates = [
            predicate.__eq__ if isinstance(predicate, str) else predicate
            for predicate in predicates
        ]
        return [
            index
            for index in range(len(self.words) - len(predicates) + 1)
            if all(predicate(self.words[index + step]) for step, predicate in enumerate(predicates))
            and self.positions[index + len(predicates) - 1] - self.positions[index]
            < len(predicates)
        ]


@cache
def generate_known_documents(seed=0):
    """Sorted by date and name. Some documents are empty, and some span over two segments."""
    rng, documents = random.Random(seed), []
    for number in range(70):
        year = rng.choice(YEARS)
        weights = [(1 + (year - 1900) * (rank % 3 == 1) / 20) / rank for rank in range(1, 36)]
        length = rng.choice([0, 1, 3, 20, 40, 60, 90, 150]) if number > 2 else 1000 + 700 * number
        words = rng.choices(WORDS, weights, k=length)
        text, spans, starts, positions = "« ", [], {0}, []
        for index, word in enumerate(words):
            if index and rng.random() < 0.1:
                starts.add(index)
            gap = ". " if index and index in starts else rng.choice(_SEPARATORS) if index else ""
            text += gap
            positions.append(positions[-1] + 1 + len(gap.split()) if index else 1)
            spelling = word.replace("i", "İ").upper() if rng.random() < 0.2 else word
            spans.append((len(text), len(text) + len(spelling)))
            text += spelling
        name, kind = f"{rng.choice('aBç')}{number}", rng.choice(["law", "news"])
        documents.append(Document(name, year, kind, text + "!»", words, spans, starts, positions))
    return sorted(documents, key=lambda document: (document.year, document.name))


def ingest_shuffled(db, documents, order=0, **options):
    """Ingest in random order and in two batches, so that ids are unrelated to dates."""
    rows = [
        {"id": document.name, "date": document.year, "text": document.text, "kind": document.kind}
        for document in random.Random(order).sample(documents, len(documents))
    ]
    options = {"stemmer": "none", **options}
    make_corpus(db, rows[:30], **options)
    return make_corpus(db, rows[30:], **options)


def filter_documents(documents, first=0, last=9999, kind=None):
    return [
        document
        for document in documents
        if first <= document.year <= last and kind in (None, document.kind)
    ]


def count_known_words(documents):
    return Counter(word for document in documents for word in document.words)


def compute_naive_burstiness(documents, word):
    document_count = sum(word in document.words for document in documents)
    slot_count = len(documents) + 1
    bursts = slot_count * log(slot_count / (slot_count - document_count))
    return max(1, 2 * count_known_words(documents)[word] / bursts - 1) if document_count else 1


def count_known_tokens(documents):
    return sum(len(document.words) for document in documents)


# Options for a query, and the arguments of `filter_documents` that select the same documents.
SLICES = [
    ({}, {}),
    ({"period": "1930s"}, {"first": 1930, "last": 1939}),
    ({"period": "1935-1970"}, {"first": 1935, "last": 1970}),
    ({"period": "1931-1963", "where": "kind=law"}, {"first": 1931, "last": 1963, "kind": "law"}),
]
# Terms, and their predicates for `Document.find_hits`.
TERMS = {
    "IRMAK": ["ırmak"],
    "su su": ["su", "su"],
    "kita*": [lambda word: word.startswith("kita")],
    "?al|göç": [lambda word: word == "göç" or word[1:] == "al"],
    "ev * (su|ve)": ["ev", bool, lambda word: word in ("su", "ve")],
    "* *ık": [bool, lambda word: word.endswith("ık")],
    "*": [bool],
    "yok": ["yok"],
}
