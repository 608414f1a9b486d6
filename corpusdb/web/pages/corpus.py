"""The corpus page: decade sizes, most frequent terms and metadata."""

import flask
import pandas as pd
import sqlalchemy as sa

from corpusdb.query.filters import format_field_value
from corpusdb.runs.corpus_info import describe_corpora
from corpusdb.store.schema import document_records as records
from corpusdb.web.request_context import QueryScope, RequestContext

blueprint = flask.Blueprint("corpus", __name__)
METADATA_SAMPLE_SIZE = 2_000
_VALUES_PER_KEY = 6
_MAX_VALUE_LENGTH = 60
_TOP_TERM_LIMIT = 60


@blueprint.get("/corpus")
def show_corpus() -> tuple[str, int]:
    context = RequestContext()
    return context.render_page(
        "corpus.html",
        main=context.submit_job(_describe_decades),
        top_terms=context.submit_job(_list_top_terms),
        metadata=context.submit_job(_sample_metadata),
        sample_size=METADATA_SAMPLE_SIZE,
    )


def _describe_decades(scope: QueryScope) -> pd.DataFrame:
    return describe_corpora(scope.corpus.store, scope.corpus.name)


def _list_top_terms(scope: QueryScope) -> pd.DataFrame:
    return scope.corpus.top(limit=_TOP_TERM_LIMIT, **scope.options)


def _sample_metadata(scope: QueryScope) -> dict[str, list[str]]:
    """Each key's commonest short values among the first documents."""
    with scope.corpus.read() as selection:
        query = sa.select(records.c.metadata).filter_by(corpus_id=selection.corpus.id)
        sample = selection.connection.scalars(query.limit(METADATA_SAMPLE_SIZE)).all()
    values_by_key = {}
    for key in sorted({key for fields in sample for key in fields}):
        values = pd.Series([fields.get(key) for fields in sample], dtype=object).explode().dropna()
        texts = values.map(format_field_value).value_counts().index
        short_texts = [text for text in texts if 0 < len(text) <= _MAX_VALUE_LENGTH]
        values_by_key[key] = short_texts[:_VALUES_PER_KEY]
    return values_by_key
