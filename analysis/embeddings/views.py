"""The report views of `embed` and `neighbours`."""

from corpusdb.analysis.embeddings import plots
from corpusdb.analysis.views import PLOTTED_ROW_COUNT, View
from corpusdb.runs.listing import StoredRun


def build_embed_view(run: StoredRun) -> View:
    period = run.parameters["period"] or "all years"
    return View(
        f"Word vectors ({run.parameters['model'].upper()}), "
        + ("by period" if run.parameters["period"] else "all years together"),
        "The models that other analyses build on, a row per period. On the map, terms used in "
        "like contexts tend to lie together; it flattens many dimensions, so it is a rough guide.",
        lambda run: plots.plot_word_map(
            run.read_table("embeddings", plots.MAX_MAP_TERM_COUNT), period
        ),
        {"embedding_models": ""},
    )


def build_neighbours_view(run: StoredRun) -> View:
    word, period = run.parameters["word"], run.parameters["period"]
    return View(
        f"Neighbours of “{word}”" + f" in {period}" * bool(period),
        "The terms used in the most similar contexts; a cosine of 1 would be the very same use. "
        "Opposites and words of one topic are near each other too.",
        lambda run: plots.plot_neighbours(run.read_table("neighbours", PLOTTED_ROW_COUNT), word),
        {"neighbours": ""},
    )
