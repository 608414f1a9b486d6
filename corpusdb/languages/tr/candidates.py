"""The candidate stems of words, from which the length and n-gram methods choose."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Integers, find_run_bounds
from corpusdb.languages.stemmer import Stem
from corpusdb.languages.tr.analyser import SOURCES, filter_paths
from corpusdb.languages.tr.automaton import Paths
from corpusdb.languages.tr.derived_words import find_overruled
from corpusdb.languages.tr.lexicon import PARTS_OF_SPEECH
from corpusdb.languages.tr.ranker import StemRanker
from corpusdb.languages.tr.tagger import NO_ANALYSIS

_IS_UNRELIABLE = ~np.isin(SOURCES, ("dictionary", "extra", "derived lemma", "name"))


class Candidates(NamedTuple):
    """Each word's distinct roots, the longest first. A word with none has one NO_ANALYSIS."""

    words: Integers
    stems: Integers  # indexes into `stem_texts`
    parts_of_speech: Integers
    ranker: StemRanker
    paths: Paths  # every analysis of the words
    distinguishes_pos: bool = True

    @property
    def stem_texts(self) -> list[str]:
        return self.ranker.analyser.stem_texts

    @property
    def bounds(self) -> Integers:
        return find_run_bounds(self.words)

    def merge_parts_of_speech(self) -> Candidates:
        merged = self._take_rows(_find_first_indexes(self.words, self.stems))
        return merged._replace(distinguishes_pos=False)

    def get_stems(self, words: Sequence[str], chosen: Integers) -> list[Stem]:
        """Return the `chosen` candidates, each tagged by the best analysis that matches it."""
        scored = self.ranker.weigh_paths(words, self.paths)
        parts_of_speech = self.parts_of_speech[chosen] if self.distinguishes_pos else None
        return self.ranker.tagger.build_stems(
            words, scored, self.words[chosen], self.stems[chosen], parts_of_speech
        )

    def _take_rows(self, indexes: Integers) -> Candidates:
        return self._replace(
            words=self.words[indexes],
            stems=self.stems[indexes],
            parts_of_speech=self.parts_of_speech[indexes],
        )


def find_candidates(ranker: StemRanker, words: Sequence[str]) -> Candidates:
    """Return the candidates of `words`, pruned since the lexicon far exceeds the paper's.

    A derived word counts once, and names and guessed roots only if nothing else matches.
    """
    analyser, tables = ranker.analyser, ranker.analyser.tables
    paths = all_paths = analyser.analyse_words(words)
    penalties = 2 * find_overruled(analyser, ranker.decisions, paths, len(words))
    penalties += _IS_UNRELIABLE[tables.sources[paths.allomorphs]] | tables.is_old[paths.allomorphs]
    min_penalties = np.full(len(words), penalties.max(initial=0))
    np.minimum.at(min_penalties, paths.words, penalties)
    paths = filter_paths(paths, penalties == min_penalties[paths.words])

    missing = np.flatnonzero(np.bincount(paths.words, minlength=len(words)) == 0)
    padding = np.zeros(len(missing), np.int64)
    candidates = Candidates(
        np.append(paths.words, missing),
        np.append(tables.stems[paths.allomorphs], padding + NO_ANALYSIS),
        np.append(tables.parts_of_speech[paths.allomorphs], padding),
        ranker,
        all_paths,
    )
    lengths = np.append(tables.lengths[paths.allomorphs], padding)
    order = np.argsort(candidates.words << 8 | 255 - lengths, kind="stable")
    candidates = candidates._take_rows(order)
    keys = candidates.stems * len(PARTS_OF_SPEECH) + candidates.parts_of_speech
    return candidates._take_rows(_find_first_indexes(candidates.words, keys))


def _find_first_indexes(words: Integers, values: Integers) -> Integers:
    """Return the index of the first occurrence of each pair of `words` and `values`."""
    return np.sort(np.unique((words << 32) + values, return_index=True)[1])
