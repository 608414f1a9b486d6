"""Implements `Catalog` for SQLite."""

from collections.abc import Iterator

import sqlalchemy as sa

from corpusdb.store.backends import UserObject
from corpusdb.store.backends.raw_sql import execute_sql, fetch_column


def list_objects(connection: sa.Connection) -> Iterator[UserObject]:
    # SQLite before 3.37 ignores this pragma; shadow tables are then listed as tables.
    table_types = {row[1]: row[2] for row in execute_sql(connection, "PRAGMA main.table_list")}
    # A trigger's tbl_name is spelled as in its CREATE statement.
    query = """
        SELECT o.type, o.name, parent.name FROM sqlite_schema o
        LEFT JOIN sqlite_schema parent ON o.type IN ('index', 'trigger')
            AND parent.type IN ('table', 'view') AND parent.name = o.tbl_name COLLATE NOCASE
        WHERE o.name NOT GLOB 'sqlite_*' ORDER BY o.rowid"""
    for kind, name, table in execute_sql(connection, query):
        table_type = table_types.get(name) if kind == "table" else None
        if table_type != "shadow":
            yield UserObject(
                "virtual table" if table_type == "virtual" else kind, None, name, table
            )


def list_column_names(connection: sa.Connection, relation_name: str) -> list[str]:
    return fetch_column(connection, "SELECT name FROM pragma_table_xinfo(?)", relation_name)
