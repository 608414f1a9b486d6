"""Stepwise discriminant analysis of old and new blocks (section 6.2.1).

With two groups, Wilks' lambda is the share of the label's variance that a regression on the
selected variables leaves unexplained; its coefficients are proportional to Fisher's discriminant.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from corpusdb.arrays import Flags, Floats

ENTRY_LEVEL = STAY_LEVEL = 0.15  # the defaults of SAS's STEPDISC
MAX_FOLD_COUNT = 10
_TOLERANCE = 1e-8


class Step(NamedTuple):
    variable: int
    entered: bool
    f: float
    p_value: float
    wilks_lambda: float


class Discriminant(NamedTuple):
    steps: list[Step]
    variables: list[int]
    wilks_lambda: float
    weights: Floats
    threshold: float

    def count_correct(self, blocks: Floats, is_new: Flags) -> float:
        """Return the number of correctly classified `blocks`; a tie counts as 0.5."""
        signs = np.sign((blocks @ self.weights - self.threshold).round(9))
        return float((1 + np.where(is_new, signs, -signs)).sum() / 2)


def fit_discriminant(blocks: Floats, is_new: Flags) -> Discriminant:
    """Select variables by Wilks' lambda; the threshold is midway between the group means."""
    centred = np.column_stack([blocks, is_new])
    centred = centred - centred.mean(0)
    scales = np.sqrt((centred**2).sum(0))
    scales[scales == 0] = 1
    swept = centred.T @ centred / np.outer(scales, scales)
    selected = np.zeros(blocks.shape[1], bool)
    steps: list[Step] = []
    while len(steps) < 2 * len(selected) and (step := _find_step(swept, selected, len(blocks))):
        steps.append(step)
        _sweep_matrix(swept, step.variable)
        selected[step.variable] = step.entered
    weights = swept[:-1, -1] * selected / scales[:-1]
    scores = blocks @ weights
    threshold = float(scores[is_new].mean() + scores[~is_new].mean()) / 2
    wilks = steps[-1].wilks_lambda if steps else 1.0
    return Discriminant(steps, np.flatnonzero(selected).tolist(), wilks, weights, threshold)


def cross_validate(blocks: Floats, is_new: Flags) -> float:
    """Return the cross-validated accuracy, repeating variable selection in each fold.

    A fold is the same contiguous range of both versions, because adjacent blocks and the two
    versions of a passage are correlated and would leak into the training set.
    """
    folds = np.zeros(len(blocks), int)
    fold_count = min(MAX_FOLD_COUNT, int(is_new.sum()), int((~is_new).sum()))
    for version in (is_new, ~is_new):
        folds[version] = np.arange(version.sum()) * fold_count // version.sum()
    correct_count = 0.0
    for fold in range(fold_count):
        is_test = folds == fold
        model = fit_discriminant(blocks[~is_test], is_new[~is_test])
        correct_count += model.count_correct(blocks[is_test], is_new[is_test])
    return correct_count / len(blocks)


def _find_step(swept: Floats, selected: Flags, block_count: int) -> Step | None:
    """Remove the weakest variable if p > STAY_LEVEL, or enter the strongest if significant."""
    wilks, pivots = float(swept[-1, -1]), swept.diagonal()[:-1]
    if wilks < _TOLERANCE:
        return None
    # Rounded, so that a tie goes to the first variable on every machine.
    changes = (swept[:-1, -1] ** 2 / pivots.clip(_TOLERANCE)).round(12)
    df = block_count - int(selected.sum()) - 1
    if selected.any():
        weakest = int(np.where(selected, changes, np.inf).argmin())
        f, p_value = _test_variable(wilks + changes[weakest], wilks, df)
        if p_value > STAY_LEVEL:
            return Step(weakest, False, f, p_value, wilks + changes[weakest])
    eligible = ~selected & (pivots > _TOLERANCE)
    if eligible.any() and df > 1:
        strongest = int(np.where(eligible, changes, -1).argmax())
        new_wilks = max(0.0, wilks - changes[strongest])
        f, p_value = _test_variable(wilks, new_wilks, df - 1)
        if p_value <= ENTRY_LEVEL:
            return Step(strongest, True, f, p_value, new_wilks)
    return None


def _test_variable(reduced: float, full: float, df: int) -> tuple[float, float]:
    """Return a variable's partial F and p-value, from Wilks' lambda without and with it."""
    f = df * (reduced / full - 1) if full >= _TOLERANCE else np.inf
    return f, float(fdtrc(1, df, f))


def _sweep_matrix(matrix: Floats, variable: int) -> None:
    """Apply Goodnight's sweep operator in place, which enters or removes `variable`."""
    pivot = matrix[variable, variable]
    row, column = matrix[variable] / pivot, matrix[:, variable].copy()
    matrix -= np.outer(column, row)
    matrix[variable], matrix[:, variable] = row, -column / pivot
    matrix[variable, variable] = 1 / pivot
