"""Builds the DataFrame of a query's result, which for a short query is much of its time."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.internals import create_dataframe_from_blocks

_STRING = pd.StringDtype("pyarrow", np.nan)


def build_frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    """`columns` are NumPy arrays of numbers or Arrow arrays of strings, of equal length."""
    blocks = [
        (
            values[None] if isinstance(values, np.ndarray) else _wrap_strings(values),
            np.array([index]),
        )
        for index, values in enumerate(columns.values())
    ]
    index = pd.RangeIndex(len(next(iter(columns.values()))))
    return create_dataframe_from_blocks(blocks, index, _build_labels(tuple(columns)).view())


def _wrap_strings(values: pa.Array | pa.ChunkedArray) -> pd.api.extensions.ExtensionArray:
    return pd.arrays.ArrowStringArray(values, dtype=_STRING)


@lru_cache(64)
def _build_labels(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)
