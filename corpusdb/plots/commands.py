"""The figures of `freq`, `top`, `collocates` and `info`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from corpusdb.commands.declaration import Call
from corpusdb.plots import charts
from corpusdb.plots.groups import PlottedGroups, has_groups
from corpusdb.plots.sizes import plot_sizes
from corpusdb.plots.style import shorten_label
from corpusdb.plots.variants import compute_variant

_LABELS = {
    "log_dice": "logDice",
    "mi": "Mutual information (bits)",
    "log_likelihood": "Log-likelihood",
    "count": "Co-occurrences",
}


def draw_freq(call: Call, table: pd.DataFrame) -> Figure:
    return charts.plot_freq(table if "low" in table else compute_variant(call, intervals=True))


def draw_info(_: Call, table: pd.DataFrame) -> Figure:
    return plot_sizes(table)


def draw_collocates(call: Call, table: pd.DataFrame) -> Figure:
    if call.arguments["side_by_side"]:
        table = compute_variant(call, side_by_side=False, by=call.arguments["by"] or "decade")
    return plot_collocates(table, call.arguments["sort"], call.arguments["term"])


def draw_top(_: Call, table: pd.DataFrame) -> Figure:
    return plot_top(table)


def plot_top(table: pd.DataFrame) -> Figure:
    if has_groups(table):
        first_rows = table.drop_duplicates("group")
        sizes = first_rows["count"] / first_rows["per_million"]
        groups = PlottedGroups.from_sizes(first_rows["group"], sizes, charts.MAX_PANEL_COUNT)
        rankings = {
            value: table[table["group"] == value].set_index("term")["per_million"]
            for value in groups.values
        }
        omission = groups.describe_omission().replace("\n", " ").lower()
        title = f"Commonest terms, in {omission or 'each group'}"
        return charts.plot_rankings(rankings, title, "Per million tokens")
    terms, rates = (table[column].head(charts.MAX_BAR_COUNT) for column in ("term", "per_million"))
    return charts.plot_ranking(terms, rates, "Commonest terms", "Per million tokens")


def plot_collocates(table: pd.DataFrame, measure: str = "log_dice", term: str = "") -> Figure:
    title = f"Collocates of {shorten_label(term)}" if term else "Collocates"
    if "period" not in table or table.empty:
        rows = table.head(charts.MAX_BAR_COUNT)
        return charts.plot_ranking(rows["collocate"], rows[measure], title, _LABELS[measure])
    periods = list(table.groupby("period"))
    indexes = np.unique(
        np.linspace(0, len(periods) - 1, charts.MAX_PANEL_COUNT).round().astype(int)
    )
    rankings = {
        f"from {period}": rows.set_index("collocate")[measure]
        for period, rows in (periods[index] for index in indexes)
    }
    return charts.plot_rankings(rankings, title, _LABELS[measure])
