"""The figures of `drift`."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from corpusdb.commands.declaration import Call
from corpusdb.plots.charts import MAX_TALL_BAR_COUNT, compute_chart_height, draw_bars
from corpusdb.plots.style import COLOURS, create_figure


def draw_drift(call: Call, table: pd.DataFrame) -> Figure:
    return plot_drift(table) if call.arguments["word"] is None else plot_drift_path(table)


def plot_drift(drift: pd.DataFrame) -> Figure:
    """Plot the observed and the shuffled R squared of the top terms of `drift`."""
    top = drift[:MAX_TALL_BAR_COUNT]
    with create_figure(height=compute_chart_height(len(top))) as figure:
        axes = figure.add_subplot()
        labels = (f"{row.term} ({row.change_point})" for row in top.itertuples())
        draw_bars(axes, labels, top["observed"], "real dates")
        axes.barh(range(len(top)), top["shuffled"], color=COLOURS[4], label="shuffled dates")
        axes.set_title("Words whose contexts changed most, and from when")
        axes.set_xlabel("Share of the variation in contexts that the change point explains")
        axes.legend(loc="lower right")
    return figure


def plot_drift_path(path: pd.DataFrame) -> Figure:
    """Plot one term's distances by period from `path`, above a list of its neighbours."""
    first, described = path.iloc[0], path.dropna(subset="neighbours")
    described = described[:: len(described) // MAX_TALL_BAR_COUNT + 1]
    notes_height = 0.1 + 0.2 * len(described)
    with create_figure(height=3.6 + notes_height) as figure:
        axes, notes = figure.subplots(2, height_ratios=[3, notes_height])
        axes.plot(path["period"], path["observed"], label="real dates")
        axes.plot(path["period"], path["shuffled"], linestyle="--", label="shuffled dates")
        if pd.notna(first["change_point"]):
            label = f"best change point (p = {first['p_value']:.2g})"
            axes.axvline(first["change_point"], color=COLOURS[7], marker="", label=label)
        axes.set(title=f"{first['term']}: distance from its first contexts", ylim=(0, None))
        axes.set(xlabel="First year of the period", ylabel="Cosine distance")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.legend()
        lines = (f"{row.period}  {row.neighbours}" for row in described.itertuples())
        notes.text(0, 1, "\n".join(lines), va="top", size="small", linespacing=1.5, clip_on=True)
        notes.set_title("Nearest words", size="medium")
        notes.set_axis_off()
    return figure
