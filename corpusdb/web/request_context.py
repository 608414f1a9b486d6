"""The corpus and filters that a request selects, and the URLs and jobs that inherit them."""

import re
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, cast
from urllib.parse import urlencode

import flask

from corpusdb.analysis.runs import track_runs
from corpusdb.commands.command_line import format_command_line
from corpusdb.commands.registry import get_command
from corpusdb.corpus import Corpus
from corpusdb.database import Database
from corpusdb.errors import UsageError
from corpusdb.periods import Period
from corpusdb.web.jobs import Job, JobRunner

# Up to this size, vectors and glossaries take seconds and are computed automatically.
SMALL_CORPUS_TOKENS = 5_000_000


class NoCorpusError(Exception):
    """The database is empty."""


@dataclass(frozen=True)
class Explorer:
    database: Database
    jobs: JobRunner
    render_timeout: float


@dataclass(frozen=True)
class QueryScope:
    """The corpus, unit and filters that a page's jobs read."""

    corpus: Corpus
    unit: str
    where: tuple[str, ...]

    @property
    def options(self) -> dict[str, Any]:
        return {"unit": self.unit, "where": self.where}


class RequestContext:
    def __init__(self, default_unit: str = "word", corpus: str = "") -> None:
        self.database = get_explorer().database
        self.corpora = self.database.corpora()
        if not self.corpora:
            raise NoCorpusError
        self.corpus = self.database.corpus(corpus or get_argument("corpus") or self.corpora[0])
        with self.corpus.read() as selection:
            self._record, self.years = selection.corpus, selection.years.tolist()
            self.token_count = selection.token_count
        self.unit = get_argument("unit") or default_unit
        self.where = tuple(filter(str.strip, flask.request.args.getlist("where")))
        self.scope = QueryScope(self.corpus, self.unit, self.where)

    def submit_job(
        self, task: Callable[..., object], *arguments: Hashable, expensive: bool = False
    ) -> Job:
        """Start `task(scope, *arguments)`, unless its result for this corpus version is cached."""
        key, bound_task = (task, self.scope, arguments), partial(task, self.scope, *arguments)
        return get_explorer().jobs.submit_job(key, self._record, bound_task, expensive)

    def submit_expensive_job(
        self, compute_id: str, task: Callable[..., object], *arguments: Hashable
    ) -> Job:
        """Like `submit_job`; `task` also gets whether it may compute a run that is not stored."""
        is_small = self.token_count <= SMALL_CORPUS_TOKENS
        compute = is_small or compute_id in flask.request.args.getlist("compute")
        return self.submit_job(task, *arguments, compute, expensive=compute)

    @property
    def default_periods(self) -> tuple[str, str]:
        """The first and the last third of the corpus's decades, or of its years if it is short."""
        periods = sorted({Period.get_decade(year) for year in self.years})
        if len(periods) < 2:
            periods = [Period(year, year) for year in self.years]
        if len(periods) < 2:
            return "", ""
        third_count = ceil(len(periods) / 3)
        base = Period(periods[0].first, periods[third_count - 1].last)
        target = Period(periods[-third_count].first, periods[-1].last)
        return str(base), str(target)

    @property
    def compared_periods(self) -> tuple[str, str]:
        """The base and target periods of the request, or else the defaults."""
        base, target = self.default_periods
        return get_argument("base") or base, get_argument("target") or target

    def build_url(self, path: str, /, **arguments: object) -> str:
        inherited = {"corpus": self.corpus.name, "unit": self.unit, "where": self.where}
        merged = inherited | arguments
        query = {name: value for name, value in merged.items() if value not in ("", None)}
        return f"{path}?{urlencode(query, doseq=True, safe=',*')}"

    def build_current_url(self, path: str = "", /, **changes: object) -> str:
        """The URL of this request, with `changes` applied to its query string."""
        arguments = flask.request.args.to_dict(flat=False)
        return self.build_url(path or flask.request.path, **arguments | changes)

    def format_command(self, name: str, *terms: str, **options: object) -> str:
        """The command line that gives the same result in a terminal."""
        parameters = get_command(name).parameters
        positional = next((key for key in parameters if parameters[key].is_positional), "")
        arguments = {
            positional: terms,
            "unit": self.unit,
            **options,
            "where": self.where,
            "corpus": self.corpus.name,
            "db": self.database.store.name,
        }
        return format_command_line(name, {key: value for key, value in arguments.items() if value})

    def render_page(self, template: str, **variables: object) -> tuple[str, int]:
        """Render `template` with each Job's current result; status 400 if `main` failed."""
        deadline = flask.g.started_at + get_explorer().render_timeout
        jobs = {name: job for name, job in variables.items() if isinstance(job, Job)}
        results = {name: job.wait_for_result(deadline) for name, job in jobs.items()}
        pending = any(result.state == "pending" for result in results.values())
        page = flask.render_template(template, context=self, pending=pending, **variables | results)
        return page, 400 if "main" in results and results["main"].state == "failed" else 200


def get_explorer() -> Explorer:
    return cast("Explorer", flask.current_app.extensions["explorer"])


def allow_computation(allowed: bool) -> AbstractContextManager[object]:
    """Unless `allowed`, an analysis that is not stored raises NotStoredError in the block."""
    return track_runs(cache_only=not allowed)


def get_argument(name: str) -> str:
    return flask.request.args.get(name, "").strip()


def get_integer(name: str, default: int = 0) -> int:
    text = get_argument(name) or str(default)
    if not re.fullmatch("[0-9]{1,12}", text):
        raise UsageError(f"{name} must be a whole number of at most 12 digits, not {text[:40]!r}.")
    return int(text)
