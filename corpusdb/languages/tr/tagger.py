"""Chooses among the analyses that have a word's stem, and returns the stem with root and tag."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import (
    Integers,
    Strings,
    compute_bounds,
    compute_segment_positions,
    find_run_bounds,
)
from corpusdb.languages.stemmer import Stem
from corpusdb.languages.tr.analyser import (
    SUFFIXES,
    TAG_NAMES,
    VERB,
    Analyser,
    sum_over_arcs,
    take_paths,
)
from corpusdb.languages.tr.automaton import Paths
from corpusdb.languages.tr.derived_words import find_derivation_ends, find_root_ends
from corpusdb.languages.tr.entries import BEFORE_CAUSATIVE, INFLECTED, UNINFLECTED, Entries
from corpusdb.languages.tr.tag_costs import compute_ending_costs, compute_word_costs
from corpusdb.languages.tr.universal_tags import COPULAS, build_tag
from corpusdb.text.tags import Tag

NO_ANALYSIS = -1
_UNKNOWN_TAG, _UNKNOWN_NAME_TAG = Tag("X", None, "", ""), Tag("PROPN", None, "", "")
_NAMES = [suffix.name for suffix in SUFFIXES]
_IS_APOSTROPHE = np.array([name == "Apostrophe" for name in _NAMES])
_APOSTROPHE_CODE = 1 + _NAMES.index("Apostrophe")
# The context of an allomorph by its first suffix; the last is for none.
_CONTEXTS_BY_NAME = dict.fromkeys(("", *COPULAS), UNINFLECTED) | {"Caus": BEFORE_CAUSATIVE}
_CONTEXTS = np.array([_CONTEXTS_BY_NAME.get(name, INFLECTED) for name in [*_NAMES, ""]])
_MAX_CACHED_TAG_COUNT = 1 << 16


class ScoredPaths(NamedTuple):
    paths: Paths
    scores: Integers


@dataclass(frozen=True)
class Tagger:
    analyser: Analyser
    entries: Entries

    def build_stems(
        self,
        words: Sequence[str],
        scored: ScoredPaths,
        word_indexes: Integers,
        stems: Integers,
        parts_of_speech: Integers | None = None,
    ) -> list[Stem]:
        """Return a tagged Stem for each pair of `word_indexes` and `stems`.

        `scored` has the analyses of `words`. If given, `parts_of_speech` restricts them too.
        """
        rows = np.flatnonzero(stems != NO_ANALYSIS)
        required = None if parts_of_speech is None else parts_of_speech[rows]
        chosen = self._choose_paths(scored, word_indexes[rows], stems[rows], required)
        paths = take_paths(scored.paths, chosen)
        contexts = self._find_contexts(paths, is_pos_fixed=required is not None)
        roots = self.entries.roots[paths.allomorphs, contexts]
        texts = self._stem_texts[stems[rows]].tolist()
        root_texts = self._stem_texts[np.where(roots == stems[rows], -1, roots)].tolist()
        tags = self._tag_paths(words, paths, contexts)
        # tuple.__new__ avoids a Python-level call per word.
        analysed = map(tuple.__new__, repeat(Stem), zip(texts, repeat(True), root_texts, tags))
        results = np.empty(len(stems), object)
        results[rows] = np.fromiter(analysed, object, len(rows))
        unknown = np.flatnonzero(stems == NO_ANALYSIS)
        fallbacks = (_build_fallback(words[index]) for index in word_indexes[unknown].tolist())
        results[unknown] = np.fromiter(fallbacks, object, len(unknown))
        return results.tolist()

    @cached_property
    def _stem_texts(self) -> Strings:
        """By stem id; None at -1."""
        return np.array([*self.analyser.stem_texts, None], object)

    @cached_property
    def _profiles(self) -> Strings:
        return np.array(self.entries.profile_list.tobytes().decode().split("\n"), object)

    def _choose_paths(
        self,
        scored: ScoredPaths,
        word_indexes: Integers,
        stems: Integers,
        parts_of_speech: Integers | None,
    ) -> Integers:
        """Return the index of the analysis to tag for each of `word_indexes`."""
        paths, tables = scored.paths, self.analyser.tables
        allomorphs = paths.allomorphs
        scores = scored.scores - compute_word_costs(self.analyser, paths)
        # Pair each row with every analysis of its word.
        bounds = compute_bounds(np.bincount(paths.words))
        sizes = np.diff(bounds)[word_indexes]
        rows = np.repeat(np.arange(len(sizes)), sizes)
        indexes = bounds[word_indexes][rows] + compute_segment_positions(sizes)
        matches = tables.stems[allomorphs][indexes] == stems[rows]
        if parts_of_speech is not None:
            matches &= tables.parts_of_speech[allomorphs][indexes] == parts_of_speech[rows]
        chosen: Integers = indexes[matches][
            argmax_by_group(rows[matches], scores[indexes[matches]])
        ]
        # If a derivation in that analysis spells a lexicon entry, tag the longest such entry.
        is_entry = self.entries.overrides_derivation[allomorphs][indexes]
        rows, indexes = rows[is_entry], indexes[is_entry]
        ends = find_derivation_ends(self.analyser, take_paths(paths, chosen[rows]))
        root_ends = find_root_ends(self.analyser, allomorphs[indexes])
        rows, indexes = rows[ends & root_ends > 0], indexes[ends & root_ends > 0]
        lengths = tables.lengths[allomorphs[indexes]].astype(np.int64)
        best = argmax_by_group(rows, (lengths << 32) + scores[indexes])
        chosen[rows[best]] = indexes[best]
        return chosen

    def _find_contexts(self, paths: Paths, is_pos_fixed: bool) -> Integers:
        tables = self.analyser.tables
        contexts = _CONTEXTS[tables.get_suffixes(paths, paths.bounds[:-1])]
        keeps_class = is_pos_fixed | (tables.parts_of_speech[paths.allomorphs] == VERB)
        return np.where(keeps_class & (contexts == UNINFLECTED), INFLECTED, contexts)

    def _tag_paths(self, words: Sequence[str], paths: Paths, contexts: Integers) -> list[Tag]:
        suffixes = self.analyser.tables.arc_suffixes[paths.arcs]
        profiles = self.entries.profiles[paths.allomorphs, contexts]
        chains = self._encode_chains(paths)
        with_apostrophe = np.flatnonzero(sum_over_arcs(paths, _IS_APOSTROPHE[suffixes]))
        endings = [
            words[index].partition("'")[2] for index in paths.words[with_apostrophe].tolist()
        ]
        ending_chains = self._analyse_endings(list(set(endings)), len(words))
        for index, ending in zip(with_apostrophe.tolist(), endings, strict=True):
            chains[index] += ending_chains.get(ending, b"")
        return list(map(_decode_tag, self._profiles[profiles].tolist(), chains, strict=True))

    def _analyse_endings(self, endings: list[str], batch_size: int) -> dict[str, bytes]:
        """Return the suffix chain of each of `endings` that has one; they follow an apostrophe."""
        paths = self.analyser.analyse_endings(endings, batch_size)
        costs = compute_ending_costs(self.analyser.tables, paths)
        paths = take_paths(paths, argmax_by_group(paths.words, -costs))
        chains = zip(paths.words.tolist(), self._encode_chains(paths), strict=True)
        return {endings[index]: chain for index, chain in chains}

    def _encode_chains(self, paths: Paths) -> list[bytes]:
        """Return each analysis's suffixes, one byte each: 1 + the index into SUFFIXES."""
        codes = (self.analyser.tables.arc_suffixes[paths.arcs] + 1).astype(np.uint8)
        return np.insert(codes, paths.bounds[1:], 0).tobytes().split(b"\0")[:-1]


@lru_cache(_MAX_CACHED_TAG_COUNT)
def _decode_tag(profile: str, chain: bytes) -> Tag:
    word_class, derivation, implicit = profile.split(" ")
    suffixes = [*implicit.split(), *(name for code in chain for name in TAG_NAMES[code - 1])]
    if _APOSTROPHE_CODE in chain and not word_class.startswith("NUM"):
        word_class = "PROPN"
    return build_tag(word_class, derivation.split("+") if derivation else [], suffixes)


def _build_fallback(word: str) -> Stem:
    tag = _UNKNOWN_NAME_TAG if "'" in word else _UNKNOWN_TAG
    return Stem(get_fallback_stem(word), False, None, tag)


def get_fallback_stem(word: str) -> str:
    """Return the stem of a `word` without an analysis: the text before its apostrophe."""
    return word.partition("'")[0] or word


def argmax_by_group(groups: Integers, scores: Integers) -> Integers:
    """Return the index of the first maximum of `scores` within each run of equal `groups`."""
    bounds = find_run_bounds(groups)
    if not len(groups):
        return bounds[:0]
    maxima = np.repeat(np.maximum.reduceat(scores, bounds[:-1]), np.diff(bounds))
    indexes = np.flatnonzero(scores == maxima)
    return indexes[find_run_bounds(groups[indexes])[:-1]]
