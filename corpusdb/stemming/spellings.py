"""Distinct spellings, with their kinds and words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Bytes, Flags, Integers
from corpusdb.languages import Language
from corpusdb.text import interning
from corpusdb.text.kinds import WORD, classify_forms


class Spellings(NamedTuple):
    """Spellings that differ only in letter case have one word; any other token is its own word."""

    texts: Sequence[str]
    kinds: Bytes
    words: list[str]  # distinct
    word_indexes: Integers  # per spelling

    @classmethod
    def from_texts(cls, texts: Sequence[str], language: Language) -> Spellings:
        kinds = classify_forms(texts)
        lowered = language.lower_text("\0".join([*texts, ""])).split("\0")[:-1]
        for index in np.flatnonzero(kinds != WORD).tolist():
            lowered[index] = texts[index]
        indexes, words = interning.intern_joined(interning.join_strings(lowered))
        return cls(texts, kinds, interning.split_strings(words), indexes)

    @property
    def is_word(self) -> Flags:
        return np.asarray(self.kinds == WORD)

    def select_words(self, indexes: Integers) -> tuple[list[str], Integers]:
        """Return the distinct words of the spellings at `indexes`, and each one's index in them."""
        distinct, inverse = np.unique(self.word_indexes[indexes], return_inverse=True)
        return list(map(self.words.__getitem__, distinct.tolist())), inverse
