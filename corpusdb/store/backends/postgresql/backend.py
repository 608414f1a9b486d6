"""Implements `Backend` for PostgreSQL."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
import psycopg
import sqlalchemy as sa

from corpusdb.store.backends import Constants, Values
from corpusdb.store.backends.raw_sql import build_upsert_clause, get_driver, quote_names

NAMED_PARAMETER_STYLE = "pyformat"
_WRITER_LOCK = int.from_bytes(b"corpusdb")
_COPY_HEADER, _COPY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
_INTEGER_WIDTHS = {"smallint": 2, "integer": 4, "bigint": 8}
# A binary jsonb value is a version byte followed by its text.
_JSONB_VERSION = "\x01"


def create_engine(url: sa.URL, read_only: bool) -> sa.Engine:
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        # Prepared statements would keep plans made while the tables were still empty.
        connect_args={"client_encoding": "utf8", "prepare_threshold": None},
        execution_options={"postgresql_readonly": True} if read_only else {},
        max_overflow=-1,
        pool_pre_ping=True,
        hide_parameters=True,
    )
    sa.event.listen(engine, "before_cursor_execute", _request_binary_results)
    return engine


def _request_binary_results(
    connection: sa.Connection, cursor: psycopg.Cursor[Any], statement: str, *_: object
) -> None:
    """In text format, blobs are sent as hexadecimal. Some catalog types have no binary format."""
    if "pg_catalog." not in statement:
        cursor.format = psycopg.pq.Format.BINARY


def ensure_database(engine: sa.Engine, create: bool) -> bool:
    try:
        engine.connect().close()
    except sa.exc.OperationalError:
        server = create_engine(engine.url.set(database="postgres"), read_only=False)
        try:
            if _is_database_missing(server, engine.url.database):
                if create:
                    _create_database(server, str(engine.url.database))
                return create
        finally:
            server.dispose()
        engine.connect().close()  # fails again, unless another process has just created it
    return True


def _is_database_missing(server: sa.Engine, name: str | None) -> bool:
    """Query the catalog, because the server's error messages may be in any language."""
    query = sa.text("SELECT 1 FROM pg_database WHERE datname = :name")
    try:
        with server.connect() as connection:
            return bool(name) and not connection.scalar(query, {"name": name})
    except sa.exc.DBAPIError:
        return False


def _create_database(server: sa.Engine, name: str) -> None:
    quoted = server.dialect.identifier_preparer.quote_identifier(name)
    try:
        with server.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {quoted} ENCODING UTF8 TEMPLATE template0")
    except sa.exc.DBAPIError:
        if _is_database_missing(server, name):  # else another process has just created it
            raise


def open_connection(engine: sa.Engine) -> sa.Connection:
    return engine.connect()


def is_writable(connection: sa.Connection) -> bool:
    query = sa.text(
        "SELECT has_table_privilege('run_records', 'INSERT') "
        "AND current_setting('transaction_read_only') = 'off'"
    )
    return bool(connection.scalar(query))


def has_user_views(connection: sa.Connection) -> bool:
    return False  # extensions install views in otherwise empty databases


def is_configured(connection: sa.Connection) -> bool:
    return True


def configure_database(connection: sa.Connection) -> None:
    encoding = get_driver(connection).info.parameter_status("server_encoding")
    if encoding != "UTF8":
        raise psycopg.OperationalError(
            f"its encoding is {encoding}; create it with `createdb -E UTF8 -T template0 NAME`"
        )


def begin_read(connection: sa.Connection) -> None:
    connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    connection.exec_driver_sql("SET LOCAL jit = off")


def try_begin_write(connection: sa.Connection, is_durable: bool = True) -> bool:
    # Each statement must see what the previous holder of the lock committed.
    connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
    connection.exec_driver_sql("SET LOCAL lock_timeout = '2s'")
    try:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")
    except sa.exc.OperationalError as error:
        if not isinstance(error.orig, psycopg.errors.LockNotAvailable):
            raise
        connection.rollback()
        return False
    connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
    if not is_durable:
        connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
    connection.exec_driver_sql("SET LOCAL jit = off")
    return True


def _do_nothing(*_: object) -> None:
    """The server manages its log and vacuums its files, which clients cannot read."""


defer_checkpoint = run_checkpoint = truncate_log = read_immutable_state = _do_nothing
run_vacuum = read_vacuum_request = write_vacuum_request = _do_nothing


def list_file_errors(connection: sa.Connection) -> list[str]:
    return []


def fetch_by_keys(
    connection: sa.Connection, table: str, columns: str, first: str, second: str, keys: str
) -> list[Any]:
    # OFFSET 0 keeps one index lookup per key, and the rows in the order of the keys.
    query = (
        "SELECT k.number - 1, r.* FROM unnest(%s::bigint[]) WITH ORDINALITY k (value, number), "
        f"LATERAL (SELECT {columns} FROM {table} WHERE {first} = k.value >> 32 "
        f"AND {second} = k.value & 4294967295 OFFSET 0) r ORDER BY k.number"
    )
    cursor = get_driver(connection).execute(query, [f"{{{keys[1:-1]}}}"], binary=True)
    rows: list[Any] = cursor.fetchall()
    return rows


def insert_rows(
    connection: sa.Connection, table: sa.Table, constants: Constants, values: Values
) -> None:
    types = {
        name: table.c[name].type.compile(connection.dialect).lower().split(" collate")[0]
        for name in [*constants, *values]
    }
    statement = f"COPY {table.name} ({quote_names(types)}) FROM STDIN (FORMAT binary)"
    with get_driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
        if all(isinstance(column, np.ndarray) for column in values.values()):
            copy.write(_encode_integer_rows(types, constants, values))
            return
        columns: list[Sequence[Any]] = []
        for name, column in values.items():
            if types[name] == "jsonb":
                types[name], column = "text", [_JSONB_VERSION + text for text in column]
            columns.append(column.tolist() if isinstance(column, np.ndarray) else column)
        copy.set_types(list(types.values()))
        prefix = tuple(map(int, constants.values()))
        for row in zip(*columns, strict=True):
            copy.write_row(prefix + row)


def _encode_integer_rows(types: dict[str, str], constants: Constants, values: Values) -> bytes:
    """Build COPY's binary format with NumPy: a field count, then each value after its width."""
    layout = [("fields", ">i2")]
    for name, type_name in types.items():
        layout += [(f"{name} width", ">i4"), (name, f">i{_INTEGER_WIDTHS[type_name]}")]
    rows = np.empty(len(next(iter(values.values()))), layout)
    rows["fields"] = len(types)
    for name, value in [*constants.items(), *values.items()]:
        rows[f"{name} width"], rows[name] = _INTEGER_WIDTHS[types[name]], value
    return _COPY_HEADER + rows.tobytes() + _COPY_TRAILER


def upsert_counts(
    connection: sa.Connection, table: sa.Table, constants: Constants, values: Values
) -> None:
    prefix = "".join(f"{int(value)}, " for value in constants.values())
    arrays = [
        "{" + orjson.dumps(np.asarray(column).tolist())[1:-1].decode() + "}"
        for column in values.values()
    ]
    get_driver(connection).execute(
        f"INSERT INTO {table.name} ({quote_names([*constants, *values])}) "
        f"SELECT {prefix}* FROM unnest({', '.join(['%s::bigint[]'] * len(arrays))}) "
        + build_upsert_clause(table),
        arrays,
    )


def refresh_statistics(connection: sa.Connection) -> None:
    connection.exec_driver_sql(
        "ANALYZE corpora, document_records, terms, forms, tags, segment_offsets, token_rows, "
        "segments (document_id), passages (document_id), postings (bucket, block), "
        "year_sizes, decade_sizes, year_counts, decade_counts"
    )


def replace_view(connection: sa.Connection, name: str, query: str) -> None:
    connection.exec_driver_sql(f"CREATE OR REPLACE VIEW {name} AS {query}")


def render_in_clause(column: str, json_array: str, is_text: bool) -> str:
    element = f"json_array_elements_text({json_array}::json)::{'text' if is_text else 'bigint'}"
    return f"{column} = ANY (ARRAY(SELECT {element}))"
