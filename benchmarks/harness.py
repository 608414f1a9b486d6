"""Timing, corpus and output helpers for the benchmarks."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import corpusdb
from corpusdb.database import Database

DATA_DIRECTORY = Path(
    os.environ.get("CORPUSDB_DATA", Path(__file__).parent / "../../shared/data")
).resolve()
if not DATA_DIRECTORY.is_dir():
    raise SystemExit(f"Skipped: no real corpora at {DATA_DIRECTORY}. Set CORPUSDB_DATA.")


def measure_best_time(function, repeats=3, before=lambda: None):
    """The shortest wall time in seconds; `before` runs untimed before each repetition."""
    times = []
    for _ in range(repeats):
        before()
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def open_ingested_corpus(name, **options):
    """Ingest the corpus `name` into a temporary SQLite file; yield the database and corpus."""
    sheet = DATA_DIRECTORY / name / "metadata.csv"
    with (
        tempfile.TemporaryDirectory() as directory,
        corpusdb.connect(Path(directory, "corpus.db")) as db,
    ):
        options = {"metadata": sheet if sheet.exists() else None, **options}
        yield db, db.ingest(DATA_DIRECTORY / name, corpus=name, language=name[:2], **options).corpus


def delete_all_runs(db: Database):
    """Delete every run, so that an analysis is computed and not loaded."""
    from corpusdb.runs.storage import delete_runs

    with db.store.begin_write() as connection:
        delete_runs(connection, db.sql("select id from runs")["id"].tolist())


def print_table(header, rows):
    def format_cell(value):
        if isinstance(value, float):
            return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else str(value or "")

    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(format_cell, row))} |", flush=True)
    print()


class ResourceUsage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run_program(*arguments, python=sys.executable):
    """Run `python -m ARGUMENTS`, and return the ResourceUsage of the process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [python, "-m", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{arguments} failed: {errors.read().decode()[-2000:]}")
    return ResourceUsage(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


@contextmanager
def start_postgres():
    """Start a temporary server with default settings; yield a database factory."""
    from tests.support.postgres import Cluster

    with Cluster(settings=()) as cluster, cluster.scratch_databases() as create:
        yield create
