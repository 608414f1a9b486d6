"""Checks that a view returns the same rows in two databases, in bounded memory."""

import json
import math
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from corpusdb.store.backends import UserObject
from corpusdb.store.backends.copy.postgresql_relations import build_portable_query, list_columns
from corpusdb.store.backends.copy.steps import UncopyableError
from corpusdb.store.backends.raw_sql import execute_sql, is_sqlite, quote_name, stream_rows

# Floating-point sums depend on the order of their terms, which differs between databases.
_RELATIVE_TOLERANCE = 1e-11


def require_equal_rows(reader: sa.Connection, writer: sa.Connection, view: UserObject) -> None:
    """Raise UncopyableError unless `view` has the same multiset of rows on both connections.

    At least one of `reader` and `writer` must be on PostgreSQL, which supplies the column types.
    """
    name = quote_name(view.schema, view.name)
    queries, column_types = [], []
    for connection in (reader, writer):
        if is_sqlite(connection):
            queries.append(f"SELECT * FROM {name}")
            continue
        [(oid,)] = execute_sql(connection, "SELECT %s::regclass::oid", name)
        relation = UserObject(view.kind, view.schema, view.name, oid=oid)
        queries.append(build_portable_query(connection, relation))
        column_types = [column.base_type for column in list_columns(connection, oid)]
    normalizers = [_NORMALIZERS.get(column_type, _normalize_number) for column_type in column_types]
    columns = [f"c{index}" for index in range(len(column_types))]
    # An unnamed database is a private temporary file, in which SQLite sorts the rows.
    with closing(sqlite3.connect("")) as spool:
        row_counts = []
        for table, connection, query in zip("ab", (reader, writer), queries, strict=True):
            spool.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
            insertion = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
            with stream_rows(connection, query) as rows:
                normalized = (
                    list(map(_normalize_value, normalizers, row, strict=True)) for row in rows
                )
                row_counts.append(spool.executemany(insertion, normalized).rowcount)
        if row_counts[0] != row_counts[1]:
            raise UncopyableError(
                f"its row count is {row_counts[0]} in the source and {row_counts[1]} in the target"
            )
        # Approximate columns sort last, so that rounding does not change how rows are paired.
        order = ", ".join(sorted(columns, key=lambda column: _has_floats(spool, column)))
        source_rows, target_rows = (
            spool.execute(f"SELECT * FROM {table} ORDER BY {order}") for table in "ab"
        )
        for source_row, target_row in zip(source_rows, target_rows, strict=True):
            if source_row != target_row and not all(
                map(_is_close, source_row, target_row, strict=True)
            ):
                raise UncopyableError(
                    f"its rows differ: the source has {source_row!r:.200} "
                    f"where the target has {target_row!r:.200}"
                )


def _has_floats(spool: sqlite3.Connection, column: str) -> bool:
    query = f"SELECT 1 FROM (SELECT * FROM a UNION ALL SELECT * FROM b) WHERE typeof({column}) = ?"
    return spool.execute(query, ["real"]).fetchone() is not None


def _is_close(first: Any, second: Any) -> bool:
    if {type(first), type(second)} in ({float}, {float, int}):
        return math.isclose(first, second, rel_tol=_RELATIVE_TOLERANCE)
    return bool(first == second)


def _normalize_value(normalize: Callable[[Any], object], value: object) -> object:
    with suppress(ValueError, TypeError, ArithmeticError):  # compared as it is
        return None if value is None else normalize(value)
    return value


def _normalize_number(value: object) -> object:
    return "NaN" if isinstance(value, float) and math.isnan(value) else value


def _normalize_decimal(value: Decimal | float | str) -> object:
    """SQLite stores a numeric column as text if floats would round it."""
    number = Decimal(value)
    is_integer = number.is_finite() and number == int(number) and abs(number) < 2**63
    if is_integer and not isinstance(value, float):
        return int(number)
    return _normalize_number(float(number))


def _normalize_json(value: str | float) -> str:
    def parse_float(text: str) -> float | int:
        number = Decimal(text)  # jsonb writes 1e22 as an integer
        return int(number) if number == int(number) else float(number)

    return json.dumps(json.loads(str(value), parse_float=parse_float), sort_keys=True)


def _normalize_timestamp(value: str) -> str:
    timestamp = datetime.fromisoformat(value)
    return timestamp.replace(tzinfo=timestamp.tzinfo or UTC).isoformat()


_NORMALIZERS: dict[str, Callable[[Any], object]] = {
    "numeric": _normalize_decimal,
    "json": _normalize_json,
    "jsonb": _normalize_json,
    "timestamptz": _normalize_timestamp,
}
