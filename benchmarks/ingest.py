"""Ingest as a whole process, beside DuckDB, SQLite's FTS5 and conc.

    python -m benchmarks.ingest [CORPUS...]

A CORPUS is a name in the data directory, or TOKENS:DOCUMENTS (1e8:5300) for a resampled one.
conc pins its own libraries, so name the Python of an environment that has it in CONC_PYTHON.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import corpusdb
from benchmarks.corpora import generate_in_subprocess, prepare_source
from benchmarks.harness import print_table, run_program, start_postgres
from benchmarks.peers.rows import read_rows

# Longer runs are timed once.
MAX_TOKENS_TO_REPEAT = 30_000_000
MAX_TOKENS_FOR_CONC = 11_000_000


def run_ingest(database, directory, language, *options):
    return run_program(
        "corpusdb",
        "ingest",
        directory,
        "--db",
        database,
        "--corpus=c",
        "--language",
        language,
        *options,
    )


def measure_corpus(name, temp_directory, create_postgres_database):
    directory, language = prepare_source(name, temp_directory)
    file, usages, sizes = temp_directory / "out" / "c.db", {}, {}

    def record_usage(label, function, repeats):
        samples = []
        for _ in range(repeats):
            shutil.rmtree(file.parent, ignore_errors=True)
            file.parent.mkdir()
            samples.append(function())
        usages[label] = min(samples)
        sizes[label] = file.stat().st_size if file.is_file() else None

    record_usage("default stems", lambda: run_ingest(file, directory, language), 1)
    with corpusdb.connect(file) as db:
        tokens, documents = db.info()[["token_count", "document_count"]].sum().tolist()
    repeats = 3 if tokens < MAX_TOKENS_TO_REPEAT else 1
    if repeats > 1:
        record_usage("default stems", lambda: run_ingest(file, directory, language), repeats)
    elif language == "tr":
        extra_directory = generate_in_subprocess(
            temp_directory / "more", tokens // 100, documents // 100, 2019
        )
        usages["adding 1%"] = run_ingest(file, extra_directory, language)
    record_usage(
        "no stems", lambda: run_ingest(file, directory, language, "--stemmer=none"), repeats
    )
    record_usage(
        "PostgreSQL",
        lambda: run_ingest(create_postgres_database(), directory, language, "--stemmer=none"),
        1,
    )
    for label, peer, *options in (
        ("DuckDB", "duckdb"),
        ("DuckDB, all our counts", "duckdb", "full"),
        ("FTS5", "fts5"),
    ):
        command = f"benchmarks.peers.{peer}_ingest", file, directory, *options
        record_usage(label, lambda command=command: run_program(*command), repeats)
    if (conc := os.environ.get("CONC_PYTHON")) and tokens < MAX_TOKENS_FOR_CONC:
        record_usage(
            "conc",
            lambda: run_program("benchmarks.peers.conc_ingest", file, directory, python=conc),
            1,
        )

    text_bytes = sum(len(row["text"].encode()) for row in read_rows(directory))
    return {
        "tokens": tokens,
        "documents": documents,
        **{f"{label}, s": usage.seconds for label, usage in usages.items()},
        "DuckDB / no stems": usages["DuckDB"].seconds / usages["no stems"].seconds,
        "peak MB, default stems": usages["default stems"].peak_megabytes,
        "peak MB, DuckDB": usages["DuckDB"].peak_megabytes,
        "file / text, default stems": sizes["default stems"] / text_bytes,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["tr-laws", "en-un", "tr-parliament"])
    options = parser.parse_args()
    columns = []
    for name in options.corpora:
        with (
            tempfile.TemporaryDirectory() as temp_directory,
            start_postgres() as create_postgres_database,
        ):
            columns.append(measure_corpus(name, Path(temp_directory), create_postgres_database))
    labels = dict.fromkeys(label for column in columns for label in column)
    rows = [[label, *(column.get(label) for column in columns)] for label in labels]
    print_table(["", *options.corpora], rows)


if __name__ == "__main__":
    main()
