"""Implements `Backend` for SQLite."""

import math
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.progress import log_status
from corpusdb.store.backends import Constants, Values
from corpusdb.store.backends.raw_sql import (
    build_upsert_clause,
    execute_sql,
    get_driver,
    quote_names,
)
from corpusdb.store.backends.sqlite import files

NAMED_PARAMETER_STYLE = "named"
_MIN_VERSION = 3, 35  # for RETURNING
_PAGE_SIZE = 16384  # holds four full segments
_RETRY_INTERVAL_SECONDS = 0.05
# The log restarts only after a checkpoint that no transaction overlaps, so it needs a limit.
_DEFAULT_LOG_PAGES, _MAX_LOG_PAGES = 1000, (1 << 30) // _PAGE_SIZE
# A multi-row statement is five times as fast as a statement per row, and waits for the GIL once.
_ROWS_PER_STATEMENT = 4096


def create_engine(url: sa.URL, read_only: bool) -> sa.Engine:
    if sqlite3.sqlite_version_info < _MIN_VERSION:
        raise CorpusError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and corpusdb needs "
            f"{'.'.join(map(str, _MIN_VERSION))}: install a newer Python, or use PostgreSQL."
        )
    return sa.create_engine(
        url,
        creator=lambda: files.open_file(Path(str(url.database)), read_only),
        poolclass=sa.QueuePool,
        max_overflow=-1,
        pool_use_lifo=True,
        hide_parameters=True,
    )


def get_path(engine: sa.Engine) -> Path:
    return Path(str(engine.url.database))


def ensure_database(engine: sa.Engine, create: bool) -> bool:
    path = get_path(engine)
    try:
        path.stat()
    except FileNotFoundError:
        if create:
            _prepare_new_file(path)
        return create
    except OSError as error:
        raise CorpusError(f"Cannot open {path}: {error.strerror}.") from None
    return True


def _prepare_new_file(path: Path) -> None:
    if not path.parent.is_dir():
        raise CorpusError(f"Cannot create {path}: there is no directory {path.parent}.") from None
    # A process that holds a deleted database keeps its sidecars locked, and SQLite would apply
    # them to the new file. They are listed first, so that none belongs to a concurrent creator.
    sidecars = files.list_sidecars(path)
    if not path.exists():
        for sidecar in sidecars:
            sidecar.unlink(missing_ok=True)


def open_connection(engine: sa.Engine) -> sa.Connection:
    return _retry_while_busy(engine.connect)


def is_writable(connection: sa.Connection) -> bool:
    return files.is_file_writable(get_path(connection.engine))


def read_immutable_state(engine: sa.Engine) -> tuple[int, int] | None:
    return files.stat_immutable_file(get_path(engine))


def has_user_views(connection: sa.Connection) -> bool:
    return bool(sa.inspect(connection).get_view_names())


def configure_database(connection: sa.Connection) -> None:
    script = f"PRAGMA page_size = {_PAGE_SIZE}; PRAGMA journal_mode = WAL"
    _retry_while_busy(lambda: get_driver(connection).executescript(script))


def is_configured(connection: sa.Connection) -> bool:
    """A file restored from a dump is not in WAL mode, so its readers would block its writer."""
    return connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def begin_read(connection: sa.Connection) -> None:
    get_driver(connection).execute("BEGIN")  # the pool rolls it back


def try_begin_write(connection: sa.Connection, is_durable: bool = True) -> bool:
    # With NORMAL, a power failure can undo the latest commits, though not damage the file.
    get_driver(connection).execute(f"PRAGMA synchronous = {'FULL' if is_durable else 'NORMAL'}")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    except sa.exc.OperationalError as error:
        if not _is_busy(error):
            raise
        return False
    get_driver(connection).execute(f"PRAGMA wal_autocheckpoint = {_DEFAULT_LOG_PAGES}")
    return True


def defer_checkpoint(connection: sa.Connection) -> None:
    get_driver(connection).execute(f"PRAGMA wal_autocheckpoint = {_MAX_LOG_PAGES}")


def run_checkpoint(engine: sa.Engine) -> None:
    with engine.connect() as connection:
        get_driver(connection).execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def truncate_log(engine: sa.Engine) -> None:
    # A non-empty log would be replayed onto any file that replaces the database.
    with suppress(sqlite3.Error, sa.exc.DBAPIError), engine.connect() as connection:
        driver = get_driver(connection)
        driver.execute("PRAGMA busy_timeout = 0")
        try:
            driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        finally:
            driver.execute(f"PRAGMA busy_timeout = {1000 * files.BUSY_TIMEOUT_SECONDS}")


def run_vacuum(connection: sa.Connection) -> None:
    driver = get_driver(connection)
    _retry_while_busy(lambda: driver.execute("VACUUM"))
    cursor = _retry_while_busy(lambda: driver.execute("PRAGMA wal_checkpoint(TRUNCATE)"))
    is_blocked, *_ = cursor.fetchone()
    if is_blocked:
        raise CorpusError("Another transaction is still reading an earlier snapshot.")


def read_vacuum_request(connection: sa.Connection) -> int:
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


def write_vacuum_request(connection: sa.Connection, request_id: int) -> None:
    connection.exec_driver_sql(f"PRAGMA user_version = {request_id}")


def list_file_errors(connection: sa.Connection) -> list[str]:
    messages = connection.scalars(sa.text("PRAGMA integrity_check(5)"))
    return [message for message in messages if message != "ok"]


def fetch_by_keys(
    connection: sa.Connection, table: str, columns: str, first: str, second: str, keys: str
) -> list[Any]:
    # CROSS JOIN fixes the order of the loops, and so of the rows.
    query = (
        f"SELECT k.key, {columns} FROM json_each(?) k CROSS JOIN {table} "
        f"WHERE {first} = k.value >> 32 AND {second} = k.value & 0xFFFFFFFF"
    )
    return execute_sql(connection, query, keys)


def insert_rows(
    connection: sa.Connection,
    table: sa.Table,
    constants: Constants,
    values: Values,
    on_conflict: str = "",
) -> None:
    driver, columns, width = get_driver(connection), list(values.values()), len(values)
    row, prefix = f"({','.join('?' * width)})", [int(value) for value in constants.values()]
    max_variables = driver.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) - len(prefix)
    max_rows = min(_ROWS_PER_STATEMENT, max_variables // width)
    start, total = 0, len(columns[0])
    while start < total:
        # Powers of four keep the number of distinct statements, each parsed once, small.
        row_count = 1 << (min(max_rows, total - start).bit_length() - 1) // 2 * 2
        parameters: list[Any] = prefix + [None] * (row_count * width)
        for index, column in enumerate(columns):
            part = column[start : start + row_count]
            part = part.tolist() if isinstance(part, np.ndarray) else part
            parameters[len(prefix) + index :: width] = part
        # OR FAIL avoids a statement journal; any error ends the transaction anyway.
        driver.execute(
            f"INSERT OR FAIL INTO {table.name} ({quote_names([*constants, *values])}) "
            f"SELECT {'?,' * len(prefix)} * FROM (VALUES {(row + ',') * (row_count - 1)}{row}) "
            f"WHERE true {on_conflict}",
            parameters,
        )
        start += row_count


def upsert_counts(
    connection: sa.Connection, table: sa.Table, constants: Constants, values: Values
) -> None:
    insert_rows(connection, table, constants, values, build_upsert_clause(table))


def refresh_statistics(connection: sa.Connection) -> None:
    """The migration gives SQLite fixed statistics, which suit any size."""


def replace_view(connection: sa.Connection, name: str, query: str) -> None:
    connection.exec_driver_sql(f"DROP VIEW {name}")
    connection.exec_driver_sql(f"CREATE VIEW {name} AS {query}")


def render_in_clause(column: str, json_array: str, is_text: bool) -> str:
    return f"{column} IN (SELECT value FROM json_each({json_array}))"


def _is_busy(error: Exception) -> bool:
    error_code: int = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    return error_code & 0xFF == sqlite3.SQLITE_BUSY


def _retry_while_busy[Result](action: Callable[[], Result]) -> Result:
    """SQLite locks the whole file while a process initialises, recovers or closes it."""
    report_time = time.monotonic() + 1
    while True:
        try:
            return action()
        except (sa.exc.OperationalError, sqlite3.OperationalError) as error:
            if not _is_busy(error):
                raise
        if time.monotonic() > report_time:
            log_status("Waiting for another program to unlock the database.")
            report_time = math.inf
        time.sleep(_RETRY_INTERVAL_SECONDS)
