"""The SQL console."""

from dataclasses import dataclass

import flask
import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.export.text import format_cell
from corpusdb.query.sql import run_sandboxed_sql
from corpusdb.store.connection import Store
from corpusdb.store.sql_sandbox import QueryLimits, require_sandbox
from corpusdb.store.tables import result_tables
from corpusdb.web.formatting import build_csv_response
from corpusdb.web.request_context import QueryScope, RequestContext, get_argument, get_explorer

blueprint = flask.Blueprint("console", __name__)
PAGE_LIMITS = QueryLimits(seconds=10, rows=500)
DOWNLOAD_LIMITS = QueryLimits(seconds=30, rows=100_000)
_MAX_CELL_LENGTH = 300
_INTERNAL_VIEWS = {"indexed_tokens", "packed_tokens"}

EXAMPLES = {
    "The size of each decade": "SELECT * FROM decades\nORDER BY corpus, decade",
    "The three commonest long words of each decade": """SELECT corpus, decade, word, count
FROM (
  SELECT *, row_number() OVER (PARTITION BY corpus, decade ORDER BY count DESC, word) AS rank
  FROM word_frequencies
  WHERE length(word) >= 10
) AS ranked
WHERE rank <= 3
ORDER BY corpus, decade, rank""",
    "The longest documents": """SELECT corpus, name, date, title, token_count
FROM documents
ORDER BY token_count DESC
LIMIT 20""",
    "The stored runs": "SELECT * FROM runs\nORDER BY id DESC",
}


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    is_truncated: bool


@blueprint.get("/sql")
def show_console() -> tuple[str, int]:
    context, query = RequestContext(), get_argument("q")
    schema, result, error_message = context.submit_job(_read_schema), None, None
    try:
        if query:
            result = _run_query(context.database.store, query)
        else:
            require_sandbox(context.database.store)
    except CorpusError as error:
        error_message = str(error)
    page, status = context.render_page(
        "console.html",
        query=query,
        result=result,
        error_message=error_message,
        examples=EXAMPLES,
        limits=PAGE_LIMITS,
        download_limits=DOWNLOAD_LIMITS,
        schema=schema,
    )
    return page, 400 if query and error_message else status


@blueprint.get("/sql.csv")
def download_query_csv() -> flask.Response:
    store = get_explorer().database.store
    table, is_truncated = run_sandboxed_sql(store, get_argument("q"), DOWNLOAD_LIMITS)
    if is_truncated:  # a file could not show that it is incomplete
        raise CorpusError(
            f"The result has over {DOWNLOAD_LIMITS.rows:,} rows. Add a LIMIT, "
            "or use `corpusdb sql QUERY --output FILE.csv`, which has none."
        )
    return build_csv_response(table, "query")


def _run_query(store: Store, query: str) -> QueryResult:
    table, is_truncated = run_sandboxed_sql(store, query, PAGE_LIMITS)
    values = table.astype(object).where(table.notna(), None).values
    rows = [[format_cell(value, _MAX_CELL_LENGTH) for value in row] for row in values]
    numeric = [dtype.kind in "if" for dtype in table.dtypes]
    return QueryResult(list(table), numeric, rows, is_truncated)


def _read_schema(scope: QueryScope) -> dict[str, dict[str, list[str]]]:
    with scope.corpus.store.begin_read() as connection:
        inspector = sa.inspect(connection)
        views = {
            name: [column["name"] for column in inspector.get_columns(name)]
            for name in sorted(set(inspector.get_view_names()) - _INTERNAL_VIEWS)
        }
    results = {table.name: list(table.c.keys()) for table in result_tables()}
    return {"Texts and counts": views, "Results of runs": results}
