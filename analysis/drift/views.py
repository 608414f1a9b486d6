"""The report view of `drift`."""

from corpusdb.analysis.drift import plots
from corpusdb.analysis.views import PLOTTED_ROW_COUNT, View
from corpusdb.runs.listing import StoredRun


def build_drift_view(run: StoredRun) -> View:
    if "word" in run.parameters:
        return View(
            "How the use of “{word}” moved".format_map(run.parameters),
            "How far the word's contexts are from those of its first period. Shuffled dates show "
            "what chance alone gives; only the gap between the two lines is change.",
            lambda run: plots.plot_drift_path(run.read_table("drift_paths")),
            {"drift_paths": "period count score observed shuffled neighbours"},
        )
    return View(
        "Words whose use moved",
        "Terms whose contexts differ most before and after some date, beyond what shuffled dates "
        "give. A new topic or a new stock phrase counts as much as a new meaning: the last two "
        "columns show which it was.",
        lambda run: plots.plot_drift(run.read_table("drift", PLOTTED_ROW_COUNT)),
        {"drift": "term score change_point q_value document_count before after"},
    )
