"""Plans copies of user objects from PostgreSQL to SQLite."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from decimal import Decimal
from functools import partial
from sqlite3 import OperationalError, connect
from typing import Any

import sqlalchemy as sa

from corpusdb.progress import emit_notice
from corpusdb.store.backends import UserObject, raw_sql
from corpusdb.store.backends.copy import postgresql_relations as relations
from corpusdb.store.backends.copy import steps
from corpusdb.store.backends.copy.row_comparison import require_equal_rows
from corpusdb.store.backends.copy.sql_translation import translate_to_sqlite
from corpusdb.store.backends.copy.steps import Phase, Step, UncopyableError
from corpusdb.store.backends.raw_sql import execute_sql, quote_name, quote_names, stream_rows

# Other types become TEXT. Declaring DATE or JSON would make SQLite convert text such as "1.10".
_SQLITE_TYPES = {
    **dict.fromkeys(("int2", "int4", "int8"), "BIGINT"),
    **dict.fromkeys(("float4", "float8"), "REAL"),
    "bool": "BOOLEAN",
    "bytea": "BLOB",
}
_CONVERTERS: dict[str, Callable[[Any], object]] = {
    "BIGINT": int,
    # SQLite would store NaN as NULL.
    "REAL": lambda value: "NaN" if math.isnan(value) else float(value),
    "TEXT": lambda value: format(value, "f") if isinstance(value, Decimal) else value,
}


def plan_steps(
    reader: sa.Connection, writer: sa.Connection, item: UserObject, objects: Sequence[UserObject]
) -> Iterator[Step]:
    """Yield the steps that copy `item` from `reader`, on PostgreSQL, to `writer`, on SQLite."""
    if item.schema is not None:
        raise UncopyableError("SQLite has no schemas")
    match item.kind:
        case "table":
            relations.require_plain_table(reader, item)
            yield from _plan_table(reader, writer, item)
        case "materialized view":
            emit_notice(f"The copy of {item} is a table of its stored rows.")
            yield from _plan_table(reader, writer, item)
        case "view":
            [(query,)] = execute_sql(reader, "SELECT pg_get_viewdef(%s::oid, true)", item.oid)
            columns = quote_names(
                column.name for column in relations.list_columns(reader, item.oid)
            )
            query = translate_to_sqlite(query.rstrip(";"))
            yield Step(Phase.CREATE, f"CREATE VIEW {quote_name(item.name)} ({columns}) AS {query}")
            yield Step(Phase.FINISH, partial(require_equal_rows, reader, writer, item))
        case "index":
            yield Step(Phase.CREATE, _translate_index(reader, item))
        case _:
            raise UncopyableError(f"a PostgreSQL {item.kind} cannot be copied to SQLite")


def _plan_table(reader: sa.Connection, writer: sa.Connection, item: UserObject) -> Iterator[Step]:
    table = quote_name(item.name)
    columns = relations.list_columns(reader, item.oid)
    constraints = relations.list_constraints(reader, item.oid)
    types = [_choose_type(reader, item, column) for column in columns]
    query = "SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid "
    query += "AND conkey = ARRAY[attnum] WHERE conrelid = %s AND contype = 'p'"
    single_keys = execute_sql(reader, query, item.oid)
    definitions, sequence_oid = [], None
    for column, column_type in zip(columns, types, strict=True):
        name = quote_name(column.name)
        definition = f"{name} {column_type}{' NOT NULL' * column.is_required}"
        if column.sequence_oid and column_type == "BIGINT" and (column.name,) in single_keys:
            definition = f"{name} INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT"
            sequence_oid = column.sequence_oid
        elif column.generated or column.identity:
            steps.report_generated_column(item, column.name)
        elif column.default:
            definition += _translate_clause(item, columns, "DEFAULT", column.default)
        definitions.append(definition)
    for constraint in constraints:
        definition = constraint.definition.removesuffix(" NOT VALID")
        if constraint.type_code == "c":
            condition = definition.removeprefix("CHECK ")
            definitions[-1] += _translate_clause(item, columns, "CHECK", condition)
        elif constraint.type_code != "p" or sequence_oid is None:
            # SQLite accepts the syntax of ordinary primary, unique and foreign keys.
            definitions.append(definition)
    yield Step(Phase.CREATE, f"CREATE TABLE {table} ({', '.join(definitions)})")
    yield Step(Phase.LOAD, partial(_copy_rows, reader, writer, item, types))
    if sequence_oid:
        yield Step(Phase.LOAD, partial(_copy_sequence, reader, writer, item, sequence_oid))
    yield Step(Phase.FINISH, partial(_check_foreign_keys, writer, item))


def _choose_type(reader: sa.Connection, item: UserObject, column: relations.Column) -> str:
    name, table = quote_name(column.name), quote_name(item.name)
    column_type = _SQLITE_TYPES.get(column.base_type, "TEXT")
    if column.base_type == "numeric":
        fits_integer = fits_float = True
        with stream_rows(reader, f"SELECT {name} FROM {table} WHERE {name} IS NOT NULL") as rows:
            for (value,) in rows:
                fits_integer &= value.as_tuple().exponent == 0 and abs(value) < 2**63
                fits_float &= value.is_nan() or Decimal(repr(float(value))) == value
        has_scale = re.search(r",[1-9]", column.declared_type)
        column_type = (
            "BIGINT" if fits_integer and not has_scale else "REAL" if fits_float else "TEXT"
        )
        if column_type == "TEXT":
            emit_notice(
                f"In the copy of {item}, column {column.name!r} is text, because floats would "
                "round its values. Cast it to REAL to compare or sort it."
            )
    query = f"SELECT 1 FROM {table} WHERE {name} = 'NaN' LIMIT 1"
    if column_type == "REAL" and execute_sql(reader, query):
        emit_notice(
            f"In the copy of {item}, column {column.name!r} stores NaN as the text 'NaN', "
            "which SQLite's arithmetic treats as 0."
        )
    return column_type


def _translate_clause(
    item: UserObject, columns: Sequence[relations.Column], keyword: str, expression: str
) -> str:
    """Return a CHECK or a DEFAULT for SQLite, or report that it has no translation."""
    names = quote_names(column.name for column in columns)
    try:
        translated = translate_to_sqlite(expression)
        with closing(connect(":memory:")) as probe:
            probe.execute(f"CREATE TABLE probe ({names})")
            probe.execute(f"SELECT {translated} FROM probe")
    except UncopyableError, OperationalError:
        steps.report_omitted_clause(item, keyword, expression)
        return ""
    return f" {keyword} ({translated})"


def _copy_rows(
    reader: sa.Connection, writer: sa.Connection, item: UserObject, types: Sequence[str]
) -> None:
    converters = [_CONVERTERS.get(column_type) for column_type in types]
    execute_sql(writer, "PRAGMA defer_foreign_keys = ON")
    with stream_rows(reader, relations.build_portable_query(reader, item)) as rows:
        raw_sql.get_driver(writer).executemany(
            f"INSERT INTO {quote_name(item.name)} VALUES ({', '.join('?' * len(types))})",
            (
                [
                    convert(value) if convert and value is not None else value
                    for convert, value in zip(converters, row, strict=True)
                ]
                for row in rows
            ),
        )


def _copy_sequence(
    reader: sa.Connection, writer: sa.Connection, item: UserObject, sequence_oid: int
) -> None:
    [(sequence,)] = execute_sql(reader, "SELECT %s::regclass::text", sequence_oid)
    [(last_id,)] = execute_sql(reader, f"SELECT last_value - (NOT is_called)::int FROM {sequence}")
    execute_sql(writer, "DELETE FROM sqlite_sequence WHERE name = ?", item.name)
    execute_sql(writer, "INSERT INTO sqlite_sequence VALUES (?, ?)", item.name, last_id)


def _check_foreign_keys(writer: sa.Connection, item: UserObject) -> None:
    query = "SELECT parent FROM pragma_foreign_key_check(?) LIMIT 1"
    if violations := execute_sql(writer, query, item.name):
        raise UncopyableError(f"its foreign key to {violations[0][0]!r} is violated in the target")


def _translate_index(reader: sa.Connection, item: UserObject) -> str:
    query = """
        SELECT amname, indisunique, pg_get_expr(indpred, indrelid, true),
            pg_get_indexdef(indexrelid) LIKE '%%) NULLS NOT DISTINCT%%', ARRAY(
                SELECT pg_get_indexdef(indexrelid, n, true) FROM generate_series(1, indnkeyatts) n
            ), ARRAY(SELECT indoption[n - 1] & 1 = 1 FROM generate_series(1, indnkeyatts) n)
        FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
        WHERE indexrelid = %s"""
    [row] = execute_sql(reader, query, item.oid)
    method, is_unique, condition, has_equal_nulls, keys, descending_flags = row
    if method not in ("btree", "hash") or has_equal_nulls:
        feature = "NULLS NOT DISTINCT" if has_equal_nulls else method
        raise UncopyableError(f"SQLite has no {feature} indexes")
    translated_keys = (
        translate_to_sqlite(key) + " DESC" * is_descending
        for key, is_descending in zip(keys, descending_flags, strict=True)
    )
    condition = condition and translate_to_sqlite(condition)
    return steps.build_create_index(item, is_unique, translated_keys, condition)
