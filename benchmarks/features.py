"""Every query and analysis through Python, the command line and SQL, on both databases.

    python -m benchmarks.features [CORPUS...] [--sqlite-only]

A CORPUS is tr-laws, or TOKENS:DOCUMENTS for a resampled one. Queries are timed at their best of
three on an open connection, and analyses once, with no run stored. The command line's times
are of whole processes.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import corpusdb
from benchmarks.corpora import prepare_source
from benchmarks.harness import (
    delete_all_runs,
    measure_best_time,
    print_table,
    run_program,
    start_postgres,
)
from corpusdb import analysis
from corpusdb.database import Database

# A longer command is not timed again from Python: only start-up would differ.
MAX_SECONDS_TO_REPEAT = 5
PERIODS = {"base": "2000-2019", "target": "1920-1939"}
FEATURES = [
    ("freq", ["belge"], {}),
    ("freq", ["kitab*"], {}),
    ("freq", ["yürürlüğe girer"], {}),
    ("top", [], {"period": "2010s"}),
    ("top", [], {"period": "2010s", "ngram": 2}),
    ("kwic", ["belge"], {}),
    ("collocates", ["belge"], {}),
    ("keywords", [], PERIODS),
    ("divergence", [], PERIODS),
    ("correlate", ["belge", "vesika"], {}),
    ("trends", [], {}),
    ("richness", [], {}),
    ("lengths", [], {}),
    ("embed", [], {"period": "2010s"}),
    ("synonyms", ["belge"], PERIODS),
    ("glossary", [], PERIODS),
    ("drift", [], {}),
]
STATEMENTS = {
    "a word by decade": "SELECT decade, per_million FROM word_frequencies WHERE word = 'belge'",
    "a stem by year": "SELECT year, per_million FROM stem_frequencies_by_year WHERE stem = 'belge'",
    "a decade's top 100": "SELECT word, count FROM word_frequencies "
    "WHERE corpus = 'c' AND decade = 2010 ORDER BY count DESC LIMIT 100",
    "one document's tokens": "SELECT word, stem FROM tokens WHERE document_id = 7",
}


def build_arguments(name, words, options):
    return [name, *words, *(f"--{option}={value}" for option, value in options.items())]


def time_statements(db: Database):
    """Seconds for each of STATEMENTS, run directly on the driver."""
    with db.store.begin_read() as connection:
        return {
            f"SQL: {label}": measure_best_time(
                lambda query=query: connection.exec_driver_sql(query).all(), 5
            )
            for label, query in STATEMENTS.items()
        }


def time_features(location):
    """For each feature, its seconds in Python and on the command line."""
    times = {}
    for name, words, options in FEATURES:
        command = build_arguments(name, words, options)
        with corpusdb.connect(location) as db:
            corpus = db.corpus()
            if name in analysis.ANALYSES:
                function, repeats = partial(getattr(analysis, name), corpus, *words, **options), 1
            else:
                function, repeats = partial(getattr(corpus, name), *words, **options), 3
            delete_all_runs(db)
            command_seconds = run_program("corpusdb", *command, "--db", location).seconds
            delete_all_runs(db)
            python_seconds = (
                measure_best_time(function, repeats)
                if command_seconds < MAX_SECONDS_TO_REPEAT
                else None
            )
            times[f"`{' '.join(command)}`"] = python_seconds, command_seconds
    with corpusdb.connect(location) as db:
        return times | {label: (seconds, None) for label, seconds in time_statements(db).items()}


def measure_corpus(name, temp_directory, locations):
    directory, language = prepare_source(name, temp_directory)
    columns = []
    for location in locations.values():
        run_program(
            "corpusdb", "ingest", directory, "--corpus=c", "--language", language, "--db", location
        )
        columns.append(time_features(location))
    print_table(
        [
            f"{name}, ms",
            *(
                f"{backend}, {interface}"
                for backend in locations
                for interface in ("Python", "command")
            ),
        ],
        [
            [
                label,
                *(seconds and seconds * 1000 for column in columns for seconds in column[label]),
            ]
            for label in columns[0]
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["1e6:500", "1e7:1000", "1e8:5300"])
    parser.add_argument("--sqlite-only", action="store_true")
    options = parser.parse_args()
    for name in options.corpora:
        with (
            tempfile.TemporaryDirectory() as temp_directory,
            start_postgres() as create_postgres_database,
        ):
            locations = {"SQLite": Path(temp_directory, "c.db")}
            if not options.sqlite_only:
                locations["PostgreSQL"] = create_postgres_database()
            measure_corpus(name, Path(temp_directory), locations)


if __name__ == "__main__":
    main()
