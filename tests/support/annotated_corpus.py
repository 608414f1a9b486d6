"""A random annotated corpus with known tokens, and the settings that force each search plan."""

import random
from dataclasses import dataclass
from functools import cache

from corpusdb.query import hits, planner, search
from corpusdb.store import blocks, index

# The form, lemma, pos, xpos, features and kind of each token type, the most frequent first.
TOKEN_TYPES = [
    ("the", "the", "DET", "DT", "Definite=Def", "word"),
    (",", ",", "PUNCT", "PC", "", "punctuation"),
    ("law", "law", "NOUN", "NN", "Number=Sing", "word"),
    ("12", "12", "NUM", "CD", "NumType=Card", "number"),
    ("us", "we", "PRON", "PRP", "Case=Acc|Number=Plur", "word"),
    ("laws", "law", "NOUN", "NNS", "Number=Plur", "word"),
    ("old", "old", "ADJ", "JJ", "Degree=Pos", "word"),
    ("The", "the", "DET", "DT", "Definite=Def", "word"),
    ("saw", "see", "VERB", "VBD", "Tense=Past", "word"),
    ("US", "us", "PROPN", "NNP", "Number=Sing", "word"),
    ("two", "two", "NUM", "CD", "NumType=Card", "word"),
    ("saw", "saw", "NOUN", "NN", "Number=Sing", "word"),
    ("1990S", "1990S", "NOUN", "NNS", "Number=Plur", "number"),
    ("Élan", "élan", "NOUN", "NN", "Number=Sing", "word"),
    ("Law@example.org", "Law@example.org", "PROPN", "ADD", "", "url"),
    ("1990s", "1990s", "NOUN", "NNS", "Number=Plur", "number"),
]
_COLUMNS = "form", "stem", "pos", "xpos", "features", "kind"
VOCABULARY = dict(zip(_COLUMNS, zip(*TOKEN_TYPES, strict=True), strict=True))
VOCABULARY |= {"word": VOCABULARY["form"], "root": VOCABULARY["stem"]}

_INDEX_COSTS = [(planner, "SCAN_COST", 1e9)]
PLAN_SETTINGS = {
    "postings": [
        *_INDEX_COSTS,
        (planner, "_EXCERPT_COST", 1e9),
        (search, "_POSITIONS_PER_CANDIDATE", 10**12),
    ],
    "excerpts": [
        *_INDEX_COSTS,
        (planner, "_EXCERPT_COST", 0),
        (search, "_SENTENCE_MARGIN", 6),
        (search._Search, "_get_flags", lambda *_: None),
        (hits, "_BATCH_TOKENS", 700),
    ],
    "scan": [
        (planner, "SCAN_COST", 0),
        (planner, "_ROW_COST", 0),
        (search, "_SCAN_BATCH_TOKENS", 500),
    ],
}
# Options for a query, and a test for the documents that they select.
SELECTIONS = [
    ({}, lambda document: True),
    ({"period": "1935-1970"}, lambda document: 1935 <= document.year <= 1970),
    ({"where": "genre=law"}, lambda document: document.genre == "law"),
    (
        {"period": "1930-1969", "where": "genre=news"},
        lambda document: 1930 <= document.year <= 1969 and document.genre == "news",
    ),
]


@dataclass(frozen=True, eq=False)
class AnnotatedDocument:
    name: str
    year: int
    genre: str
    tokens: list  # as in `naive_matcher`

    @property
    def words(self):
        return [token for token in self.tokens if token["kind"] == "word"]


def iter_plans(monkeypatch):
    """Yield the name of each plan, which searches use wherever they can until the next."""
    for name, settings in PLAN_SETTINGS.items():
        with monkeypatch.context() as patch:
            for setting in settings:
                patch.setattr(*setting)
            yield name


@cache
def generate_annotated_documents(seed=0):
    """Sorted by date and name. Only documents of the genre `law` are long."""
    rng, documents = random.Random(seed), []
    weights = [1 / rank for rank in range(1, len(TOKEN_TYPES) + 1)]
    for number, length in enumerate([1100, 1000, *rng.choices([0, 1, 2, 9, 25, 50], k=40)]):
        types = rng.choices(TOKEN_TYPES, weights, k=length)
        if length > 40:  # a run without words, longer than the margin of a window
            start = length - 40 - rng.randrange(10)
            types[start : start + 36] = rng.choices(TOKEN_TYPES[1:4:2], k=36)
        if length > 1000:  # words on both sides of the segment boundary
            types[995:1005] = rng.choices(TOKEN_TYPES[0:8:2], k=10)
        tokens = []
        for position, values in enumerate(types):
            token = dict(zip(_COLUMNS, values, strict=True))
            word = token["form"].lower() if token["kind"] == "word" else token["form"]
            starts_sentence = not position or (rng.random() < 0.12 and position != 1000)
            tokens.append(
                token | {"word": word, "root": token["stem"], "starts_sentence": starts_sentence}
            )
        genre = "law" if length > 50 else rng.choice(["law", "news"])
        year = rng.choice([1928, 1931, 1935, 1944, 1962, 1970, 1985])
        documents.append(AnnotatedDocument(f"s{seed}d{number}", year, genre, tokens))
    return sorted(documents, key=lambda document: (document.year, document.name))


def write_vertical_file(path, documents):
    lines = ["<!-- #vrt positional-attributes: word lemma pos xpos features -->"]
    for document in documents:
        lines.append(f'<text id="{document.name}" date="{document.year}" genre="{document.genre}">')
        for position, token in enumerate(document.tokens):
            if token["starts_sentence"]:
                lines += ["</s>", "<s>"] if position else ["<s>"]
            lines.append("\t".join(token[name] or "_" for name in _COLUMNS[:5]))
        lines += ["</s>", "</text>"] if document.tokens else ["</text>"]
    path.write_text("\n".join(lines) + "\n")
    return path


def ingest_annotated(db, directory, monkeypatch):
    """Store `generate_annotated_documents()` in several blocks and index parts.

    The ids alternate with those of another corpus, and with those of removed documents.
    """
    monkeypatch.setattr(blocks, "SMALL_BLOCK_POSITIONS", 0)
    monkeypatch.setattr(index, "PART_POSITIONS", 1200)
    removed, others = (
        [document for document in generate_annotated_documents(seed) if len(document.tokens) < 99]
        for seed in (1, 2)
    )
    documents = generate_annotated_documents() + removed[:8]
    random.Random(0).shuffle(documents)
    for batch in range(5):
        for name, selected in ("other", others), ("main", documents):
            path = write_vertical_file(directory / f"{name}{batch}.vrt", selected[batch::5])
            summary = db.ingest(path, corpus=name, language="en", stemmer="given")
            assert not summary.failed
    summary.corpus.remove(*(document.name for document in removed[:8]))
    return summary.corpus
