"""A word's page: its curve, forms, collocates, neighbours and counterparts."""

from dataclasses import dataclass

import flask
import pandas as pd

from corpusdb import analysis
from corpusdb.analysis.runs import NotStoredError
from corpusdb.errors import CorpusError
from corpusdb.periods import parse_step_years
from corpusdb.progress import emit_notice, record_notices
from corpusdb.query.terms import resolve_term
from corpusdb.web.pages.curves import CurveOptions, choose_default_step, compute_curves
from corpusdb.web.request_context import QueryScope, RequestContext, allow_computation, get_argument

blueprint = flask.Blueprint("word", __name__)
_WORDS_PER_PERIOD = 7
_FORM_LIMIT = 12
_MIN_COLLOCATE_COUNT = 2
type TermsByPeriod = dict[str, list[tuple[str, str]]]  # each term with its tooltip


@dataclass(frozen=True)
class Counterparts:
    base: str
    target: str
    table: pd.DataFrame


@blueprint.get("/word")
def show_word() -> tuple[str, int]:
    context, query, by = RequestContext("stem"), get_argument("q"), get_argument("by") or "decade"
    if not query:
        return context.render_page("word.html", word="", by=by)
    base, target = context.compared_periods
    may_swap = not (get_argument("base") or get_argument("target"))
    curve_options = CurveOptions(choose_default_step(context))
    return context.render_page(
        "word.html",
        word=query,
        by=by,
        main=context.submit_job(compute_curves, (query,), curve_options),
        forms=context.submit_job(_list_forms, query),
        collocates=context.submit_job(_find_collocates, query, by),
        counterparts=context.submit_expensive_job(
            "counterparts", _find_counterparts, query, base, target, may_swap
        ),
        neighbours=context.submit_expensive_job("neighbours", _find_neighbours, query, by),
    )


def _list_forms(scope: QueryScope, query: str) -> pd.DataFrame:
    is_pattern = any(operator in query for operator in "*?|")
    options = scope.options if is_pattern else scope.options | {"unit": "stem"}
    with record_notices():  # the curve's job reports the same notices
        return scope.corpus.forms(query, limit=_FORM_LIMIT, **options)


def _find_collocates(scope: QueryScope, query: str, by: str) -> TermsByPeriod:
    """The collocates of `query` in each period."""
    with record_notices():
        table = scope.corpus.collocates(
            query, by=by, min_count=_MIN_COLLOCATE_COUNT, limit=_WORDS_PER_PERIOD, **scope.options
        )
    periods = _get_period_labels(scope, by)
    terms_by_period: TermsByPeriod = {}
    for row in table.to_dict("records"):
        tooltip = f"logDice {row['log_dice']:.1f}, {row['count']:,} times"
        terms_by_period.setdefault(periods[row["period"]], []).append((row["collocate"], tooltip))
    return terms_by_period


def _find_neighbours(scope: QueryScope, query: str, by: str, compute: bool) -> TermsByPeriod:
    """The neighbours of `query` in each period where it has a vector."""
    with scope.corpus.read() as selection:
        resolve_term(selection, query, scope.unit)
    periods = list(_get_period_labels(scope, by).values())
    terms_by_period, untrained, failures = {}, [], {}
    for period in periods:
        try:
            if not compute:
                with allow_computation(False):
                    analysis.embed(scope.corpus, period=period, **scope.options)
            table = analysis.neighbours(
                scope.corpus, query, period=period, limit=_WORDS_PER_PERIOD, **scope.options
            )
        except NotStoredError:
            untrained.append(period)
        except CorpusError as error:
            failures[period] = error
        else:
            cosines = (f"cosine {score:.2f}" for score in table["score"])
            terms_by_period[period] = list(zip(table["neighbour"], cosines, strict=True))
    if untrained == periods:
        raise NotStoredError
    if untrained:
        emit_notice(
            f"No vectors are stored for {', '.join(untrained)}: `corpusdb embed` trains them."
        )
    if failures and not terms_by_period:
        raise CorpusError(f"It has no vector in any period. {next(iter(failures.values()))}")
    if failures:
        emit_notice(f"It has no vector in {', '.join(failures)}: too few hits, or too little text.")
    return terms_by_period


def _find_counterparts(
    scope: QueryScope, query: str, base: str, target: str, may_swap: bool, compute: bool
) -> Counterparts:
    """With `may_swap`, the search starts from the period in which `query` is more frequent."""
    if not (base and target):
        raise CorpusError("Counterparts need texts of two periods.")
    if may_swap and _compute_rate(scope, query, target) > _compute_rate(scope, query, base):
        base, target = target, base
    try:
        with allow_computation(compute):
            table = analysis.synonyms(
                scope.corpus, query, base=base, target=target, **scope.options
            )
    except NotStoredError:
        raise NotStoredError(base, target) from None
    return Counterparts(base, target, table)


def _compute_rate(scope: QueryScope, query: str, period: str) -> float:
    with record_notices():
        table = scope.corpus.freq(query, period=period, **scope.options)
    return float(table["count"].sum() / table["token_count"].sum())


def _get_period_labels(scope: QueryScope, by: str) -> dict[int, str]:
    """The name of each period that has documents, by its first year."""
    with scope.corpus.read(None, scope.where) as selection:
        return {
            first: str(part.period)
            for first, part in selection.split_by_period(parse_step_years(by))
        }
