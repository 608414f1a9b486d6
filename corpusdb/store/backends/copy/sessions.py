"""Prepares the PostgreSQL transactions of a row-by-row copy; SQLite needs no preparation."""

from collections.abc import Sequence

import sqlalchemy as sa

from corpusdb.store.backends import UserObject
from corpusdb.store.backends.postgresql.catalog import get_product_schema
from corpusdb.store.backends.raw_sql import execute_sql, is_sqlite, quote_name

_POSTGRESQL_SETTINGS = {
    # Values and definitions are sent as text, which must be lossless and unambiguous.
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "extra_float_digits": "3",
    "standard_conforming_strings": "on",
    # A function's body may name a table that is created later.
    "check_function_bodies": "off",
    # Fail instead of copying only the rows that a policy shows.
    "row_security": "off",
}


def configure_session(connection: sa.Connection) -> None:
    if not is_sqlite(connection):
        search_path = quote_name(get_product_schema(connection))
        for name, value in (_POSTGRESQL_SETTINGS | {"search_path": search_path}).items():
            execute_sql(connection, "SELECT set_config(%s, %s, true)", name, value)


def lock_tables(reader: sa.Connection, objects: Sequence[UserObject]) -> None:
    """After a concurrent TRUNCATE or table rewrite, an older snapshot would see no rows."""
    for item in objects:
        if item.kind == "table" and not is_sqlite(reader):
            is_readable = "SELECT has_table_privilege(oid, 'SELECT') AND has_schema_privilege("
            is_readable += "relnamespace, 'USAGE') FROM pg_class WHERE oid = %s"
            if execute_sql(reader, is_readable, item.oid)[0][0]:  # else its step reports it
                name = quote_name(item.schema, item.name)
                execute_sql(reader, f"LOCK TABLE {name} IN ACCESS SHARE MODE")
