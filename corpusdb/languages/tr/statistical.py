"""The paper's statistical methods (section 4.2.2): a stem n-gram model picks among candidates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from corpusdb.arrays import Flags, Integers
from corpusdb.languages import ngrams
from corpusdb.languages.decoding import decode_labels
from corpusdb.languages.ngrams import AMBIGUOUS, FIRST_LABEL, UNKNOWN, NgramModel
from corpusdb.languages.tr.candidates import Candidates, find_candidates
from corpusdb.languages.tr.lexicon import PARTS_OF_SPEECH
from corpusdb.languages.tr.ranker import load_ranker
from corpusdb.languages.tr.tagger import NO_ANALYSIS

_SPECIAL_LABELS = ("<s>", "<AMB>", "<UNK>")
# Tokens as indexes into a list of words, and a mask of the sentence starts.
type Sentences = tuple[Integers, Flags]


@dataclass(frozen=True)
class Lattice:
    """The candidates of a list of words, with the n-gram labels that `method` gives them."""

    method: str
    candidates: Candidates
    bounds: Integers
    labels: Integers

    @classmethod
    def from_words(cls, method: str, words: Sequence[str]) -> Lattice:
        candidates = find_candidates(load_ranker(), words)
        if method.endswith("-pos"):
            labels: Integers = candidates.stems * len(PARTS_OF_SPEECH) + candidates.parts_of_speech
        else:
            candidates = candidates.merge_parts_of_speech()
            labels = candidates.stems
        labels = np.where(candidates.stems == NO_ANALYSIS, UNKNOWN, labels + FIRST_LABEL)
        return cls(method, candidates, candidates.bounds.astype(np.int32), labels.astype(np.int32))

    def train_model(self, texts: Iterable[Sentences]) -> NgramModel:
        """Count the n-grams of `texts`, in which a token with several candidates is <AMB>."""
        is_unambiguous = np.diff(self.bounds) == 1
        labels = np.where(is_unambiguous, self.labels[self.bounds[:-1]], np.int32(AMBIGUOUS))
        order = ngrams.ORDERS_BY_NAME[self.method.removesuffix("-pos")]
        return ngrams.count_ngrams(((labels[words], starts) for words, starts in texts), order)

    def choose_candidates(self, model: NgramModel, words: Integers, starts: Flags) -> Integers:
        """Return each token's candidate index on the most probable path through its sentence."""
        return decode_labels(model, self.bounds, self.labels, words, starts)


def format_ngram_labels(method: str, labels: Integers) -> list[str]:
    """Format the `labels` of `method` as in the paper: `gül`, or `gül+Noun` for a -pos method."""
    stems = load_ranker().analyser.stem_texts
    tags = _list_label_tags(method)
    return [
        _SPECIAL_LABELS[label]
        if label < FIRST_LABEL
        else stems[(label - FIRST_LABEL) // len(tags)] + tags[(label - FIRST_LABEL) % len(tags)]
        for label in labels.tolist()
    ]


def parse_ngram_labels(method: str, texts: Sequence[str]) -> Integers:
    """Invert `format_ngram_labels`; any of `texts` that the lexicon lacks gets UNKNOWN."""
    stem_ids = {stem: index for index, stem in enumerate(load_ranker().analyser.stem_texts)}
    tags = _list_label_tags(method)
    labels = np.full(len(texts), UNKNOWN)
    for index, text in enumerate(texts):
        stem = text.partition("+")[0]
        tag = text.removeprefix(stem)
        if text in _SPECIAL_LABELS:
            labels[index] = _SPECIAL_LABELS.index(text)
        elif stem in stem_ids and tag in tags:
            labels[index] = FIRST_LABEL + stem_ids[stem] * len(tags) + tags.index(tag)
    return labels


def _list_label_tags(method: str) -> list[str]:
    return [f"+{tag}" for tag in PARTS_OF_SPEECH] if method.endswith("-pos") else [""]
