"""Writes the sample database of the current format, which every later release must open.

Run `python tests/support/sample.py`. Once a format is released, its sample must stay as it is.
"""

import gzip
import tempfile
from pathlib import Path

import pandas as pd

import corpusdb
from corpusdb import analysis
from corpusdb.store.versions import list_revisions

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "store" / "samples"
DOCUMENTS = pd.DataFrame(
    [
        ("a", "1931-02-17", "Vesika vesikalar vesika. Konya’dan belge.", "law"),
        ("b", "1945", "Vesika, belge ve mec-\nlis.", "speech"),
        ("c", "1958-05", "su ev " * 600 + "vesika belge belge", "law"),
        ("d", "1962", "Belge belge belge vesika.", "law"),
        ("e", "1970", "...", "law"),
    ],
    columns=["id", "date", "text", "kind"],
)


def write_sample():
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "sample.db")
        with corpusdb.connect(path) as db:
            corpus = db.ingest(DOCUMENTS[:2], corpus="sample", language="tr").corpus
            analysis.lengths(corpus)  # stale after the next line
            db.ingest(DOCUMENTS)
            analysis.richness(corpus, by="document")
            analysis.correlate(corpus, "vesika", "belge")
        SAMPLE_DIRECTORY.mkdir(exist_ok=True)
        sample = SAMPLE_DIRECTORY / f"format-{list_revisions()[-1]}.sqlite.gz"
        sample.write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    write_sample()
