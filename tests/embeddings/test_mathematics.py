from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from corpusdb.analysis.embeddings import cbow
from corpusdb.analysis.embeddings.contexts import compute_ppmi, count_cooccurrences, normalise_rows
from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.embeddings.svd import compute_svd_vectors
from corpusdb.analysis.embeddings.terms import MAX_TERM_COUNT, choose_min_count, rank_candidates
from corpusdb.arrays import compute_bounds
from corpusdb.store.tokens import TokenBatch


def build_batch(documents):
    bounds = compute_bounds([len(document) for document in documents])
    return TokenBatch(None, bounds, np.concatenate(documents), None, None)


@pytest.mark.parametrize("window", [1, 2, 5])
def test_counts_equal_a_naive_count_that_stays_inside_documents(window):
    rng = np.random.default_rng(window)
    documents = [rng.integers(0, 12, size) for size in (40, 0, 1, 3, 200, 7)]
    form_to_row = np.array([*range(10), -1, -1])
    expected = Counter(
        (word, document[other])
        for document in documents
        for index, word in enumerate(document)
        for other in range(max(index - window, 0), min(index + window + 1, len(document)))
        if other != index and word < 10 and document[other] < 8
    )
    batches = build_batch(documents[:4]), build_batch(documents[4:])
    assert (
        dict(count_cooccurrences(batches, form_to_row, (10, 8), window).todok().items()) == expected
    )


@pytest.mark.parametrize("split", [1, 5])
def test_max_cells_keeps_only_the_most_frequent_contexts(split):
    documents = list(np.random.default_rng(0).integers(0, 40, (6, 300)))
    unbounded = count_cooccurrences([build_batch(documents)], np.arange(40), (40, 40), 2).toarray()
    batches = build_batch(documents[:split]), build_batch(documents[split:])
    bounded = count_cooccurrences(batches, np.arange(40), (40, 40), 2, max_cells=500)
    np.testing.assert_array_equal(bounded.toarray(), unbounded[:, :10])


def test_ppmi_equals_its_formula():
    counts = np.random.default_rng(0).poisson(1, (9, 7))
    contexts = counts.sum(axis=0) ** 0.75
    ratios = counts / counts.sum(axis=1, keepdims=True) / (contexts / contexts.sum())
    expected = np.log(np.maximum(ratios, 1))
    np.testing.assert_allclose(
        compute_ppmi(sparse.csr_array(counts)).toarray(), expected, atol=1e-6
    )
    discounted = compute_ppmi(sparse.csr_array(counts), discount=1).toarray()
    np.testing.assert_allclose(discounted, expected * counts / (counts + 1), atol=1e-6)


@pytest.mark.parametrize("size", [60, 1100])
def test_vectors_give_the_cosines_of_an_exact_decomposition(size):
    rng = np.random.default_rng(0)
    topics = rng.random((size, 10)) * (rng.random((size, 10)) < 0.3) + 0.01
    weights = (topics @ topics.T + 0.1 * rng.random((size, size))).astype(np.float32)
    left, values, _ = np.linalg.svd(weights)
    exact = normalise_rows(left[:, :10] * np.sqrt(values[:10]))
    actual = normalise_rows(compute_svd_vectors(sparse.csr_array(weights), 10))
    np.testing.assert_allclose(actual @ actual.T, exact @ exact.T, atol=2e-3)


def test_a_large_matrix_of_low_rank_gives_finite_vectors():
    weights = sparse.csr_array(np.kron(np.eye(3, dtype=np.float32), np.ones((400, 400), "f")))
    vectors = normalise_rows(compute_svd_vectors(weights, 20))
    np.testing.assert_allclose(vectors[[0, 1, 400]] @ vectors[0], [1, 1, 0], atol=1e-3)


def test_lines_for_gensim_end_with_documents_and_stay_short():
    rows = np.array([0, -1, 1, -1, *[2] * 12_000])
    text = cbow._encode_lines(
        rows, np.array([0, 0, 3, 4, len(rows)]), cbow._build_term_codes(3)
    ).tobytes()
    assert [len(line.split()) for line in text.splitlines()] == [2, 5000, 5000, 2000]


def test_default_min_count_scales_with_corpus_size():
    assert choose_min_count(np.full(1000, 1000)) == 5
    assert choose_min_count(np.full(1000, 80_000)) == 40
    counts = np.repeat([9, 7], MAX_TERM_COUNT - 1)
    assert (counts >= choose_min_count(counts)).sum() == MAX_TERM_COUNT - 1


def test_defaults_equal_the_paper_preset_at_80m_tokens():
    paper = EmbeddingConfig("cbow", preset="paper").resolve_hyperparameters(1_000, 20_000)
    assert paper == (300, 2, 20_000, np.inf, 5, 1e-5)
    defaults = EmbeddingConfig("cbow").resolve_hyperparameters(80_000_000, 20_000)
    assert paper == defaults._replace(max_cells=np.inf)


def test_tied_candidates_are_ordered_by_row():
    scores = np.array([1, 3, -np.inf, 3, 1])
    assert rank_candidates(scores, 3).tolist() == [1, 3, 0]
    assert rank_candidates(scores, 0).tolist() == [1, 3, 0, 4]
