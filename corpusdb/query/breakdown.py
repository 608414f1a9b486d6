"""`breakdown`: the frequencies of the values that a query's hits have."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corpusdb.arrays import divide_or_nan
from corpusdb.errors import UsageError
from corpusdb.progress import emit_notice
from corpusdb.query.hits import Contexts, Margin, iter_contexts
from corpusdb.query.search import iter_hits
from corpusdb.query.selection import Selection
from corpusdb.query.series import MILLION, find_period_indexes
from corpusdb.query.spelling import describe_no_match
from corpusdb.query.terms import Term
from corpusdb.store.tags import split_suffixes

_MAX_PENDING_ROWS = 2_000_000
_SCHEMA = pa.schema(
    {"period": pa.int64(), "value": pa.large_string(), "count": pa.int64(), "documents": pa.int64()}
)


def count_values(
    selection: Selection, term: Term, attribute: str, step: int | None, min_count: int, limit: int
) -> pd.DataFrame:
    """Return the `limit` commonest values of `attribute`, per `step` years if that is given."""
    periods, _, token_counts = selection.require_text().get_period_sizes(step or 10_000)
    hit_counts, tables = np.zeros(len(periods), np.int64), [_SCHEMA.empty_table()]
    for contexts, values in _iter_values(selection, term, attribute):
        ids, counts = contexts.hits.count_by_document()
        years = selection.select_documents(ids).years
        rows = np.repeat(find_period_indexes(years, periods), counts)
        hit_counts += np.bincount(rows, minlength=len(periods))
        table = pa.table({"period": rows, "document": contexts.hits.document_ids})
        if attribute == "suffix":
            table, values = table.take(values.value_parent_indices()), values.flatten()
        groups = table.append_column("value", values).group_by(["period", "value"])
        totals = groups.aggregate([([], "count_all"), ("document", "count_distinct")])
        tables.append(totals.rename_columns(_SCHEMA.names))
        if sum(map(len, tables[1:])) > max(_MAX_PENDING_ROWS, len(tables[0])):
            tables = [_merge_counts(tables)]
    if not hit_counts.any():
        emit_notice(describe_no_match(term, selection))
    merged = _merge_counts(tables).filter(pc.field("count") >= min(min_count, 1 << 62))
    merged = merged.sort_by(
        [("period", "ascending"), ("count", "descending"), ("value", "ascending")]
    )
    rows = merged["period"].to_numpy()
    merged = merged.filter(
        np.arange(len(rows)) - np.searchsorted(rows, rows) < min(limit or len(rows), len(rows))
    )
    rows, counts = merged["period"].to_numpy(), merged["count"].to_numpy()
    columns = {
        "period": periods[rows],
        "value": pd.array(merged["value"], "str"),
        "count": counts,
        "per_million": divide_or_nan(counts * MILLION, token_counts[rows]),
        "share": counts / hit_counts[rows],
        "document_count": merged["documents"].to_numpy(),
    }
    if step is None:
        del columns["period"]
    result = pd.DataFrame(columns)
    result.attrs["total"] = int(hit_counts.sum())
    return result


def _iter_values(
    selection: Selection, term: Term, attribute: str
) -> Iterator[tuple[Contexts, pa.Array]]:
    """Yield hits with the value of each; for `suffix`, that is a list."""
    values = selection.get_attribute(attribute)
    form_to_index = selection.all_forms.map_ids(values.indexes)
    if attribute == "suffix":
        names = [sorted(split_suffixes(text)) for text in values.texts.to_pylist()]
        lists = pa.array(names, pa.list_(pa.large_string()))
    for hits in iter_hits(selection, term):
        if attribute == "suffix" and hits.lengths.max() > 1:
            raise UsageError(
                "--attribute suffix needs hits of one token: choose it with --label, or use "
                "--attribute suffixes."
            )
        for contexts in iter_contexts(selection, hits, Margin(0)):
            if attribute == "suffix":
                yield contexts, lists.take(form_to_index[contexts.tokens.form_ids[contexts.starts]])
            else:
                yield contexts, contexts.join_values(values.texts, form_to_index)


def _merge_counts(tables: list[pa.Table]) -> pa.Table:
    groups = pa.concat_tables(tables).group_by(["period", "value"])
    return groups.aggregate([("count", "sum"), ("documents", "sum")]).rename_columns(_SCHEMA.names)
