"""Morphological analysis of Turkish words into root, part of speech and suffixes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Bytes, Flags, Integers, compute_bounds, compute_segment_positions
from corpusdb.languages.tr.automaton import (
    Automaton,
    Paths,
    decode_letters,
    encode_words,
    find_paths,
)
from corpusdb.languages.tr.grammar import STATES
from corpusdb.languages.tr.lexicon import NAME_SOURCES, PARTS_OF_SPEECH

SOURCES = ("dictionary", "extra", "lemma", "derived lemma", "Arabic form", *sorted(NAME_SOURCES))
SUFFIXES = tuple(dict.fromkeys(suffix for state in STATES.values() for suffix in state.suffixes))
# By suffix, its names in a tag. The auxiliary olun is the passive of ol.
TAG_NAMES = [
    []
    if suffix.name == "Apostrophe"
    else suffix.name.split("+") + ["Pass"] * (suffix.template == "olun")
    for suffix in SUFFIXES
]
IMPLICIT_SUFFIXES = ("", *dict.fromkeys(suffix.name for suffix in SUFFIXES))
VERB = PARTS_OF_SPEECH.index("Verb")
IS_NAME = np.array([source in NAME_SOURCES for source in SOURCES])
_SUFFIX_NAMES = np.array([suffix.name for suffix in SUFFIXES])
_IS_APOSTROPHE = _SUFFIX_NAMES == "Apostrophe"
# Bakanlığı'na and Devletleri'nin are forms of their roots; Kalemli'nin is a personal name.
_CAN_PRECEDE_APOSTROPHE = np.isin(_SUFFIX_NAMES, ("A3pl", "P3sg", "P3pl", "Ness", "Apostrophe"))
_CIRCUMFLEX_CODES = np.array(list(map(ord, "âîû")), np.uint32)

_PROPER_NOUN_ENDING = re.compile(
    r"(l[ae]r|l[ıiuü]k?|s?[ıiuü](?=n))?"
    r"([yn]?[aeıiuü]|n?[dt][ae](n|ki)?|n?[ıiuü]n(ki)?|y?l[ae]|n?[cç][ae]|s[ıiuü]z?|[ıiuü]?m([ıiuü]z.*)?)?"
    r"(y?[dt][ıiuü]r?|y?m[ıiuü]ş|y?s[ae]|y?ken)?"
)


class Tables(NamedTuple):
    stem_list: Bytes  # sorted and newline-separated
    # By allomorph:
    stems: Integers
    parts_of_speech: Integers
    sources: Integers
    is_old: Flags
    circumflex: Integers  # 1: must be written with one; -1: must not; 0: either way
    lengths: Integers
    implicit_suffixes: Integers  # indexes into IMPLICIT_SUFFIXES
    # By arc:
    arc_suffixes: Integers
    ending_nodes: Integers  # the nodes from which the text after an apostrophe can start

    def get_lexemes(self, allomorphs: Integers | slice) -> Integers:
        """Return 2 * stem id, plus 1 for a verb, so that yaz 'summer' and yaz 'write' differ."""
        lexemes: Integers = 2 * self.stems[allomorphs] + (self.parts_of_speech[allomorphs] == VERB)
        return lexemes

    def get_suffixes(self, paths: Paths, offsets: Integers) -> Integers:
        """Return the suffixes at `offsets` into `paths.arcs`; -1 for an analysis with none."""
        suffixes = self.arc_suffixes[np.append(paths.arcs, 0)[offsets]]
        return np.where(np.diff(paths.bounds) > 0, suffixes, -1)


class Analysis(NamedTuple):
    stem: str
    part_of_speech: str
    morphemes: tuple[str, ...]  # as written, the root first
    suffixes: tuple[str, ...]


@dataclass(frozen=True)
class Analyser:
    automaton: Automaton
    tables: Tables

    @cached_property
    def stem_texts(self) -> list[str]:
        return self.tables.stem_list.tobytes().decode().split("\n")

    @cached_property
    def arc_lengths(self) -> Integers:
        lengths: Integers = np.count_nonzero(self.automaton.arc_letters, axis=1)
        return lengths

    def analyse_words(self, words: Sequence[str]) -> Paths:
        """Return the analyses of lower-cased `words`, ordered by word and then root length."""
        spellings = list(words)
        with_apostrophe = [index for index, word in enumerate(words) if "'" in word]
        if with_apostrophe:
            resolved = self._resolve_apostrophes(
                [words[index] for index in with_apostrophe], len(words)
            )
            for index, spelling in zip(with_apostrophe, resolved, strict=True):
                spellings[index] = spelling
        paths = find_paths(self.automaton, spellings)
        mask = self._match_circumflexes(paths, spellings)
        if with_apostrophe:
            mask &= self._match_apostrophe(paths)
        return filter_paths(paths, mask & ~self._find_redundant_old_forms(paths, mask, len(words)))

    def analyse_endings(self, endings: Sequence[str], batch_size: int) -> Paths:
        """Return the analyses of `endings` as suffixes of a name of unknown pronunciation."""
        nodes = self.tables.ending_nodes
        letters = np.frombuffer(encode_words(["'"]), np.uint8)[:, None].repeat(len(nodes), 1)
        automaton = self.automaton._replace(root_letters=letters, root_nodes=nodes)
        return find_paths(automaton, ["'" + ending for ending in endings], batch_size)

    def describe_path(self, paths: Paths, index: int) -> Analysis:
        allomorph = paths.allomorphs[index]
        arcs = paths.arcs[paths.bounds[index] : paths.bounds[index + 1]]
        letters = [self.automaton.root_letters[:, allomorph], *self.automaton.arc_letters[arcs]]
        return Analysis(
            self.stem_texts[self.tables.stems[allomorph]],
            PARTS_OF_SPEECH[self.tables.parts_of_speech[allomorph]],
            tuple(map(decode_letters, letters)),
            tuple(SUFFIXES[suffix].name for suffix in self.tables.arc_suffixes[arcs]),
        )

    def _resolve_apostrophes(self, words: list[str], batch_size: int) -> list[str]:
        """Drop an apostrophe inside a root (san'at), or the text after any other (Konya')."""
        joined = [word.replace("'", "") for word in words]
        prefixes = [word[: word.index("'") + 1] for word in words]
        prefix_lengths = np.fromiter(map(len, prefixes), np.int64, len(words))
        paths = find_paths(self.automaton, joined, batch_size)
        excess = self.tables.lengths[paths.allomorphs] + 1 - prefix_lengths[paths.words]
        is_common = ~IS_NAME[self.tables.sources[paths.allomorphs]]
        is_verb = self.tables.parts_of_speech[paths.allomorphs] == VERB
        is_inside = np.zeros(len(words), bool)
        is_inside[paths.words[(excess > 0) & is_common & ~is_verb]] = True
        is_inside &= [not _PROPER_NOUN_ENDING.fullmatch(word.partition("'")[2]) for word in words]
        # A few roots are listed with their apostrophe, since kur'a could be kur + a.
        listed = find_paths(self.automaton, words, batch_size)
        is_listed = np.zeros(len(words), bool)
        spans_apostrophe = self.tables.lengths[listed.allomorphs] >= prefix_lengths[listed.words]
        is_listed[listed.words[spans_apostrophe]] = True
        choices = zip(words, joined, prefixes, strict=True)
        indexes = np.select([is_listed, is_inside], [0, 1], 2).tolist()
        return [spellings[index] for spellings, index in zip(choices, indexes, strict=True)]

    def _match_circumflexes(self, paths: Paths, words: list[str]) -> Flags:
        """Mask of roots that match: kâr is not kar, and askerî is not asker + i."""
        min_lengths = np.zeros(len(words), np.int64)  # of a root that covers every circumflex
        letters = np.frombuffer("\0".join(words).encode("utf-32-le", "replace"), np.uint32)
        offsets = np.flatnonzero(np.isin(letters, _CIRCUMFLEX_CODES, kind="sort"))
        starts = np.append(0, np.flatnonzero(letters == 0) + 1)
        indexes = np.searchsorted(starts, offsets, "right") - 1
        np.maximum.at(min_lengths, indexes, offsets - starts[indexes] + 1)
        rule, min_length = self.tables.circumflex[paths.allomorphs], min_lengths[paths.words]
        matches = (rule == 0) | ((rule > 0) == (min_length > 0))
        covers = matches & (self.tables.lengths[paths.allomorphs] >= min_length)
        is_covered = np.bincount(paths.words[covers], minlength=len(words)) > 0
        mask: Flags = np.where(is_covered[paths.words], covers, matches)
        return mask

    def _match_apostrophe(self, paths: Paths) -> Flags:
        suffixes = self.tables.arc_suffixes[paths.arcs]
        has_apostrophe = sum_over_arcs(paths, _IS_APOSTROPHE[suffixes]) > 0
        invalid_counts = sum_over_arcs(paths, ~_CAN_PRECEDE_APOSTROPHE[suffixes])
        is_name = IS_NAME[self.tables.sources[paths.allomorphs]]
        is_inflected_name = is_name & (np.diff(paths.bounds) > 1)
        is_old = self.tables.is_old[paths.allomorphs]
        matches: Flags = ~has_apostrophe | ((invalid_counts == 0) & ~is_inflected_name & ~is_old)
        return matches

    def _find_redundant_old_forms(self, paths: Paths, mask: Flags, word_count: int) -> Flags:
        """Mask of old spellings for which a modern common root of at least that length matches."""
        lengths = self.tables.lengths[paths.allomorphs]
        is_old = self.tables.is_old[paths.allomorphs]
        is_modern = mask & ~is_old & ~IS_NAME[self.tables.sources[paths.allomorphs]]
        max_lengths = np.zeros(word_count, np.uint8)
        max_lengths[paths.words[is_modern]] = lengths[is_modern]  # the last assignment wins
        is_redundant: Flags = is_old & (max_lengths[paths.words] >= lengths)
        return is_redundant


def sum_over_arcs(paths: Paths, values: Integers | Flags) -> Integers:
    """Sum the per-arc integer `values` over each analysis in `paths`."""
    return np.diff(compute_bounds(values.astype(np.int64, copy=False))[paths.bounds])


def take_paths(paths: Paths, indexes: Integers) -> Paths:
    starts = paths.bounds[indexes]
    sizes = paths.bounds[indexes + 1] - starts
    arcs = paths.arcs[np.repeat(starts, sizes) + compute_segment_positions(sizes)]
    return Paths(paths.words[indexes], paths.allomorphs[indexes], compute_bounds(sizes), arcs)


def filter_paths(paths: Paths, mask: Flags) -> Paths:
    sizes = np.diff(paths.bounds)
    arcs = paths.arcs[np.repeat(mask, sizes)]
    return Paths(paths.words[mask], paths.allomorphs[mask], compute_bounds(sizes[mask]), arcs)
