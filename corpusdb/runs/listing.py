"""Stored runs: listing, reading and deleting them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd
import sqlalchemy as sa

from corpusdb.errors import CorpusError, suggest_similar
from corpusdb.progress import emit_notice
from corpusdb.runs import frames
from corpusdb.runs.storage import delete_runs, list_runs
from corpusdb.store.connection import Store
from corpusdb.store.corpora import get_corpus
from corpusdb.store.schema import run_records
from corpusdb.store.tables import complete_metadata, result_tables
from corpusdb.store.vacuum import request_vacuum, run_pending_vacuum

_COLUMN_DTYPES = {
    "id": "int64",
    "corpus": "str",
    "analysis": "str",
    "parameters": object,
    "version": "str",
    "finished_at": "datetime64[s, UTC]",
    "stale": bool,
}


@dataclass(frozen=True)
class StoredRun:
    """A run's record. Its methods are valid while the snapshot of `connection` lasts."""

    connection: sa.Connection
    id: int
    corpus: str
    analysis: str
    parameters: dict[str, Any]
    version: str
    finished_at: datetime
    stale: bool

    def read_notices(self) -> list[str]:
        query = sa.select(run_records.c.notices).filter_by(id=self.id)
        return list(self.connection.execute(query).scalar_one())

    def count_rows(self) -> dict[str, int]:
        """Return the row count of each table in which the run has rows, the main table first."""
        subqueries = []
        for table in result_tables():
            row_count = sa.select(sa.func.max(table.c.row_index) + 1)
            subqueries.append(row_count.where(table.c.run_id == self.id).label(table.name))
        counts = self.connection.execute(sa.select(*subqueries)).mappings().one()
        return {name: counts[name] for name in complete_metadata().tables if counts.get(name)}

    def resolve_table_name(self, name: str | None) -> str | None:
        """Validate `name`; None selects the main table, or gives None if the run has no rows."""
        names = list(self.count_rows())
        if name is not None and name not in names:
            raise CorpusError(
                f"Run {self.id} has no rows in {name!r}. "
                f"Its tables: {', '.join(names) or 'none'}.{suggest_similar(name, names)}"
            )
        return name or next(iter(names), None)

    def read_table(self, name: str, limit: int = 0) -> pd.DataFrame:
        return frames.read_result(self.connection, complete_metadata().tables[name], self.id, limit)

    def warn_if_stale(self) -> None:
        if self.stale:
            emit_notice(f"Run {self.id} is stale: its input has changed.")


def load_runs(
    connection: sa.Connection,
    ids: Sequence[int] = (),
    corpus: str | None = None,
    analysis: str | None = None,
) -> list[StoredRun]:
    """Load the runs with `ids`, in that order, or else all runs, oldest first."""
    if corpus is not None:
        corpus = get_corpus(connection, corpus).name
    runs = {
        row["id"]: StoredRun(connection, **row)
        for row in list_runs(connection)
        if corpus in (None, row["corpus"]) and analysis in (None, row["analysis"])
    }
    for run_id in ids:
        if run_id not in runs:
            kind, scope = f"{analysis} " if analysis else "", f" of {corpus}" if corpus else ""
            raise CorpusError(f"There is no {kind}run {run_id}{scope}: `corpusdb runs` lists them.")
    if analysis is not None and not runs:
        names = sorted(connection.scalars(sa.select(run_records.c.analysis).distinct()))
        others = [name for name in names if name != analysis]
        emit_notice(f"No run of {analysis!r} is stored.{suggest_similar(analysis, others)}")
    return [runs[run_id] for run_id in ids or runs]


def tabulate_runs(runs: Iterable[StoredRun]) -> pd.DataFrame:
    rows = [[getattr(run, name) for name in _COLUMN_DTYPES] for run in runs]
    return pd.DataFrame(rows, columns=list(_COLUMN_DTYPES)).astype(_COLUMN_DTYPES)


def show_run(run: StoredRun, table: str | None, limit: int) -> pd.DataFrame:
    name = run.resolve_table_name(table)
    frame = run.read_table(name, limit) if name else pd.DataFrame()
    for message in run.read_notices():
        emit_notice(message)
    run.warn_if_stale()
    frame.attrs.update(run_id=run.id, table=name, tables=run.count_rows())
    return frame


def remove_runs(
    store: Store, ids: Sequence[int], corpus: str | None, analysis: str | None
) -> pd.DataFrame:
    """Delete the runs with `ids`, or the stale runs if it is empty; return the deleted runs."""
    with store.begin_write() as connection:
        runs = load_runs(connection, list(dict.fromkeys(ids)), corpus, analysis)
        deleted = [run for run in runs if ids or run.stale]
        delete_runs(connection, [run.id for run in deleted])
        if deleted:
            request_vacuum(connection)
    run_pending_vacuum(store)
    return tabulate_runs(deleted)
