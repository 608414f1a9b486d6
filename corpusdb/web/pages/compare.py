"""Two periods side by side, and a text of one glossed in the words of the other."""

import flask
import pandas as pd
from markupsafe import Markup

from corpusdb import analysis
from corpusdb.analysis.synonyms.annotation import render_html_fragment
from corpusdb.errors import UsageError
from corpusdb.web.request_context import QueryScope, RequestContext, allow_computation, get_argument

blueprint = flask.Blueprint("compare", __name__)
KEYWORD_LIMIT = 15
GLOSSARY_LIMIT = 100
# The text is sent in the query string.
MAX_TEXT_LENGTH = 20_000


@blueprint.get("/compare")
def show_comparison() -> tuple[str, int]:
    context, main, glossary = RequestContext("stem"), None, None
    base, target = context.compared_periods
    if base and target:
        main = context.submit_job(_compute_keywords, base, target)
        glossary = context.submit_expensive_job("glossary", _compute_glossary, base, target)
    return context.render_page("compare.html", main=main, glossary=glossary, limit=KEYWORD_LIMIT)


@blueprint.get("/gloss")
def show_gloss() -> tuple[str, int]:
    context, main = RequestContext("stem"), None
    if text := get_argument("text").replace("\r\n", "\n"):
        base, target = context.compared_periods
        main = context.submit_expensive_job("glossary", _gloss_text, text, base, target)
    return context.render_page("gloss.html", main=main, text=text, max_length=MAX_TEXT_LENGTH)


def _compute_keywords(scope: QueryScope, base: str, target: str) -> dict[str, pd.DataFrame]:
    options = scope.options | {"base": base, "target": target, "limit": KEYWORD_LIMIT}
    return {
        direction: analysis.keywords(scope.corpus, direction=direction, **options)
        for direction in ("falls", "rises")
    }


def _compute_glossary(scope: QueryScope, base: str, target: str, compute: bool) -> pd.DataFrame:
    with allow_computation(compute):
        return analysis.glossary(
            scope.corpus, base=base, target=target, limit=GLOSSARY_LIMIT, **scope.options
        )


def _gloss_text(
    scope: QueryScope, text: str, base: str, target: str, compute: bool
) -> tuple[Markup, pd.DataFrame]:
    if len(text) > MAX_TEXT_LENGTH:
        raise UsageError(
            f"This page accepts at most {MAX_TEXT_LENGTH:,} characters, not {len(text):,}. "
            "`corpusdb gloss FILE` has no limit."
        )
    _compute_glossary(scope, base, target, compute)
    glosses = analysis.gloss(scope.corpus, text=text, base=base, target=target, **scope.options)
    return Markup(render_html_fragment(text, glosses)), glosses.drop_duplicates("term")
