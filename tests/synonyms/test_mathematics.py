import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.stats import bootstrap, ortho_group
from sklearn.linear_model import Ridge

from corpusdb.analysis.embeddings.terms import Terms
from corpusdb.analysis.embeddings.vectors import Vectors
from corpusdb.analysis.synonyms.alignment import (
    align_vectors,
    fit_linear_transformation,
    fit_procrustes,
)
from corpusdb.analysis.synonyms.endings import extract_ending
from corpusdb.analysis.synonyms.frames import FRAMES, find_shared_frames
from corpusdb.analysis.synonyms.metrics import bootstrap_mean
from corpusdb.analysis.synonyms.ranking import compute_pool_size, demote_variants
from corpusdb.analysis.synonyms.series import find_crossover_decade
from corpusdb.analysis.synonyms.spelling import is_respelling
from corpusdb.analysis.synonyms.usage import OFFSETS, Usage, compute_occurrence_cap


def build_terms(counts):
    return Terms(np.array(list(counts), object), np.array(list(counts.values())), 1)


def test_mappings_match_scipy_and_scikit_learn():
    base, target = np.random.default_rng(0).normal(size=(2, 50, 6))
    np.testing.assert_allclose(fit_procrustes(base, target), orthogonal_procrustes(base, target)[0])
    ridge = Ridge(0.2, fit_intercept=False).fit(base, target)
    np.testing.assert_allclose(fit_linear_transformation(base, target), ridge.coef_.T)


def test_alignment_recovers_rotated_and_permuted_vectors():
    rng = np.random.default_rng(0)
    matrix, order = rng.normal(size=(80, 10)), rng.permutation(80)
    base = Vectors(build_terms({f"w{row}": 1 for row in range(80)}), matrix)
    names = {f"w{row}" if row else "renamed": 1 for row in order}
    target = Vectors(build_terms(names), (matrix @ ortho_group.rvs(10, random_state=0))[order])
    cosines = align_vectors(base, target, orthogonal=True).compute_scores(order)
    assert cosines.argmax(axis=1).tolist() == list(range(80))
    np.testing.assert_allclose(cosines.diagonal(), 1, atol=1e-6)


def test_pool_sizes_match_the_paper():
    assert [compute_pool_size(limit) for limit in (1, 10, 100)] == [5, 15, 150]


def test_the_interval_agrees_with_scipy():
    values = np.random.default_rng(0).random(120)
    expected = bootstrap([values], np.mean, method="percentile", rng=1).confidence_interval
    actual = bootstrap_mean("mrr", values, 0)
    assert (actual["mrr_low"], actual["mrr_high"]) == pytest.approx(expected, abs=0.005)


def test_typo_is_demoted_below_its_standard_spelling():
    terms = build_terms({"davacı": 400, "davalı": 300, "vesika": 200, "vesik": 6})
    scores = np.array([1.2, 1.1, 1.0, 2.0])
    assert demote_variants(scores, terms) == {2: [3]}
    assert scores.tolist() == [1.2, 1.1, 2.0, 1.0]


def test_spelling_variants_are_detected():
    assert is_respelling("müteallik", "mütaallik")
    assert is_respelling("zilyed", "zilyet")
    assert is_respelling("neighbour", "neighbor")
    assert not is_respelling("rey", "oy")
    assert not is_respelling("müddet", "mühlet")


def test_endings_fold_harmony_and_buffers():
    forms = ("kitaba", "kitap"), ("belgeye", "belge"), ("konya'ya", "konya")
    assert {extract_ending(word, stem, "tr") for word, stem in forms} == {"a"}
    assert extract_ending("kitapta", "kitap", "tr") == extract_ending("evde", "ev", "tr")
    assert extract_ending("policies", "policy", "en") == "es"


@pytest.mark.parametrize(
    ("old", "new", "decade"),
    [
        ([5, 1, 5, 1], [0, 2, 1, 3], 1960),
        ([5, 0, 0, 0], [0, 0, 4, 0], 1950),
        ([5, 5, 5, 5], [0, 1, 2, 3], None),
        ([1, 1, 0, 0], [2, 2, 2, 2], None),
    ],
)
def test_crossover_decade_requires_a_permanent_lead(old, new, decade):
    assert find_crossover_decade(np.array(old), np.array(new), np.arange(1930, 1970, 10)) == decade


@pytest.mark.parametrize("budget", [500, 2_000, 5_000])
def test_capped_counts_sum_to_the_budget(budget):
    counts = 3_000 // np.arange(1, 200)
    assert np.minimum(counts, compute_occurrence_cap(counts, budget)).sum() == pytest.approx(budget)
    assert compute_occurrence_cap(counts, 10**6) > counts[0]


def test_two_occurrences_share_a_frame_when_both_its_contexts_correspond():
    neighbours = np.random.default_rng(0).integers(-1, 5, (2, len(OFFSETS), 40))
    counterpart = {0: 2, 1: 0, 3: 3}
    usages = [Usage(None, None, sample, None) for sample in neighbours]
    frames = find_shared_frames(usages, np.array(list(counterpart.items())).T)
    old_columns, new_columns = (frames[side].find_columns(neighbours[side]) for side in (0, 1))
    for kind, offsets in enumerate(FRAMES):
        old, new = neighbours[:, [OFFSETS.index(offset) for offset in offsets]].transpose(0, 2, 1)
        expected = [[list(map(counterpart.get, a)) == list(b) for b in new] for a in old]
        matches = (old_columns[kind][:, None] == new_columns[kind]) & (new_columns[kind] >= 0)
        assert matches.any()
        assert matches.tolist() == expected
    assert frames[0].totals.tolist() == np.bincount(old_columns[old_columns >= 0]).tolist()
