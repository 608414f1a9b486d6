"""Plans copies of user objects from SQLite to PostgreSQL."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

import sqlalchemy as sa

from corpusdb.progress import emit_notice
from corpusdb.store.backends import UserObject, get_catalog, raw_sql
from corpusdb.store.backends.copy import sql_translation, steps
from corpusdb.store.backends.copy.row_comparison import require_equal_rows
from corpusdb.store.backends.copy.steps import Phase, Step, UncopyableError
from corpusdb.store.backends.raw_sql import execute_sql, fetch_column, quote_name, quote_names
from corpusdb.store.backends.sqlite.catalog import list_column_names

_MAX_NAME_BYTES = 63
_TEXT = 'text COLLATE "C"'  # sorts by code point, as SQLite does
# For a column without values; the patterns follow SQLite's rules for type affinity.
_DECLARED_TYPES = {"INT": "bigint", "BLOB": "bytea", "REAL|FLOA|DOUB|NUM|DEC": "double precision"}


def plan_steps(
    reader: sa.Connection, writer: sa.Connection, item: UserObject, objects: Sequence[UserObject]
) -> Iterator[Step]:
    """Yield the steps that copy `item` to PostgreSQL; a view may refer to any of `objects`."""
    if item.kind not in ("table", "view", "index"):
        raise UncopyableError(f"a SQLite {item.kind} can only be copied to SQLite")
    column_names = list_column_names(reader, item.table or item.name)
    for name in (item.name, *column_names):
        if len(name.encode()) > _MAX_NAME_BYTES:
            raise UncopyableError(f"the name {name!r} exceeds PostgreSQL's {_MAX_NAME_BYTES} bytes")
    query = "SELECT sql FROM sqlite_schema WHERE type = ? AND name = ?"
    [(statement,)] = execute_sql(reader, query, item.kind, item.name)
    if item.kind == "table":
        yield from _plan_table(reader, writer, item, statement)
    elif item.kind == "index":
        yield Step(Phase.CONSTRAIN, _translate_index(item, statement, column_names))
    else:
        yield Step(Phase.CONSTRAIN, partial(_create_view, reader, writer, objects, item, statement))
        yield Step(Phase.FINISH, partial(require_equal_rows, reader, writer, item))


def _plan_table(
    reader: sa.Connection, writer: sa.Connection, item: UserObject, statement: str
) -> Iterator[Step]:
    table = quote_name(item.name)
    query = 'SELECT name, type, "notnull", dflt_value, hidden FROM pragma_table_xinfo(?)'
    columns = execute_sql(reader, query, item.name)
    column_names = [column[0] for column in columns]
    checks, words = sql_translation.scan_sqlite_table(statement)
    definitions, optional_clauses = [], [("", "CHECK", check) for check in checks]
    for name, declared_type, is_required, default, is_generated in columns:
        column_type = _infer_type(reader, table, name, declared_type.upper())
        definitions.append(f"{quote_name(name)} {column_type}{' NOT NULL' * is_required}")
        if default is not None:
            is_flag = column_type == "boolean" and default in ("0", "1")
            optional_clauses.append((name, "DEFAULT", f"'{default}'" if is_flag else default))
        if is_generated:
            steps.report_generated_column(item, name)
    if "COLLATE" in words or "CONFLICT" in words:
        emit_notice(f"The copy of {item} omits its COLLATE and ON CONFLICT clauses.")
    yield Step(Phase.CREATE, f"CREATE TABLE {table} ({', '.join(definitions)})")
    yield Step(Phase.LOAD, partial(_copy_rows, reader, writer, table))
    for clause in optional_clauses:
        yield Step(Phase.CONSTRAIN, partial(_add_clause, writer, item, column_names, *clause))
    # Keys are added last, so that their generated names avoid those of the users' indexes.
    for key in _list_keys(reader, item.name, "AUTOINCREMENT" in words):
        yield Step(Phase.FINISH, f"ALTER TABLE {table} {key}")


def _infer_type(reader: sa.Connection, table: str, name: str, declared_type: str) -> str:
    """Choose a type from the stored values: SQLite does not enforce the declared one."""
    column = quote_name(name)
    query = f"""
        SELECT DISTINCT CASE
            WHEN typeof({column}) = 'text' AND {column} = 'NaN' COLLATE BINARY THEN 'NaN'
            WHEN typeof({column}) <> 'integer' THEN typeof({column})
            WHEN {column} IN (0, 1) THEN 'flag'
            WHEN {column} <> CAST({column} AS REAL) THEN 'long' ELSE 'integer' END
        FROM {table} WHERE {column} IS NOT NULL"""
    classes = set(fetch_column(reader, query))
    if declared_type.startswith("BOOL") and classes <= {"flag"}:
        return "boolean"
    matches = (
        kind for pattern, kind in _DECLARED_TYPES.items() if re.search(pattern, declared_type)
    )
    declared = next(matches, _TEXT)
    if not classes or (classes == {"NaN"} and declared == "double precision"):
        return declared
    for column_type, accepted_classes in (
        ("bigint", {"flag", "integer", "long"}),
        (_TEXT, {"text", "NaN"}),
        ("double precision", {"flag", "integer", "real", "NaN"}),
        ("numeric", {"flag", "integer", "long", "real", "NaN"}),
        ("bytea", {"blob"}),
    ):
        if classes <= accepted_classes:
            return column_type
    names = {{"flag": "integer", "long": "integer", "NaN": "text"}.get(c, c) for c in classes}
    raise UncopyableError(
        f"column {name!r} mixes {' and '.join(sorted(names))} values, "
        "and a PostgreSQL column has one type"
    )


def _copy_rows(reader: sa.Connection, writer: sa.Connection, table: str) -> None:
    with (
        raw_sql.stream_rows(reader, f"SELECT * FROM {table}") as rows,
        raw_sql.get_driver(writer).cursor().copy(f"COPY {table} FROM STDIN") as target,
    ):
        for row in rows:
            target.write_row(row)


def _add_clause(
    writer: sa.Connection,
    item: UserObject,
    column_names: Sequence[str],
    column: str,
    keyword: str,
    expression: str,
) -> None:
    """Add a CHECK or a DEFAULT, or report that it has no translation."""
    action = f"ALTER {quote_name(column)} SET" if keyword == "DEFAULT" else "ADD"
    with (
        suppress(UncopyableError, writer.dialect.loaded_dbapi.Error),
        raw_sql.use_savepoint(writer),
    ):
        translated = sql_translation.translate_to_postgresql(expression, column_names)
        execute_sql(
            writer, f"ALTER TABLE {quote_name(item.name)} {action} {keyword} ({translated})"
        )
        return
    steps.report_omitted_clause(item, keyword, expression)


def _list_keys(reader: sa.Connection, table: str, has_autoincrement: bool) -> Iterator[str]:
    """Yield the ALTER TABLE actions that add the primary, unique and foreign keys."""
    indexes = execute_sql(reader, "SELECT name, origin FROM pragma_index_list(?)", table)
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    if primary_key := fetch_column(reader, query, table):
        key = quote_names(primary_key)
        yield f"ADD PRIMARY KEY ({key})"
        if all(origin != "pk" for _, origin in indexes):  # an alias of the rowid
            query = f"SELECT max({key}) FROM {quote_name(table)}"
            if has_autoincrement:
                literal = raw_sql.quote_text(table)
                query += f" UNION SELECT seq FROM sqlite_sequence WHERE name = {literal}"
            next_id = max(0, *(last_id or 0 for last_id in fetch_column(reader, query))) + 1
            yield f"ALTER {key} ADD GENERATED BY DEFAULT AS IDENTITY (START {next_id})"
    for index, origin in indexes:
        if origin == "u":
            names = fetch_column(reader, "SELECT name FROM pragma_index_info(?)", index)
            yield f"ADD UNIQUE ({quote_names(names)})"
    query = """
        SELECT id, coalesce(s.name, k."table"), on_update, on_delete, "from", c.name
        FROM pragma_foreign_key_list(?) k
        LEFT JOIN sqlite_schema s ON s.type = 'table' AND s.name = k."table" COLLATE NOCASE
        LEFT JOIN pragma_table_xinfo(k."table") c ON c.name = k."to" COLLATE NOCASE
        ORDER BY id, seq"""
    for (_, parent, on_update, on_delete), group in groupby(
        execute_sql(reader, query, table), lambda row: row[:4]
    ):
        children, parents = zip(*(row[4:] for row in group), strict=True)
        parent_key = f" ({quote_names(parents)})" if all(parents) else ""
        yield (
            f"ADD FOREIGN KEY ({quote_names(children)}) "
            f"REFERENCES {quote_name(parent)}{parent_key} "
            f"ON UPDATE {on_update} ON DELETE {on_delete}"
        )


def _translate_index(item: UserObject, statement: str, column_names: Sequence[str]) -> str:
    keys, condition = sql_translation.split_sqlite_index(statement)
    translated_keys = []
    for key in keys:
        expression = re.sub(r"(?i)\s+(asc|desc)$", "", key)
        translated = sql_translation.translate_to_postgresql(expression, column_names)
        translated_keys.append(f"({translated}){key.removeprefix(expression)}")
    is_unique = statement.startswith("CREATE UNIQUE")  # SQLite normalizes these keywords
    condition = condition and sql_translation.translate_to_postgresql(condition, column_names)
    return steps.build_create_index(item, is_unique, translated_keys, condition)


def _create_view(
    reader: sa.Connection,
    writer: sa.Connection,
    objects: Sequence[UserObject],
    item: UserObject,
    statement: str,
) -> None:
    relations = {
        other.name: column_names
        for other in objects
        if other.kind in ("table", "view")
        and (column_names := get_catalog(writer).list_column_names(writer, other.name))
    }
    rows = execute_sql(writer, "SELECT attname FROM pg_attribute WHERE atttypid = 'bool'::regtype")
    boolean_columns = {sql_translation.fold_case(name) for (name,) in rows}
    query = sql_translation.translate_view_to_postgresql(statement, relations, boolean_columns)
    columns = quote_names(list_column_names(reader, item.name))
    execute_sql(writer, f"CREATE VIEW {quote_name(item.name)} ({columns}) AS {query}")
