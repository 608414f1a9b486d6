"""Splits elided words, such as the l' of l'histoire, from the spans that start with them."""

import re

import numpy as np

from corpusdb.arrays import Integers, compute_bounds, compute_segment_positions
from corpusdb.text import interning
from corpusdb.text.characters import APOSTROPHES
from corpusdb.text.language import Language
from corpusdb.text.normalising import LINE_SPLIT, mark_line_splits
from corpusdb.text.scanner import CONTINUES_SENTENCE, Spans

_APOSTROPHE = re.compile("|".join(APOSTROPHES).encode())


def split_elisions(spans: Spans, ids: Integers, spellings: bytes, language: Language) -> Spans:
    """Split `spans` after each elided word, and before any other trailing apostrophe.

    `ids` gives each span's index into the NUL-terminated `spellings`.
    """
    forms = mark_line_splits(spellings.decode(), language).replace(LINE_SPLIT, "")
    words = language.lower_text(forms).split("\0")
    starts, ends = interning.find_spans(spellings)
    pattern = re.compile(language.elision_pattern)
    cut_counts, cuts = np.zeros(len(starts), np.int32), []
    for index in [index for index, word in enumerate(words) if "'" in word]:
        offsets = _find_cuts(spellings[starts[index] : ends[index]], words[index], pattern)
        cut_counts[index] = len(offsets)
        cuts += offsets
    if not cuts:
        return spans

    split_indexes = np.flatnonzero(cut_counts[ids])
    counts = cut_counts[ids[split_indexes]]
    indexes = np.repeat(split_indexes, counts)
    cut_indexes = compute_bounds(cut_counts)[ids[indexes]] + compute_segment_positions(counts)
    positions = spans.starts[indexes] + np.array(cuts)[cut_indexes]
    return Spans(
        np.insert(spans.starts, indexes + 1, positions),
        np.insert(spans.ends, indexes, positions),
        np.insert(spans.flags, indexes + 1, CONTINUES_SENTENCE),
    )


def _find_cuts(spelling: bytes, word: str, pattern: re.Pattern[str]) -> list[int]:
    """Return the byte offsets at which to split `spelling`, whose lower-cased form is `word`."""
    if not word[0].isalpha():
        return []
    apostrophes = list(_APOSTROPHE.finditer(spelling))
    cuts, position = [], 0
    while match := pattern.match(word, position):
        cuts.append(apostrophes[len(cuts)].end())
        position = match.end()
    if position == len(word):
        return cuts[:-1]
    return [*cuts, apostrophes[-1].start()] if word.endswith("'") else cuts
