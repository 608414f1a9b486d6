"""Each statistic compared with an independent implementation."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from statsmodels.discrete.discrete_model import Logit

from corpusdb.analysis.partex.discriminant import cross_validate, fit_discriminant
from corpusdb.analysis.partex.markers import count_lengths
from corpusdb.analysis.partex.odds import estimate_odds_ratio
from corpusdb.analysis.partex.paired import compare_markers


def make_labels(old, new):
    return np.repeat([False, True], [old, new])


@pytest.mark.parametrize("unit", ["token", "type"])
def test_blocks_are_consecutive_and_the_remainder_is_dropped(unit):
    rng = np.random.default_rng(0)
    terms, lengths = rng.integers(0, 40, 170), rng.integers(1, 30, 40)
    actual = count_lengths(terms, lengths, 50, unit)
    assert len(actual) == 3
    for row, block in zip(actual, terms[:150].reshape(3, 50), strict=True):
        expected = Counter(lengths[term] for term in (block if unit == "token" else set(block)))
        assert {length: count for length, count in enumerate(row) if count} == expected


@pytest.mark.parametrize("seed", range(10))
def test_odds_ratio_is_that_of_statsmodels(seed):
    is_new = make_labels(14, 25)
    counts = np.random.default_rng(seed).poisson((1 + 10 * seed) * (1 + 0.1 * is_new))
    fit = Logit(is_new, np.column_stack([np.ones(39), counts])).fit(disp=False)
    expected = [*np.exp([fit.params[1], *fit.conf_int()[1]]), fit.pvalues[1], False]
    assert list(estimate_odds_ratio(counts, is_new)) == pytest.approx(expected, rel=1e-5)


def test_a_separated_two_by_two_table_gets_a_half_added_to_each_cell():
    actual = estimate_odds_ratio(np.array([0] * 9 + [0] * 4 + [1] * 3), make_labels(9, 7))
    assert actual.penalised
    assert actual.odds_ratio == pytest.approx((3.5 / 0.5) / (4.5 / 9.5), rel=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_separated_counts_maximise_the_penalised_likelihood(seed):
    is_new = make_labels(2 + seed * 3, 2 + seed * 5)
    counts = np.random.default_rng(seed).integers(0, 12, len(is_new)) + (11 + seed**2) * is_new
    design = np.column_stack([np.ones(len(counts)), counts - counts.mean()])

    def compute_loss(coefficients):
        probabilities = stats.logistic.cdf(design @ coefficients)
        information = design.T @ np.diag(probabilities * (1 - probabilities)) @ design
        fit = stats.bernoulli.logpmf(is_new, probabilities).sum()
        return -fit - np.linalg.slogdet(information)[1] / 2

    best = optimize.minimize(compute_loss, [0, 0], method="Nelder-Mead", tol=1e-7).x
    actual = estimate_odds_ratio(counts, is_new)
    assert actual.penalised
    assert np.log(actual.odds_ratio) == pytest.approx(best[1], rel=1e-3)
    assert estimate_odds_ratio(counts, ~is_new).odds_ratio == pytest.approx(
        1 / actual.odds_ratio, rel=1e-4
    )


@pytest.mark.parametrize("count", [0, 7])
def test_constant_count_has_no_odds_ratio(count):
    assert np.isnan(estimate_odds_ratio(np.full(10, count), make_labels(5, 5)).odds_ratio)


def select_naively(blocks, is_new):
    """Return the selection steps, computing Wilks' lambda as a ratio of determinants."""

    def compute_wilks(variables):
        def compute_scatter(rows):
            centred = rows[:, sorted(variables)] - rows[:, sorted(variables)].mean(0)
            return centred.T @ centred

        within = compute_scatter(blocks[is_new]) + compute_scatter(blocks[~is_new])
        return np.linalg.det(within) / np.linalg.det(compute_scatter(blocks))

    def compute_p_value(others, variable):
        freedom = len(blocks) - 2 - len(others)
        return stats.f.sf(
            freedom * (compute_wilks(others) / compute_wilks(others | {variable}) - 1), 1, freedom
        )

    selected, steps = set(), []
    while True:
        leaving = max(
            ((compute_p_value(selected - {index}, index), index) for index in selected),
            default=(0, 0),
        )
        free = set(range(blocks.shape[1])) - selected
        entering = min(
            ((compute_p_value(selected, index), index) for index in free), default=(1, 0)
        )
        if leaving[0] <= 0.15 < entering[0]:
            return steps
        p, variable = leaving if leaving[0] > 0.15 else entering
        selected ^= {variable}
        steps.append((variable, variable in selected, p, compute_wilks(selected)))


def test_stepwise_selection_and_classification_match_the_textbook():
    removals = 0
    for seed in range(25):
        rng, is_new = np.random.default_rng(seed), make_labels(17, 28)
        blocks = (rng.normal(size=(45, 8)) + 0.6 * is_new[:, None]) @ rng.normal(size=(8, 8))
        actual = fit_discriminant(blocks, is_new)
        steps = [(s.variable, s.entered, s.p_value, s.wilks_lambda) for s in actual.steps]
        np.testing.assert_allclose(steps, select_naively(blocks, is_new), rtol=1e-6)
        removals += sum(not step.entered for step in actual.steps)
        selected = blocks[:, actual.variables]
        reference = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(selected, is_new)
        assert actual.count_correct(blocks, is_new) == (reference.predict(selected) == is_new).sum()
    assert removals


def test_constant_repeated_and_perfect_variables():
    is_new = make_labels(5, 6)
    blocks = np.column_stack([np.zeros(11), 3.0 * is_new, 1000 - 3.0 * is_new])
    assert fit_discriminant(blocks, is_new).variables == [1]
    assert cross_validate(blocks, is_new) == 1
    assert cross_validate(blocks[:, :1], is_new) == 0.5


@pytest.mark.parametrize("sizes", [(12, 12), (14, 26)])
def test_on_shuffled_labels_only_the_cross_validated_rate_is_at_chance(sizes):
    rng, is_new = np.random.default_rng(1), make_labels(*sizes)
    blocks = rng.poisson(50 + 8 * is_new[:, None], (len(is_new), 20)).astype(float)
    assert cross_validate(blocks, is_new) > 0.75
    shuffles = [rng.permutation(is_new) for _ in range(100)]
    training_counts = [
        fit_discriminant(blocks, labels).count_correct(blocks, labels) for labels in shuffles
    ]
    assert np.mean(training_counts) / len(is_new) > 0.65
    validated_rates = [cross_validate(blocks, labels) for labels in shuffles]
    assert np.mean(validated_rates) == pytest.approx(0.5, abs=0.04)


def test_paired_statistics_of_students_sleep_data():
    old = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    new = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    texts = pd.DataFrame(
        {
            "work": [*range(10)] * 2,
            "version": ["old"] * 10 + ["new"] * 10,
            "token_length": old + new,
            "token_stem_length": old + new[::-1],
            "token_suffix_length": old + old,
        }
    )
    first, second, unchanged = compare_markers(texts.sample(frac=1, random_state=0)).itertuples()
    actual = first.difference, first.low, first.high, first.t, first.p_value, first.effect_size
    assert actual == pytest.approx((1.58, 0.70011, 2.45989, 4.0621, 0.002833, 1.2846), rel=1e-4)
    assert (first.holm_p_value, second.holm_p_value) == (2 * first.p_value, second.p_value)
    assert np.isnan(unchanged.p_value)
