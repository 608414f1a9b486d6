"""The contents of a report's sections, read from the database for the templates."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from corpusdb.analysis.views import View, build_view
from corpusdb.commands.command_line import format_command_line
from corpusdb.commands.registry import ANALYSES, get_command
from corpusdb.periods import ALL_YEARS
from corpusdb.plots.sizes import plot_sizes
from corpusdb.plots.style import render_figure
from corpusdb.report.tables import Table
from corpusdb.runs.listing import StoredRun

_PIXELS_PER_INCH = 96
_MAX_NOTICE_COUNT = 20


@dataclass(frozen=True)
class EmbeddedImage:
    data_url: str
    width: int
    height: int

    @classmethod
    def from_figure(cls, figure: Figure) -> EmbeddedImage:
        """As an image, an SVG can neither run scripts nor clash with the page's styles."""
        content = b64encode(render_figure(figure, "svg", keep_text=True)).decode()
        width, height = (round(side * _PIXELS_PER_INCH) for side in figure.get_size_inches())
        return cls(f"data:image/svg+xml;base64,{content}", width, height)


@dataclass(frozen=True)
class RunSection:
    ids: list[int]
    analysis: str
    view: View
    scope: list[str]
    stale: bool
    finished_at: datetime
    notices: list[str]
    image: EmbeddedImage | None
    tables: list[Table]
    command: str

    @classmethod
    def from_runs(cls, runs: Sequence[StoredRun], limit: int) -> RunSection:
        """One run, or several that differ only in their period."""
        last = runs[-1]
        view, parameters, counts = build_view(last), last.parameters, last.count_rows()
        if last.analysis == "embed":  # given no period, the command would train every decade
            periods = [run.parameters["period"] or ALL_YEARS for run in runs]
            parameters = parameters | {"period": list(map(str, periods))}
        tables = [_build_table(runs, name, view, limit) for name in view.tables if name in counts]
        notices = list(dict.fromkeys(message for run in runs for message in run.read_notices()))
        if omitted := notices[_MAX_NOTICE_COUNT:]:
            notices[_MAX_NOTICE_COUNT:] = [f"And {len(omitted):,} more notices."]
        figure = view.draw_figure(last) if tables and view.draw_figure else None
        return cls(
            [run.id for run in runs],
            last.analysis,
            view,
            _describe_scope(runs, view),
            last.stale,
            max(run.finished_at for run in runs),
            notices,
            EmbeddedImage.from_figure(figure) if figure else None,
            tables,
            format_run_command(last.analysis, last.corpus, parameters)
            if last.analysis in ANALYSES
            else "",
        )


@dataclass(frozen=True)
class CorpusSection:
    name: str
    facts: dict[str, str]
    image: EmbeddedImage | None
    table: Table
    runs: list[RunSection]

    @classmethod
    def from_info(cls, info: pd.DataFrame, runs: list[RunSection]) -> CorpusSection:
        first, decades = info.iloc[0], info.dropna(subset="decade")
        span = decades["decade"].agg(["min", "max"]).dropna().unique()
        facts = {
            "documents": f"{info['document_count'].sum():,}",
            "tokens": f"{info['token_count'].sum():,}",
            "decades": "–".join(f"{decade}s" for decade in span) or "none",
            "language": first["language"],
            "stemmer": first["stemmer"],
        }
        sizes = decades.drop(columns=["corpus", "language", "stemmer", "stale_runs"])
        image = EmbeddedImage.from_figure(plot_sizes(info)) if len(decades) else None
        table = Table.from_frame("decades", sizes, len(sizes))
        return cls(first["corpus"], facts, image, table, runs)


def format_run_command(analysis: str, corpus: str, parameters: Mapping[str, object]) -> str:
    """The command line of a run, without the database location or the home directory."""
    arguments = {**parameters, "corpus": corpus}
    for name, parameter in get_command(analysis).parameters.items():
        path = Path(str(arguments.get(name)))
        if parameter.is_input and path.is_relative_to(Path.home()):
            arguments[name] = "~" / path.relative_to(Path.home())
    return format_command_line(analysis, arguments, omit_defaults=True)


def group_runs(runs: Iterable[StoredRun]) -> list[list[StoredRun]]:
    """Group `runs` into sections, stale ones last; the periods of one `embed` share one."""
    ranks = {name: index for index, name in enumerate(ANALYSES)}
    groups: dict[object, list[StoredRun]] = {}
    for run in sorted(runs, key=lambda run: (run.stale, ranks.get(run.analysis, len(ranks)))):
        is_grouped = run.analysis == "embed" and run.parameters["period"]
        shared_parameters = str(sorted((run.parameters | {"period": None}).items()))
        groups.setdefault((run.stale, shared_parameters) if is_grouped else run.id, []).append(run)
    return [
        sorted(group, key=lambda run: str(run.parameters.get("period")))
        for group in groups.values()
    ]


def _build_table(runs: Sequence[StoredRun], name: str, view: View, limit: int) -> Table:
    frame = pd.concat([run.read_table(name, limit) for run in runs])
    if columns := view.tables[name].split():
        frame = frame[columns]
    if len(runs) > 1:
        frame.insert(0, "run", [run.id for run in runs])
    return Table.from_frame(name, frame, sum(run.count_rows()[name] for run in runs))


def _describe_scope(runs: Sequence[StoredRun], view: View) -> list[str]:
    """The unit, period, filters and method of `runs`, except a period that is in the title."""
    parameters = runs[0].parameters
    period = parameters.get("period") if len(runs) == 1 else None
    method = parameters.get("method")
    return [
        *[f"{parameters.get('unit')}s"] * ("unit" in parameters),
        *[str(period)] * bool(period and period not in view.title),
        *(parameters.get("where") or []),
        *[f"method {method}"] * isinstance(method, str),
    ]
