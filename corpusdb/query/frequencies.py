"""`freq`: term frequencies by period."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from corpusdb.arrays import Floats, Integers, compute_bounds, divide_or_nan
from corpusdb.errors import UsageError
from corpusdb.progress import emit_notice
from corpusdb.query.frames import build_frame
from corpusdb.query.search import DocumentHits, count_any_by_document, count_by_document
from corpusdb.query.selection import DocumentIndex, Selection
from corpusdb.query.series import (
    MILLION,
    compute_term_series,
    find_period_indexes,
    list_periods,
    sum_by_period,
)
from corpusdb.query.spelling import describe_no_match
from corpusdb.query.terms import QueryOptions, Term


def compute_frequencies(
    selection: Selection,
    terms: Sequence[Term],
    step: int,
    intervals: bool,
    smooth: int,
    share: bool,
) -> pd.DataFrame:
    if share and len(terms) < 2:
        raise UsageError("A share needs at least two terms, such as kitab* kitap*.")
    periods, tokens = list_periods(selection.require_text(), step)
    if intervals or share:
        hits = [count_by_document(selection, term) for term in terms]
        series = [sum_by_period(term_hits, periods) for term_hits in hits]
    else:
        series = [compute_term_series(selection, term, periods, step) for term in terms]
    counts, document_counts = map(np.array, zip(*series, strict=True))
    for term, row in zip(terms, counts, strict=True):
        if not row.any():
            emit_notice(describe_no_match(term, selection))

    columns = {
        "period": periods,
        "count": counts,
        "per_million": divide_or_nan(counts * MILLION, tokens),
        "document_count": document_counts,
        "token_count": tokens,
    }
    if intervals:
        documents = selection.document_index
        bounds = _compute_intervals(hits, documents, documents.token_counts, periods)
        columns["low"], columns["high"] = bounds * MILLION
    if smooth:
        smoothed = divide_or_nan(
            _sum_windows(counts, smooth) * MILLION, _sum_windows(tokens, smooth)
        )
        columns["smoothed_per_million"] = np.where(tokens > 0, smoothed, np.nan)
    if share:
        totals = _count_union(selection, terms, hits)
        columns["share"] = divide_or_nan(counts, sum_by_period(totals, periods).counts)
        if intervals:
            bounds = _compute_intervals(hits, totals.documents, totals.counts, periods)
            columns["share_low"], columns["share_high"] = bounds
    flat = {name: np.broadcast_to(array, counts.shape).flatten() for name, array in columns.items()}
    queries = pa.array([term.query for term in terms for _ in periods], pa.large_string())
    return build_frame({"term": queries, **flat})


def parse_terms(
    selection: Selection, queries: Sequence[str], options: QueryOptions
) -> tuple[list[Term], list[str]]:
    """Return the parsed terms and the `queries` that are invalid; raise if none is valid."""
    terms: dict[str, Term] = {}
    errors = {}
    for query in queries:
        try:
            terms[str(query)] = Term.from_query(selection, query, options)
        except UsageError as error:
            errors[str(query)] = error
    if not terms:
        raise next(iter(errors.values()), UsageError("Give at least one term."))
    for failure in errors.values():
        emit_notice(str(failure))
    return list(terms.values()), list(errors)


def _count_union(
    selection: Selection, terms: Sequence[Term], hits: Sequence[DocumentHits]
) -> DocumentHits:
    """Count the hits of any of `terms` in every selected document; overlapping hits count once."""
    documents = selection.document_index
    words = {term.word for term in terms} - {None}
    if len(words) < len(terms) or terms[0].unit == "suffix":
        return DocumentHits(documents, count_any_by_document(selection, terms))
    totals = np.zeros(len(documents.ids), np.int64)
    for term_hits in hits:
        totals += _to_dense_counts(term_hits, documents)
    return DocumentHits(documents, totals)


def _sum_windows(values: Integers, radius: int) -> Integers:
    """Add to each period's value those of `radius` periods on either side."""
    size = values.shape[-1]
    sums = np.insert(values.cumsum(axis=-1), 0, 0, axis=-1)
    indexes, radius = np.arange(size), min(radius, size)
    starts, stops = (indexes - radius).clip(0), (indexes + radius + 1).clip(0, size)
    return np.asarray(sums[..., stops] - sums[..., starts])


def _to_dense_counts(hits: DocumentHits, documents: DocumentIndex) -> Integers:
    counts = np.zeros(len(documents.ids), np.int64)
    counts[np.searchsorted(documents.ids, hits.documents.ids)] = hits.counts
    return counts


def _compute_intervals(
    hits: Sequence[DocumentHits], documents: DocumentIndex, sizes: Integers, periods: Integers
) -> Floats:
    """Return the lower and upper bounds of `hits` / `sizes`, by term and period."""
    from corpusdb.query.intervals import compute_korn_graubard

    columns = find_period_indexes(documents.years, periods)
    edges = list(pairwise(compute_bounds(np.bincount(columns, minlength=len(periods))).tolist()))
    bounds = []
    for term_hits in hits:
        counts = _to_dense_counts(term_hits, documents)
        # A fixed summation order makes the rounding independent of the document ids.
        order = np.lexsort((counts, sizes, columns))
        parts = (order[start:stop] for start, stop in edges)
        bounds.append([compute_korn_graubard(counts[part], sizes[part]) for part in parts])
    return np.moveaxis(np.array(bounds), 2, 0)
