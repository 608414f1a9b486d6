"""The methods that give a Turkish word one stem: `ranked`, and the paper's five by length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from corpusdb.arrays import Integers
from corpusdb.languages.array_cache import hash_files
from corpusdb.languages.stemmer import Stem
from corpusdb.languages.tr.candidates import Candidates, find_candidates
from corpusdb.languages.tr.lexicon import DATA_DIRECTORY, PARTS_OF_SPEECH
from corpusdb.languages.tr.ranker import load_ranker
from corpusdb.languages.tr.tagger import argmax_by_group

# Increment when a change to the code, or to the pinned zeyrek or simplemma, can change a Stem.
RULES_VERSION = 2
# Mean stem lengths in the Bilkent corpus (Altintas, Can and Patton, section 4.2.1).
_MEAN_LENGTHS = {"token": 4.58, "type": 6.58}


@cache
def get_analyser_version() -> str:
    return f"{RULES_VERSION}-{hash_files(DATA_DIRECTORY.iterdir())}"


@dataclass(frozen=True)
class TurkishStemmer:
    method: str  # "ranked" or a length method
    is_pure_python = False

    @property
    def version(self) -> str:
        return get_analyser_version()

    def stem_words(self, words: Sequence[str]) -> list[Stem]:
        ranker = load_ranker()
        if self.method == "ranked":
            return ranker.stem_words(words)
        candidates = find_candidates(ranker, words)
        if not self.method.endswith("-pos"):
            candidates = candidates.merge_parts_of_speech()
        return candidates.get_stems(words, choose_by_length(candidates, self.method))


def choose_by_length(candidates: Candidates, method: str) -> Integers:
    """Return each word's candidate nearest the mean length (section 4.2.1) under `method`."""
    if method == "first":
        return candidates.bounds[:-1]
    texts = candidates.stem_texts
    lengths = np.array([len(texts[stem]) for stem in candidates.stems.tolist()], np.int64)
    distances = np.abs(100 * lengths - round(100 * _MEAN_LENGTHS[method.split("-")[0]]))
    # A -pos method breaks ties by the more frequent part of speech.
    precedence = candidates.parts_of_speech * method.endswith("-pos")
    return argmax_by_group(candidates.words, -(distances * len(PARTS_OF_SPEECH) + precedence))
