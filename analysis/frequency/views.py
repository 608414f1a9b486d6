"""Report views of the frequency analyses."""

from matplotlib.figure import Figure

from corpusdb.analysis.frequency import plots
from corpusdb.analysis.views import PLOTTED_ROW_COUNT, View
from corpusdb.runs.listing import StoredRun


def build_keywords_view(run: StoredRun) -> View:
    base, target = (_describe_side(run, side) for side in ("base", "target"))
    return View(
        f"Keywords of {target}, against {base}",
        "The terms whose rates differ most surely. A log ratio of 1 means twice as common in the "
        f"target ({target}), and -1 half as common. Dispersion is the share of documents that use "
        "the term: where it is low, a few documents make the difference.",
        lambda run: plots.plot_keywords(
            run.read_table("keywords", PLOTTED_ROW_COUNT), base, target
        ),
        {"keywords": ""},
    )


def _describe_side(run: StoredRun, side: str) -> str:
    parameters = run.parameters
    parts = [parameters.get(f"{side}_corpus"), parameters[side], *parameters[f"{side}_where"]]
    default = run.corpus if parameters["base_corpus"] else "the rest"
    return ", ".join(filter(None, parts)) or default


def build_divergence_view(run: StoredRun) -> View:
    if "base" not in run.parameters:
        return View(
            "How far apart the periods are",
            "The darker a cell, the more two periods' vocabularies differ, from 0 to 1 bit. Any "
            "two samples differ by chance, so the excess over shuffled dates is what shows change.",
            lambda run: plots.plot_divergence_matrix(run.read_table("divergence_matrix")),
            {"divergence_matrix": ""},
        )
    totals = run.read_table("divergence_matrix").to_dict("records")[0]

    def draw_figure(run: StoredRun) -> Figure:
        table = run.read_table("divergence", PLOTTED_ROW_COUNT)
        table.attrs.update(totals)
        return plots.plot_divergence(table)

    return View(
        "What sets {base} and {target} apart".format_map(run.parameters),
        "Each term's part of the Jensen-Shannon divergence of the two periods. A common word "
        "that shifts a little can weigh as much as a rare one that vanishes.",
        draw_figure,
        {"divergence": "", "divergence_matrix": ""},
    )


def build_correlate_view(run: StoredRun) -> View:
    title = "“{a}” and “{b}” over time" if run.parameters["b"] else "What moves with “{a}”"
    return View(
        title.format_map(run.parameters),
        "Spearman's rho is 1 for rates that rise and fall together, and -1 where one rises as the "
        "other falls. Any two steady trends correlate, so it does not show that they are related.",
        lambda run: plots.plot_correlations(
            run.read_table("correlations"), run.read_table("correlation_series")
        ),
        {"correlations": ""},
    )


def build_trends_view(run: StoredRun) -> View:
    change = run.parameters["change"]
    return View(
        "What rises and falls" if change == "all" else f"What {change}",
        "The steadiest trends first, each drawn on its own scale. Rho is 1 for an unbroken rise "
        "and -1 for an unbroken fall; the slope is per million tokens a decade. The q value "
        "allows for having tested the whole vocabulary.",
        lambda run: plots.plot_series(run.read_table("trend_series")),
        {"trends": "term change rho q_value slope per_million count first_period last_period"},
    )
