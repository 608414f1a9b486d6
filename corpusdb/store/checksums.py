"""Checksums of stored blobs, which are verified whenever the blobs are read."""

from collections.abc import Collection, Sequence
from itertools import repeat
from typing import Any

import sqlalchemy as sa
from isal.isal_zlib import crc32

from corpusdb.errors import CorpusError
from corpusdb.store import bulk
from corpusdb.store.schema import document_records as records

REPAIR_HINT = "Run `corpusdb check --repair`."
_MAX_LISTED_COUNT = 10


class DamageError(CorpusError):
    """A stored blob is missing or does not match its checksum."""


def compute_checksums(*columns: Sequence[Any]) -> list[int]:
    """Return the CRC-32 of each row of the blob `columns`."""
    checksums: Any = repeat(0)
    for blobs in columns:
        checksums = map(crc32, blobs, checksums)
    return list(checksums)


def find_damaged_rows(stored: Sequence[int | None], *columns: Sequence[Any]) -> list[int]:
    """Return the indexes of the rows of `columns` that do not have their `stored` checksums."""
    try:
        computed = compute_checksums(*columns)
    except TypeError:  # SQLite lets a damaged value have any type
        is_blob = [all(isinstance(blob, bytes) for blob in row) for row in zip(*columns, strict=True)]
        computed = [
            compute_checksums(*([blob] for blob in row))[0] if is_valid else -1
            for is_valid, *row in zip(is_blob, *columns, strict=True)
        ]
    if computed == list(stored):
        return []
    return [index for index, checksum in enumerate(stored) if checksum != computed[index]]


def read_document_names(connection: sa.Connection, document_ids: Collection[int]) -> list[str]:
    query = sa.select(records.c.name).where(bulk.build_in_clause(records.c.id, list(document_ids)))
    return sorted(connection.scalars(query))


def build_damage_error(connection: sa.Connection, document_ids: Collection[int]) -> DamageError:
    names = read_document_names(connection, document_ids)
    listed = ", ".join(map(repr, names[:_MAX_LISTED_COUNT]))
    others = len(names) - _MAX_LISTED_COUNT
    return DamageError(
        f"The database is damaged in the document{'s' * (len(names) > 1)} {listed}"
        f"{f' and {others:,} more' if others > 0 else ''}. {REPAIR_HINT}"
    )
