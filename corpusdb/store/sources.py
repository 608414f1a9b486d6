"""The `source` of a document: `file`, `archive!member` or `DataFrame name`, then `#row` if the
document is a row without an id.
"""

import os
from functools import lru_cache

import sqlalchemy as sa

from corpusdb.store.digests import compute_integer_digest

_BATCH_ROW_COUNT = 50_000


def split_source(source: str) -> tuple[str, int | None]:
    """The file, and the row number if `source` has one."""
    file, separator, number = source.rpartition("#")
    return (file, int(number)) if separator and number.isdecimal() else (source, None)


def is_dataframe(file: str) -> bool:
    return file.startswith("DataFrame frame-")


def list_archives(file: str) -> list[str]:
    """The prefixes of `file` that may name an archive containing it, outermost first."""
    parts = file.split("!")
    return ["!".join(parts[:count]) for count in range(1, len(parts))]


def is_within(source: str, path: str) -> bool:
    """Whether `source` is in the file, archive or directory at the resolved `path`."""
    file, _ = split_source(source)
    if file == path or file.startswith(path.rstrip(os.sep) + os.sep):
        return True
    return file.startswith(f"{path}!") and not os.path.lexists(file)


@lru_cache(maxsize=64)
def compute_file_digest(file: str) -> int:
    """The value of `document_records.file_digest`: an index key that is short for any path."""
    return compute_integer_digest(file)


def fill_file_digests(connection: sa.Connection) -> None:
    """Set `file_digest` in the rows that were written in format 0001."""
    records = sa.table("document_records", *map(sa.column, ("id", "source", "file_digest")))
    update = (
        records.update()
        .where(records.c.id == sa.bindparam("document_id"))
        .values(file_digest=sa.bindparam("new_digest", type_=sa.BigInteger))
    )
    unfilled = sa.select(records.c.id, records.c.source).where(records.c.file_digest.is_(None))
    while rows := connection.execute(unfilled.limit(_BATCH_ROW_COUNT)).all():
        parameters = [
            {"document_id": row.id, "new_digest": compute_file_digest(split_source(row.source)[0])}
            for row in rows
        ]
        connection.execute(update, parameters)
