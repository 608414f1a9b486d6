"""Decides once for each derived word in the lexicon whether it is a stem or reduces to its base.

Scored independently, sanatçı could reduce to sanat and sanatçılar to sanatçı, which would
split one word's counts. So every inflected form follows the citation form.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Flags, Integers, compute_bounds
from corpusdb.languages.tr.analyser import (
    IS_NAME,
    SOURCES,
    SUFFIXES,
    VERB,
    Analyser,
    sum_over_arcs,
    take_paths,
)
from corpusdb.languages.tr.automaton import Paths
from corpusdb.languages.tr.evidence import Evidence
from corpusdb.languages.tr.grammar import DERIVATIONS
from corpusdb.languages.tr.lexicon import PARTS_OF_SPEECH
from corpusdb.languages.tr.sounds import get_sound

_IS_STEM, _REDUCES_TO_BASE = 1, -1
# TrMor decomposes words that dictionaries and treebanks keep (ilgili, kişilik), so the whole
# word gets a bonus, by its last suffix, in thousandths of log odds.
_BONUS_BY_NAME = {"With": 6000, "Without": 5000, "Doer": 9000, "Agt": 3000, "Caus": 2200}
_BONUS_BY_NAME |= dict.fromkeys(("Ness", "Pass", "Become", "Acquire"), 1500)
_BONUSES = np.array([_BONUS_BY_NAME.get(suffix.name, 0) for suffix in SUFFIXES])
_DERIVES = np.array([suffix.name in DERIVATIONS for suffix in SUFFIXES])
_IS_INFINITIVE = np.array([suffix.name == "Inf1" for suffix in SUFFIXES])
_MAKES_VERB = np.array([suffix.next_state.endswith("verb") for suffix in SUFFIXES])
# A frequent adjective that the dictionaries omit is regular (faydalı) and gets no bonus,
# unless simplemma has so many forms of it that it must also be a noun (sigortalı).
_MIN_NOUN_FORM_COUNT = 70
_MAKES_ADJECTIVE = np.array([suffix.name in ("With", "Without") for suffix in SUFFIXES])
_IS_DICTIONARY = np.array([source in ("dictionary", "extra") for source in SOURCES])
_OVERRULED_PENALTY = 20_000
_NO_SCORE = -(10**9)


class CitationForms(NamedTuple):
    """The analyses of each common lexeme's citation form: the stem, or a verb's infinitive."""

    words: list[str]
    paths: Paths
    # By analysis:
    lexemes: Integers  # the lexeme whose citation form was analysed
    is_citation: Flags  # it has no inflection but the infinitive of a verb
    is_derived: Flags


def analyse_citation_forms(analyser: Analyser) -> CitationForms:
    tables = analyser.tables
    entries = np.unique(tables.get_lexemes(slice(None))[~IS_NAME[tables.sources]])
    words = [_get_citation_form(analyser.stem_texts[key // 2], key % 2) for key in entries.tolist()]
    paths = analyser.analyse_words(words)
    lexemes, suffixes = entries[paths.words], tables.arc_suffixes[paths.arcs]
    is_citation = sum_over_arcs(paths, ~_DERIVES[suffixes]) == lexemes % 2
    is_citation &= sum_over_arcs(paths, _IS_INFINITIVE[suffixes]) == lexemes % 2
    is_derived = sum_over_arcs(paths, _DERIVES[suffixes]) > 0
    return CitationForms(words, paths, lexemes, is_citation, is_derived)


def decide_derivations(
    analyser: Analyser, score_paths: Callable[[Sequence[str], Paths], Integers], evidence: Evidence
) -> Integers:
    """Return for each allomorph _IS_STEM, _REDUCES_TO_BASE, or 0 if its root is not derived."""
    tables = analyser.tables
    keys = tables.get_lexemes(slice(None))
    words, paths, entry, is_citation, is_derived = analyse_citation_forms(analyser)
    scores = score_paths(words, paths)
    suffixes = tables.arc_suffixes[paths.arcs]
    is_verb = entry % 2
    is_whole = keys[paths.allomorphs] == entry
    last_suffix = np.append(suffixes, 0)[paths.bounds[1:] - 1 - is_verb]
    is_regular = evidence.candidate_frequencies > 0
    is_regular &= evidence.candidate_counts < _MIN_NOUN_FORM_COUNT
    is_regular[keys[_IS_DICTIONARY[tables.sources]]] = False
    has_bonus = is_derived & ~(is_regular[entry] & _MAKES_ADJECTIVE[last_suffix])
    scores = scores - has_bonus * _BONUSES[last_suffix]
    whole, split = np.full((2, 2 * len(analyser.stem_texts)), _NO_SCORE)
    for best, mask in ((whole, is_citation & is_whole), (split, is_citation & is_derived)):
        np.maximum.at(best, entry[mask], scores[mask])
    decisions = np.where(whole >= split, _IS_STEM, _REDUCES_TO_BASE)
    decisions[(split == _NO_SCORE) | (whole == _NO_SCORE)] = 0
    decisions[keys[tables.parts_of_speech == PARTS_OF_SPEECH.index("Num")]] = _IS_STEM
    return decisions[keys].astype(np.int8)


def apply_decisions(
    analyser: Analyser, decisions: Integers, paths: Paths, scores: Integers, word_count: int
) -> Integers:
    """Return `scores` with overruled analyses penalised; an undivided word inherits their best."""
    is_overruled = find_overruled(analyser, decisions, paths, word_count)
    decision = decisions[paths.allomorphs]
    inherits = (decision == _IS_STEM) & ~is_overruled
    is_split = is_overruled & (decision != _REDUCES_TO_BASE)
    overruled_max, stem_max = np.full((2, word_count), _NO_SCORE)
    for best, mask in ((overruled_max, is_split), (stem_max, inherits)):
        np.maximum.at(best, paths.words[mask], scores[mask])
    inherited = inherits * (overruled_max - stem_max).clip(min=0)[paths.words]
    adjusted: Integers = scores + inherited - is_overruled * _OVERRULED_PENALTY
    return adjusted


def find_overruled(analyser: Analyser, decisions: Integers, paths: Paths, word_count: int) -> Flags:
    """Return a mask of the analyses in `paths` that contradict `decisions`."""
    decision = decisions[paths.allomorphs]
    stem_ends = np.zeros(word_count, np.int64)
    is_stem = decision == _IS_STEM
    root_ends = find_root_ends(analyser, paths.allomorphs[is_stem])
    np.bitwise_or.at(stem_ends, paths.words[is_stem], root_ends)
    is_overruled: Flags = decision == _REDUCES_TO_BASE
    indexes = np.flatnonzero(stem_ends[paths.words])
    derivation_ends = find_derivation_ends(analyser, take_paths(paths, indexes))
    is_overruled[indexes] |= derivation_ends & stem_ends[paths.words[indexes]] > 0
    return is_overruled


def find_root_ends(analyser: Analyser, allomorphs: Integers) -> Integers:
    """Return the end offset of each of `allomorphs`, encoded by `_to_bits`."""
    is_verb = analyser.tables.parts_of_speech[allomorphs] == VERB
    return _to_bits(analyser.tables.lengths[allomorphs].astype(np.int64), is_verb)


def find_derivation_ends(analyser: Analyser, paths: Paths) -> Integers:
    """Return the end offsets of each analysis's derivational suffixes, encoded by `_to_bits`."""
    lengths = analyser.tables.lengths[paths.allomorphs].astype(np.int64)
    letters = compute_bounds(analyser.arc_lengths[paths.arcs])
    ends = letters[1:] + np.repeat(lengths - letters[paths.bounds[:-1]], np.diff(paths.bounds))
    suffixes = analyser.tables.arc_suffixes[paths.arcs]
    return sum_over_arcs(paths, _DERIVES[suffixes] * _to_bits(ends, _MAKES_VERB[suffixes]))


def _to_bits(ends: Integers, is_verb: Flags) -> Integers:
    """Encode `ends` as bits of a set, in which the noun kurul and the verb kur-ul differ."""
    bits: Integers = 1 << (2 * ends.clip(max=26) + is_verb)
    return bits


def _get_citation_form(stem: str, is_verb: int) -> str:
    return stem + ("mak" if get_sound(stem).harmony in "ıu" else "mek") if is_verb else stem
