"""Reads the columns and constraints of users' PostgreSQL tables and views."""

from typing import NamedTuple

import sqlalchemy as sa

from corpusdb.store.backends import UserObject
from corpusdb.store.backends.copy.steps import UncopyableError
from corpusdb.store.backends.raw_sql import execute_sql, quote_name


class Column(NamedTuple):
    """A row of pg_attribute. `base_type` is the pg_type name behind any domain, or "array"."""

    name: str
    declared_type: str
    base_type: str
    collation: str | None
    is_required: bool
    default: str | None
    identity: str
    generated: str
    sequence_oid: int | None


class Constraint(NamedTuple):
    """A row of pg_constraint. `type_code` is its contype."""

    name: str
    type_code: str
    definition: str


def list_columns(connection: sa.Connection, oid: int) -> list[Column]:
    """Return the columns, in order, of the relation with `oid` on `connection`."""
    query = """
        SELECT attname, format_type(atttypid, atttypmod),
            CASE WHEN t.typcategory = 'A' THEN 'array' ELSE coalesce(base.typname, t.typname) END,
            nullif(attcollation, t.typcollation)::regcollation::text, attnotnull,
            pg_get_expr(adbin, adrelid), attidentity::text, attgenerated::text, (
                SELECT min(objid) FROM pg_depend JOIN pg_sequence ON seqrelid = objid
                WHERE (classid, refclassid) = ('pg_class'::regclass, 'pg_class'::regclass)
                    AND (refobjid, refobjsubid) = (attrelid, attnum) AND deptype IN ('a', 'i'))
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN pg_type base ON base.oid = t.typbasetype
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
    return [Column(*row) for row in execute_sql(connection, query, oid)]


def list_constraints(connection: sa.Connection, oid: int) -> list[Constraint]:
    """Return the constraints of the table with `oid` on `connection`, foreign keys last."""
    query = """
        SELECT conname, contype::text, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE conrelid = %s AND contype NOT IN ('n', 't') ORDER BY contype = 'f', oid"""
    return [Constraint(*row) for row in execute_sql(connection, query, oid)]


def require_plain_table(connection: sa.Connection, table: UserObject) -> None:
    """Raise UncopyableError if `table` on `connection` uses partitioning or inheritance."""
    query = (
        "SELECT 1 FROM pg_class WHERE oid = %s AND (relkind = 'p' "
        "OR EXISTS (SELECT FROM pg_inherits WHERE oid IN (inhrelid, inhparent)))"
    )
    if execute_sql(connection, query, table.oid):
        raise UncopyableError("copy does not support partitioning or inheritance; pg_dump does")


def build_portable_query(connection: sa.Connection, relation: UserObject) -> str:
    """Return a query for the rows of `relation` as integers, floats, decimals, text and bytes."""
    expressions = map(_build_portable_expression, list_columns(connection, relation.oid))
    return f"SELECT {', '.join(expressions)} FROM {quote_name(relation.schema, relation.name)}"


def _build_portable_expression(column: Column) -> str:
    name = quote_name(column.name)
    match column.base_type:
        case "int2" | "int4" | "int8" | "float4" | "float8" | "numeric" | "bytea":
            return name
        case "bool":
            return f"{name}::boolean::integer"
        case "array":
            return f"to_json({name})::text"
        case "timestamptz":  # SQLite's date functions do not parse the offset "+00"
            return rf"regexp_replace(({name} AT TIME ZONE 'UTC')::text, '(:[\d.]+)$', '\1+00:00')"
        case _:
            return f"{name}::text"
