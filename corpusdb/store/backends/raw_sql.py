"""Builds SQL, and runs it on the driver, so that `%` and `:` in users' names stay literal."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa

_BATCH_ROW_COUNT = 2_000


def quote_name(*parts: str | None) -> str:
    """Return `parts`, without any None, as quoted identifiers joined by dots."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts if part is not None)


def quote_names(names: Iterable[str]) -> str:
    """Return `names` as a comma-separated list of quoted identifiers."""
    return ", ".join(map(quote_name, names))


def quote_text(text: str) -> str:
    """Return `text` as a standard SQL string literal."""
    return "'" + text.replace("'", "''") + "'"


def build_upsert_clause(table: sa.Table) -> str:
    """Return the ON CONFLICT clause that adds a new row's counts to the stored row of `table`."""
    sums = ", ".join(
        f'"{column.name}" = {table.name}."{column.name}" + excluded."{column.name}"'
        for column in table.c
        if not column.primary_key
    )
    return f"ON CONFLICT ({quote_names(table.primary_key.columns.keys())}) DO UPDATE SET {sums}"


def is_sqlite(connection: sa.Connection) -> bool:
    return connection.dialect.name == "sqlite"


def get_driver(connection: sa.Connection) -> Any:
    """Return the sqlite3 or psycopg connection that `connection` wraps."""
    return connection.connection.driver_connection


def execute_sql(connection: sa.Connection, statement: str, *parameters: object) -> list[Any]:
    """Run `statement` on `connection` with driver-style `parameters` and return all its rows."""
    arguments = (parameters,) if parameters else ()
    with closing(get_driver(connection).execute(statement, *arguments)) as cursor:
        return cursor.fetchall() if cursor.description else []


def fetch_column(connection: sa.Connection, query: str, *parameters: object) -> list[Any]:
    """Return the first value of each row of `query`; the arguments are those of `execute_sql`."""
    return [row[0] for row in execute_sql(connection, query, *parameters)]


@contextmanager
def stream_rows(connection: sa.Connection, query: str) -> Iterator[Iterator[Any]]:
    """Yield an iterator over the rows of `query` on `connection`, fetched in batches."""
    driver = get_driver(connection)
    with closing(driver.cursor() if is_sqlite(connection) else driver.cursor("rows")) as cursor:
        cursor.execute(query)
        yield (row for rows in iter(lambda: cursor.fetchmany(_BATCH_ROW_COUNT), []) for row in rows)


@contextmanager
def accept_invalid_text(connection: sa.Connection) -> Iterator[None]:
    """Decode invalid UTF-8 with surrogate escapes: in SQLite, one bit turns a blob into text."""
    if not is_sqlite(connection):
        yield
        return
    driver = get_driver(connection)
    factory = driver.text_factory
    driver.text_factory = partial(str, encoding="utf-8", errors="surrogateescape")
    try:
        yield
    finally:
        driver.text_factory = factory


@contextmanager
def use_savepoint(connection: sa.Connection) -> Iterator[None]:
    """Roll back only the block's statements if it raises; `connection` stays usable."""
    driver_error = connection.dialect.loaded_dbapi.Error
    execute_sql(connection, "SAVEPOINT step")
    try:
        yield
    except Exception as error:
        try:
            execute_sql(connection, "ROLLBACK TO step")
            execute_sql(connection, "RELEASE step")
        except driver_error:
            raise TransactionLostError(str(error)) from error
        raise
    execute_sql(connection, "RELEASE step")


class TransactionLostError(Exception):
    """A failure, such as a full disk or a lost connection, ended the whole transaction."""
