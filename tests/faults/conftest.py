"""Operations for fault injection, each with its tables before and after a fault-free run."""

import shutil
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from support.children import start_command
from support.corpora import generate_documents, ingest_literals, query_rows, write_json_lines
from support.fault_injection import (
    THOROUGH_FAULT_COUNT,
    print_steps,
    sample_fault_points,
    schedule_fault,
)
from support.states import assert_consistent, read_state, use_small_transactions

import corpusdb
from corpusdb import analysis
from corpusdb.errors import MissingDatabaseError

OPERATIONS = "create", "ingest", "replace", "remove", "stem", "index", "analyse"
_YEARS = 1931, 1932, 1945, 1958
_totals = Counter()


def pytest_terminal_summary(terminalreporter):
    for labels, count in sorted(_totals.items()) if THOROUGH_FAULT_COUNT else ():
        terminalreporter.line(f"{', '.join(labels)}: {count}")


def _build_documents(count, seed=0, prefix="d"):
    """Use few distinct years, because each one slows `check`."""
    documents = generate_documents(count, seed, prefix=prefix)
    return [
        document | {"date": _YEARS[(n + seed) % len(_YEARS)]}
        for n, document in enumerate(documents)
    ]


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs")
    with corpusdb.connect(directory / "start.db") as db:
        ingest_literals(db, _build_documents(12))
    # Forked children then find every module and kernel loaded.
    with corpusdb.connect(directory / "warm.db") as db:
        corpus = ingest_literals(db, generate_documents(200)).corpus
        corpus.stem("bigram")
        analysis.correlate(corpus, "belge", "vesika")
    write_json_lines(directory / "new.jsonl", _build_documents(12, seed=1, prefix="new"))
    write_json_lines(directory / "changed.jsonl", _build_documents(10, seed=2))
    return directory


@pytest.fixture(autouse=True)
def _small_transactions():
    with use_small_transactions():
        yield


@pytest.fixture(params=OPERATIONS)
def operation(request, inputs):
    ingest = ["ingest", "--corpus", "c", "--language", "tr"]
    arguments = {
        "create": [*ingest, inputs / "new.jsonl"],
        "ingest": [*ingest, inputs / "new.jsonl"],
        "replace": [*ingest, inputs / "changed.jsonl", "--replace"],
        "remove": ["remove", "d1", "d2", "d7"],
        "stem": ["stem", "--method", "bigram"],
        "index": ["index"],
        "analyse": ["correlate", "belge", "vesika"],
    }
    initial_database = None if request.param == "create" else inputs / "start.db"
    return Operation(request.param, arguments[request.param], initial_database)


@dataclass
class Operation:
    name: str
    arguments: list
    initial_database: Path | None

    def prepare_database(self, location):
        if self.initial_database and location.startswith("postgresql"):
            with corpusdb.connect(self.initial_database) as source:
                source.copy(location)
        elif self.initial_database:
            shutil.copy(self.initial_database, location)
        return location

    def run(self, location, before=lambda: None):
        return start_command(*self.arguments, "--db", location, before=before)

    def run_baseline(self, location, before=lambda: None):
        self.before = (
            _read_tables(self.prepare_database(location))
            if self.initial_database
            else {"texts": set()}
        )
        child = self.run(location, before).assert_success()
        self.after = _read_tables(location)
        assert self.before != self.after
        return child

    def inject_faults(self, new_location, fault, action, count=1, repair=lambda: None):
        """Run with `action` at `count` points, assert recovery, and return the failed children."""
        baseline, stopped = self.run_baseline(new_location(), print_steps), []
        for fault_point in sample_fault_points(
            baseline, THOROUGH_FAULT_COUNT or count, f"{self.name} {fault}"
        ):
            location = self.prepare_database(new_location())
            child = self.run(
                location, schedule_fault(*fault_point, partial(action, location))
            ).wait_for_exit()
            repair()
            self.assert_recovers(location)
            stopped += [child] * bool(child.status)
            dialect = "PostgreSQL" if location.startswith("postgresql") else "SQLite"
            _totals[fault, dialect, "stopped, recovered" if child.status else "too late"] += 1
        assert stopped or not THOROUGH_FAULT_COUNT
        return stopped

    def assert_recovers(self, location):
        """Assert that no partial change is stored, and that a second run completes it."""
        try:
            tables = _read_tables(location)
        except MissingDatabaseError:
            assert self.name == "create"
        else:
            if self.arguments[0] == "ingest":
                assert tables["texts"] <= self.before["texts"] | self.after["texts"]
                assert {text[0] for text in self.before["texts"]} <= {t[0] for t in tables["texts"]}
            else:
                assert tables in (self.before, self.after)
            if self.name == "remove" and tables == self.after:
                return
        self.run(location).assert_success()
        assert _read_tables(location) == self.after


def _read_tables(location):
    with corpusdb.connect(location, create=False) as db:
        assert_consistent(db)
        tables = read_state(db)
        for name in ("settings", "correlations", "correlation_series"):
            tables[name] = sorted(query_rows(db, f"SELECT * FROM {name}"))
        tables["runs"] = query_rows(db, "SELECT analysis, stale FROM runs")
    tokens = sorted(tables["tokens"].elements())
    tables["texts"] = {
        (name, date, tuple(token[3] for token in tokens if token[1] == name))
        for _, name, date, *_ in tables["documents"]
    }
    return tables
