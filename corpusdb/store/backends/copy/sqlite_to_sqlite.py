"""Copies SQLite to SQLite as a whole file, which keeps every user object exactly."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from corpusdb.progress import emit_notice
from corpusdb.store.backends import UserObject
from corpusdb.store.backends.copy.files import BACKUP_PAGE_COUNT, create_private_file
from corpusdb.store.backends.copy.steps import raise_for_failures
from corpusdb.store.backends.raw_sql import get_driver, quote_name

_INSTRUCTIONS_PER_CALLBACK = 100_000


def copy_sqlite_file(
    reader: sa.Connection,
    staged: Path,
    included: Sequence[UserObject],
    excluded: Sequence[UserObject],
) -> None:
    """Write a snapshot to the empty file `staged`; this may end the transaction of `reader`.

    The `excluded` objects are dropped, and the `included` ones must still work without them.
    """
    source = get_driver(reader)
    if not excluded:
        source.rollback()  # VACUUM INTO takes its own snapshot
        if not _try_vacuum_into(source, staged):
            with closing(sqlite3.connect(staged)) as target:
                _back_up_pages(source, target)
        return
    compacted = create_private_file(staged.with_name("compacted.db"))
    # A cached EXPLAIN statement is not recompiled after a schema change.
    with closing(sqlite3.connect(staged, isolation_level=None, cached_statements=0)) as target:
        _back_up_pages(source, target)
        _drop_objects(target, included, excluded)
        is_compacted = _try_vacuum_into(target, compacted)
    if is_compacted:
        compacted.replace(staged)


def _back_up_pages(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    source.execute("SAVEPOINT snapshot")  # without one, each commit would restart the backup
    source.execute("SELECT count(*) FROM sqlite_schema").fetchall()
    # The callback lets Python handle Ctrl-C.
    source.backup(target, pages=BACKUP_PAGE_COUNT, progress=lambda *_: None)


def _try_vacuum_into(source: sqlite3.Connection, path: Path) -> bool:
    """Unlike the backup API, VACUUM INTO omits deleted rows. Unlike VACUUM, it keeps rowids."""
    (cache_size,) = source.execute("PRAGMA cache_size").fetchone()
    source.execute("PRAGMA cache_size = -2000")  # VACUUM uses a multiple of it, in KiB
    source.set_progress_handler(lambda: None, _INSTRUCTIONS_PER_CALLBACK)
    try:
        source.execute("VACUUM INTO ?", [str(path)])
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        if not str(error).startswith(("no such function", "no such collation")):
            raise
        emit_notice(
            f"The copy cannot be compacted ({error}), "
            "so its unused pages may contain rows that were deleted from the source."
        )
        path.write_bytes(b"")
        return False
    finally:
        source.set_progress_handler(None, 0)
        source.execute(f"PRAGMA cache_size = {cache_size}")
    return True


def _drop_objects(
    connection: sqlite3.Connection, included: Sequence[UserObject], excluded: Sequence[UserObject]
) -> None:
    # With foreign keys on, DROP TABLE would cascade to the rows of other tables.
    connection.executescript("PRAGMA foreign_keys = OFF; PRAGMA secure_delete = ON")
    working = [item for item in included if _find_error(connection, item) is None]
    failures = {}
    for item in sorted(excluded, key=lambda item: item.kind == "column"):
        name = quote_name(item.name)
        try:
            if item.kind == "column":
                connection.execute(f"ALTER TABLE {quote_name(item.table)} DROP COLUMN {name}")
            else:
                connection.execute(f"DROP {item.kind.removeprefix('virtual ')} IF EXISTS {name}")
        except sqlite3.OperationalError as error:
            failures[item] = f"it cannot be excluded: {error}"
    for item in working:
        if cause := _find_error(connection, item):
            failures[item] = f"it depends on an excluded object: {cause}"
    raise_for_failures(failures)


def _find_error(connection: sqlite3.Connection, item: UserObject) -> str | None:
    """Return why `item` is unusable, or None: SQLite does not track dependencies."""
    connection.execute("BEGIN")
    try:
        for statement in _list_probes(connection, item):
            try:
                connection.execute(statement).fetchall()
            except sqlite3.OperationalError as error:
                # A view rejects the statements for which it has no INSTEAD OF trigger.
                if not str(error).startswith("cannot modify"):
                    raise
    except sqlite3.OperationalError as error:
        return str(error)
    finally:
        connection.rollback()
    return None


def _list_probes(connection: sqlite3.Connection, item: UserObject) -> list[str]:
    if item.kind in ("view", "virtual table"):
        return [f"SELECT * FROM {quote_name(item.name)} LIMIT {int(item.kind != 'view')}"]
    if item.kind == "table":
        parents = connection.execute('SELECT "table" FROM pragma_foreign_key_list(?)', [item.name])
        return [f"SELECT 1 FROM {quote_name(parent)} LIMIT 0" for (parent,) in parents]
    if item.kind != "trigger":
        return []
    other_triggers = connection.execute(
        "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND name <> ?", [item.name]
    )
    probes = [f"DROP TRIGGER {quote_name(name)}" for (name,) in other_triggers]
    table = quote_name(item.table)
    columns = connection.execute("SELECT name FROM pragma_table_info(?)", [item.table])
    assignments = ", ".join(f"{quote_name(name)} = NULL" for (name,) in columns)
    return [
        *probes,
        f"EXPLAIN INSERT INTO {table} DEFAULT VALUES",
        f"EXPLAIN UPDATE {table} SET {assignments}",
        f"EXPLAIN DELETE FROM {table}",
    ]
