"""Stored runs, each shown as the report shows it."""

from functools import partial

import flask

from corpusdb.errors import CorpusError
from corpusdb.report.page import render_run_section
from corpusdb.web.formatting import build_csv_response
from corpusdb.web.request_context import RequestContext, get_argument, get_explorer, get_integer

blueprint = flask.Blueprint("runs", __name__)
RUNS_PER_PAGE = 100
MAX_CSV_ROWS = 100_000


@blueprint.get("/runs")
def show_runs() -> tuple[str, int]:
    context, analysis, offset = RequestContext(), get_argument("analysis"), get_integer("offset")
    all_runs = context.database.runs(corpus=context.corpus.name)
    matching_runs = all_runs[all_runs["analysis"] == analysis] if analysis else all_runs
    return context.render_page(
        "runs.html",
        analyses=all_runs["analysis"].value_counts().sort_index().to_dict(),
        selected_analysis=analysis,
        runs=matching_runs.iloc[::-1].iloc[offset : offset + RUNS_PER_PAGE].to_dict("records"),
        offset=offset,
        total=len(matching_runs),
        page_size=RUNS_PER_PAGE,
    )


@blueprint.get("/runs/<int:run_id>")
def show_run(run_id: int) -> tuple[str, int]:
    runs = get_explorer().database.runs().set_index("id")
    if run_id not in runs.index:
        raise CorpusError(f"There is no run {run_id}: it may have been deleted.")
    run = runs.loc[run_id]
    context = RequestContext(corpus=run["corpus"])
    version = run["finished_at"], run["stale"]
    task = partial(render_run_section, context.database, run_id)
    main = get_explorer().jobs.submit_job(run_id, version, task)
    return context.render_page("run.html", main=main, run_id=run_id)


@blueprint.get("/runs/<int:run_id>.csv")
def download_run_csv(run_id: int) -> flask.Response:
    table = get_explorer().database.runs(run_id, limit=MAX_CSV_ROWS + 1)
    if len(table) > MAX_CSV_ROWS:
        raise CorpusError(
            f"Run {run_id} has over {MAX_CSV_ROWS:,} rows: "
            f"use `corpusdb runs {run_id} --limit 0 --output run.csv`."
        )
    return build_csv_response(table, f"run-{run_id}")
