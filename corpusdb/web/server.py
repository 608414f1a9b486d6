"""`serve`: the explorer on this computer's loopback address."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from logging import ERROR, getLogger
from typing import Any

import waitress

import corpusdb
from corpusdb.errors import CorpusError
from corpusdb.progress import log_status
from corpusdb.web.access_token import TOKEN_PARAMETER
from corpusdb.web.app import LOOPBACK, create_app

_THREAD_COUNT = 8


def run_server(db: str | os.PathLike[str] | None, port: int, *, require_token: bool) -> None:
    token = secrets.token_hex(16) if require_token else None
    with open_server(db, port, token) as server:
        query = f"?{TOKEN_PARAMETER}={token}" if token else ""
        url = f"http://{LOOPBACK}:{server.effective_port}/{query}"
        log_status(f"The explorer is at {url} (Ctrl-C stops it).")
        server.run()


@contextmanager
def open_server(db: str | os.PathLike[str] | None, port: int, token: str | None) -> Iterator[Any]:
    getLogger("waitress.queue").setLevel(ERROR)  # it warns of every request that has to wait
    with corpusdb.connect(db, read_only=True) as database:
        if not database.store.is_current_format:
            with corpusdb.connect(db, create=False) as upgraded, upgraded.store.begin_read():
                pass  # raises if the database cannot be upgraded
    with corpusdb.connect(db, read_only=True) as database, _bind_socket(port) as listener:
        server = waitress.create_server(
            create_app(database, token=token),
            sockets=[listener],
            threads=_THREAD_COUNT,
            max_request_body_size=1,
        )
        try:
            yield server
        finally:
            server.close()


def _bind_socket(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise CorpusError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port, or any free one with --port 0."
        ) from error
