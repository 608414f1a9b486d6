"""Confidence intervals with documents, not tokens, as the sampling unit."""

import numpy as np
from scipy.special import betaincinv, stdtrit

from corpusdb.arrays import Floats, Integers

_TAIL = 0.025


def compute_korn_graubard(hits: Integers, sizes: Integers) -> tuple[float, float]:
    """Return the 95% interval of sum(hits) / sum(sizes), given one entry per document.

    Korn and Graubard (1998): the Clopper-Pearson interval at the effective sample size; NaN for
    fewer than two documents. Since a few long documents may dominate, the variance is the
    jackknife estimate and the degrees of freedom are capped at Kish's effective document count.
    """
    # Hits of numbers and punctuation may lie in documents without words, or outnumber the words.
    hits, sizes = hits[(sizes > 0) | (hits > 0)], sizes[(sizes > 0) | (hits > 0)]
    document_count, total = len(sizes), float(sizes.sum())
    if np.count_nonzero(sizes) < 2 or hits.sum() > total:
        return np.nan, np.nan
    share = hits.sum() / total
    deviations: Floats = (hits - share * sizes) / (total - sizes)
    variance = (document_count - 1) / document_count * np.square(deviations).sum()
    dof = min(document_count - 1, 1 / np.square(sizes / total).sum())
    effective = min(total, share * (1 - share) / variance) if variance else total
    effective *= (stdtrit(total - 1, _TAIL) / stdtrit(dof, _TAIL)) ** 2
    successes, failures = effective * share, effective * (1 - share)
    return (
        float(betaincinv(successes, failures + 1, _TAIL)) if successes else 0.0,
        float(betaincinv(successes + 1, failures, 1 - _TAIL)) if failures else 1.0,
    )
