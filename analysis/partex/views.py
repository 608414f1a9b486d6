"""The report view of `partex`."""

from corpusdb.analysis.partex import plots
from corpusdb.analysis.views import View
from corpusdb.runs.listing import StoredRun


def build_partex_view(run: StoredRun) -> View:
    return View(
        "Old and new versions of the same works (PARTEX-M)",
        "Each line joins the two versions of one work, so lines that slope the same way show a "
        "change in the language. Rely on the markers that do not move with size, and on Holm's p.",
        lambda run: plots.plot_partex(
            run.read_table("partex_texts"), run.read_table("partex_regressions")
        ),
        {
            "partex_tests": "marker moves_with_size old_mean new_mean difference low high "
            "works_rising works_falling holm_p_value",
            **{
                f"partex_{name}": ""
                for name in ("texts", "discriminants", "odds_ratios", "anova", "regressions")
            },
        },
        findings=run.read_table("partex_summary")["sentence"].tolist(),
    )
