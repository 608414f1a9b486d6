"""Plans exact copies of user objects from PostgreSQL to PostgreSQL."""

from collections.abc import Iterator, Sequence
from functools import partial

import sqlalchemy as sa

from corpusdb.store.backends import UserObject
from corpusdb.store.backends.copy import postgresql_relations as relations
from corpusdb.store.backends.copy.row_comparison import require_equal_rows
from corpusdb.store.backends.copy.steps import Phase, Step, UncopyableError
from corpusdb.store.backends.postgresql.catalog import get_product_schema
from corpusdb.store.backends.raw_sql import execute_sql, get_driver, quote_name, quote_text

# For each kind, a query that returns the CREATE statement of the object with the given oid.
# With pretty = true, names in corpusdb's schema are unqualified: the target's may differ.
_DEFINITION_QUERIES = {
    "schema": "SELECT 'CREATE SCHEMA IF NOT EXISTS ' || %s::regnamespace",
    "extension": """
        SELECT format('CREATE EXTENSION IF NOT EXISTS %%I', extname) || CASE
            WHEN extnamespace::regnamespace::text = quote_ident(current_schema()) THEN ''
            ELSE ' SCHEMA ' || extnamespace::regnamespace END
        FROM pg_extension WHERE oid = %s""",
    "index": "SELECT pg_get_indexdef(%s, 0, true)",
    "rule": "SELECT pg_get_ruledef(oid, true) FROM pg_rewrite WHERE oid = %s AND ev_enabled = 'O'",
    "table constraint": """
        SELECT format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s',
            conrelid::regclass, conname, pg_get_constraintdef(oid))
        FROM pg_constraint WHERE oid = %s""",
    "trigger": """
        SELECT pg_get_triggerdef(oid, true) || CASE WHEN tgenabled = 'O' THEN '' ELSE format(
            '; ALTER TABLE %%s %%s TRIGGER %%I', tgrelid::regclass, CASE tgenabled
                WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END,
            tgname) END
        FROM pg_trigger WHERE oid = %s""",
    "type": """
        SELECT CASE typtype
            WHEN 'e' THEN format('CREATE TYPE %%s AS ENUM (%%s)', t.oid::regtype, (
                SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
                FROM pg_enum WHERE enumtypid = t.oid))
            WHEN 'c' THEN format('CREATE TYPE %%s AS (%%s)', t.oid::regtype, (
                SELECT string_agg(concat_ws(' ', quote_ident(attname),
                    format_type(atttypid, atttypmod),
                    'COLLATE ' || nullif(attcollation, 0)::regcollation), ', ' ORDER BY attnum)
                FROM pg_attribute WHERE attrelid = typrelid AND NOT attisdropped))
            WHEN 'd' THEN concat_ws(' ', 'CREATE DOMAIN', t.oid::regtype,
                format_type(typbasetype, typtypmod),
                'COLLATE ' || nullif(typcollation, 0)::regcollation,
                'DEFAULT ' || pg_get_expr(typdefaultbin, 0),
                CASE WHEN typnotnull THEN 'NOT NULL' END, (
                SELECT string_agg(
                    format('CONSTRAINT %%I %%s', conname, pg_get_constraintdef(oid)), ' ')
                FROM pg_constraint WHERE contypid = t.oid AND contype = 'c'))
        END FROM pg_type t WHERE t.oid = %s""",
}
_PHASES = {
    "index": Phase.CONSTRAIN,
    "table constraint": Phase.CONSTRAIN,
    "trigger": Phase.FINISH,
    "rule": Phase.FINISH,
}
_COMMENTS = """
    SELECT format('COMMENT ON %%s IS %%L', CASE WHEN objsubid = 0 THEN %s || ' ' || c.oid::regclass
        ELSE format('COLUMN %%s.%%I', c.oid::regclass, attname) END, description)
    FROM pg_class c JOIN pg_description ON (classoid, objoid) = (c.tableoid, c.oid)
    LEFT JOIN pg_attribute ON (attrelid, attnum) = (c.oid, objsubid) WHERE c.oid = %s"""


def plan_steps(
    reader: sa.Connection, writer: sa.Connection, item: UserObject, objects: Sequence[UserObject]
) -> Iterator[Step]:
    """Yield the steps that copy `item` from `reader` to `writer`, both on PostgreSQL."""
    name = quote_name(item.schema, item.name)
    match item.kind:
        case "table":
            yield from _plan_table(reader, writer, item)
        case "view" | "materialized view":
            yield from _plan_view(reader, writer, item)
        case "sequence":
            _, options, position = _read_sequence(reader, item.oid)
            yield Step(Phase.CREATE, f"CREATE SEQUENCE {name} {options}")
            yield Step(Phase.CREATE, f"SELECT setval({quote_text(name)}, {position})")
        case "function" | "procedure":
            query = "SELECT pg_get_functiondef(%s), quote_ident(%s)"
            [(statement, schema)] = execute_sql(reader, query, item.oid, get_product_schema(reader))
            prefix = f"CREATE OR REPLACE {item.kind.upper()} "
            statement = statement.removeprefix(prefix).removeprefix(f"{schema}.")
            yield Step(Phase.CREATE, f"CREATE {item.kind} {statement}")
        case _:
            query = _DEFINITION_QUERIES.get(item.kind, "")
            rows = execute_sql(reader, query, item.oid) if query else []
            if not rows or rows[0][0] is None:
                raise UncopyableError("copy does not support this kind of object; pg_dump does")
            yield Step(_PHASES.get(item.kind, Phase.CREATE), rows[0][0])
    if item.kind in ("table", "view", "materialized view"):
        for (statement,) in execute_sql(reader, _COMMENTS, item.kind, item.oid):
            yield Step(Phase.FINISH, statement)


def _plan_table(reader: sa.Connection, writer: sa.Connection, item: UserObject) -> Iterator[Step]:
    relations.require_plain_table(reader, item)
    name = quote_name(item.schema, item.name)
    definitions, sequences, alterations = [], [], []
    for column in relations.list_columns(reader, item.oid):
        column_name = quote_name(column.name)
        definition = f"{column_name} {column.declared_type}"
        if column.collation:
            definition += f" COLLATE {column.collation}"
        if column.sequence_oid:
            sequence, options, position = _read_sequence(reader, column.sequence_oid)
            if column.identity:
                mode = "ALWAYS" if column.identity == "a" else "BY DEFAULT"
                options = f"SEQUENCE NAME {sequence} {options.split(' ', 2)[2]}"  # without AS type
                definition += f" GENERATED {mode} AS IDENTITY ({options})"
            else:
                sequences.append(f"CREATE SEQUENCE {sequence} {options}")
                alterations.append(f"ALTER SEQUENCE {sequence} OWNED BY {name}.{column_name}")
            alterations.append(f"SELECT setval({quote_text(sequence)}, {position})")
        if column.generated:
            storage = "STORED" if column.generated == "s" else "VIRTUAL"
            definition += f" GENERATED ALWAYS AS ({column.default}) {storage}"
        elif column.default:
            alterations.append(
                f"ALTER TABLE {name} ALTER {column_name} SET DEFAULT {column.default}"
            )
        definitions.append(definition + " NOT NULL" * column.is_required)
    query = (
        "SELECT relpersistence = 'u', relrowsecurity, relforcerowsecurity "
        "FROM pg_class WHERE oid = %s"
    )
    [(is_unlogged, has_row_security, forces_row_security)] = execute_sql(reader, query, item.oid)
    creation = f"CREATE {'UNLOGGED ' * is_unlogged}TABLE {name} ({', '.join(definitions)})"
    for statement in (*sequences, creation + _read_options(reader, item), *alterations):
        yield Step(Phase.CREATE, statement)
    yield Step(Phase.LOAD, partial(_copy_rows, reader, writer, name))
    for constraint in relations.list_constraints(reader, item.oid):
        clause = f"CONSTRAINT {quote_name(constraint.name)} {constraint.definition}"
        yield Step(Phase.CONSTRAIN, f"ALTER TABLE {name} ADD {clause}")
    if has_row_security:
        yield Step(Phase.FINISH, f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY")
    if forces_row_security:
        yield Step(Phase.FINISH, f"ALTER TABLE {name} FORCE ROW LEVEL SECURITY")


def _plan_view(reader: sa.Connection, writer: sa.Connection, item: UserObject) -> Iterator[Step]:
    name = quote_name(item.schema, item.name)
    query = "SELECT rtrim(pg_get_viewdef(oid), ';'), relispopulated FROM pg_class WHERE oid = %s"
    [(definition, is_populated)] = execute_sql(reader, query, item.oid)
    statement = f"CREATE {item.kind} {name}{_read_options(reader, item)} AS {definition}"
    # Created after every function, so that a call cannot resolve to another overload.
    if item.kind == "view":
        yield Step(Phase.CONSTRAIN, statement)
        return
    yield Step(Phase.CONSTRAIN, f"{statement} WITH NO DATA")
    if is_populated:
        yield Step(Phase.FINISH, partial(_refresh_view, reader, writer, item))


def _refresh_view(reader: sa.Connection, writer: sa.Connection, item: UserObject) -> None:
    """A materialized view cannot be loaded, only recomputed."""
    execute_sql(writer, f"REFRESH MATERIALIZED VIEW {quote_name(item.schema, item.name)}")
    try:
        require_equal_rows(reader, writer, item)
    except UncopyableError as error:
        raise UncopyableError(
            f"{error}; if it is out of date, run REFRESH MATERIALIZED VIEW in the source"
        ) from None


def _read_options(reader: sa.Connection, item: UserObject) -> str:
    query = (
        "SELECT ' WITH (' || array_to_string(reloptions, ', ') || ')' FROM pg_class WHERE oid = %s"
    )
    return execute_sql(reader, query, item.oid)[0][0] or ""


def _read_sequence(reader: sa.Connection, oid: int) -> tuple[str, str, str]:
    """Return the sequence's quoted name, its options, and the last two arguments of setval."""
    query = """
        SELECT seqrelid::regclass::text, concat_ws(' ', 'AS', seqtypid::regtype,
            'INCREMENT', seqincrement, 'MINVALUE', seqmin, 'MAXVALUE', seqmax, 'START', seqstart,
            'CACHE', seqcache, CASE WHEN seqcycle THEN 'CYCLE' END)
        FROM pg_sequence WHERE seqrelid = %s"""
    [(name, options)] = execute_sql(reader, query, oid)
    [(last_value, is_called)] = execute_sql(reader, f"SELECT last_value, is_called FROM {name}")
    return name, options, f"{last_value}, {is_called}"


def _copy_rows(reader: sa.Connection, writer: sa.Connection, name: str) -> None:
    with (
        get_driver(reader).cursor().copy(f"COPY {name} TO STDOUT") as source,
        get_driver(writer).cursor().copy(f"COPY {name} FROM STDIN") as target,
    ):
        for block in source:
            target.write(block)
