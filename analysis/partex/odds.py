"""The odds ratios of Tables A2 and A3: a block's version, regressed on its count of one length."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr, ndtri

from corpusdb.arrays import Flags, Floats, Integers

_MAX_ITERATIONS = 500
_MAX_STEP = 5.0
_TOLERANCE = 1e-8


class OddsRatio(NamedTuple):
    """The odds ratio per additional word in a block, with Wald's 95% interval and p-value."""

    odds_ratio: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan
    penalised: bool = False


def estimate_odds_ratio(counts: Integers, is_new: Flags) -> OddsRatio:
    """Estimate by maximum likelihood, or Firth's under separation; NaN for constant `counts`."""
    if counts.min() == counts.max():
        return OddsRatio()
    old, new = counts[~is_new], counts[is_new]
    separated = bool(old.max() <= new.min() or new.max() <= old.min())
    scale = counts.std()
    design = np.column_stack([np.ones(len(counts)), (counts - counts.mean()) / scale])
    coefficients, covariance = fit_logistic(design, is_new, firth=separated)
    slope, error = coefficients[1] / scale, np.sqrt(covariance[1, 1]) / scale
    ratio, low, high = np.exp(slope + np.array([0, -1, 1]) * ndtri(0.975) * error)
    return OddsRatio(ratio, low, high, 2 * ndtr(-abs(slope / error)), separated)


def fit_logistic(design: Floats, outcomes: Flags, *, firth: bool) -> tuple[Floats, Floats]:
    """Return coefficients and their covariance. `firth` adds the penalty log|information| / 2."""

    def evaluate_fit(coefficients: Floats) -> tuple[float, Floats, Floats, Floats]:
        logits = design @ coefficients
        probabilities = expit(logits)
        weighted = design * (probabilities * (1 - probabilities))[:, None]
        information = design.T @ weighted
        likelihood = logits @ outcomes - np.logaddexp(0, logits).sum()
        if firth:
            likelihood += np.linalg.slogdet(information)[1] / 2
        return likelihood, probabilities, weighted, information

    coefficients = np.zeros(design.shape[1])
    likelihood, probabilities, weighted, information = evaluate_fit(coefficients)
    for _ in range(_MAX_ITERATIONS):
        covariance = np.linalg.inv(information)
        residuals = outcomes - probabilities
        if firth:
            residuals += (design @ covariance * weighted).sum(1) * (0.5 - probabilities)
        step = covariance @ (design.T @ residuals)
        step /= max(1, np.abs(step).max() / _MAX_STEP)
        while np.abs(step).max() > _TOLERANCE:
            if (trial := evaluate_fit(coefficients + step))[0] > likelihood:
                break
            step /= 2
        else:
            break
        coefficients = coefficients + step
        likelihood, probabilities, weighted, information = trial
    return coefficients, covariance
