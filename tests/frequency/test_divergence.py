import random
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from support.corpora import make_corpus
from support.known_tokens import (
    WORDS,
    count_known_words,
    filter_documents,
    generate_known_documents,
    ingest_shuffled,
)

from corpusdb import CorpusError, analysis
from corpusdb.analysis.frequency import shuffling


def compute_scipy_divergence(*sides):
    return (
        jensenshannon(*([count_known_words(side)[word] for word in WORDS] for side in sides), 2)
        ** 2
    )


def test_contributions_sum_to_the_divergence(db):
    table = analysis.divergence(
        ingest_shuffled(db, generate_known_documents()), base="1928-1935", target="1960s", limit=0
    )
    expected = compute_scipy_divergence(
        filter_documents(generate_known_documents(), 1928, 1935),
        filter_documents(generate_known_documents(), 1960, 1969),
    )
    assert table["contribution"].sum() == pytest.approx(expected) == table.attrs["divergence"]
    assert table["contribution"].is_monotonic_decreasing
    assert table["contribution"].min() >= 0
    assert table["rises"].equals(table["target_per_million"] > table["base_per_million"])


def test_the_matrix_has_every_pair_and_ignores_the_order_of_ingest(db, monkeypatch):
    table = analysis.divergence(ingest_shuffled(db, generate_known_documents()), shuffles=4)
    decades = sorted({document.year // 10 * 10 for document in generate_known_documents()})
    sides = [filter_documents(generate_known_documents(), decade, decade + 9) for decade in decades]
    expected = [compute_scipy_divergence(*pair) for pair in combinations(sides, 2)]
    np.testing.assert_allclose(table["divergence"], expected)
    monkeypatch.setattr(shuffling, "_CELLS_PER_PASS", 100)
    assert analysis.divergence(
        ingest_shuffled(db, generate_known_documents(), 1, corpus="again"), shuffles=4
    ).equals(table)


def test_disjoint_vocabularies_diverge_by_one_bit(sqlite_db, caplog):
    corpus = make_corpus(sqlite_db, [(1950, "su " * 99), (1960, "ev " * 50)], stemmer="none")
    table = analysis.divergence(corpus, base="1950s", target="1960s")
    assert table[["term", "contribution", "rises"]].to_numpy().tolist() == [
        ["ev", pytest.approx(0.5), True],
        ["su", pytest.approx(0.5), False],
    ]
    assert table.attrs["shuffled"] == "tokens"
    assert table.attrs["excess"] > 0.95
    assert "tokens are shuffled" in caplog.text
    with pytest.raises(CorpusError, match="both `base` and `target`"):
        analysis.divergence(corpus, base="1950s")


def test_baseline_controls_for_size_and_topics(sqlite_db):
    rng = random.Random(0)

    def generate_text(prefix):
        topic = [f"{prefix}{rng.randrange(600)}" for _ in range(15)]
        return " ".join(rng.choices(topic, k=100))

    texts = [(1950, generate_text("a")) for _ in range(30)] + [
        (1960, generate_text("a")) for _ in range(120)
    ]
    texts += [(1970, generate_text(rng.choice("ab"))) for _ in range(120)]
    same, _, changed = analysis.divergence(
        make_corpus(sqlite_db, texts, stemmer="none")
    ).itertuples()
    assert same.divergence > 0.3
    assert abs(same.excess) < 0.03
    assert same.p_value > 0.05
    assert changed.excess > 0.1
    assert changed.p_value == 1 / 21
