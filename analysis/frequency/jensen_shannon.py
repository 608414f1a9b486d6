"""`divergence`: the Jensen-Shannon divergence between periods, and each term's contribution."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from corpusdb.analysis.frequency.shuffling import Sides, shuffle_documents, shuffle_tokens
from corpusdb.analysis.frequency.statistics import compute_js_contributions
from corpusdb.analysis.frequency.tables import DIVERGENCE, DIVERGENCE_MATRIX
from corpusdb.analysis.runs import Results
from corpusdb.arrays import Integers
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice, track_progress
from corpusdb.query.selection import Selection
from corpusdb.query.series import MILLION
from corpusdb.ranking import rank_top

# With fewer documents on a side, most permutations reproduce the original split.
MIN_DOCUMENTS_TO_SHUFFLE = 5
type _Counts = tuple[Integers, Integers, Integers]
type _Row = dict[str, object]


def compare_two_periods(sides: Sides, unit: str, shuffles: int, seed: int, limit: int) -> Results:
    """Return the divergence of `sides` and the `limit` terms that contribute most to it."""
    if sides[0].period.overlaps_period(sides[1].period):
        emit_notice("The two periods overlap, which understates their divergence.")
    present, old, new = counts = _count_present_terms(sides, unit)
    contributions = compute_js_contributions(old, new)
    top = rank_top(contributions, limit)
    old_rates, new_rates = old[top] * MILLION / old.sum(), new[top] * MILLION / new.sum()
    columns = {
        "term": sides[0].vocabulary(unit).terms[present[top]],
        "contribution": contributions[top],
        "rises": new_rates > old_rates,
        "base_per_million": old_rates,
        "target_per_million": new_rates,
    }
    total = _test_divergence(sides, unit, counts, shuffles, seed)
    return {DIVERGENCE: pd.DataFrame(columns), DIVERGENCE_MATRIX: pd.DataFrame([total])}


def compare_all_periods(
    selection: Selection, unit: str, step: int, shuffles: int, seed: int
) -> Results:
    """Return the divergence of every pair of `step`-year periods of `selection`."""
    parts = [part for _, part in selection.require_text().split_by_period(step) if part.token_count]
    if len(parts) < 2:
        raise CorpusError(f"All the text of {selection} is in one period: try --by year.")
    pairs = track_progress(combinations(parts, 2), "Comparing periods", comb(len(parts), 2))
    rows = [
        _test_divergence(sides, unit, _count_present_terms(sides, unit), shuffles, seed)
        for sides in pairs
    ]
    return {DIVERGENCE_MATRIX: pd.DataFrame(rows)}


def _count_present_terms(sides: Sides, unit: str) -> _Counts:
    """Return the indexes of the terms that occur on either side, and each side's counts."""
    old, new = (side.require_text().counts(unit).counts for side in sides)
    present = np.flatnonzero(old + new)
    return present, old[present], new[present]


def _test_divergence(sides: Sides, unit: str, counts: _Counts, shuffles: int, seed: int) -> _Row:
    """Return a row with the divergence of `sides` and its permutation baseline."""
    present, old, new = counts
    observed, pooled = compute_js_contributions(old, new).sum(), old + new
    row = {"base": str(sides[0].period), "target": str(sides[1].period), "divergence": observed}
    if not shuffles:
        return row
    rng = np.random.default_rng(seed)
    document_count = min(np.count_nonzero(side.document_index.token_counts) for side in sides)
    if document_count >= MIN_DOCUMENTS_TO_SHUFFLE:
        shuffled, samples = "documents", shuffle_documents(sides, unit, present, shuffles, rng)
    else:
        shuffled, samples = "tokens", shuffle_tokens(pooled, int(old.sum()), shuffles, rng)
        emit_notice(
            f"Where a period has under {MIN_DOCUMENTS_TO_SHUFFLE} documents, tokens are "
            "shuffled instead: that baseline controls for size, but not for document topics."
        )
    null = np.array([compute_js_contributions(base, pooled - base).sum() for base in samples])
    return row | {
        "baseline": null.mean(),
        "excess": observed - null.mean(),
        "p_value": (1 + np.count_nonzero(null >= observed - 1e-12)) / (1 + shuffles),
        "shuffled": shuffled,
    }
