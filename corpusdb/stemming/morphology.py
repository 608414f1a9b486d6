"""What stemming needs from a language's morphological analyser, besides its `WordStemmer`."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from corpusdb.arrays import Flags, Integers
from corpusdb.languages import Language
from corpusdb.languages.ngrams import NgramModel, replace_labels
from corpusdb.languages.stemmer import Stem

# Tokens as indexes into a list of words, and a flag per token that starts a sentence.
type Sentences = tuple[Integers, Flags]


class CandidateLattice(NamedTuple):
    """The candidate stems of a list of words, among which an n-gram model chooses."""

    bounds: Integers  # of each word's candidates
    word_indexes: Integers  # per candidate
    stem_indexes: Integers  # per candidate; -1 if the word has no analysis
    get_stems: Callable[[Sequence[str], Integers], list[Stem]]  # from words and candidate indexes
    train_model: Callable[[Iterable[Sentences]], NgramModel]
    choose_candidates: Callable[[NgramModel, Integers, Flags], Integers]


class WordAnalysis(NamedTuple):
    stem: str
    part_of_speech: str
    morphemes: str
    suffixes: str
    probability: float


class Morphology(Protocol):
    def build_lattice(self, method: str, words: Sequence[str]) -> CandidateLattice:
        """The candidates of `words`, labelled for the statistical `method`."""

    def format_labels(self, method: str, labels: Integers) -> list[str]:
        """The text of each of a model's `labels`."""

    def relabel_model(
        self, method: str, model: NgramModel, label_texts: Sequence[str]
    ) -> NgramModel:
        """`model` under the current lexicon's labels.

        `label_texts` has the text that `format_labels` gave each of `model.unigrams.keys` when
        the model was stored. Texts that the lexicon no longer has are merged into <UNK>.
        """

    def list_candidate_stems(self, word: str) -> list[Stem]:
        """The stems that `word` can have, each with its most probable analysis."""

    def list_analyses(self, word: str) -> list[WordAnalysis]:
        """The analyses of `word`, the most probable first."""


def get_morphology(language: Language) -> Morphology | None:
    """None if `language` has no analyser, and therefore no statistical method."""
    return _TurkishMorphology() if language.code == "tr" else None


class _TurkishMorphology:
    def build_lattice(self, method: str, words: Sequence[str]) -> CandidateLattice:
        from corpusdb.languages.tr.statistical import Lattice

        lattice = Lattice.from_words(method, words)
        candidates = lattice.candidates
        functions = candidates.get_stems, lattice.train_model, lattice.choose_candidates
        return CandidateLattice(lattice.bounds, candidates.words, candidates.stems, *functions)

    def format_labels(self, method: str, labels: Integers) -> list[str]:
        from corpusdb.languages.tr.statistical import format_ngram_labels

        return format_ngram_labels(method, labels)

    def relabel_model(
        self, method: str, model: NgramModel, label_texts: Sequence[str]
    ) -> NgramModel:
        from corpusdb.languages.tr.statistical import parse_ngram_labels

        return replace_labels(model, parse_ngram_labels(method, label_texts))

    def list_candidate_stems(self, word: str) -> list[Stem]:
        lattice = self.build_lattice("unigram", [word])
        return lattice.get_stems([word], np.arange(len(lattice.word_indexes)))

    def list_analyses(self, word: str) -> list[WordAnalysis]:
        from corpusdb.languages.tr.ranker import load_ranker

        return [
            WordAnalysis(stem, tag, "-".join(morphemes), "+".join(suffixes), probability)
            for (stem, tag, morphemes, suffixes), probability in load_ranker().explain_word(word)
        ]
