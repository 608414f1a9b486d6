"""The figure of token counts per decade."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from corpusdb.plots.style import COLOURS, create_figure, shorten_label


def plot_sizes(info: pd.DataFrame) -> Figure:
    corpora = list(info.dropna(subset="decade").groupby("corpus"))
    with create_figure(height=0.6 + 2.6 * max(1, len(corpora))) as figure:
        for row, (name, decades) in enumerate(corpora, 1):
            axes = figure.add_subplot(len(corpora), 1, row)
            midpoints, tokens = decades["decade"].astype(int) + 5, decades["token_count"]
            largest = tokens * decades["largest_document_share"].fillna(0)
            axes.bar(midpoints, tokens, 9, color=COLOURS[0], label="all documents")
            axes.bar(midpoints, largest, 9, color=COLOURS[4], label="the largest one")
            axes.set(title=f"{shorten_label(name)}, by decade", xlabel="Year", ylabel="Tokens")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))
            axes.grid(axis="x", visible=False)
            axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return figure
