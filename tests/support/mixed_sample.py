"""The contents of `mixed-0001.sqlite.gz`: several corpora, stemmers and runs in format 0001.

Version 0.1.0 wrote the sample by running this file, so it uses only that version's interface.
"""

import gzip
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import corpusdb
from corpusdb import analysis

SAMPLE_PATH = Path(__file__).parents[1] / "store" / "samples" / "mixed-0001.sqlite.gz"
TRAINING = "Kitap kalemler. " * 3 + "Şehir kaleler. " * 3
TEXTS = {
    "speeches": [(1930, TRAINING), (1940, "Vesika, belge."), (1950, "Belge belge vesika")],
    "laws": [
        (1930, "“Kitap kalemi.” Şehir kalemi, 1923'te xqzt vesika."),
        (1940, "Madde 3,5 - vesikalar belge. " * 300),
        (1950, "Belge mec-\nlis belgeler."),
        (1960, "Bak: www.belge.org vesika"),  # format 0001 has three words for the URL
        (1970, ""),
    ],
    "archive": [(1930, "Kalemler ve belgeler"), (1960, "kitap@belge.org kitap")],
    "english": [(1930, "The nations agree."), (1940, "The co-operation of nations, to-day.")],
}
# Rows of form, lemma, part of speech and features.
SENTENCES = {
    "1930.conllu": ["By-laws by-law NOUN Number=Plur", "were be AUX _", "seen see VERB _"],
    "1940.conllu": ["She she PRON _", "saw see VERB _", "2 2 NUM _", "saws saw NOUN _"],
}
# The corpus and the function of each run.
ANALYSES = {
    "words": ("laws", partial(analysis.keywords, base="1930", target="1940", unit="word")),
    "stems": ("laws", partial(analysis.richness, period="1930-1959")),
    "vectors": ("laws", partial(analysis.embed, period="1940", dimensions=2, min_count=1)),
    "query word": (
        "laws",
        partial(analysis.correlate, a="vesikalar", b="belge", unit="stem", period="1930-1959"),
    ),
    "two corpora": (
        "speeches",
        partial(analysis.keywords, target="1930", base="1930", base_corpus="archive", unit="stem"),
    ),
    "changed words": ("laws", analysis.lengths),
    "changed in the other corpus": (
        "speeches",
        partial(analysis.keywords, target="1930", base="1960", base_corpus="archive", unit="stem"),
    ),
    "changed phrase": (
        "laws",
        partial(analysis.correlate, a="madde vesikalar", b="belge", period="1930-1959"),
    ),
}


def write_annotated_files(directory):
    for name, rows in SENTENCES.items():
        lines = [
            f"{number}\t{form}\t{lemma}\t{pos}\t_\t{features}\t0\troot\t_\t_\n"
            for number, (form, lemma, pos, features) in enumerate(map(str.split, rows), 1)
        ]
        (directory / name).write_text("".join(lines))
    return [directory / name for name in SENTENCES]


def ingest_corpora(db, directory):
    """Ingest every corpus into `db`; the input files are written to `directory`."""
    for name, texts in TEXTS.items():
        frame = pd.DataFrame(texts, columns=["date", "text"])
        frame = frame.assign(id=[f"{name} {year}" for year, _ in texts], title="Ç", kind=name)
        db.ingest(frame, corpus=name, language="en" if name == "english" else "tr")
    (directory / "overrides.csv").write_text("word,stem\nxqzt,su\n")
    db.corpus("laws").stem("bigram", train_on="speeches", overrides=directory / "overrides.csv")
    db.ingest(*write_annotated_files(directory), corpus="given", language="en", stemmer="given")


def write_sample():
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "sample.db")
        with corpusdb.connect(path) as db:
            ingest_corpora(db, Path(directory))
            for name, run_analysis in ANALYSES.values():
                run_analysis(db.corpus(name))
            db.index()
        SAMPLE_PATH.write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    write_sample()
