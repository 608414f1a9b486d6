"""Reading a corpus's document records, of which there may be millions."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from corpusdb.store.schema import document_records as records

# Sorted bytewise by Arrow, so that the order is independent of the database's collation.
_ORDER = [("date", "ascending"), ("name", "ascending")]
_LABELS = pa.schema({"id": pa.int64(), "date": pa.large_string(), "name": pa.large_string()})
_BATCH_ROWS = 5_000


def iter_column_batches(
    connection: sa.Connection, query: sa.Select[Any]
) -> Iterator[list[Sequence[Any]]]:
    """Yield the result of `query` in batches, each transposed into columns."""
    for rows in connection.execute(query.execution_options(yield_per=_BATCH_ROWS)).partitions():
        yield list(zip(*rows, strict=True))


def read_labels(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> pa.Table:
    """Read the id, date and name of the documents that satisfy `condition`, by date and name."""
    query = sa.select(*records.c["id", "date", "name"]).where(condition)
    batches = (pa.record_batch(batch, _LABELS) for batch in iter_column_batches(connection, query))
    return pa.Table.from_batches(batches, _LABELS).sort_by(_ORDER)


def read_documents(connection: sa.Connection, corpus_id: int) -> pd.DataFrame:
    names = "id", "name", "date", "year", "title", "token_count", "metadata"
    dtypes = dict.fromkeys(("id", "year", "token_count"), "int64")
    dtypes |= dict.fromkeys(("name", "date", "title"), "str")
    query = sa.select(*records.c[names]).filter_by(corpus_id=corpus_id)
    batches = [
        pd.DataFrame(dict(zip(names, batch, strict=True))).astype(dtypes)
        for batch in iter_column_batches(connection, query)
    ]
    frame = pd.concat(batches) if batches else pd.DataFrame(columns=names).astype(dtypes)
    frame.insert(4, "decade", frame["year"] // 10 * 10)
    return frame.sort_values(["date", "name"], ignore_index=True)
