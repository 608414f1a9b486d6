"""Each measure compared with lexicalrichness or a naive implementation."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lexicalrichness import LexicalRichness
from scipy import stats

from corpusdb.analysis.lexical.measures import RichnessAccumulator
from corpusdb.analysis.lexical.texts import Texts, choose_equal_size
from corpusdb.analysis.lexical.windows import WindowAccumulator

LENGTHS = np.arange(5000) % 7 + 1


def measure_texts(texts, size=100, window=100, batches=3):
    richness = RichnessAccumulator(
        Texts.from_sizes([len(text) for text in texts]), LENGTHS, size, window
    )
    terms = np.concatenate(texts)
    for part in np.array_split(terms, batches):
        richness.add_terms(part)
    for part in np.array_split(terms[::-1], batches):
        richness.add_reversed(part)
    return richness.compute_columns("word")


def generate_zipfian_texts(*sizes):
    rng = np.random.default_rng(sizes)
    return [rng.zipf(1.2, size) % len(LENGTHS) for size in sizes]


@pytest.mark.parametrize("batches", [1, 7, 500])
def test_agrees_with_lexicalrichness(batches):
    texts = [
        *generate_zipfian_texts(100, 101, 2000, 350),
        np.zeros(120, int),
        np.array([*range(110), 3]),
    ]
    actual = measure_texts(texts, batches=batches)
    for row, text in enumerate(texts):
        reference = LexicalRichness(text.tolist(), preprocessor=None, tokenizer=None)
        expected = {
            "word_ttr": 100 * reference.ttr,
            "mattr": reference.mattr(),
            "mtld": reference.mtld(),
        }
        expected |= {"hdd": reference.hdd(), "yule_k": reference.yulek}
        assert {name: actual[name][row] for name in expected} == pytest.approx(expected, rel=1e-9)


def test_zipfs_and_heaps_fits_are_least_squares_on_logarithms():
    def fit_naive_zipf(text):
        counts = sorted(Counter(text).values(), reverse=True)
        return -np.polyfit(np.log(np.arange(len(counts)) + 1), np.log(counts), 1)[0]

    def fit_naive_heaps(text):
        sizes = [2**power for power in range(4, 20) if 2**power <= len(text)]
        return np.polyfit(np.log(sizes), np.log([len(set(text[:size])) for size in sizes]), 1)

    texts = generate_zipfian_texts(3000, 0, 256, 200, 1024)
    actual = measure_texts(texts, size=256)
    for row in (0, 2, 4):
        text = texts[row]
        expected = {
            "zipf_exponent": fit_naive_zipf(text),
            "zipf_exponent_equal_size": fit_naive_zipf(text[:256]),
            "heaps_beta": fit_naive_heaps(text)[0],
            "heaps_k": np.exp(fit_naive_heaps(text)[1]),
            "heaps_beta_equal_size": fit_naive_heaps(text[:256])[0],
        }
        assert {name: actual[name][row] for name in expected} == pytest.approx(expected)
    assert all(np.isnan(actual[name][3]) for name in actual if name.endswith("equal_size"))


@given(
    st.lists(st.lists(st.integers(0, 8), max_size=20), min_size=1, max_size=4), st.integers(1, 9)
)
def test_window_means_are_those_of_every_window(texts, size):
    windows = WindowAccumulator(Texts.from_sizes([len(text) for text in texts]), LENGTHS, size)
    for part in np.array_split(np.concatenate(texts), 3):
        windows.add_terms(part)
    (means,) = windows.means
    for row, text in enumerate(texts):
        counters = [Counter(text[start : start + size]) for start in range(len(text) - size + 1)]
        types = [item for counter in counters for item in counter.items()]
        actual = means.types[row], means.type_length[row], means.hapax_share[row]
        if not counters:
            assert np.isnan(actual).all()
            continue
        length, hapaxes = np.mean([(LENGTHS[term], count == 1) for term, count in types], 0)
        assert actual == pytest.approx((len(types) / len(counters), length, hapaxes))


def test_equal_sized_documents_give_the_t_interval():
    values = np.random.default_rng(0).normal(5, 1, 12)
    texts = Texts.from_documents(np.array([10] * 12 + [0, 10]), np.array([13, 1]))
    margins = texts.compute_margin(
        np.append(10 * values, [0, 7]), texts.segment_sizes.astype(float)
    )
    assert margins[0] == pytest.approx(stats.sem(values) * stats.t.ppf(0.975, 11))
    assert np.isnan(margins[1])


def test_very_many_documents_are_pooled():
    texts = Texts.from_documents(np.arange(5003), np.array([5000, 3]))
    assert len(texts.segment_sizes) == 1003
    assert texts.sizes.tolist() == [sum(range(5000)), 15003]


@pytest.mark.parametrize(
    ("sizes", "size"),
    [
        ([60_000, 90_000, 800_000], 60_000),
        ([0, 400, 60_000, 90_000], 60_000),
        ([0, 0, 3, 5, 9, 60_000, 90_000], 60_000),
        ([4, 9, 0], 4),
    ],
)
def test_equal_size_ignores_very_small_texts(sizes, size):
    assert choose_equal_size(np.array(sizes)) == size
