"""Runs SQL from the explorer's console: read-only, with limits on time and result size."""

import time
from typing import Any, NamedTuple

from corpusdb.errors import CorpusError
from corpusdb.store.connection import Store
from corpusdb.store.user_sql import use_query_backend

MAX_CHARACTER_COUNT = 50_000_000
_ROWS_PER_FETCH = 100


class QueryLimits(NamedTuple):
    seconds: float
    rows: int


def fetch_sandboxed_rows(
    store: Store, query: str, limits: QueryLimits
) -> tuple[list[str], list[Any]]:
    """Return the column names and at most `limits.rows + 1` rows of `query`."""
    deadline = time.monotonic() + limits.seconds
    rows: list[Any] = []
    try:
        with (
            use_query_backend(store) as backend,
            backend.open_sandboxed_cursor(store.engine, query, deadline) as (cursor, before_fetch),
        ):
            if cursor.description is None:
                raise CorpusError("The statement returns no rows: write one SELECT.")
            character_count = 0
            # The batch size starts at 1, in case the rows are very large.
            while batch_size := min(len(rows) + 1, _ROWS_PER_FETCH, limits.rows + 1 - len(rows)):
                before_fetch()
                if not (batch := cursor.fetchmany(batch_size)):
                    break
                rows += batch
                character_count += sum(len(str(value)) for row in batch for value in row)
                if character_count > MAX_CHARACTER_COUNT:
                    raise CorpusError(f"The result has over {MAX_CHARACTER_COUNT:,} characters.")
            return [column[0] for column in cursor.description], rows
    except CorpusError as error:
        if time.monotonic() < deadline:
            raise
        raise CorpusError(
            f"The query was stopped after {limits.seconds:g} seconds. "
            "Narrow it, or use `corpusdb sql`, which has no time limit."
        ) from error


def require_sandbox(store: Store) -> None:
    """Raise CorpusError if a query on `store` could read more than this database."""
    with use_query_backend(store) as backend:
        backend.require_sandbox(store.engine)
