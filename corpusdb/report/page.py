"""Renders a whole report, or the section of one run."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import jinja2
from markupsafe import Markup

from corpusdb.database import Database
from corpusdb.progress import emit_notice, track_progress
from corpusdb.report import DEFAULT_ROW_LIMIT
from corpusdb.report.sections import CorpusSection, RunSection, group_runs
from corpusdb.runs.listing import load_runs
from corpusdb.store.cache import Cache

_DIRECTORY = Path(__file__).parent
STYLESHEET_PATH = _DIRECTORY / "static" / "sections.css"
# A run is immutable, and plotting it is too slow to repeat for each request.
_section_cache = Cache()

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader([_DIRECTORY / "templates", _DIRECTORY / "static"]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["thousands"] = "{:,}".format


def render_report(
    database: Database,
    corpus: str | None,
    run_ids: list[int],
    title: str | None,
    note: str | None,
    limit: int,
) -> str:
    """The HTML page of the runs `run_ids`, or of all runs, with `limit` rows of each table."""
    info = database.info(corpus)
    corpora = []
    with database.store.begin_read() as connection:
        runs = load_runs(connection, run_ids, corpus)
        for name, decades in info.groupby("corpus"):
            groups = group_runs(run for run in runs if run.corpus == name)
            if groups or not run_ids:
                tracked_groups = track_progress(groups, f"Drawing {name}", len(groups))
                sections = [RunSection.from_runs(group, limit) for group in tracked_groups]
                corpora.append(CorpusSection.from_info(decades, sections))
    if stale_count := sum(run.stale for run in runs):
        remedy = "`corpusdb runs --prune` deletes them."
        emit_notice(f"Stale runs, marked in the report: {stale_count}. {remedy}")
    names = ", ".join(section.name for section in corpora)
    return _templates.get_template("page.html").render(
        title=title or f"Language change in {names or 'no corpus'}",
        note=note,
        corpora=corpora,
        stale_count=stale_count,
        version=version("corpusdb"),
        written_at=datetime.now(UTC),
    )


def render_run_section(database: Database, run_id: int) -> Markup:
    """One run as a `<section>` without scripts or inline styles; it needs STYLESHEET_PATH."""
    with database.store.begin_read() as connection:
        (run,) = load_runs(connection, [run_id])
        section = _section_cache.get_or_build(
            (database.store.name, run.id),
            (run.finished_at, run.stale),
            lambda: RunSection.from_runs([run], DEFAULT_ROW_LIMIT),
        )
    return Markup(_templates.get_template("run.html").render(run=section, heading="h2"))
