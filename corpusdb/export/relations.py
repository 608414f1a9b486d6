"""Reading a table or view as Arrow batches, with the same types on both backends."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from corpusdb.arrays import compute_segment_positions
from corpusdb.errors import UsageError, suggest_similar
from corpusdb.progress import emit_notice, show_progress
from corpusdb.query.selection import Selection
from corpusdb.query.tree import ATTRIBUTES
from corpusdb.runs.listing import StoredRun, load_runs
from corpusdb.store.blocks import read_block_tokens
from corpusdb.store.connection import Store
from corpusdb.store.corpora import get_corpus, list_corpus_names
from corpusdb.store.index import list_documents
from corpusdb.store.schema import Json, UtcTime, run_records
from corpusdb.store.tables import complete_metadata, result_tables
from corpusdb.store.tags import read_tags
from corpusdb.store.vector_checksums import VECTOR_TABLE_NAME, verify_vectors
from corpusdb.store.views import PUBLIC_VIEWS
from corpusdb.text.tags import Tag

# SQLite does not know the type of a view's computed column. Unlisted columns are integers.
_VIEW_TYPES: dict[str, Any] = {
    **dict.fromkeys(("corpus", "name", "date", "title", "source"), sa.Text),
    **dict.fromkeys(("analysis", "version", *ATTRIBUTES), sa.Text),
    **dict.fromkeys(("metadata", "parameters"), Json),
    "per_million": sa.Double,
    "finished_at": UtcTime,
    "stale": sa.Boolean,
}
_TOKEN_VIEWS = "tokens", "all_tokens"
_ARROW_TYPES = {
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    str: pa.string(),
    bytes: pa.binary(),
}
_BATCH_ROWS, _BLOB_BATCH_ROWS, _BATCH_TOKENS = 50_000, 5_000, 500_000


class RowBatches(NamedTuple):
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]


def find_relation(connection: sa.Connection, name: str) -> sa.TableClause:
    tables = complete_metadata().tables
    if name in tables:
        return tables[name]
    if name not in PUBLIC_VIEWS:
        names = [*PUBLIC_VIEWS, *(table.name for table in result_tables())]
        raise UsageError(
            f"There is no relation {name!r}.{suggest_similar(name, names)} "
            f"Choose from {', '.join(names)}."
        )
    columns = connection.exec_driver_sql(f"SELECT * FROM {name} LIMIT 0").keys()
    return sa.table(name, *(sa.column(c, _VIEW_TYPES.get(c, sa.BigInteger)) for c in columns))


def read_relation(
    store: Store, connection: sa.Connection, name: str, corpus: str | None, run: int | None
) -> RowBatches:
    relation = find_relation(connection, name)
    schema = pa.schema({column.name: _to_arrow_type(column.type) for column in relation.c})
    query = _build_query(connection, relation, corpus, run)
    if name in _TOKEN_VIEWS:
        names = list_corpus_names(connection) if corpus is None else [corpus]
        corpora = [Selection(store, connection, get_corpus(connection, name)) for name in names]
        batches = (_iter_token_batches(selection, schema) for selection in corpora)
        return RowBatches(schema, chain.from_iterable(batches))
    # Sorting the frequencies would cost as much again as writing them.
    keys = [] if "frequencies" in name else ["id", "corpus", "decade", "year"]
    order = list(relation.primary_key) or [relation.c[key] for key in keys if key in relation.c]
    return RowBatches(schema, _iter_query_batches(connection, query.order_by(*order), schema))


def _build_query(
    connection: sa.Connection, relation: sa.TableClause, corpus: str | None, run: int | None
) -> sa.Select[Any]:
    query, columns = sa.select(relation), relation.c
    if "run_id" in columns:
        runs = load_runs(connection, [] if run is None else [run], corpus)
        _check_runs(connection, relation, runs, run is not None)
        for stored_run in runs if relation.name == VECTOR_TABLE_NAME else ():
            verify_vectors(connection, stored_run.id)
        if run is not None:
            return query.filter_by(run_id=run)
    elif run is not None:
        raise UsageError(f"{relation.name} holds no results of runs: leave out --run.")
    if corpus is None:
        return query
    record = get_corpus(connection, corpus)
    if "run_id" in columns:
        run_ids = sa.select(run_records.c.id).filter_by(corpus_id=record.id)
        return query.where(columns.run_id.in_(run_ids))
    if "corpus" in columns:
        return query.filter_by(corpus=record.name)
    if "corpus_id" in columns:
        return query.filter_by(corpus_id=record.id)
    if relation.name not in _TOKEN_VIEWS:
        raise UsageError(f"{relation.name} is shared by all corpora: leave out --corpus.")
    return query


def _check_runs(
    connection: sa.Connection, relation: sa.TableClause, runs: Sequence[StoredRun], explicit: bool
) -> None:
    """Report stale rows; if the run is `explicit`, reject a table in which it has no rows."""
    if explicit and "row_index" in relation.c and runs[0].count_rows():
        runs[0].resolve_table_name(relation.name)
    has_rows = sa.select(relation.c.run_id).limit(1)
    stale = [r.id for r in runs if r.stale and connection.scalar(has_rows.filter_by(run_id=r.id))]
    if stale:
        emit_notice(f"The file includes the rows of stale runs: {', '.join(map(str, stale))}.")


def _to_arrow_type(sql_type: sa.types.TypeEngine[Any]) -> pa.DataType:
    if isinstance(sql_type, UtcTime):
        return pa.timestamp("us", "UTC")
    return _ARROW_TYPES[str if isinstance(sql_type, sa.JSON) else sql_type.python_type]


def _iter_query_batches(
    connection: sa.Connection, query: sa.Select[Any], schema: pa.Schema
) -> Iterator[pa.RecordBatch]:
    size = _BLOB_BATCH_ROWS if pa.binary() in schema.types else _BATCH_ROWS
    is_json = [isinstance(column.type, sa.JSON) for column in query.selected_columns]
    with show_progress("Exporting rows") as advance:
        for rows in connection.execute(query.execution_options(yield_per=size)).partitions():
            columns = zip(zip(*rows, strict=True), is_json, strict=True)
            values = [list(map(_dump_json, cells)) if dump else cells for cells, dump in columns]
            yield pa.record_batch(values, schema=schema)
            advance(len(rows))


def _dump_json(value: object) -> str:
    """Serialise `value` with sorted keys, since the backends store keys in different orders."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def _iter_token_batches(selection: Selection, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Yield the rows of a token view, decoded with NumPy, which is much faster than SQL."""
    forms, columns = selection.all_forms, []
    tag_ids, tag_rows = np.unique(forms.tag_ids, return_inverse=True)
    tags = read_tags(selection.connection, tag_ids)
    for name in schema.names[2:]:
        if name in Tag._fields:
            texts = pa.array(
                [getattr(tags[tag_id], name) for tag_id in tag_ids.tolist()], pa.string()
            )
            columns.append((texts, forms.map_ids(tag_rows)))
        else:
            values = selection.get_attribute(name)
            columns.append((values.texts.cast(pa.string()), forms.map_ids(values.indexes)))
    documents = list_documents(selection.index).T
    with show_progress(f"Exporting {selection}", int(documents[:, 1].sum())) as advance:
        for batch in read_block_tokens(selection.connection, documents, _BATCH_TOKENS):
            sizes, mask = (
                np.diff(batch.bounds),
                slice(None) if "kind" in schema.names else batch.is_word,
            )
            keys = (
                np.repeat(batch.document_ids, sizes)[mask],
                compute_segment_positions(sizes)[mask],
            )
            attributes = (texts.take(indexes[batch.form_ids[mask]]) for texts, indexes in columns)
            yield pa.record_batch([*keys, *attributes], schema=schema)
            advance(len(batch.values))
