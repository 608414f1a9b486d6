"""Lists the objects that users have added to a database."""

import sqlalchemy as sa

from corpusdb.store.backends import UserObject, get_catalog
from corpusdb.store.tables import complete_metadata
from corpusdb.store.views import PRODUCT_VIEWS


def list_user_objects(connection: sa.Connection) -> list[UserObject]:
    """Return the objects that corpusdb did not create, then the columns added to its tables.

    Parts of an object (a table's columns, constraints and owned sequences, a virtual table's
    shadow tables, an extension's members) are not listed separately.
    """
    catalog = get_catalog(connection)
    objects = [item for item in catalog.list_objects(connection) if not _is_product_object(item)]
    for table_name, table in complete_metadata().tables.items():
        objects += [
            UserObject("column", None, name, table_name)
            for name in catalog.list_column_names(connection, table_name)
            if name not in table.c
        ]
    return objects


def _is_product_object(item: UserObject) -> bool:
    tables = complete_metadata().tables
    if item.schema is not None:
        return False
    if item.table is None:
        if item.kind == "table":
            return item.name in tables or item.name == "alembic_version"
        return item.kind == "view" and item.name in PRODUCT_VIEWS
    if item.table not in tables:
        return item.kind == "table constraint"  # part of a user's table, or Alembic's key
    table = tables[item.table]
    if item.kind == "index":
        return item.name in {index.name for index in table.indexes}
    return item.kind == "table constraint" and item.name in {key.name for key in table.constraints}
