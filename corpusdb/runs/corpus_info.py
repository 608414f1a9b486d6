"""`info`: the size of each corpus by decade, and its count of stale runs."""

import pandas as pd
import sqlalchemy as sa

from corpusdb.runs.storage import list_runs
from corpusdb.store.connection import Store
from corpusdb.store.corpora import CorpusRecord, get_corpus, list_corpus_names
from corpusdb.store.schema import decade_sizes, document_records

_COLUMNS = {
    "corpus": "str",
    "language": "str",
    "stemmer": "str",
    "decade": "Int64",
    "document_count": "int64",
    "token_count": "int64",
    "largest_document_share": "float64",
    "analysed_share": "float64",
    "stale_runs": "int64",
}


def describe_corpora(store: Store, name: str | None) -> pd.DataFrame:
    with store.begin_read() as connection:
        names = list_corpus_names(connection) if name is None else [name]
        corpora = [get_corpus(connection, corpus_name) for corpus_name in names]
        rows = [row for corpus in corpora for row in _describe_decades(connection, corpus)]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def _describe_decades(connection: sa.Connection, corpus: CorpusRecord) -> list[tuple[object, ...]]:
    largest = (
        sa.select(sa.func.max(document_records.c.token_count))
        .filter_by(corpus_id=corpus.id)
        .where(document_records.c.year.between(decade_sizes.c.decade, decade_sizes.c.decade + 9))
    )
    sizes = connection.execute(
        sa.select(decade_sizes, largest.scalar_subquery().label("largest"))
        .where(decade_sizes.c.corpus_id == corpus.id)
        .order_by(decade_sizes.c.decade)
    )
    has_stems = corpus.stemmer != "none"
    decades = [
        (
            size.decade,
            size.document_count,
            size.token_count,
            size.largest / size.token_count if size.token_count else None,
            size.analysed_count / size.token_count if size.token_count and has_stems else None,
        )
        for size in sizes
    ]
    stale_count = sum(run["stale"] for run in list_runs(connection) if run["corpus"] == corpus.name)
    labels = corpus.name, corpus.language.code, corpus.stemmer
    return [(*labels, *decade, stale_count) for decade in decades or [(None, 0, 0, None, None)]]
