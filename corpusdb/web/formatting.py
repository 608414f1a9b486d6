"""Formats numbers for pages, and tables for download."""

import math

import flask
import pandas as pd

from corpusdb.export.text import to_csv


def format_number(value: float) -> str:
    """Three significant digits, or the whole number; never an exponent."""
    if not math.isfinite(value):
        return "–"
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    return f"{value:,.{decimals}f}".replace("-", "−")


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def build_csv_response(table: pd.DataFrame, name: str) -> flask.Response:
    disposition = {"Content-Disposition": f"attachment; filename={name}.csv"}
    # Without the byte order mark, Excel garbles every letter outside ASCII.
    return flask.Response(to_csv(table).encode("utf-8-sig"), 200, disposition, "text/csv")
