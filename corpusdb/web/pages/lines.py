"""The concordance page and the document page."""

from dataclasses import dataclass
from typing import Any, cast

import flask
import pandas as pd
import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.query.filters import format_field_value
from corpusdb.store.schema import document_records as records
from corpusdb.text.sanitizing import sanitize_text
from corpusdb.web.request_context import QueryScope, RequestContext, get_argument, get_integer

blueprint = flask.Blueprint("lines", __name__)
LINES_PER_PAGE = 50
CHARACTERS_PER_PAGE = 30_000
_CONTEXT_WINDOW = 10


@dataclass(frozen=True)
class DocumentPage:
    """A page of a document. If the hit starts on it, it lies between `before` and `after`."""

    record: sa.Row[Any]
    metadata: dict[str, list[str]]
    before: str
    hit: str
    after: str
    page: int
    page_count: int


@blueprint.get("/lines")
def show_lines() -> tuple[str, int]:
    context, term, period = RequestContext(), get_argument("q"), get_argument("period")
    sort, offset = get_argument("sort") or "date", get_integer("offset")
    regex = bool(get_integer("regex"))
    main = context.submit_job(_find_lines, term, period, regex, sort, offset) if term else None
    command = context.format_command(
        "kwic", term, period=period, regex=regex, sort=sort, offset=offset
    )
    return context.render_page(
        "lines.html", main=main, offset=offset, page_size=LINES_PER_PAGE, command=command
    )


@blueprint.get("/document")
def show_document() -> tuple[str, int]:
    context, name = RequestContext(), flask.request.args.get("name", "")
    position = get_integer("position") if get_argument("position") else None
    length, page = get_integer("length", 1), get_integer("page")
    main = context.submit_job(_read_document_page, name, position, length, page)
    return context.render_page("document.html", main=main, name=name)


def _find_lines(
    scope: QueryScope, term: str, period: str, regex: bool, sort: str, offset: int
) -> pd.DataFrame:
    return scope.corpus.kwic(
        term,
        period=period or None,
        regex=regex,
        window=_CONTEXT_WINDOW,
        sort=cast("Any", sort),  # kwic validates it
        offset=offset,
        limit=LINES_PER_PAGE,
        **scope.options,
    )


def _read_document_page(
    scope: QueryScope, name: str, position: int | None, length: int, page: int
) -> DocumentPage:
    """Read `page` of the document `name`; page 0 selects the one with the hit."""
    text, start, end = scope.corpus.text(name, position, length)
    with scope.corpus.read() as selection:
        query = sa.select(*records.c["title", "date", "token_count", "metadata"])
        query = query.filter_by(corpus_id=selection.corpus.id, name=sanitize_text(name))
        record = selection.connection.execute(query).first()
    if record is None:
        raise CorpusError(f"The document {name!r} has just been removed.")
    breaks = _find_page_breaks(text)
    page = min(page or sum(offset <= (start or 0) for offset in breaks[:-1]), len(breaks) - 1)
    first, last = breaks[page - 1 : page + 1]
    if start is None or end is None or not first <= start < last:
        start = end = last
    metadata = {
        key: list(map(format_field_value, value if isinstance(value, list) else [value]))
        for key, value in sorted(record.metadata.items())
    }
    parts = text[first:start], text[start:end], text[end:last]
    return DocumentPage(record, metadata, *parts, page, len(breaks) - 1)


def _find_page_breaks(text: str) -> list[int]:
    """Page offsets, each after a newline, or else a space, in the last tenth of its page."""
    breaks = [0]
    while (limit := breaks[-1] + CHARACTERS_PER_PAGE) < len(text):
        start = limit - CHARACTERS_PER_PAGE // 10
        candidates = (text.rfind(separator, start, limit) + 1 for separator in "\n ")
        breaks.append(next(filter(None, candidates), limit))
    return [*breaks, len(text)]
