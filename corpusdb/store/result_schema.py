"""Declares the tables in which analyses store their results."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from corpusdb.store.schema import key_column, metadata

_COLUMN_TYPES: dict[type, Any] = {
    str: sa.Text,
    int: sa.BigInteger,
    float: sa.Double,
    bool: sa.Boolean,
    bytes: sa.LargeBinary,
}


def result_table(name: str, row_key: Sequence[str] = (), /, **columns: type) -> sa.Table:
    """A table of nullable columns whose rows belong to a run and keep their order.

    `row_key` names the columns by which two runs' rows are matched. A run's main table is the
    first one declared in which it has rows.
    """
    typed = (sa.Column(column, _COLUMN_TYPES[kind]) for column, kind in columns.items())
    return sa.Table(
        name,
        metadata,
        key_column("run_id"),
        key_column("row_index"),
        *typed,
        info={"row_key": list(row_key)},
    )
