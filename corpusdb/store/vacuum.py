"""Erases deleted text from a SQLite file.

`PRAGMA secure_delete` is not sufficient: rebalancing a B-tree leaves copies of rows in the unused
space of live pages. Only VACUUM removes those. A pending request is a non-zero `user_version`.
"""

import secrets

import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice, log_status
from corpusdb.store.backends import get_backend
from corpusdb.store.connection import Store

_MIN_ANNOUNCED_BYTES = 500_000_000


def request_vacuum(connection: sa.Connection) -> None:
    """Call in each transaction that deletes text. The request survives an interruption."""
    get_backend(connection).write_vacuum_request(connection, 1 + secrets.randbits(30))


def run_pending_vacuum(store: Store) -> None:
    """Rewrite the file if a vacuum was requested; on failure, the request stays pending."""
    if store.file is None or store.read_only:
        return
    with store.begin_read() as connection:
        request_id = store.backend.read_vacuum_request(connection)
    if not request_id:
        return
    if store.file.stat().st_size > _MIN_ANNOUNCED_BYTES:
        log_status(f"Rewriting {store.name} to erase the deleted text.")
    try:
        store.run_vacuum()
        with store.begin_write() as connection:
            if store.backend.read_vacuum_request(connection) == request_id:  # else it was renewed
                store.backend.write_vacuum_request(connection, 0)
    except CorpusError as error:
        emit_notice(
            "The change is stored, but deleted text may remain in the file until the next "
            f"`ingest` or `remove`. {error}"
        )
