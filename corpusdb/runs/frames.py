"""Result tables as DataFrames, with the same dtypes whether computed or read from the database."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from corpusdb.store.backends import Values
from corpusdb.store.vector_checksums import VECTOR_TABLE_NAME, verify_vectors

_KEY_COLUMNS = "run_id", "row_index"
_BATCH_ROWS = 20_000
_MAX_ROW_COUNT = 2**31 - 1  # the range of row_index


def get_result_columns(table: sa.Table) -> list[sa.Column[Any]]:
    return [column for column in table.c if column.name not in _KEY_COLUMNS]


def conform_frame(table: sa.Table, frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with the columns and dtypes of `table`; missing columns are null."""
    columns = get_result_columns(table)
    if unknown := set(frame.columns) - {column.name for column in columns}:
        raise ValueError(f"{table.name} has no column {', '.join(sorted(unknown))}")
    nulls = [None] * len(frame)
    return _build_frame(columns, [frame.get(column.name, nulls) for column in columns])


def iter_value_batches(frame: pd.DataFrame) -> Iterator[Values]:
    """Yield a conformed `frame` in batches of Python values for `bulk.insert`."""
    for start in range(0, len(frame), _BATCH_ROWS):
        batch = frame.iloc[start : start + _BATCH_ROWS]
        columns = {name: batch[name].to_numpy(object, na_value=None).tolist() for name in batch}
        yield {"row_index": range(start, start + len(batch)), **columns}


def read_result(
    connection: sa.Connection, table: sa.Table, run_id: int, limit: int = 0, **equal: object
) -> pd.DataFrame:
    if table.name == VECTOR_TABLE_NAME:
        verify_vectors(connection, run_id)
    columns = get_result_columns(table)
    query = sa.select(*columns).filter_by(run_id=run_id, **equal).order_by(table.c.row_index)
    rows = connection.execute(query.limit(min(limit, _MAX_ROW_COUNT) or None)).all()
    return _build_frame(columns, list(zip(*rows, strict=True)) or [[]] * len(columns))


def _build_frame(columns: Sequence[sa.Column[Any]], values: Sequence[Any]) -> pd.DataFrame:
    arrays = {
        column.name: _cast_values(column.type.python_type, column_values)
        for column, column_values in zip(columns, values, strict=True)
    }
    return pd.DataFrame(arrays, copy=False)


def _cast_values(python_type: type, values: Any) -> Any:
    if python_type is float:
        numbers = pd.array(values, dtype="Float64").to_numpy(float, na_value=np.nan)
        # Infinities become NaN: JSON cannot represent them, and they would dominate sums.
        return np.where(np.isfinite(numbers), numbers, np.nan)
    if python_type in (int, bool):
        nullable = pd.array(values, dtype="Int64" if python_type is int else "boolean")
        return nullable if nullable.isna().any() else nullable.to_numpy(python_type)
    return pd.array(values, dtype="str" if python_type is str else object)
