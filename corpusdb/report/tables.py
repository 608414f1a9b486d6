"""Formats result tables for display: headings, rounding by column and truncated cells."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from corpusdb.export.text import format_cell, list_values

# Integer columns that take no thousands separator.
_UNGROUPED_COLUMNS = {"decade", "year", "change_point", "overtaken", "last_year", "run"}
_ACRONYMS = {"ttr", "mattr", "mtld", "mrr", "f"}
_MAX_CELL_LENGTH = 200
_MIN_P_VALUE = 0.001


@dataclass(frozen=True)
class Table:
    name: str
    headings: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    row_count: int

    @classmethod
    def from_frame(cls, name: str, frame: pd.DataFrame, row_count: int) -> Table:
        """Format `frame`, the first rows of a table of `row_count`, without its empty columns."""
        populated = frame.dropna(axis="columns", how="all")
        return cls(
            name,
            list(map(_format_heading, populated)),
            [populated[column].dtype.kind in "if" for column in populated],
            list(zip(*(_format_column(populated[column]) for column in populated), strict=True)),
            row_count,
        )


def _format_heading(column: str) -> str:
    return " ".join(word.upper() if word in _ACRONYMS else word for word in column.split("_"))


def _format_column(column: pd.Series) -> list[str]:
    decimals = _choose_decimals(column) if column.dtype.kind == "f" else 0
    return [_format_value(value, str(column.name), decimals) for value in list_values(column)]


def _choose_decimals(column: pd.Series) -> int:
    median = column[column != 0].abs().median()
    return 1 + sum(bool(median < bound) for bound in (100, 10, 0.01, 0.001))


def _format_value(value: Any, name: str, decimals: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value) if name in _UNGROUPED_COLUMNS or name.endswith("period") else f"{value:,}"
    if not isinstance(value, float):
        return format_cell(value, _MAX_CELL_LENGTH)
    if name.endswith(("p_value", "q_value")):
        return f"<{_MIN_P_VALUE}" if value < _MIN_P_VALUE else f"{value:#.3g}"
    if name.endswith(("_share", "_dispersion")):
        return f"{_format_float(100 * value, 1)}%"
    return _format_float(value, decimals if abs(value) < 1000 else 1)


def _format_float(value: float, decimals: int) -> str:
    """Round `value` to `decimals` places, unless that would show a nonzero value as zero."""
    return f"{value:.1g}" if value and not round(value, decimals) else f"{value:,.{decimals}f}"
