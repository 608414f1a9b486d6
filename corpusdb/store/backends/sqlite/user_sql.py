"""Implements `UserSql` for SQLite, with an authorizer that permits only reading."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

import sqlalchemy as sa

from corpusdb.store.backends import Cursor, Untyped
from corpusdb.store.backends.sqlite.backend import get_path
from corpusdb.store.backends.sqlite.files import open_file

_MAX_VALUE_BYTES = 1_000_000
_MAX_COLUMN_COUNT = 200
_INSTRUCTIONS_PER_CHECK = 1_000
_READ_ACTIONS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_SCHEMA_PRAGMAS = {
    "table_info",
    "table_list",
    "index_list",
    "index_info",
    "page_count",
    "page_size",
}
_UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]*[1-9])?")


def format_error(error: Exception) -> str:
    return str(error).strip()


@contextmanager
def open_cursor(
    engine: sa.Engine, query: str, params: Mapping[str, object], streaming: bool
) -> Iterator[Cursor]:
    with _open_session(engine) as session:
        yield session.execute(
            query, {name: _coerce_parameter(value) for name, value in params.items()}
        )


@contextmanager
def open_sandboxed_cursor(
    engine: sa.Engine, query: str, deadline: float
) -> Iterator[tuple[Cursor, Callable[[], None]]]:
    with _open_session(engine) as session:
        session.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        session.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, _MAX_COLUMN_COUNT)
        session.set_progress_handler(lambda: time.monotonic() > deadline, _INSTRUCTIONS_PER_CHECK)
        yield session.execute(query), lambda: None


def require_sandbox(engine: sa.Engine) -> None:
    """The authorizer is always sufficient."""


@contextmanager
def _open_session(engine: sa.Engine) -> Iterator[sqlite3.Connection]:
    with closing(open_file(get_path(engine), read_only=True)) as connection:
        connection.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")  # declares both
        connection.set_authorizer(_authorize_reads)
        connection.set_progress_handler(lambda: None, 1_000_000)  # lets Python handle Ctrl-C
        yield connection


def _authorize_reads(action: int, subject: str | None, detail: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_FUNCTION and detail in _UNSAFE_FUNCTIONS:
        return sqlite3.SQLITE_DENY
    is_allowed = action == sqlite3.SQLITE_PRAGMA and subject in _SCHEMA_PRAGMAS
    return sqlite3.SQLITE_OK if is_allowed or action in _READ_ACTIONS else sqlite3.SQLITE_DENY


def _coerce_parameter(value: object) -> object:
    """In SQLite, `count(*) > '5'` is always false, but a number does match a text column."""
    if isinstance(value, Untyped) and _NUMBER.fullmatch(value):
        return float(value) if "." in value else int(value)
    return value
