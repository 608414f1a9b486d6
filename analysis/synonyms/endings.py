"""Word endings, as features: counterparts take, and are adjacent to, the same endings."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Prefix

from corpusdb.arrays import Integers
from corpusdb.query.selection import Selection
from corpusdb.ranking import rank_top

MAX_ENDING_COUNT = 100
NO_ENDING = 0
_ENDING_LENGTH = 2
_MAX_WORD_COUNT = 200_000
# Sounds that alternate with the stem, and the buffer consonants that follow a vowel.
_TURKISH_FOLDING = str.maketrans("eâiuüîûtçğ", "aaıııııdck")
_TURKISH_BUFFER = re.compile("^(?:[sn](?=ı)|y)")
# Verbs that only carry the endings of the noun before them: `tatbik edilir` is one verb.
AUXILIARIES = {"tr": ("et", "eyle")}


def extract_ending(word: str, stem: str, language: str) -> str:
    """Return the last letters that `word` adds to `stem`, which mostly mark case or tense."""
    word = word.replace("'", "")
    if language == "tr":
        # Slicing by length also handles stems whose final consonant alternates: kitap, kitabı.
        suffixes = _TURKISH_BUFFER.sub("", word[len(stem) :].translate(_TURKISH_FOLDING))
    else:
        suffixes = word[Prefix.similarity(word, stem) :]
    return suffixes[-_ENDING_LENGTH:]


def map_forms_to_endings(periods: Sequence[Selection]) -> Integers:
    """Map each form id to its ending's frequency rank in `periods`, NO_ENDING, or -1 if rare."""
    selection = periods[0]
    words, stems = selection.vocabulary("word"), selection.vocabulary("stem")
    counts = np.sum([period.counts("word").counts for period in periods], axis=0)
    is_frequent = np.zeros(len(words), bool)
    is_frequent[rank_top(counts, _MAX_WORD_COUNT)] = True
    ids = selection.forms.ids
    ids = ids[(is_frequent & (counts > 0))[words.form_to_index[ids]]]
    # A (word, stem) pair has a form per letter case and tag, and must be counted once.
    keys = words.form_to_index[ids] * np.int64(len(stems)) + stems.form_to_index[ids]
    keys, pair_indexes = np.unique(keys, return_inverse=True)
    word_indexes, stem_indexes = np.divmod(keys, len(stems))
    pairs = zip(words.terms[word_indexes], stems.terms[stem_indexes], strict=True)
    language = selection.corpus.language.code
    endings = np.array([extract_ending(*pair, language) for pair in pairs], np.dtypes.StringDType())
    texts, ending_indexes = np.unique(endings, return_inverse=True)
    totals = np.bincount(ending_indexes, counts[word_indexes], len(texts))
    totals[texts == ""] = np.inf
    ranks = np.argsort(np.argsort(-totals, kind="stable"))
    form_to_ending = np.full(len(words.form_to_index), -1, np.int32)
    form_to_ending[ids] = np.where(ranks < MAX_ENDING_COUNT, ranks, -1)[
        ending_indexes[pair_indexes]
    ]
    return form_to_ending
