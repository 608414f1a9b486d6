"""`trends`: monotonic trends in term frequencies."""

from functools import partial

import numpy as np
import pandas as pd

from corpusdb.analysis.frequency import statistics
from corpusdb.analysis.frequency.matrix import TermMatrix, build_term_matrix, map_blocks, melt_rates
from corpusdb.analysis.frequency.tables import TREND_SERIES, TRENDS
from corpusdb.analysis.runs import Results
from corpusdb.arrays import Floats, Integers
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice
from corpusdb.query.selection import Selection
from corpusdb.query.series import MILLION
from corpusdb.ranking import select_top

CHANGES = "rises", "falls", "appears", "vanishes"
MIN_PERIOD_COUNT = 3
# With this many expected documents, the Poisson probability of observing none is 5%.
_MIN_EXPECTED_DOCUMENTS = 3
_MIN_PERIOD_SHARE = 0.05
_MAX_MEAN_THRESHOLD = 20_000
_MAX_SERIES_COUNT = 100
_ALPHA = 0.05
_RECOMMENDED_PERIOD_COUNT = 10


def compute_trends(
    selection: Selection,
    unit: str,
    ngram: int,
    step: int,
    change: str,
    min_count: int,
    min_documents: int,
    min_tokens: int | None,
    limit: int,
) -> Results:
    """Return the `limit` most significant trends of kind `change`, and their series."""
    min_tokens = _resolve_min_tokens(selection.require_text(), step, min_tokens)
    matrix = build_term_matrix(selection, unit, step, min_count, min_documents, min_tokens, ngram)
    table, rows = _rank_trends(matrix, change, limit)
    rows = rows[:_MAX_SERIES_COUNT]
    series = melt_rates(matrix.terms[rows], matrix.periods, matrix.get_rates(rows))
    return {TRENDS: table, TREND_SERIES: series}


def _resolve_min_tokens(selection: Selection, step: int, min_tokens: int | None) -> int:
    """Return `min_tokens` or its default, and check that enough periods reach it."""
    periods, _, tokens = selection.get_period_sizes(step)
    mean_threshold = min(_MIN_PERIOD_SHARE * tokens.mean(), _MAX_MEAN_THRESHOLD)
    default = int(np.ceil(max(_MIN_PERIOD_SHARE * np.median(tokens), mean_threshold)))
    threshold = min_tokens or default
    if (period_count := (tokens >= threshold).sum()) < MIN_PERIOD_COUNT:
        raise CorpusError(
            f"A trend needs {MIN_PERIOD_COUNT} periods, and {selection} has {period_count} with "
            f"at least {threshold:,} tokens. Try --by year, or a lower --min-tokens."
        )
    if omitted := ", ".join(map(str, periods[tokens < threshold])):
        emit_notice(f"Periods omitted for having under {threshold:,} tokens: {omitted}.")
    return threshold


def _rank_trends(matrix: TermMatrix, change: str, limit: int) -> tuple[pd.DataFrame, Integers]:
    """Return the trends table and, for each of its rows, the row index in `matrix`."""
    width = len(matrix.periods)
    measures = map_blocks(partial(_measure_rows, matrix), np.arange(len(matrix.terms)), width)
    tested = np.flatnonzero(~np.isnan(measures[0]))
    rho, z = measures[:2, tested]
    first, last, kind = measures[2:, tested].astype(np.int64)
    p_values = statistics.compute_rho_p_value(rho, width)
    # In a growing corpus the ranks of every rare term rise, so the count test must agree.
    count_p_values = statistics.compute_chi2_p_value(np.where(z * rho > 0, z * z, 0))
    joint_p_values = np.maximum(p_values, count_p_values)
    q_values = statistics.compute_q_values(joint_p_values)
    hit_count = np.count_nonzero(q_values < _ALPHA)
    emit_notice(
        f"Terms whose rate varies: {len(rho):,}; with a q_value under {_ALPHA}: {hit_count:,}."
    )
    if not hit_count and width < _RECOMMENDED_PERIOD_COUNT:
        emit_notice(f"{width} periods may be too few to detect a trend: try a shorter --by.")

    masks = {"all": np.ones(len(rho), bool), "rises": rho > 0, "falls": rho < 0}
    selected = np.flatnonzero(masks[change] if change in masks else kind == CHANGES.index(change))
    selected = selected[select_top(-joint_p_values[selected], limit)]
    rows = tested[selected]
    slopes = map_blocks(
        lambda block: 10 * statistics.estimate_slope(matrix.get_rates(block), matrix.periods),
        rows,
        width * width // 2,
    )
    counts = matrix.counts[rows].sum(axis=1, dtype=np.int64)
    # Few periods cause many ties; the slope relative to its sampling error breaks them.
    scaled_slopes = np.abs(slopes) / np.sqrt(counts)
    order = np.lexsort((-counts, -scaled_slopes, -np.abs(rho[selected]), joint_p_values[selected]))
    order = order[: limit or None]
    selected, rows = selected[order], rows[order]
    columns = {
        "term": matrix.terms[rows],
        "change": np.where(rho[selected] == 0, None, np.array(CHANGES, object)[kind[selected]]),
        "rho": rho[selected],
        "p_value": p_values[selected],
        "count_p_value": count_p_values[selected],
        "q_value": q_values[selected],
        "slope": slopes[order],
        "per_million": counts[order] * MILLION / matrix.tokens.sum(),
        "count": counts[order],
        "document_count": matrix.document_counts[rows],
        "first_period": matrix.periods[first[selected]],
        "last_period": matrix.periods[last[selected]],
    }
    return pd.DataFrame(columns), rows


def _measure_rows(matrix: TermMatrix, rows: Integers) -> Floats:
    """Return rho, z, the first and last non-zero column and the CHANGES index of `rows`."""
    counts, document_counts = matrix.counts[rows], matrix.document_counts[rows]
    rho = statistics.compute_spearman_rho(matrix.get_rates(rows), matrix.periods)
    present = counts > 0
    first, last = present.argmax(axis=1), counts.shape[1] - 1 - present[:, ::-1].argmax(axis=1)
    offsets = np.concatenate([[0], matrix.tokens.cumsum()])
    documents_per_token = document_counts / (offsets[last + 1] - offsets[first])
    absent_tokens = np.where(rho > 0, offsets[first], offsets[-1] - offsets[last + 1])
    expected_documents = documents_per_token * absent_tokens
    kind = (rho < 0) + 2 * ((expected_documents >= _MIN_EXPECTED_DOCUMENTS) & (rho != 0))
    # Ranks are biased only if some periods lack the term: correct those z for burstiness.
    factors = statistics.compute_burstiness(counts.sum(axis=1), document_counts, matrix.documents)
    inflation = np.where(present.all(axis=1), 1, factors)
    z = statistics.compute_trend_z(counts, matrix.tokens) / np.sqrt(inflation)
    return np.array([rho, z, first, last, kind])
