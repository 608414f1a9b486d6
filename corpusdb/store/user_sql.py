"""Runs a user's SQL on a connection that rejects every change."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import sqlalchemy as sa

from corpusdb.errors import CorpusError, suggest_similar
from corpusdb.store.backends import Cursor, Untyped, UserSql, load_user_sql
from corpusdb.store.connection import Store

__all__ = ["Cursor", "Untyped", "open_user_cursor", "use_query_backend"]

_UNKNOWN_RELATION = re.compile(r'no such table: (.+)|relation "(.+)" does not exist')


@contextmanager
def open_user_cursor(
    store: Store, query: str, params: Mapping[str, object], streaming: bool
) -> Iterator[Cursor]:
    """Yield a cursor for `query`. With `streaming`, only the fetched rows are computed."""
    with (
        use_query_backend(store) as backend,
        backend.open_cursor(store.engine, query, params, streaming) as cursor,
    ):
        yield cursor


@contextmanager
def use_query_backend(store: Store) -> Iterator[UserSql]:
    """Yield the `UserSql` of `store`, and translate the block's driver errors to CorpusError."""
    backend = load_user_sql(store.engine)
    try:
        with store.use_file():
            yield backend
    except (store.engine.dialect.loaded_dbapi.Error, OverflowError, ValueError) as error:
        cause = backend.format_error(error)
        if re.match("not authorized|authorization denied|cannot (.* read-only|modify)", cause):
            cause = "only reading is allowed here"
        if unknown := _UNKNOWN_RELATION.match(cause):
            inspector = sa.inspect(store.engine)
            names = [*inspector.get_view_names(), *inspector.get_table_names()]
            cause += "." + suggest_similar(unknown[1] or unknown[2], names)
        raise CorpusError(f"The query failed: {cause}") from error
