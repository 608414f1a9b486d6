"""The smoothed model and its decoder, against plain dictionaries and brute force."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest

from corpusdb.languages import decoding
from corpusdb.languages.ngrams import AMBIGUOUS, BOUNDARY, DISCOUNT, count_ngrams

LABELS = range(3, 9)


def flatten_sentences(sentences):
    starts = [index == 0 for sentence in sentences for index in range(len(sentence))]
    return np.concatenate(sentences).astype(np.int32), np.array(starts)


def build_naive_model(sentences, order):
    counts = Counter({(BOUNDARY,): len(sentences) + 1})
    for sentence in sentences:
        padded = (BOUNDARY, *sentence, BOUNDARY)
        counts.update((label,) for label in sentence)
        counts.update(
            padded[index : index + n] for n in (2, 3) for index in range(len(padded) - n + 1)
        )
    total = sum(count for gram, count in counts.items() if len(gram) == 1)
    discounted = {
        gram: count - DISCOUNT
        for gram, count in counts.items()
        if AMBIGUOUS not in gram and count >= len(gram) - 1
    }

    def compute_probability(gram):
        if len(gram) == 1:
            return (counts[gram] + 0.5) / (total + 50_000)
        history, shorter = gram[:-1], compute_probability(gram[1:])
        if not counts[history]:
            return shorter
        assigned = sum(count for other, count in discounted.items() if other[:-1] == history)
        return (discounted.get(gram, 0) + (counts[history] - assigned) * shorter) / counts[history]

    def compute_log_likelihood(labels):
        padded = (BOUNDARY, *labels, BOUNDARY)
        grams = (padded[max(0, end - order) : end] for end in range(2, len(padded) + 1))
        return sum(math.log(compute_probability(gram)) for gram in grams)

    return compute_log_likelihood


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_decoding_finds_the_most_probable_path(order, compiled, monkeypatch):
    monkeypatch.setattr(decoding, "_MIN_SIZE_TO_COMPILE", 0 if compiled else 10**9)
    rng = np.random.default_rng(order)
    training = [rng.choice([AMBIGUOUS, *LABELS], rng.integers(1, 7)).tolist() for _ in range(80)]
    # Label 20 is never seen.
    candidates = [[3], [4], [5, 6], [7, 3, 8], [20, 4], [6, 8]]
    sentences = [rng.integers(0, 6, rng.integers(1, 6)) for _ in range(25)]
    labels = np.concatenate(candidates)
    bounds = np.cumsum([0, *map(len, candidates)])

    model = count_ngrams(
        [flatten_sentences(training[:30]), flatten_sentences(training[30:])], order
    )
    chosen = labels[decoding.decode_labels(model, bounds, labels, *flatten_sentences(sentences))]

    likelihood = build_naive_model(training, order)
    paths = np.split(chosen, np.cumsum([len(sentence) for sentence in sentences])[:-1])
    for sentence, path in zip(sentences, paths, strict=True):
        possible = list(product(*(candidates[word] for word in sentence)))
        assert tuple(path) in possible
        assert likelihood(path.tolist()) == pytest.approx(max(map(likelihood, possible)))


def test_a_long_run_of_ambiguous_words_does_not_underflow():
    model = count_ngrams([flatten_sentences([[3, 4] * 50])], 2)
    words, starts = flatten_sentences([[0] * 2000])
    chosen = decoding.decode_labels(model, np.array([0, 2]), np.array([4, 3]), words, starts)
    assert chosen.tolist() == [1, 0] * 1000
