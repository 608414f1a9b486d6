"""Detection of spelling variants."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from corpusdb.arrays import Integers, Strings

_LETTER_FOLDING = str.maketrans("ıbdg", "iptk", "'")
_MIN_TYPO_COUNT_RATIO = 5
_MIN_TYPO_LENGTH, _LONG_WORD_LENGTH = 5, 8


@lru_cache(maxsize=65_536)
def fold_spelling(word: str) -> str:
    """Return `word` without accents, voicing and doubled letters, which vary in old or OCR text."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return re.sub(r"(.)\1+", r"\1", letters.translate(_LETTER_FOLDING))


def is_respelling(first: str, second: str) -> bool:
    """Return whether two terms with similar contexts are spellings of one word."""
    first, second = fold_spelling(first), fold_spelling(second)
    return Levenshtein.distance(first, second) <= max(len(first), len(second)) // 5


def find_standard_spellings(texts: Strings, counts: Integers) -> Integers:
    """Return the index of the most frequent spelling of each of `texts`, which share contexts."""
    folded = [fold_spelling(text) for text in texts]
    distances = cdist(folded, folded, scorer=Levenshtein.distance, score_cutoff=1)
    lengths = np.array([len(text) for text in texts])
    shorter = np.minimum.outer(lengths, lengths)
    is_typo = (shorter >= _MIN_TYPO_LENGTH) & (counts[:, None] * _MIN_TYPO_COUNT_RATIO <= counts)
    same = (distances == 0) & (shorter >= _MIN_TYPO_LENGTH - 1)
    same |= (distances <= 1) & (is_typo | (shorter >= _LONG_WORD_LENGTH))
    np.fill_diagonal(same, True)
    roots: Integers = np.where(same, counts, -1).argmax(axis=1)
    while (roots[roots] != roots).any():
        roots = roots[roots]
    return roots
