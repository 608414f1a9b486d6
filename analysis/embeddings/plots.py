"""A word's neighbours, and a map of word vectors."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from corpusdb.commands.declaration import Call
from corpusdb.plots.charts import MAX_TALL_BAR_COUNT, compute_chart_height, draw_bars
from corpusdb.plots.style import create_figure, shorten_label

MAX_MAP_TERM_COUNT = 400
# The size of one character, as a fraction of the map's width and height.
_GLYPH_SIZE = 0.0105, 0.04


def draw_neighbours(call: Call, table: pd.DataFrame) -> Figure:
    return plot_neighbours(table, call.arguments["word"])


def plot_neighbours(neighbours: pd.DataFrame, word: str) -> Figure:
    """Plot the cosines of the top `neighbours` of `word`."""
    top_rows = neighbours[:MAX_TALL_BAR_COUNT]
    with create_figure(height=compute_chart_height(len(top_rows))) as figure:
        axes = figure.add_subplot()
        draw_bars(axes, top_rows["neighbour"], top_rows["score"])
        axes.set(title=f"Nearest to {shorten_label(word)}", xlabel="Cosine")
    return figure


def plot_word_map(embeddings: pd.DataFrame, period: str) -> Figure:
    """Plot the first `embeddings` on two principal components, omitting overlapping labels."""
    top_rows = embeddings[:MAX_MAP_TERM_COUNT]
    vectors = np.array([np.frombuffer(blob, "<f4") for blob in top_rows["vector"]], float)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    left, _, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = np.pad(left, ((0, 0), (0, 1)))[:, :2]
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    with create_figure(8.5, 5) as figure:
        axes = figure.add_subplot()
        labels: list[tuple[float, float, float]] = []
        for term, (x, y) in zip(map(shorten_label, top_rows["term"]), points, strict=True):
            radius = _GLYPH_SIZE[0] * (len(term) + 1) / 2
            if all(abs(x - a) > radius + r or abs(y - b) > _GLYPH_SIZE[1] for a, b, r in labels):
                labels.append((x, y, radius))
                axes.text(x, y, term, ha="center", va="center", size=8, in_layout=False)
        axes.set(title=f"Common terms, {period}", xticks=[], yticks=[])
        axes.set(xlim=(-0.07, 1.07), xlabel="First principal component")
        axes.set(ylim=(-0.04, 1.04), ylabel="Second principal component")
    return figure
