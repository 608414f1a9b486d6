"""Small corpora from literals."""

import json
import random

import pandas as pd


def ingest_literals(db, documents, corpus="c", language="tr", **options):
    """Ingest (date, text) pairs, (id, date, text) triples or dicts; returns the summary."""
    rows = [
        document
        if isinstance(document, dict)
        else dict(zip(("id", "date", "text"), (f"d{number}", *document)[-3:], strict=True))
        for number, document in enumerate(documents)
    ]
    return db.ingest(pd.DataFrame(rows), corpus=corpus, language=language, **options)


def make_corpus(db, documents, **options):
    summary = ingest_literals(db, documents, **options)
    assert not summary.failed
    return summary.corpus


def query_rows(db, query, **params):
    return [tuple(row) for row in db.sql(query, params).to_numpy(object, na_value=None).tolist()]


def read_word_counts(db):
    return dict(query_rows(db, "SELECT word, sum(count) FROM word_frequencies GROUP BY word"))


def generate_documents(count, seed=0, length=150, prefix="d"):
    """Generate pseudo-Turkish documents over five decades, with common and unique words."""
    rng = random.Random(seed)
    roots = ["kitap", "ev", "su", "belge", "vesika", "kanun", "madde", "okul", "deniz", "yol"]
    suffixes = ["", "", "ler", "lar", "de", "da", "in", "den"]

    def generate_word():
        if rng.random() < 0.1:
            return "".join(rng.choices("abcçdeğıiklmnoöprsştuüyz", k=5))
        return rng.choice(roots) + rng.choice(suffixes) + "." * (rng.random() < 0.1)

    return [
        {
            "id": f"{prefix}{number}",
            "date": str(rng.randrange(1930, 1980)),
            "text": " ".join(
                generate_word() for _ in range(rng.randrange(length // 2, length * 2))
            ),
            "kind": rng.choice(["law", "speech"]),
        }
        for number in range(count)
    ]


def generate_topical_text(rng, vocabulary=600):
    """Generate 100 tokens from a random topic of 10 words, so that the words are bursty."""
    topic = [f"w{rng.randrange(vocabulary)}" for _ in range(10)]
    return " ".join(rng.choices(topic, k=100))


def write_json_lines(path, documents):
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path
