"""The result of user SQL as a DataFrame, with the same dtypes on both backends."""

import json
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import count
from math import inf
from typing import Any

import pandas as pd

from corpusdb.errors import CorpusError
from corpusdb.store.connection import Store
from corpusdb.store.sql_sandbox import QueryLimits, fetch_sandboxed_rows
from corpusdb.store.user_sql import Cursor, open_user_cursor

_ROWS_PER_FETCH = 100_000


def run_sql(store: Store, query: str, params: Mapping[str, object], limit: int = 0) -> pd.DataFrame:
    values = {name: arg.item() if hasattr(arg, "item") else arg for name, arg in params.items()}
    with (
        store.watch_file(),
        open_user_cursor(store, query, values, streaming=bool(limit)) as cursor,
    ):
        if cursor.description is None:
            raise CorpusError("The statement gives no rows: write one SELECT.")
        rows = [row for batch in _fetch_batches(cursor, limit or inf) for row in batch]
        return _build_frame([column[0] for column in cursor.description], rows)


def run_sandboxed_sql(store: Store, query: str, limits: QueryLimits) -> tuple[pd.DataFrame, bool]:
    """Run `query` in the sandbox; return the first `limits.rows` rows and whether more exist."""
    with store.watch_file():
        names, rows = fetch_sandboxed_rows(store, query, limits)
    return _build_frame(names, rows[: limits.rows]), len(rows) > limits.rows


def _fetch_batches(cursor: Cursor, remaining: float) -> Iterator[list[Any]]:
    while remaining and (rows := cursor.fetchmany(int(min(remaining, _ROWS_PER_FETCH)))):
        remaining -= len(rows)
        yield rows


def _build_frame(names: Sequence[str], rows: Sequence[Sequence[object]]) -> pd.DataFrame:
    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    # Duplicate column names would collide as JSON keys.
    unique: list[str] = []
    for name in names:
        numbered = (f"{name}_{number}" for number in count(2))
        unused = (alias for alias in numbered if alias not in unique and alias not in names)
        unique.append(next(unused) if name in unique else name)
    return pd.DataFrame(dict(zip(unique, map(_build_column, columns), strict=True)))


def _build_column(values: Sequence[Any]) -> Any:
    types = set(map(type, values))
    if types & {Decimal, dict, list}:
        values = list(map(_to_sqlite_value, values))
        types = set(map(type, values))
    return pd.Series(values, dtype="Int64" if types == {int, type(None)} else None)


def _to_sqlite_value(value: object) -> object:
    if isinstance(value, Decimal):
        is_integer = value.as_tuple().exponent == 0 and abs(value) < 2**63
        return int(value) if is_integer else float(value)
    if isinstance(value, dict | list):
        return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":"))
    return value
