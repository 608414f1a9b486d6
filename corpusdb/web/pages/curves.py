"""The front page: terms' curves."""

import re
from dataclasses import dataclass

import flask
import pandas as pd

from corpusdb import analysis
from corpusdb.errors import UsageError, require_choice
from corpusdb.periods import ALL_YEARS, Period, parse_step_years
from corpusdb.web.chart import Chart, build_chart
from corpusdb.web.formatting import build_csv_response
from corpusdb.web.request_context import QueryScope, RequestContext, get_argument, get_integer

blueprint = flask.Blueprint("curves", __name__)
MAX_TERM_COUNT = 8
_MIN_YEARS_FOR_DECADES = 40
_EXAMPLE_KEYWORD_LIMIT = 300
# A comma does not separate terms after a backslash, inside brackets or braces, or inside a number.
_TERM = re.compile(r"(?:\\.|\{[0-9,\s]*\}|\[[^\[\]]*\]|(?<=\d),(?=\d)|[^,])+")


@dataclass(frozen=True)
class CurveOptions:
    by: str
    period: str = ""
    regex: bool = False
    smooth: int = 0
    share: bool = False

    @classmethod
    def from_request(cls, context: RequestContext) -> CurveOptions:
        show = get_argument("show") or "rate"
        require_choice("show", show, ("rate", "smooth", "share"))
        return cls(
            get_argument("by") or choose_default_step(context),
            get_argument("period"),
            bool(get_integer("regex")),
            2 * (show == "smooth"),
            show == "share",
        )


@dataclass(frozen=True)
class Curves:
    terms: tuple[str, ...]
    table: pd.DataFrame
    chart: Chart


@blueprint.get("/")
def show_curves() -> tuple[str, int]:
    context, main, example = RequestContext(), None, None
    options = CurveOptions.from_request(context)
    if terms := _parse_terms():
        main = context.submit_job(compute_curves, terms, options)
    elif all(context.default_periods):
        example = context.submit_job(_compute_example, *context.default_periods, options)
    return context.render_page("curves.html", options=options, main=main, example=example)


@blueprint.get("/curves.csv")
def download_curves_csv() -> flask.Response:
    context = RequestContext()
    curves = compute_curves(context.scope, _parse_terms(), CurveOptions.from_request(context))
    return build_csv_response(curves.table, "curves")


def choose_default_step(context: RequestContext) -> str:
    is_long = context.years and context.years[-1] - context.years[0] >= _MIN_YEARS_FOR_DECADES
    return "decade" if is_long else "year"


@blueprint.app_template_filter()
def escape_commas(term: str) -> str:
    """Return `term` as the front page must receive it, to read it as one term."""
    return re.sub(f"({_TERM.pattern})|,", lambda match: match[1] or r"\,", term)


def compute_curves(scope: QueryScope, terms: tuple[str, ...], options: CurveOptions) -> Curves:
    if len(terms) > MAX_TERM_COUNT:
        raise UsageError(
            f"A chart has at most {MAX_TERM_COUNT} curves, not {len(terms)}. "
            "Join terms with | to add them up, or use `corpusdb freq`."
        )
    span = Period.from_value(options.period) if options.period else ALL_YEARS
    table = scope.corpus.freq(
        *terms,
        by=options.by,
        period=span,
        regex=options.regex,
        intervals=True,
        smooth=options.smooth,
        share=options.share,
        **scope.options,
    )
    return Curves(terms, table, build_chart(table, parse_step_years(options.by), span))


def _parse_terms() -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, _TERM.findall(get_argument("q")))))


def _compute_example(scope: QueryScope, base: str, target: str, options: CurveOptions) -> Curves:
    """Curves of the two keywords whose dispersion fell most, and the two where it rose most."""
    keywords = analysis.keywords(
        scope.corpus, base=base, target=target, limit=_EXAMPLE_KEYWORD_LIMIT, **scope.options
    )
    gain = (keywords["target_dispersion"] - keywords["base_dispersion"]).sort_values(kind="stable")
    terms = keywords["term"][gain.index].tolist()
    return compute_curves(scope, tuple(dict.fromkeys(terms[:2] + terms[-2:])), options)
