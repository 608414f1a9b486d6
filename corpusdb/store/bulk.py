"""Reads and writes whole columns, without a Python object or a bound variable per value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from corpusdb.arrays import Integers
from corpusdb.store.backends import Constants, Values, get_backend, load_backend
from corpusdb.store.backends.raw_sql import accept_invalid_text, get_driver
from corpusdb.store.schema import settings

type ValueList = Sequence[str] | Sequence[int] | Integers


def insert_rows(
    connection: sa.Connection, table: sa.Table, values: Values, constants: Constants | None = None
) -> None:
    """Insert `values` (lists or integer arrays; JSON as text), with `constants` in every row."""
    if len(next(iter(values.values()))):
        get_backend(connection).insert_rows(connection, table, constants or {}, values)


def upsert_counts(
    connection: sa.Connection, table: sa.Table, values: Values, constants: Constants
) -> None:
    """Like `insert_rows` for integers, but add the values to any row with the same key."""
    if len(next(iter(values.values()))):
        get_backend(connection).upsert_counts(connection, table, constants, values)


def fetch_columns(connection: sa.Connection, query: sa.Select[Any]) -> list[NDArray[Any]]:
    """Return the non-null integer or single-line text columns of `query`, in any row order.

    Letting the database join each column into one string is four times as fast as fetching rows.
    """
    columns = list(query.subquery().c)
    aggregates = (sa.func.aggregate_strings(sa.cast(column, sa.Text), "\n") for column in columns)
    joined = connection.execute(sa.select(*aggregates)).one()
    return [
        np.array(text.split("\n") if text else [], object)
        if isinstance(column.type, sa.Text)
        else np.fromstring(text or "", np.int64, sep="\n")
        for column, text in zip(columns, joined, strict=True)
    ]


class PreparedQuery:
    """A statement that is compiled once per dialect, and then runs on the driver."""

    def __init__(self, query: sa.Select[Any]) -> None:
        self._query = query
        self._compiled: dict[str, tuple[str, dict[str, object]]] = {}

    def fetch_tuples(self, connection: sa.Connection, **parameters: object) -> list[Any]:
        if (name := connection.dialect.name) not in self._compiled:
            # Both drivers accept named parameters, each in its own style.
            dialect_type: Any = type(connection.dialect)
            dialect = dialect_type(paramstyle=get_backend(connection).NAMED_PARAMETER_STYLE)
            state = self._query.compile(dialect=dialect).construct_expanded_state(parameters)
            self._compiled[name] = state.statement, dict(state.parameters)
        statement, constants = self._compiled[name]
        rows: list[Any] = (
            get_driver(connection).execute(statement, constants | parameters).fetchall()
        )
        return rows


def fetch_tuples(
    connection: sa.Connection, query: sa.Select[Any], **parameters: object
) -> Sequence[Sequence[Any]]:
    """Return the driver's rows for `query`, skipping SQLAlchemy's wrapping and conversion."""
    with connection.execute(query, parameters) as result:
        return result.cursor.fetchall()


def fetch_blob_rows(
    connection: sa.Connection, query: sa.Select[Any], **parameters: object
) -> Sequence[Sequence[Any]]:
    """Like `fetch_tuples`, but a damaged blob that has become text is returned as a string."""
    with accept_invalid_text(connection):
        return fetch_tuples(connection, query, **parameters)


def get_next_id(connection: sa.Connection, table: sa.Table) -> int:
    """Return the next unused id of `table`. Call it in a write transaction."""
    return (connection.scalar(sa.select(sa.func.max(table.c.id))) or 0) + 1


def reserve_ids(connection: sa.Connection, counter: str, count: int) -> int:
    """Return the first of `count` ids from the setting `counter`, which never repeats one."""
    update = settings.update().filter_by(name=counter).values(value=settings.c.value + count)
    last_id: int = connection.execute(update.returning(settings.c.value)).scalar_one()
    return last_id - count + 1


def build_in_clause(
    column: sa.ColumnElement[Any], values: ValueList | sa.BindParameter[str]
) -> sa.ColumnElement[bool]:
    """Build `column IN values` with one bound variable, for any number of values.

    A statement that is built once takes a parameter, whose value comes from `encode_values`.
    """
    is_parameter = isinstance(values, sa.BindParameter)
    array = values if is_parameter else sa.literal(encode_values(values))  # type: ignore[arg-type]
    return _InClause(column, array).as_comparison(1, 2)


def encode_values(values: ValueList) -> str:
    return orjson.dumps(
        values.tolist() if isinstance(values, np.ndarray) else list(values)
    ).decode()


def fetch_by_keys(
    connection: sa.Connection, table: sa.Table, columns: str, firsts: Integers, seconds: Integers
) -> Sequence[Sequence[Any]]:
    """Return the rows of `table` whose two-part keys are `firsts` and `seconds`, in that order.

    Each row is its index in `firsts`, then the SQL `columns`. Keys without a row are omitted.
    """
    keys = encode_values(firsts.astype(np.int64) << 32 | seconds)
    first, second = table.primary_key.columns.keys()
    with accept_invalid_text(connection):
        return get_backend(connection).fetch_by_keys(
            connection, table.name, columns, first, second, keys
        )


class _InClause(FunctionElement[bool]):
    inherit_cache = True


@compiles(_InClause)
def _compile_in_clause(element: _InClause, compiler: SQLCompiler, **options: Any) -> str:
    column, json_array = (compiler.process(clause, **options) for clause in element.clauses)
    is_text = isinstance(next(iter(element.clauses)).type, sa.Text)
    return load_backend(compiler.dialect.name).render_in_clause(column, json_array, is_text)
