"""The figures of counterparts, their evaluation, glossaries and glosses."""

import re

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from corpusdb.commands.declaration import Call
from corpusdb.errors import UsageError
from corpusdb.plots.charts import MAX_TALL_BAR_COUNT, compute_chart_height, draw_bars, plot_ranking
from corpusdb.plots.style import create_figure, shorten_label

_MAX_PANEL_COUNT = 6
_MAX_GLOSS_COUNT = 20


def draw_synonyms(_: Call, table: pd.DataFrame) -> Figure:
    return plot_synonyms(table)


def draw_evaluate(call: Call, table: pd.DataFrame) -> Figure:
    if call.arguments["show"] != "scores":
        raise UsageError("With these options there is nothing for --plot to draw.")
    return plot_evaluation(table)


def draw_glossary(_: Call, table: pd.DataFrame) -> Figure:
    return plot_glossary(table)


def plot_synonyms(synonyms: pd.DataFrame) -> Figure:
    """Plot the candidates' scores in `synonyms`, in a panel per query word."""
    top_rows = synonyms[synonyms["rank"] <= MAX_TALL_BAR_COUNT]
    words = list(top_rows.groupby("word", sort=False))[:_MAX_PANEL_COUNT]
    heights = [compute_chart_height(len(rows)) for _, rows in words]
    with create_figure(height=sum(heights)) as figure:
        panels = figure.subplots(len(words), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (word, rows) in zip(panels, words, strict=True):
            draw_bars(axes, rows["candidate"], rows["score"])
            axes.set(title=f"Counterparts of {shorten_label(str(word))}", xlabel="Score")
    return figure


def plot_evaluation(scores: pd.DataFrame) -> Figure:
    """Plot Recall@10 by target period, in a panel per model (the paper's Figures 2 and 3)."""
    methods = list(scores["method"].unique())
    targets = sorted(scores["target"].unique(), key=lambda name: int(re.split(r"\D", name)[0]))
    models = [model for model in scores["model"].unique() if model != "none"] or ["none"]
    with create_figure() as figure:
        panels = figure.subplots(1, len(models), sharey=True, squeeze=False)[0]
        for axes, model in zip(panels, models, strict=True):
            model_scores = scores[scores["model"].isin([model, "none"])].set_index("target")
            for index, method in enumerate(methods):
                rows = model_scores[model_scores["method"] == method].loc[targets]
                interval = rows["recall_10_low"], rows["recall_10_high"]
                positions = np.arange(len(targets)) + 0.08 * (index - (len(methods) - 1) / 2)
                (line,) = axes.plot(positions, rows["recall_10"], label=method)
                axes.vlines(positions, *interval, color=line.get_color(), lw=1)
            axes.set_xticks(range(len(targets)), targets, rotation=30 * (len(targets) > 4))
            axes.set(xlim=(-0.5, len(targets) - 0.5), ylim=(0, 1.02), xlabel="Target period")
            axes.set_title("" if model == "none" else f"{model.upper()} vectors")
        panels[0].set_ylabel(f"Recall@10 of {scores['scored'].iloc[0]} queries, 95% interval")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    return figure


def plot_glossary(glossary: pd.DataFrame) -> Figure:
    """Plot the scores of the top pairs of `glossary`, labelled with their crossover decade."""
    top_rows = glossary[:MAX_TALL_BAR_COUNT]
    labels = [
        f"{row.old} → {row.new}" + (f" ({row.overtaken}s)" if pd.notna(row.overtaken) else "")
        for row in top_rows.itertuples()
    ]
    with create_figure(height=compute_chart_height(len(top_rows))) as figure:
        axes = figure.add_subplot()
        draw_bars(axes, labels, top_rows["score"])
        axes.set(title="Replaced words, and when the new one took over", xlabel="Confidence")
    return figure


def plot_glosses(glosses: pd.DataFrame) -> Figure:
    """Plot the most frequent pairs of term and gloss in `glosses`."""
    counts = (glosses["term"] + " → " + glosses["gloss"]).value_counts()[:_MAX_GLOSS_COUNT]
    return plot_ranking(counts.index.to_series(), counts, "Glossed words", "Occurrences")
