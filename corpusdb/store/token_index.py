"""Switches the `tokens` view between packed segments and an indexed row per token."""

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import iter_batch_slices
from corpusdb.progress import show_progress
from corpusdb.store import bulk, tokens
from corpusdb.store.connection import Store
from corpusdb.store.schema import document_records, settings, token_rows


def set_token_index(store: Store, enabled: bool) -> None:
    with store.begin_write() as connection:
        if tokens.has_token_index(connection) == enabled:
            return
        if enabled:
            _fill_token_rows(connection)
        else:
            connection.execute(token_rows.delete())
        connection.execute(
            settings.update().filter_by(name=tokens.TOKEN_INDEX_SETTING).values(value=int(enabled))
        )
        tokens.update_tokens_view(connection)
        store.backend.refresh_statistics(connection)


def _fill_token_rows(connection: sa.Connection) -> None:
    ids, sizes = bulk.fetch_columns(connection, sa.select(*document_records.c["id", "token_count"]))
    order = np.argsort(ids)
    # Building the index once is several times as fast as updating it per row.
    (form_index,) = token_rows.indexes
    form_index.drop(connection)
    with show_progress("Indexing tokens", int(sizes.sum())) as advance:
        for part in iter_batch_slices(sizes[order] + 1, tokens.BATCH_TOKENS):
            batch = tokens.read_all_tokens(connection, ids[order[part]])
            tokens.write_token_rows(connection, batch)
            advance(int(sizes[order[part]].sum()))
        form_index.create(connection)
