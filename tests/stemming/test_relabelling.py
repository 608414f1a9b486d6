"""A stored n-gram model under the labels of the current lexicon."""

import numpy as np
import pytest

from corpusdb.languages import get_language
from corpusdb.languages.ngrams import FIRST_LABEL, UNKNOWN, count_ngrams
from corpusdb.languages.stemmers import NGRAM_ORDERS
from corpusdb.stemming.morphology import get_morphology

MORPHOLOGY = get_morphology(get_language("tr"))


def count_labels(labels, method):
    return count_ngrams([(labels, np.arange(len(labels)) % 10 == 0)], NGRAM_ORDERS[method])


def generate_labellings():
    """Return distinct current labels, stored labels for them, and tokens as indexes into both."""
    generator = np.random.default_rng(0)
    current, stored = (
        np.append([1, 2], FIRST_LABEL + generator.choice(50_000, 10, replace=False)) for _ in "ab"
    )
    # Each sentence occurs twice, so that no trigram is pruned.
    return current, stored, np.tile(generator.integers(len(current), size=500), 2)


def format_stored_labels(method, model, current, stored):
    to_current = {0: 0} | dict(zip(stored.tolist(), current.tolist(), strict=True))
    labels = np.array([to_current[label] for label in model.unigrams.keys.tolist()])
    return MORPHOLOGY.format_labels(method, labels)


@pytest.mark.parametrize("method", NGRAM_ORDERS)
def test_a_permuted_labelling_is_restored(method):
    current, stored, tokens = generate_labellings()
    model, expected = count_labels(stored[tokens], method), count_labels(current[tokens], method)
    texts = format_stored_labels(method, model, current, stored)
    assert model.digest != expected.digest
    assert MORPHOLOGY.relabel_model(method, model, texts).digest == expected.digest


@pytest.mark.parametrize("method", NGRAM_ORDERS)
def test_stems_that_left_the_lexicon_are_merged_into_unknown(method):
    current, stored, tokens = generate_labellings()
    model = count_labels(stored[tokens], method)
    removed = MORPHOLOGY.format_labels(method, current[-3:])
    texts = format_stored_labels(method, model, current, stored)
    texts = ["xq" + text if text in removed else text for text in texts]
    current[-3:] = UNKNOWN
    expected = count_labels(current[tokens], method)
    assert MORPHOLOGY.relabel_model(method, model, texts).digest == expected.digest


def test_an_untrained_model_is_unchanged():
    model = count_ngrams([], 3)
    assert MORPHOLOGY.relabel_model("trigram", model, []).digest == model.digest
