"""Implements `Catalog` for PostgreSQL."""

from collections.abc import Iterator

import sqlalchemy as sa

from corpusdb.store.backends import UserObject
from corpusdb.store.backends.raw_sql import execute_sql, fetch_column

# Every object that was created after initdb (oid >= 16384) and is not a part of another one.
# pg_depend covers kinds of objects that this query does not know by name.
_OBJECTS_QUERY = r"""
WITH objects (classid, objid) AS (
    SELECT classid, objid FROM pg_depend WHERE objid >= 16384
    UNION SELECT tableoid, oid FROM pg_namespace WHERE oid >= 16384
    UNION SELECT tableoid, oid FROM pg_extension WHERE oid >= 16384
    UNION SELECT tableoid, oid FROM pg_publication
    UNION SELECT 'pg_largeobject'::regclass, oid FROM pg_largeobject_metadata
)
SELECT i.type, coalesce(parent_schema.nspname, (parse_ident(i.schema))[1]),
    coalesce(p.proname, t.tgname, k.conname, r.rulename, y.polname,
        (parse_ident(i.name))[1], i.identity)::text,
    parent.relname, o.objid
FROM objects o CROSS JOIN pg_identify_object(o.classid, o.objid, 0) i
LEFT JOIN pg_proc p ON (p.tableoid, p.oid) = (o.classid, o.objid)
LEFT JOIN pg_trigger t ON (t.tableoid, t.oid) = (o.classid, o.objid)
LEFT JOIN pg_constraint k ON (k.tableoid, k.oid) = (o.classid, o.objid)
LEFT JOIN pg_rewrite r ON (r.tableoid, r.oid) = (o.classid, o.objid)
LEFT JOIN pg_policy y ON (y.tableoid, y.oid) = (o.classid, o.objid)
LEFT JOIN pg_index x ON o.classid = 'pg_class'::regclass AND x.indexrelid = o.objid
LEFT JOIN pg_class parent
    ON parent.oid = coalesce(t.tgrelid, k.conrelid, r.ev_class, y.polrelid, x.indrelid)
LEFT JOIN pg_namespace parent_schema ON parent_schema.oid = parent.relnamespace
WHERE i.type NOT IN ('default value', 'domain constraint', 'default acl')
    AND coalesce(k.contype, 'c') NOT IN ('n', 't')
    AND NOT EXISTS (
        SELECT FROM pg_depend d
        WHERE (d.classid, d.objid, d.objsubid) = (o.classid, o.objid, 0)
            AND (d.refclassid, d.refobjid) <> (o.classid, o.objid)
            AND (d.deptype IN ('i', 'e') OR d.deptype = 'a' AND i.type = 'sequence'))
    AND NOT EXISTS (
        SELECT FROM pg_depend d
        WHERE (d.classid, d.objid, d.deptype) = (parent.tableoid, parent.oid, 'e'))
ORDER BY o.objid"""


def list_objects(connection: sa.Connection) -> Iterator[UserObject]:
    product_schema = get_product_schema(connection)
    for kind, schema, name, table, oid in execute_sql(connection, _OBJECTS_QUERY):
        namespace = name if kind == "schema" else schema or ""
        if namespace.startswith(("pg_temp", "pg_toast")):
            continue
        if kind == "schema" and name in (product_schema, "public"):
            continue
        if kind == "table constraint" and schema != product_schema:
            continue  # part of a user's table
        yield UserObject(kind, None if schema == product_schema else schema, name, table, oid)


def list_column_names(connection: sa.Connection, relation_name: str) -> list[str]:
    query = """
        SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(quote_ident(%s))
            AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
    return fetch_column(connection, query, relation_name)


def get_product_schema(connection: sa.Connection) -> str:
    """Return the name of the PostgreSQL schema in which `connection` finds corpusdb's tables."""
    query = (
        "SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
        "WHERE c.oid = 'corpora'::regclass"
    )
    return str(execute_sql(connection, query)[0][0])
