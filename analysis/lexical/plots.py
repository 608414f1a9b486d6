"""Figures of size-independent richness and length measures over time."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from corpusdb.commands.declaration import Call
from corpusdb.plots.groups import PlottedGroups, has_groups
from corpusdb.plots.style import COLOURS, create_figure

_MEASURE_LABELS = {
    "mattr": "Moving-average type-token ratio",
    "mtld": "MTLD, tokens",
    "hdd": "HD-D",
    "yule_k": "Yule's K (lower is richer)",
    "ttr": "Type-token ratio, %",
    "hapax_share": "Share of types that occur once",
    "heaps_beta": "Heaps' exponent",
    "zipf_exponent": "Zipf's exponent",
}
_PARTS = "word", "stem", "suffix"
_MAX_VECTOR_POINT_COUNT = 500


def draw_richness(call: Call, table: pd.DataFrame) -> Figure:
    return plot_richness(table, call.arguments["plot_measure"], call.arguments["stem_attribute"])


def draw_lengths(call: Call, table: pd.DataFrame) -> Figure:
    return plot_lengths(table, call.arguments["stem_attribute"])


def plot_richness(
    richness: pd.DataFrame, measure: str = "mattr", stem_attribute: str = "stem"
) -> Figure:
    richness, groups = _select_groups(richness)
    units = "words", f"{stem_attribute}s"
    columns = "word_ttr" if measure == "ttr" else measure, f"stem_{measure}"
    suffix = "_equal_size" * (f"stem_{measure}_equal_size" in richness)
    with create_figure(9, 3.8) as figure:
        panels = figure.subplots(1, 2, sharex=True)
        for axes, column, unit, colour in zip(panels, columns, units, COLOURS, strict=False):
            _draw_column(axes, richness, groups, column + suffix, colour)
            axes.set(title=f"Richness of {unit}", ylabel=_MEASURE_LABELS[measure])
            axes.set_xlabel(_get_time_label(richness))
        _add_caption_and_legend(
            figure, richness, groups, bool(suffix), f"{columns[0]}_low" in richness
        )
    return figure


def plot_lengths(lengths: pd.DataFrame, stem_attribute: str = "stem") -> Figure:
    lengths, groups = _select_groups(lengths)
    with create_figure(10, 5.6) as figure:
        for panels, unit in zip(figure.subplots(2, 3, sharex=True), ("token", "type"), strict=True):
            for axes, part, colour in zip(panels, _PARTS, COLOURS, strict=False):
                column = f"{unit}_{part}_length".replace("_word", "")
                _draw_column(
                    axes, lengths, groups, column + "_equal_size" * (unit == "type"), colour
                )
                name = stem_attribute if part == "stem" else part
                axes.set_title(f"{name.capitalize()} length over {unit}s")
                axes.set_xlabel(_get_time_label(lengths) * (unit == "type"))
            panels[0].set_ylabel("Letters")
        _add_caption_and_legend(figure, lengths, groups, True, "token_length_low" in lengths)
    return figure


def _has_periods(table: pd.DataFrame) -> bool:
    return "period" in table and bool(table["period"].notna().any())


def _get_time_label(table: pd.DataFrame) -> str:
    return "First year of the period" if _has_periods(table) else "Year"


def _select_groups(table: pd.DataFrame) -> tuple[pd.DataFrame, PlottedGroups | None]:
    if not has_groups(table):
        return table, None
    groups = PlottedGroups.from_sizes(table["group"], table["tokens"])
    return groups.select_rows(table), groups


def _draw_column(
    axes: Axes, table: pd.DataFrame, groups: PlottedGroups | None, column: str, colour: str
) -> None:
    series = [(table, {"color": colour, "marker": "o"})]
    if groups:
        series = [(rows, groups.get_style(value)) for value, rows in table.groupby("group")]
    if table[column].isna().all():
        axes.text(0.5, 0.5, "Too little text", ha="center", transform=axes.transAxes)
    elif _has_periods(table):
        for rows, style in series:
            _draw_periods(axes, rows, column, style)
    else:
        for rows, style in series:
            _draw_documents(axes, rows, column, style, len(table))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def _draw_periods(axes: Axes, rows: pd.DataFrame, column: str, style: dict[str, Any]) -> None:
    axes.plot(rows["period"], rows[column], **style)
    if f"{column}_low" in rows:
        interval = rows[f"{column}_low"], rows[f"{column}_high"]
        axes.vlines(rows["period"], *interval, color=style["color"], alpha=0.35, linewidth=3)


def _draw_documents(
    axes: Axes, rows: pd.DataFrame, column: str, style: dict[str, Any], document_count: int
) -> None:
    """Draw a dot per row and the decades' medians; `document_count` includes all groups."""
    is_dense, is_group = document_count > _MAX_VECTOR_POINT_COUNT, has_groups(rows)
    opacity = min(0.35 if is_group else 0.8, max(0.1, 400 / document_count))
    axes.scatter(rows["year"], rows[column], 12, alpha=opacity, rasterized=is_dense, **style)
    medians = rows.groupby(rows["year"] // 10)[["year", column]].median()
    colour = style["color"] if is_group else "black"
    axes.plot(medians["year"], medians[column], color=colour, marker="")


def _add_caption_and_legend(
    figure: Figure,
    table: pd.DataFrame,
    groups: PlottedGroups | None,
    at_equal_size: bool,
    has_intervals: bool,
) -> None:
    notes = [
        f"Types are counted in {table['equal_size'].iloc[0]:,} running tokens. " * at_equal_size,
        "Bars are 95% intervals over documents." * has_intervals
        if _has_periods(table)
        else "A dot is a document; the line joins each decade's median.",
    ]
    figure.supxlabel("".join(notes), fontsize="small", color="#555555")
    if groups:
        groups.add_legend(figure)
