"""`correlate`: rank correlation of term frequencies over time."""

import numpy as np
import pandas as pd

from corpusdb.analysis.frequency.matrix import TermMatrix, build_term_matrix, map_blocks, melt_rates
from corpusdb.analysis.frequency.statistics import (
    compute_pearson_r,
    compute_rho_p_value,
    compute_spearman_rho,
)
from corpusdb.analysis.frequency.tables import CORRELATION_SERIES, CORRELATIONS
from corpusdb.analysis.runs import Results
from corpusdb.arrays import Floats, Integers, divide_or_nan
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice
from corpusdb.query.selection import Selection
from corpusdb.query.series import MILLION, compute_term_series, list_periods
from corpusdb.query.terms import Term
from corpusdb.ranking import select_top

_MAX_SERIES_COUNT = 100


def compute_correlations(
    selection: Selection,
    terms: list[Term],
    step: int,
    min_count: int,
    min_documents: int,
    limit: int,
) -> Results:
    """Correlate two `terms`, or a single one with the vocabulary, per `step` years."""
    periods, tokens = list_periods(selection.require_text(), step)
    counts = np.array(
        [compute_term_series(selection, term, periods, step).counts for term in terms]
    )
    rates, has_text = divide_or_nan(counts * MILLION, tokens), tokens > 0
    names = [term.query for term in terms]
    for name, series in zip(names, rates[:, has_text], strict=True):
        if series.min() == series.max():
            cause = "has one rate throughout" if series.any() else "does not occur in"
            message = f"{name!r} {cause} {selection}, so its correlation is undefined."
            if len(terms) == 1:
                raise CorpusError(message)
            emit_notice(message)
    if len(terms) == 1:
        matrix = build_term_matrix(selection, terms[0].unit, step, min_count, min_documents, 1)
        rows = _find_correlated_rows(matrix, terms[0], rates[0, has_text], limit)
        names += matrix.terms[rows].tolist()
        rates = np.vstack([rates, np.full((len(rows), len(periods)), np.nan)])
        rates[1:, has_text] = matrix.get_rates(rows)
    rho = compute_spearman_rho(rates[1:, has_text], rates[0, has_text])
    size, head = int(has_text.sum()), slice(1 + _MAX_SERIES_COUNT)
    columns = {"rho": rho, "p_value": compute_rho_p_value(rho, size), "periods": size}
    return {
        CORRELATIONS: pd.DataFrame({"a": names[0], "b": names[1:], **columns}),
        CORRELATION_SERIES: melt_rates(names[head], periods, rates[head]).drop_duplicates(),
    }


def _find_correlated_rows(matrix: TermMatrix, term: Term, rates: Floats, limit: int) -> Integers:
    """Return the `limit` rows most correlated with `rates`, then the most anticorrelated."""
    rows, width = np.flatnonzero(matrix.terms != term.word), len(rates)
    get_rates = matrix.get_rates
    rho = map_blocks(lambda block: compute_spearman_rho(get_rates(block), rates), rows, width)
    extremes = []
    for sign, has_sign in ((1, rho > 0), (-1, rho <= 0)):
        top = np.flatnonzero(has_sign)
        top = top[select_top(sign * rho[top], limit)]
        # With few periods rho has many ties; Pearson's r breaks them.
        r = map_blocks(lambda block: compute_pearson_r(get_rates(block), rates), rows[top], width)
        extremes.append(rows[top][np.lexsort((-sign * r, -sign * rho[top]))][: limit or None])
    return np.concatenate(extremes)
