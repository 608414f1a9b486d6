"""PARTEX-M: each work's change, and the paper's Figures 2 and 3."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import MaxNLocator

from corpusdb.commands.declaration import Call
from corpusdb.plots.style import COLOURS, create_figure, shorten_label
from corpusdb.plots.variants import compute_variant

_MARKER_LABELS = {
    "word_ttr_equal_size": "Word TTR, %",
    "token_length": "Word length, tokens",
    "token_stem_length": "Stem length, tokens",
    "token_suffix_length": "Suffix length, tokens",
    "stem_ttr_equal_size": "Stem TTR, %",
    "type_length_equal_size": "Word length, types",
    "type_stem_length_equal_size": "Stem length, types",
    "type_suffix_length_equal_size": "Suffix length, types",
}


def draw_partex(call: Call, _: pd.DataFrame) -> Figure:
    return plot_partex(
        compute_variant(call, show="texts"), compute_variant(call, show="regressions")
    )


def plot_partex(texts: pd.DataFrame, regressions: pd.DataFrame) -> Figure:
    """Plot each work's change above the paper's Figures 2 (words, per author) and 3 (stems)."""
    if regressions.empty:
        with create_figure(11, 5) as figure:
            _draw_changes(figure, texts)
        return figure
    with create_figure(11, 9) as figure:
        top, bottom = np.ravel(np.array(figure.subfigures(2, 1, height_ratios=[5, 4])))
        _draw_changes(top, texts)
        _draw_odds_ratios(bottom, regressions)
    return figure


def _draw_changes(figure: FigureBase, texts: pd.DataFrame) -> None:
    works = list(texts.groupby("work"))
    has_legend = len(works) <= len(COLOURS)
    style = {} if has_legend else {"color": COLOURS[0], "marker": "", "alpha": 0.4}
    for number, (column, title) in enumerate(_MARKER_LABELS.items(), 1):
        axes = figure.add_subplot(2, 4, number)
        for _, versions in works:
            axes.plot(versions["version"] == "new", versions[column], **style)  # type: ignore[arg-type]
        axes.set_xticks([0, 1], ["old", "new"])
        axes.set(title=title, xlim=(-0.2, 1.2))
    if has_legend:
        labels = [shorten_label(name) for name, _ in works]
        figure.legend(axes.lines, labels, loc="outside right center")
    figure.suptitle(
        "Each work, old and new (lengths in letters; types at equal size)", x=0.01, ha="left"
    )


def _draw_odds_ratios(figure: FigureBase, regressions: pd.DataFrame) -> None:
    panels = [figure.add_subplot(1, 3, number) for number in (1, 2, 3)]
    words, stems = (regressions[regressions["measure"] == name] for name in ("word", "stem"))
    for axes, unit in zip(panels, ("token", "type"), strict=False):
        models = words[words["unit"] == unit]
        _draw_models(axes, models, models["author"].fillna("all works"))
        axes.set(title=f"Words, over {unit}s", xlabel="Word length")
    _draw_models(panels[2], stems, "over " + stems["unit"] + "s")
    panels[2].set(title="Stems, all works", xlabel="Stem length")
    panels[0].set_ylabel("Predicted odds ratio")
    figure.suptitle("Above 1, a length is a sign of the new version", x=0.01, ha="left")


def _draw_models(axes: Axes, models: pd.DataFrame, labels: pd.Series) -> None:
    for model in models.fillna({"quadratic": 0}).itertuples():
        lengths = np.arange(1, model.longest + 1)
        log_odds = model.intercept + model.slope * lengths + model.quadratic * lengths**2
        axes.plot(lengths, np.exp(log_odds))
    if 0 < len(models) <= len(COLOURS):
        axes.legend(axes.lines, list(map(shorten_label, labels)))
    axes.axhline(1, color="black", linewidth=0.8, marker="")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
