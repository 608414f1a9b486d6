"""Copies a database with its user objects, between any two dialects."""

import json
from collections.abc import Collection
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers
from corpusdb.errors import CorpusError, UsageError, suggest_similar
from corpusdb.progress import track_progress
from corpusdb.store import bulk, tokens
from corpusdb.store.backends import UserObject, get_catalog
from corpusdb.store.backends.copy import files, sessions
from corpusdb.store.backends.copy.sqlite_to_sqlite import copy_sqlite_file
from corpusdb.store.backends.copy.steps import copy_objects
from corpusdb.store.backends.raw_sql import TransactionLostError
from corpusdb.store.connection import Store
from corpusdb.store.location import Location, get_database_file, parse_location
from corpusdb.store.schema import (
    UtcTime,
    blocks,
    corpora,
    document_records,
    postings,
    segment_offsets,
    settings,
)
from corpusdb.store.sources import fill_file_digests
from corpusdb.store.tables import complete_metadata
from corpusdb.store.user_objects import list_user_objects

_BATCH_ROW_COUNT, _BLOB_BATCH_ROW_COUNT = 100_000, 5_000


def copy_database(source: Store, location: Location, exclude: Collection[str] = ()) -> None:
    """Copy one snapshot of a database; the target ends up complete or without any of it.

    Args:
        source: The database to copy.
        location: The path or URL of a new or empty database.
        exclude: Qualified names of user objects to omit.

    Raises:
        UsageError: A name in `exclude` is unknown.
        CorpusError: The target is not empty, or some user objects cannot be copied.
    """
    with source.begin_read(any_format=True) as reader:
        _partition_objects(reader, exclude)  # rejects unknown names before anything is created
    try:
        if target_file := get_database_file(parse_location(location)):
            _copy_to_file(source, target_file, exclude)
        else:
            _copy_rows(source, location, exclude)
    except TransactionLostError as error:
        raise CorpusError(f"Nothing was copied: {' '.join(str(error).split())}") from error


def _partition_objects(
    reader: sa.Connection, exclude: Collection[str]
) -> tuple[list[UserObject], list[UserObject]]:
    """Return the included and the excluded objects. An object's parts are excluded with it."""
    objects = list_user_objects(reader)
    names = sorted({item.qualified_name for item in objects})
    for name in exclude:
        if name not in names:
            raise UsageError(
                f"Cannot exclude {name!r}: no user object has that name."
                + suggest_similar(str(name), names)
                + (f" The user objects are {', '.join(map(repr, names))}." if names else "")
            )
    named = [item for item in objects if item.qualified_name in exclude]
    schemas = {item.name for item in named if item.kind == "schema"}
    tables = {(item.schema, item.name) for item in named if item.kind.endswith(("table", "view"))}
    excluded = [
        item
        for item in objects
        if item in named or item.schema in schemas or (item.schema, item.table) in tables
    ]
    return [item for item in objects if item not in excluded], excluded


def _require_empty(target: Store, connection: sa.Connection) -> None:
    if connection.scalar(sa.select(corpora.c.id).limit(1)):
        raise CorpusError(f"{target.name} already holds a corpus: copy into an empty database.")
    # Managed PostgreSQL servers preinstall extensions and schemas in every database.
    if objects := [
        str(item)
        for item in list_user_objects(connection)
        if item.schema is None and item.kind not in ("extension", "schema")
    ]:
        raise CorpusError(
            f"{target.name} already holds {', '.join(objects)}: copy into an empty database."
        )


def _require_empty_file(path: Path) -> None:
    with closing(Store(path, create=True)) as target, target.begin_read() as connection:
        _require_empty(target, connection)


def _copy_to_file(source: Store, target: Path, exclude: Collection[str]) -> None:
    with files.translate_file_errors(f"Cannot write {target}"):
        if target_exists := target.exists():
            _require_empty_file(target)
        with files.stage_file(target) as staged:
            files.require_enforced_modes(staged, source.file)
            if source.file is None:
                _copy_rows(source, staged, exclude)
            else:
                _copy_pages(source, staged, target, exclude)
            if target_exists:
                check_target = partial(_require_empty_file, target)
                files.overwrite_empty_database(staged, target, source.file, check_target)
            else:
                files.publish_new_file(staged, target, source.file)


def _copy_pages(source: Store, staged: Path, target: Path, exclude: Collection[str]) -> None:
    with source.begin_read(any_format=True) as reader:
        included, excluded = _partition_objects(reader, exclude)
        # The read transaction would attribute a driver error to the source.
        with files.translate_file_errors(f"Cannot copy {source.name} to {target}"):
            copy_sqlite_file(reader, staged, included, excluded)
    Store(staged, create=False).close()  # enables WAL mode and upgrades an older format


def _copy_rows(source: Store, location: Location, exclude: Collection[str]) -> None:
    with (
        closing(Store(location, create=True)) as target,
        source.begin_read(any_format=True) as reader,
        target.begin_write() as writer,
    ):
        _require_empty(target, writer)
        sessions.configure_session(reader)
        sessions.configure_session(writer)
        objects, _ = _partition_objects(reader, exclude)
        sessions.lock_tables(reader, objects)
        # An earlier format lacks some tables, and its index is built again by the upgrade.
        names = set(sa.inspect(reader).get_table_names()) - {segment_offsets.name, settings.name}
        names -= set() if source.is_current_format else {postings.name, blocks.name}
        tables = [table for table in complete_metadata().sorted_tables if table.name in names]
        last_id = reader.scalar(sa.select(sa.func.max(document_records.c.id))) or 0
        for name, value in [("last_document_id", last_id), *reader.execute(settings.select())]:
            writer.execute(settings.update().filter_by(name=name).values(value=value))
        for table in track_progress(tables, "Copying tables", len(tables)):
            _copy_product_table(reader, writer, table)
        fill_file_digests(writer)
        tokens.update_tokens_view(writer)
        target.backend.refresh_statistics(writer)
        if objects:
            copy_objects(reader, writer, objects)


def _copy_product_table(reader: sa.Connection, writer: sa.Connection, table: sa.Table) -> None:
    # A write-protected source of an older format lacks the newer columns.
    stored_names = get_catalog(reader).list_column_names(reader, table.name)
    columns = [column for column in table.c if column.name in stored_names]
    has_blobs = any(isinstance(column.type, sa.LargeBinary) for column in columns)
    batch_size = _BLOB_BATCH_ROW_COUNT if has_blobs else _BATCH_ROW_COUNT
    # In SQLite, a damaged blob may have another type.
    selected = (sa.cast(c, c.type) if isinstance(c.type, sa.LargeBinary) else c for c in columns)
    rows = reader.execute(sa.select(*selected).execution_options(yield_per=batch_size))
    for batch in rows.partitions():
        if any(isinstance(column.type, UtcTime) for column in columns):
            writer.execute(table.insert(), [row._asdict() for row in batch])
        else:
            pairs = zip(columns, zip(*batch, strict=True), strict=True)
            encoded = {column.name: _encode_values(column, values) for column, values in pairs}
            bulk.insert_rows(writer, table, encoded)


def _encode_values(column: sa.Column[Any], values: tuple[Any, ...]) -> list[Any] | Integers:
    if isinstance(column.type, sa.JSON):
        # Not orjson: PostgreSQL returns 1e30 as an integer, which is too large for it.
        return [json.dumps(value, ensure_ascii=False, separators=(",", ":")) for value in values]
    if isinstance(column.type, sa.Integer) and not column.nullable:
        return np.array(values, np.int64)
    return list(values)
