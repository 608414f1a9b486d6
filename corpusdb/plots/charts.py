"""The line and bar charts that several commands share."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from corpusdb.plots.groups import PlottedGroups, has_groups
from corpusdb.plots.style import COLOURS, create_figure, shorten_label

MAX_BAR_COUNT = 30
MAX_TALL_BAR_COUNT = 25  # for the charts sized by compute_chart_height, whose bars are taller
MAX_PANEL_COUNT = 12
_MAX_PANEL_BAR_COUNT = 10
_MAX_LARGE_MARKER_COUNT = 30
_INTERVAL_COLUMNS = {"per_million": ("low", "high"), "share": ("share_low", "share_high")}


def plot_freq(table: pd.DataFrame) -> Figure:
    """Plot the rates of a `freq` table, with any smoothing, intervals and shares in it."""
    if has_groups(table):
        return _plot_freq_by_group(table)
    table = _drop_sparse_intervals(table)
    measures = [measure for measure in _INTERVAL_COLUMNS if measure in table]
    with create_figure(height=1.2 + 3 * len(measures)) as figure:
        grid = figure.subplots(len(measures), sharex=True, squeeze=False)[:, 0]
        for axes, measure in zip(grid, measures, strict=True):
            terms = table.groupby("term", sort=False)
            lines = [_draw_series(axes, rows, measure) for _, rows in terms]
            _format_freq_axes(axes, table, measure)
        grid[0].set_title(_build_freq_title(table))
        grid[-1].set_xlabel("First year of the period")
        labels = list(map(shorten_label, table["term"].unique()))
        figure.legend(lines, labels, loc="outside right upper")
    return figure


def _plot_freq_by_group(table: pd.DataFrame) -> Figure:
    """Plot a row of panels per term, with a line per group."""
    groups = PlottedGroups.from_sizes(table["group"], table["token_count"])
    table = _drop_sparse_intervals(groups.select_rows(table))
    measures = [measure for measure in _INTERVAL_COLUMNS if measure in table]
    all_terms = list(table.groupby("term", sort=False))
    terms = all_terms[:MAX_PANEL_COUNT]
    with create_figure(4 + 4 * len(measures), 1.8 + 2.4 * len(terms)) as figure:
        grid = figure.subplots(len(terms), len(measures), sharex=True, squeeze=False)
        for panels, (term, term_rows) in zip(grid, terms, strict=True):
            for axes, measure in zip(panels, measures, strict=True):
                for value, rows in term_rows.groupby("group", sort=False):
                    _draw_series(axes, rows, measure, **groups.get_style(value))
                _format_freq_axes(axes, term_rows, measure)
                axes.set_title(shorten_label(term), fontsize="medium")
        omission = f"\n(the first {len(terms)} of {len(all_terms):,} terms)"
        title = _build_freq_title(table) + omission * (len(terms) < len(all_terms))
        figure.suptitle(title, x=0.01, ha="left")
        for axes in grid[-1]:
            axes.set_xlabel("First year of the period")
        groups.add_legend(figure)
    return figure


def _drop_sparse_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """A single-document period has no interval. Omit the bands if most periods lack one."""
    if "low" in table and 2 * table["low"].count() < table["per_million"].count():
        return table.drop(columns=["low", "share_low"], errors="ignore")
    return table


def _build_freq_title(table: pd.DataFrame) -> str:
    bands = ", with 95% intervals over documents" if "low" in table else ""
    smoothing = "\n(lines are smoothed; dots are not)" * ("smoothed_per_million" in table)
    return f"Frequency over time{bands}{smoothing}"


def _format_freq_axes(axes: Axes, table: pd.DataFrame, measure: str) -> None:
    format_time_axis(axes, table["period"])
    if measure == "share":
        axes.set(ylabel="Share of these terms' hits", ylim=(0, 1.02))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        # Cap the axis, since a very small period has a very wide interval.
        top = min(axes.get_ylim()[1], 1.8 * table[measure].max()) or None
        axes.set(ylabel="Per million tokens", ylim=(0, top))


def _draw_series(axes: Axes, rows: pd.DataFrame, measure: str, **style: Any) -> Any:
    periods, smoothed = rows["period"], f"smoothed_{measure}"
    if smoothed in rows:
        (dots,) = axes.plot(periods, rows[measure], ls="", alpha=0.5, markersize=2.5, **style)
        (line,) = axes.plot(periods, rows[smoothed], color=dots.get_color(), marker="", zorder=3)
        line.set(marker=dots.get_marker(), markevery=[])  # for the legend alone
    else:
        (line,) = axes.plot(periods, rows[measure], **get_marker_style(rows), **style)
    low, high = _INTERVAL_COLUMNS[measure]
    if low in rows:
        axes.fill_between(periods, rows[low], rows[high], color=line.get_color(), alpha=0.15, lw=0)
    return line


def get_marker_style(rows: pd.DataFrame) -> dict[str, Any]:
    return {"markersize": 4 if len(rows) <= _MAX_LARGE_MARKER_COUNT else 2}


def format_time_axis(axes: Axes, periods: pd.Series, tick_count: int = 10) -> None:
    if periods.nunique() == 1:
        axes.set_xticks(periods.unique())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(tick_count, integer=True, steps=[1, 2, 5, 10]))


def plot_ranking(
    terms: pd.Series,
    values: pd.Series,
    title: str,
    measure: str,
    rises: pd.Series | None = None,
    base: str | None = None,
    target: str | None = None,
) -> Figure:
    """Plot `values` by term. `rises` colours each bar as more frequent in `target` or `base`."""
    with create_figure(height=1.6 + 0.2 * len(terms)) as figure:
        axes = figure.add_subplot()
        colours = COLOURS[0] if rises is None else np.where(rises, *COLOURS[:2])
        draw_bars(axes, terms, values, colours=colours)
        axes.set(title=title, xlabel=measure)
        if values.dtype.kind == "i":
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if rises is not None:
            sides = target or "the target", base or "the base"
            handles = [Patch(color=colour) for colour in COLOURS[:2]]
            labels = [f"commoner in {shorten_label(side)}" for side in sides]
            figure.legend(handles, labels, loc="outside lower center", ncols=2)
    return figure


def plot_rankings(rankings: Mapping[str, pd.Series], title: str, measure: str) -> Figure:
    """Plot the first values of each of `rankings` by their index, in panels with one scale."""
    columns = min(4, len(rankings))
    row_count = -(-len(rankings) // columns)
    bar_count = min(_MAX_PANEL_BAR_COUNT, max(map(len, rankings.values())))
    with create_figure(
        max(7.5, 2.7 * columns), 0.8 + row_count * (0.7 + 0.2 * bar_count)
    ) as figure:
        first_axes = None
        for number, (name, values) in enumerate(rankings.items(), 1):
            axes = figure.add_subplot(row_count, columns, number, sharex=first_axes)
            first_axes = first_axes or axes
            draw_bars(axes, values.index[:bar_count], values.head(bar_count))
            axes.set_title(shorten_label(name), fontsize="medium")
        figure.suptitle(title)
        figure.supxlabel(measure, fontsize="medium")
    return figure


def draw_bars(
    axes: Axes, labels: Iterable[str], values: pd.Series, name: str = "", colours: Any = COLOURS[0]
) -> None:
    """Draw `values` as horizontal bars, the first on top; `name` is their legend entry."""
    axes.barh(range(len(values)), values.fillna(0), color=colours, label=name)
    axes.set_yticks(range(len(values)), list(map(shorten_label, labels)))
    axes.set_ylim(max(len(values), 1) - 0.4, -0.6)
    axes.grid(axis="y", visible=False)


def compute_chart_height(bar_count: int) -> float:
    """Return the figure height in inches for `bar_count` bars."""
    return 1.2 + 0.24 * bar_count
