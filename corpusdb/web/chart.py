"""Chart layout of a frequency table, in percent of the plot's width and height."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor, isnan, log10
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from corpusdb.arrays import Floats
from corpusdb.periods import Period
from corpusdb.web.formatting import format_count, format_number

_LABEL_HEIGHT = 5.5
_MAX_YEAR_LABELS = 12
_MAX_LARGE_POINTS = 40
_MARGIN = 1.5


class Point(NamedTuple):
    x: float
    y: float
    period: str
    description: str


class Tick(NamedTuple):
    position: float
    label: str


@dataclass
class Curve:
    term: str
    count: int
    points: list[Point]
    line: str
    band: str
    label_y: float


@dataclass(frozen=True)
class Chart:
    curves: list[Curve]
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    measure: str
    has_bands: bool
    is_dense: bool


def build_chart(table: pd.DataFrame, step: int, span: Period) -> Chart:
    """Plot the shares of `table`, or else its rates, in periods of `step` years within `span`."""
    if "share" in table:
        values = table[["share", "share_low", "share_high"]] * 100
        measure, suffix = "Share of these terms’ hits", "%"
    elif "smoothed_per_million" in table:
        values = table.reindex(columns=["smoothed_per_million", "no low", "no high"])
        measure, suffix = "Hits per million tokens, smoothed", ""
    else:
        values = table[["per_million", "low", "high"]]
        measure, suffix = "Hits per million tokens", ""
    numbers = values.to_numpy(float, copy=True)
    # Omit the bands if most periods have a single document, and so no interval.
    value_count, interval_count = np.isfinite(numbers[:, :2]).sum(axis=0)
    if not (has_bands := 2 * interval_count > value_count):
        numbers[:, 1:] = np.nan
    max_value = np.nanmax(numbers[:, 0], initial=0) or 1.0
    # Clip the bands: a very small period's interval would flatten every curve.
    headroom = 2.5 if table["term"].nunique() == 1 else 1.25
    y_max = 100 if suffix else min(np.nanmax(numbers, initial=max_value), headroom * max_value)
    tick_step = _round_up_step(y_max / 6)
    y_max = ceil(y_max / tick_step) * tick_step
    periods = table["period"].unique()
    xs = np.linspace(_MARGIN, 100 - _MARGIN, len(periods)) if len(periods) > 1 else np.array([50.0])
    period_labels = [
        str(Period(max(first, span.first), min(first + step - 1, span.last)))
        for first in periods.tolist()
    ]
    ys = (100 - 100 * numbers / y_max).round(2)
    curves = [
        _build_curve(rows, xs.round(2), ys[rows.index], period_labels)
        for _, rows in table.groupby("term", sort=False)
    ]
    _spread_labels(curves)
    label_interval = step * int(max(1, _round_up_step(len(periods) / _MAX_YEAR_LABELS)))
    x_ticks = [
        Tick(round(x, 2), f"{first}s" if step == 10 else str(first))
        for x, first in zip(xs, periods, strict=True)
        if first % label_interval == 0
    ]
    y_ticks = [
        Tick(round(100 - 100 * value / y_max, 2), f"{value:,.10g}{suffix}")
        for value in np.arange(round(y_max / tick_step) + 1) * tick_step
    ]
    return Chart(curves, x_ticks, y_ticks, measure, has_bands, len(periods) > _MAX_LARGE_POINTS)


def _round_up_step(minimum: float) -> float:
    power = 10.0 ** floor(log10(minimum))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= minimum)


def _build_curve(rows: pd.DataFrame, xs: Floats, ys: Floats, periods: list[str]) -> Curve:
    estimate, low, high = ys.T.clip(-1000)
    points = [
        Point(x, y, period, _describe_point(row))
        for x, y, period, row in zip(xs, estimate, periods, rows.to_dict("records"), strict=True)
        if not isnan(y)
    ]
    line = "".join(f"M{_format_path(xs[span], estimate[span])}" for span in _iter_spans(estimate))
    band = "".join(
        f"M{_format_path(xs[span], high[span])} {_format_path(xs[span][::-1], low[span][::-1])}Z"
        for span in _iter_spans(low + high)
    )
    label_y = points[-1].y if points else 100
    return Curve(rows["term"].iloc[0], int(rows["count"].sum()), points, line, band, label_y)


def _describe_point(row: dict[str, Any]) -> str:
    """The tooltip text of the point for `row`."""
    rate = f"{format_number(row['per_million'])} per million"
    if not isnan(row["low"]):
        rate += f" (95%: {format_number(row['low'])}–{format_number(row['high'])})"
    lines = [
        rate,
        f"{format_count(row['count'], 'hit')} in {format_count(row['document_count'], 'document')}",
    ]
    if "share" in row:
        lines.insert(0, f"{format_number(100 * row['share'])}% of the hits")
    elif "smoothed_per_million" in row:
        lines.insert(0, f"{format_number(row['smoothed_per_million'])} per million, smoothed")
    return "\n".join(lines)


def _iter_spans(values: Floats) -> Iterator[list[int]]:
    """Yield the indexes of each run of non-NaN `values`; an empty period is a gap, not zero."""
    for is_missing, indexes in groupby(range(len(values)), lambda index: isnan(values[index])):
        if not is_missing:
            yield list(indexes)


def _format_path(xs: Floats, ys: Floats) -> str:
    return " ".join(f"{x},{y}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))


def _spread_labels(curves: list[Curve]) -> None:
    """Move overlapping labels up from the x axis, then down again if they pass the top."""
    lowest_first = sorted(curves, key=lambda curve: -curve.label_y)
    next_y = 99.0
    for curve in lowest_first:
        curve.label_y = min(curve.label_y, next_y)
        next_y = curve.label_y - _LABEL_HEIGHT
    next_y = 0.0
    for curve in reversed(lowest_first):
        curve.label_y = round(max(curve.label_y, next_y), 2)
        next_y = curve.label_y + _LABEL_HEIGHT
