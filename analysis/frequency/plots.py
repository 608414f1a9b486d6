"""Figures of the frequency analyses."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from corpusdb.commands.declaration import Call
from corpusdb.plots.charts import (
    MAX_BAR_COUNT,
    MAX_PANEL_COUNT,
    format_time_axis,
    get_marker_style,
    plot_freq,
    plot_ranking,
)
from corpusdb.plots.style import COLOURS, create_figure, shorten_label
from corpusdb.plots.variants import compute_variant


def draw_keywords(_: Call, table: pd.DataFrame) -> Figure:
    return plot_keywords(table)


def draw_trends(call: Call, _: pd.DataFrame) -> Figure:
    return plot_series(compute_variant(call, series=True))


def draw_correlate(call: Call, _: pd.DataFrame) -> Figure:
    return plot_correlations(
        compute_variant(call, series=False), compute_variant(call, series=True)
    )


def draw_divergence(_: Call, table: pd.DataFrame) -> Figure:
    return plot_divergence(table) if "term" in table else plot_divergence_matrix(table)


def plot_series(series: pd.DataFrame) -> Figure:
    """Plot the first terms of `series`, each in a panel with its own y scale."""
    terms = list(series.groupby("term", sort=False))[:MAX_PANEL_COUNT]
    columns = min(4, max(1, len(terms)))
    rows = max(1, -(-len(terms) // columns))
    with create_figure(max(7.5, 2.4 * columns), 1.4 + 1.7 * rows) as figure:
        for number, (term, points) in enumerate(terms, 1):
            axes = figure.add_subplot(rows, columns, number)
            rates = points["per_million"].dropna().to_numpy()
            falls = rates[: len(rates) // 2].sum() > rates[(len(rates) + 1) // 2 :].sum()
            style = {"color": COLOURS[int(falls)], **get_marker_style(points)}
            axes.plot(points["period"], points["per_million"], **style)
            axes.set_title(shorten_label(term), fontsize="medium")
            format_time_axis(axes, points["period"], 4)
            axes.set_ylim(bottom=0)
        figure.supylabel("Per million tokens" if terms else "", fontsize="medium")
        figure.supxlabel("First year of the period" if terms else "No terms", fontsize="medium")
    return figure


def plot_correlations(table: pd.DataFrame, series: pd.DataFrame) -> Figure:
    """Plot a pair in one panel, or a term and its most (anti)correlated terms in one each."""
    if len(table) == 1:
        return plot_freq(series)
    correlated = table.groupby(table["rho"] > 0).head((MAX_PANEL_COUNT - 1) // 2)
    return plot_series(series[series["term"].isin([*table["a"].head(1), *correlated["b"]])])


def plot_keywords(
    table: pd.DataFrame, base: str | None = None, target: str | None = None
) -> Figure:
    rows = table.head(MAX_BAR_COUNT).sort_values("log_ratio", ascending=False)
    measure = "Log ratio: doublings of the rate, from base to target"
    rises = rows["log_ratio"] > 0
    return plot_ranking(rows["term"], rows["log_ratio"], "Keywords", measure, rises, base, target)


def plot_divergence(table: pd.DataFrame) -> Figure:
    rows = table.head(MAX_BAR_COUNT)
    title = "What sets the periods apart"
    if pd.notna(table.attrs.get("excess")):
        title = "{base} to {target}: {excess:.3f} bits above shuffled dates".format(**table.attrs)
    sides = table.attrs.get("base"), table.attrs.get("target")
    measure = "Contribution to the Jensen-Shannon divergence (bits)"
    return plot_ranking(rows["term"], rows["contribution"], title, measure, rows["rises"], *sides)


def plot_divergence_matrix(table: pd.DataFrame) -> Figure:
    corrected = table["excess"].notna().all()
    periods = pd.Index(pd.concat([table["base"], table["target"]]).unique())
    rows, columns = periods.get_indexer(table["target"]) - 1, periods.get_indexer(table["base"])
    values = table["excess" if corrected else "divergence"].to_numpy()
    cells = np.full((len(periods) - 1,) * 2, np.nan)
    cells[rows, columns] = values
    with create_figure(7.5, 6) as figure:
        axes = figure.add_subplot()
        image = axes.imshow(cells, cmap="Blues", vmin=0, vmax=max(values.max(), 1e-9))
        ticks = range(0, len(cells), 1 + len(cells) // 20)
        axes.set_xticks(ticks, periods[:-1][ticks], rotation=45, ha="right")
        axes.set_yticks(ticks, periods[1:][ticks])
        if len(cells) <= MAX_PANEL_COUNT:
            for row, column, value in zip(rows, columns, values, strict=True):
                colour = "white" if value > 0.6 * values.max() > 0 else "black"
                axes.text(column, row, f"{value:.3f}", ha="center", va="center", c=colour, size=8)
        axes.grid(visible=False)
        axes.set_title("Jensen-Shannon divergence between periods")
        label = "Bits above shuffled dates" if corrected else "Bits, not corrected for size"
        figure.colorbar(image, label=label, shrink=0.8)
    return figure
