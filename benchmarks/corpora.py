"""Turkish corpora of any size, resampled from the real ones.

Each document is a few segments of real text from about the same period, under a new date
between 1920 and 2019. One letter in 500 is replaced, like an OCR error, so the vocabulary
keeps growing. The result is a JSON Lines file per year.

    python -m benchmarks.corpora DIRECTORY TOKENS DOCUMENTS [YEAR]

With a YEAR, it makes other documents, all of that year, to add to such a corpus.
"""

import sys
from pathlib import Path

import numpy as np
import orjson

from benchmarks.harness import DATA_DIRECTORY, run_program
from benchmarks.peers.rows import read_rows

YEARS = range(1920, 2020)
BYTES_PER_TOKEN = 8.87
OCR_ERROR_RATE = 0.002
SEGMENT_BYTES = 20_000
LETTERS = np.frombuffer(b"abcdefghijklmnoprstuvyz", np.uint8)


def read_source_text():
    """All of tr-laws, then tr-parliament, in date order, escaped for JSON."""
    rows = [*read_rows(DATA_DIRECTORY / "tr-laws"), *read_rows(DATA_DIRECTORY / "tr-parliament")]
    escaped = (orjson.dumps(row["text"])[1:-1] for row in rows)
    # Without \u escapes, any byte after a backslash is the whole of an escape.
    return b" ".join(text.replace(b"\\u", b" ") for text in escaped if b"\\\\" not in text)


def add_ocr_errors(text, rng):
    noisy = np.frombuffer(text, np.uint8).copy()
    indexes = rng.integers(1, len(noisy), int(len(noisy) * OCR_ERROR_RATE / 0.7))
    indexes = indexes[np.isin(noisy[indexes], LETTERS) & (noisy[indexes - 1] != ord("\\"))]
    noisy[indexes] = rng.choice(LETTERS, len(indexes))
    return noisy.tobytes()


def generate_corpus(directory, token_count, document_count, only_year=None):
    seed, years = (only_year, [only_year]) if only_year else (0, YEARS)
    directory.mkdir(parents=True, exist_ok=True)
    text, rng = read_source_text(), np.random.default_rng(seed)
    document_bytes = int(token_count / document_count * BYTES_PER_TOKEN)
    segment_count = -(-document_bytes // SEGMENT_BYTES)
    for year, numbers in zip(years, np.array_split(range(document_count), len(years)), strict=True):
        # A window of two fifths of the real text slides through it over the century.
        window = (year - YEARS.start) / len(YEARS) * 0.6 + rng.random(
            (len(numbers), segment_count)
        ) * 0.39
        texts = [
            b"".join(
                text[
                    text.index(b" ", start) : text.index(
                        b" ", start + document_bytes // segment_count
                    )
                ]
                for start in starts
            )
            for starts in (window * len(text)).astype(int).tolist()
        ]
        noisy = add_ocr_errors(b"\0".join(texts) + b"\0 ", rng).split(b"\0")
        (directory / f"{year}.jsonl").write_bytes(
            b"".join(
                b'{"id":"%d-%d","date":"%d","text":"%b"}\n' % (seed, number, year, body)
                for number, body in zip(numbers.tolist(), noisy, strict=False)
            )
        )


def prepare_source(name, temp_directory):
    """The files and language of a real corpus, or of a new one for TOKENS:DOCUMENTS."""
    if ":" not in name:
        return DATA_DIRECTORY / name, name[:2]
    return generate_in_subprocess(temp_directory / "corpus", *name.split(":")), "tr"


def generate_in_subprocess(directory, token_count, document_count, *year):
    """Generate in a subprocess, since a child's peak memory starts at its parent's."""
    run_program("benchmarks.corpora", directory, token_count, document_count, *year)
    return directory


if __name__ == "__main__":
    generate_corpus(Path(sys.argv[1]), *(int(float(number)) for number in sys.argv[2:]))
