"""Formatting a DataFrame as aligned text, CSV or JSON."""

import math
import re
from decimal import Decimal

import orjson
import pandas as pd

# A spreadsheet evaluates a cell that matches this as a formula.
FORMULA_PATTERN = r"^(\s*[=+\-@]|[\t\r])"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def to_csv(frame: pd.DataFrame, header: bool = True) -> str:
    """Format `frame` as CSV, prefixing spreadsheet formulas with an apostrophe."""
    table = flatten_frame(frame)
    for index, dtype in enumerate(table.dtypes):
        if dtype == "str":
            escaped = table.iloc[:, index].str.replace(FORMULA_PATTERN, r"'\1", regex=True)
            table.isetitem(index, escaped)
        elif pd.api.types.is_object_dtype(dtype):
            table.isetitem(index, table.iloc[:, index].map(_escape_formula))
    table.columns = [_escape_formula(name) for name in table.columns]
    # With this line ending, a lone carriage return in a cell is quoted too.
    return str(table.to_csv(index=False, header=header, lineterminator="\r\n"))


def to_json(frame: pd.DataFrame) -> str:
    columns = [list_values(frame.iloc[:, index]) for index in range(frame.shape[1])]
    names = list(map(str, frame.columns))
    records = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    return orjson.dumps(records, _to_json_value, orjson.OPT_SERIALIZE_NUMPY).decode() + "\n"


def to_aligned_text(frame: pd.DataFrame) -> str:
    """Format `frame` as a text table; `rich.table` is about 15 times slower on 50,000 rows."""
    from rich.cells import cell_len

    columns = []
    for index, name in enumerate(frame.columns):
        column = frame.iloc[:, index]
        cells = [str(name), *map(format_cell, list_values(column))]
        width = max(map(cell_len, cells))
        cells.insert(1, "-" * width)
        align_right = pd.api.types.is_numeric_dtype(column) or name == "left"
        justify = str.rjust if align_right else str.ljust
        columns.append([justify(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def format_cell(value: object, max_length: int | None = None) -> str:
    """Format `value` for display: rounded, on one line, and truncated to `max_length`."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 10 or not value else f"{value:#.4g}"
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    text = _CONTROLS.sub(" ", str(_flatten_value(value)))
    return f"{text[:max_length]}…" if max_length and len(text) > max_length else text


def flatten_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with JSON values and bytes converted to text."""
    flat = frame.copy(deep=False)
    for index, dtype in enumerate(frame.dtypes):
        if pd.api.types.is_object_dtype(dtype):
            flat.isetitem(index, frame.iloc[:, index].map(_flatten_value))
    return flat


def list_values(column: pd.Series) -> list[object]:
    """Return the values of `column` as Python objects, with None for missing ones."""
    return list(column.to_numpy(object, na_value=None).tolist())


def _escape_formula(value: object) -> object:
    return re.sub(FORMULA_PATTERN, r"'\1", value) if isinstance(value, str) else value


def _flatten_value(value: object) -> object:
    if isinstance(value, dict | list):
        return orjson.dumps(value, _to_json_value).decode()
    return value.hex() if isinstance(value, bytes) else value


def _to_json_value(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    return value.hex() if isinstance(value, bytes) else str(value)
