"""A corpus built by conc. It requires a spaCy model, of which it uses only the tokeniser."""

import csv
import sys
from pathlib import Path

import spacy
from conc.corpus import Corpus

from benchmarks.peers.rows import read_rows

target, directory = Path(sys.argv[1]), sys.argv[2]
target.mkdir()
tokeniser = spacy.blank("en")
for unused in "parser", "ner", "lemmatizer", "tagger", "senter", "tok2vec", "attribute_ruler":
    tokeniser.add_pipe("sentencizer", name=unused)
tokeniser.to_disk(target / "model")
with (target / "rows.csv").open("w", newline="", encoding="utf-8") as file:
    rows = ((row["date"], row["text"]) for row in read_rows(directory) if row["text"])
    csv.writer(file).writerows([("date", "text"), *rows])
Corpus("peer").build_from_csv(
    str(target / "rows.csv"), f"{target}/", metadata_columns=["date"], model=str(target / "model")
)
