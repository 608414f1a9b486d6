"""Verifies the vectors of `embed` runs, the only blobs among results, by a checksum per run."""

from collections.abc import Iterator

import sqlalchemy as sa
from isal.isal_zlib import crc32

from corpusdb.store import bulk
from corpusdb.store.checksums import REPAIR_HINT, DamageError
from corpusdb.store.schema import run_records

VECTOR_TABLE_NAME = "embeddings"
_VECTORS = sa.table(VECTOR_TABLE_NAME, *map(sa.column, ("run_id", "row_index", "vector")))
_BATCH_ROW_COUNT = 20_000


def save_vector_checksum(connection: sa.Connection, run_id: int) -> None:
    checksum = _compute_checksum(connection, run_id)
    connection.execute(run_records.update().filter_by(id=run_id).values(vector_checksum=checksum))


def verify_vectors(connection: sa.Connection, run_id: int) -> None:
    """Raise DamageError unless the vectors of the run `run_id` have their checksum."""
    if any(find_damaged_runs(connection, run_records.c.id == run_id)):
        raise DamageError(f"The database is damaged in the vectors of run {run_id}. {REPAIR_HINT}")


def find_damaged_runs(
    connection: sa.Connection, condition: sa.ColumnElement[bool]
) -> Iterator[int]:
    """Yield the ids of the runs that satisfy `condition` and have damaged vectors."""
    query = sa.select(*run_records.c["id", "vector_checksum"]).where(condition).order_by("id")
    for run_id, checksum in connection.execute(query).all():
        if checksum is not None and checksum != _compute_checksum(connection, run_id):
            yield run_id


def _compute_checksum(connection: sa.Connection, run_id: int) -> int:
    """Return the CRC-32 of the run's vectors in order, or -1 if one is not a blob."""
    query = sa.select(*_VECTORS.c["row_index", "vector"]).filter_by(run_id=run_id)
    query = query.order_by("row_index").limit(_BATCH_ROW_COUNT)
    checksum, last_index = 0, -1
    while rows := bulk.fetch_blob_rows(connection, query.where(_VECTORS.c.row_index > last_index)):
        try:
            checksum = crc32(b"".join([vector for _, vector in rows]), checksum)
        except TypeError:
            return -1
        last_index = rows[-1][0]
    return checksum
