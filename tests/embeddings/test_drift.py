import numpy as np
import pytest
from scipy import stats
from support.corpora import make_corpus
from support.invented import generate_markov_documents

from corpusdb import CorpusError, analysis
from corpusdb.analysis.drift.change import find_change, generate_permutations

SWAPPED = {"kala": "muzo", "muzo": "kala"}


@pytest.fixture
def corpus(db):
    """Two words swap contexts in the 1950s."""
    documents = [
        document
        for year in (1930, 1940, 1950, 1960)
        for document in generate_markov_documents(
            year, SWAPPED if year >= 1950 else None, length=500
        )
    ]
    return make_corpus(db, documents, stemmer="none")


def test_observed_score_equals_regression_r_squared():
    periods = np.repeat([0, 1], [8, 12])
    uses = (np.random.default_rng(0).normal(size=20) + periods).astype(np.float32)
    change = find_change(uses[:, None], periods, generate_permutations(20, 4000, 0))
    assert change.split_index == 8
    assert change.observed == pytest.approx(stats.linregress(periods, uses).rvalue ** 2, rel=1e-4)
    assert change.shuffled == pytest.approx(1 / 19, rel=0.1)


@pytest.mark.parametrize("sizes", [(3, 3, 4), (3, 60, 5), (40, 40, 40)])
def test_scores_are_unbiased_under_the_null_hypothesis(sizes):
    rng, periods = np.random.default_rng(1), np.repeat([0, 1, 2], sizes)
    changes = [
        find_change(rng.normal(size=(len(periods), 8)), periods, ranks)
        for ranks in (generate_permutations(len(periods), 99, seed) for seed in range(300))
    ]
    assert abs(np.mean([change.observed - change.shuffled for change in changes])) < 0.01
    assert 0.01 < np.mean([change.p_value <= 0.05 for change in changes]) < 0.09


def test_swapped_words_rank_first_with_their_change_point(corpus):
    table = analysis.drift(corpus, limit=3)
    assert set(table["term"][:2]) == set(SWAPPED)
    assert table["change_point"][:2].tolist() == [1950, 1950]
    assert table["p_value"][:2].tolist() == [1 / 200] * 2


def test_names_are_ranked_only_with_names_option(db):
    renamings = {1930: {"kala": "Şile"}, 1950: {"kala": "muzo", "muzo": "Şile"}}
    documents = [entry for pair in renamings.items() for entry in generate_markov_documents(*pair)]
    corpus = make_corpus(db, [*documents, ("empty", 1950, "...")], stemmer="none")
    words, all_terms = (analysis.drift(corpus, names=flag, limit=0) for flag in (False, True))
    assert set(all_terms["term"]) - set(words["term"]) == {"şile"}


def test_single_word_is_traced_by_period(corpus):
    path = analysis.drift(corpus, "kala").set_index("period")
    assert path["count"].tolist() == corpus.freq("kala")["count"].tolist()
    assert path["score"][1930] == 0
    assert path["score"][1940] < 0.1 < path["score"][1950]
    assert set(path["change_point"]) == {1950}
    nearest = analysis.neighbours(corpus, "kala", period="1960s", limit=6)["neighbour"]
    assert path["neighbours"][1960] == ", ".join(nearest)


def test_single_period_is_rejected(corpus):
    with pytest.raises(CorpusError, match="in one period"):
        analysis.drift(corpus, period="1930s")
