"""Storing, finding and deleting runs."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa

from corpusdb.periods import Period
from corpusdb.store import bulk
from corpusdb.store.backends import Values
from corpusdb.store.schema import (
    run_files,
    run_inputs,
    run_records,
    runs_view,
    year_sizes,
)
from corpusdb.store.tables import result_tables
from corpusdb.store.vector_checksums import VECTOR_TABLE_NAME, save_vector_checksum

if TYPE_CHECKING:
    from corpusdb.query.selection import Selection


class RunInput(NamedTuple):
    """The state of one period of one corpus, which the `runs` view compares with the current."""

    corpus_id: int
    first_year: int
    last_year: int
    digest: int
    stem_digest: int | None


def describe_input(selection: Selection, stems: bool) -> RunInput:
    """Return the state of `selection`'s period, with the corpus's stem digest if `stems`."""
    corpus, period = selection.corpus, selection.period
    digest = read_period_digest(selection.connection, corpus.id, period)
    stem_digest = corpus.stem_digest if stems else None
    return RunInput(corpus.id, period.first, period.last, digest, stem_digest)


def read_period_digest(connection: sa.Connection, corpus_id: int, period: Period) -> int:
    digests = sa.select(year_sizes.c.digest).where(
        year_sizes.c.corpus_id == corpus_id, year_sizes.c.year.between(period.first, period.last)
    )
    return sum(connection.scalars(digests))


def hash_input_file(path: str) -> str | None:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def find_run(connection: sa.Connection, fingerprint: str) -> sa.Row[Any, Any, Any] | None:
    """Return the id, notices and stale flag of the run with `fingerprint`, if there is one."""
    query = sa.select(run_records.c.id, run_records.c.notices, runs_view.c.stale).where(
        run_records.c.fingerprint == fingerprint, runs_view.c.id == run_records.c.id
    )
    return connection.execute(query).first()


def reinstate_run(connection: sa.Connection, run_id: int, query_stems: Mapping[str, str]) -> None:
    """Clear the stale flags of a run whose fingerprint matches the current input."""
    flags = {"outdated": False, "query_stems_changed": False}
    update = run_records.update().filter_by(id=run_id)
    connection.execute(update.values(query_stems=query_stems, **flags))


def run_exists(connection: sa.Connection, run_id: int) -> bool:
    return connection.scalar(sa.select(run_records.c.id).filter_by(id=run_id)) is not None


def save_run(
    connection: sa.Connection,
    record: Mapping[str, Any],
    inputs: Sequence[RunInput],
    files: Mapping[str, str | None],
    results: Mapping[sa.Table, Iterable[Values]],
) -> int:
    """Insert a run with its `inputs`, `files` and `results`, and return its id."""
    run_id = bulk.reserve_ids(connection, "last_run_id", 1)
    connection.execute(
        run_records.update()
        .filter_by(request_digest=record["request_digest"])
        .where(run_records.c.version != record["version"])
        .values(outdated=True)
    )
    generated = {"id": run_id, "finished_at": datetime.now(UTC), "outdated": False}
    connection.execute(run_records.insert(), {**record, **generated})
    input_rows = [{"run_id": run_id, **run_input._asdict()} for run_input in inputs]
    connection.execute(run_inputs.insert(), input_rows)
    for path, digest in files.items():
        connection.execute(run_files.insert(), {"run_id": run_id, "path": path, "digest": digest})
    for table, batches in results.items():
        for values in batches:
            bulk.insert_rows(connection, table, values, {"run_id": run_id})
        if table.name == VECTOR_TABLE_NAME:
            save_vector_checksum(connection, run_id)
    if files:
        flag_outdated(connection, find_runs_with_changed_files(connection))
    return run_id


def list_runs(connection: sa.Connection) -> list[dict[str, Any]]:
    """Return the rows of the `runs` view, also marking as stale those with changed input files."""
    changed = find_runs_with_changed_files(connection)
    rows = connection.execute(sa.select(runs_view).order_by(runs_view.c.id)).mappings()
    return [{**row, "stale": bool(row["stale"]) or row["id"] in changed} for row in rows]


def find_runs_with_changed_files(connection: sa.Connection) -> list[int]:
    """Return the ids of the runs with a changed input file; an unreadable file is ignored."""
    rows = connection.execute(run_files.select()).all()
    digests = {path: hash_input_file(path) for path in {row.path for row in rows}}
    return [row.run_id for row in rows if digests[row.path] not in (None, row.digest)]


def flag_outdated(connection: sa.Connection, ids: Sequence[int]) -> None:
    update = run_records.update().where(bulk.build_in_clause(run_records.c.id, ids))
    connection.execute(update.values(outdated=True))


def find_dependent_runs(connection: sa.Connection, corpus_id: int) -> list[int]:
    return list(connection.scalars(sa.select(run_inputs.c.run_id).filter_by(corpus_id=corpus_id)))


def delete_runs(connection: sa.Connection, ids: Sequence[int]) -> None:
    for table in [*result_tables(), run_inputs, run_files]:
        connection.execute(table.delete().where(bulk.build_in_clause(table.c.run_id, ids)))
    connection.execute(run_records.delete().where(bulk.build_in_clause(run_records.c.id, ids)))
