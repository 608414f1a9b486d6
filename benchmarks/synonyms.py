"""The accuracy tables of docs/synonyms.md; name `accuracy`, `ablation` or others for fewer."""

import logging
import re
import sys
from collections import Counter
from unittest.mock import patch

import numpy as np
import pandas as pd

import corpusdb
from benchmarks.harness import DATA_DIRECTORY, delete_all_runs, open_ingested_corpus, print_table
from corpusdb import analysis
from corpusdb.analysis.synonyms import features, profile, ranking, usage

NEW, OLD = "2000-2029", "1920-1959"
DIRECTIONS = {"base": NEW, "target": OLD}, {"base": OLD, "target": NEW}
PAIRS = DATA_DIRECTORY / "tr-pairs/pairs.csv"
WORD = re.compile(r"\b[^\W\d_]+\b")
ABLATIONS = {
    "nothing": (profile, "LEARNING_ROUNDS", profile.LEARNING_ROUNDS),
    "endings": (usage, "_estimate_endings", lambda rows, endings, size: np.ones((size, 1), "f")),
    "frames": (features, "FRAME_WEIGHT", 0),
    "the discount": (features, "DISCOUNT", 0),
    "positions (the window alone)": (features, "VIEWS", ((usage.OFFSETS, 1),)),
    "learned contexts": (profile, "LEARNING_ROUNDS", 0),
    "hub correction": (profile, "compute_hubness", lambda raw: np.ones(len(raw), "f")),
    "decline prior": (profile, "DECLINE_WEIGHT", 0),
    "count prior": (profile, "COUNT_SHRINKAGE", 0),
    "counting phrases once": (usage, "_hash_trigrams", lambda rows: _draw_hashes(len(rows))),
    "auxiliaries": (usage, "AUXILIARIES", {}),
    "demoting variants": (ranking, "demote_variants", lambda scores, terms: {}),
}
_rng = np.random.default_rng(0)


def _draw_hashes(size):
    return _rng.integers(2**64, size=size, dtype=np.uint64)


def measure_accuracy(db, corpus):
    for periods in DIRECTIONS:
        scores = analysis.evaluate(corpus, PAIRS, **periods, model=["svd", "cbow"])
        metrics = "recall_1", "recall_10", "recall_100", "mrr"
        rows = [
            [row["method"], row["model"], row["scored"]]
            + [f"{row[m]:.2f} ({row[m + '_low']:.2f}-{row[m + '_high']:.2f})" for m in metrics]
            for row in scores.to_dict("records")
        ]
        print_table([f"from {periods['base']}", "model", "queries", *metrics], rows)


def measure_ablations(db, corpus):
    rows = []
    for name, patch_arguments in ABLATIONS.items():
        delete_all_runs(db)
        with patch.object(*patch_arguments), corpusdb.connect(db.store.name) as fresh:
            scores = [
                analysis.evaluate(fresh.corpus(), PAIRS, **periods, method="profile").iloc[0]
                for periods in DIRECTIONS
            ]
        rows.append(
            [name, *(f"{s.recall_1:.2f} / {s.recall_10:.2f} / {s.mrr:.2f}" for s in scores)]
        )
    print_table(["without", f"from {NEW}", f"from {OLD}"], rows)


def print_glossary(db, corpus):
    """Print the top glossary entries for manual review, since there is no gold list."""
    delete_all_runs(db)
    entries = analysis.glossary(corpus, **DIRECTIONS[1], limit=100)
    print("Glossary:", ", ".join(entries["old"] + " > " + entries["new"]), end="\n\n")


def measure_planted_pairs(db, corpus):
    """Rename 200 random words in the later half of every third UN speech, and look for them."""
    speeches = pd.read_json(DATA_DIRECTORY / "en-un/speeches.jsonl.gz", lines=True, dtype=False)
    speeches = speeches[["id", "date", "text"]][::3].copy()
    later = speeches["date"] >= "1990"
    before, after = (
        Counter(WORD.findall(" ".join(speeches["text"][half]).lower())) for half in (~later, later)
    )
    words = sorted(word for word, count in (before & after).items() if count >= 10)
    chosen = np.random.default_rng(0).choice(words, 200, replace=False).tolist()
    names = {word: f"q{number}" for number, word in enumerate(chosen)}
    speeches.loc[later, "text"] = [
        WORD.sub(lambda word: names.get(word[0].lower(), word[0]), text)
        for text in speeches["text"][later]
    ]
    corpus = db.ingest(speeches, corpus="planted", language="en", stemmer="none").corpus
    path, periods = f"{db.store.name}.csv", {"base": "1946-1989", "target": "1990-2022"}
    pd.DataFrame(names.items(), columns=["old", "new"]).to_csv(path, index=False)
    scores = analysis.evaluate(corpus, path, **periods)
    columns = ["method", "scored", "recall_1", "recall_10", "mrr"]
    rows = scores[columns].to_numpy().tolist()
    print_table(columns, [[*row[:2], *(f"{value:.2f}" for value in row[2:])] for row in rows])
    entries = analysis.glossary(corpus, **periods, limit=0)
    hits = (entries["old"].map(names) == entries["new"]).to_numpy()
    print(f"Glossary: {hits.sum()} planted pairs found, {hits[:100].sum()} in the first 100.")


if __name__ == "__main__":
    logging.getLogger("corpusdb").setLevel(logging.ERROR)
    parts = {
        "accuracy": measure_accuracy,
        "ablation": measure_ablations,
        "glossary": print_glossary,
        "planted": measure_planted_pairs,
    }
    with open_ingested_corpus("tr-laws") as opened:
        for name in sys.argv[1:] or parts:
            parts[name](*opened)
