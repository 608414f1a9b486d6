"""Scores a word's analyses with trained weights. Nothing here depends on the corpus."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np

from corpusdb.arrays import Integers
from corpusdb.languages.array_cache import Arrays, hash_files, load_or_build_arrays
from corpusdb.languages.stemmer import Stem
from corpusdb.languages.tr.analyser import Analyser, Analysis, Tables, sum_over_arcs
from corpusdb.languages.tr.automaton import Automaton, Paths
from corpusdb.languages.tr.derived_words import apply_decisions, decide_derivations
from corpusdb.languages.tr.entries import Entries, compile_entries
from corpusdb.languages.tr.evidence import Evidence, gather_evidence, read_lemmas
from corpusdb.languages.tr.features import extract_features, list_feature_labels
from corpusdb.languages.tr.lexicon import DATA_DIRECTORY, PARTS_OF_SPEECH, read_roots
from corpusdb.languages.tr.tagger import (
    NO_ANALYSIS,
    ScoredPaths,
    Tagger,
    argmax_by_group,
    get_fallback_stem,
)
from corpusdb.text import folding

WEIGHTS_FILE = DATA_DIRECTORY / "weights.json"
type Weights = dict[str, dict[str, float]]
# Scores are integers, so that ties break identically on every machine.
SCORE_SCALE = 1000
_load_lock = Lock()
# The modules that determine the cached tables; their contents are part of the cache key.
_SOURCE_FILES = [Path(folding.__file__)] + [
    Path(__file__).with_name(f"{name}.py")
    for name in (
        *("allomorphs", "analyser", "automaton", "compiler", "derived_words", "evidence"),
        *("extra_roots", "features", "grammar", "lexicon", "ranker", "sounds"),
        *("decomposition", "entries", "word_classes"),
    )
]


@dataclass(frozen=True)
class StemRanker:
    analyser: Analyser
    tagger: Tagger
    evidence: Evidence
    weights: dict[str, Integers]
    decisions: Integers  # by allomorph: see `derived_words`

    def score_paths(self, words: Sequence[str], paths: Paths) -> Integers:
        return self._apply_decisions(self.weigh_paths(words, paths), len(words))

    def weigh_paths(self, words: Sequence[str], paths: Paths) -> ScoredPaths:
        """Score `paths` without the decisions on derived words, which concern only stems."""
        return ScoredPaths(paths, self._sum_weights(words, paths))

    def _apply_decisions(self, scored: ScoredPaths, word_count: int) -> Integers:
        return apply_decisions(self.analyser, self.decisions, *scored, word_count)

    def _sum_weights(self, words: Sequence[str], paths: Paths) -> Integers:
        scores = np.zeros(len(paths.words), np.int64)
        for name, feature in extract_features(self.analyser, self.evidence, words, paths).items():
            terms = (self.weights[name][feature.codes] * feature.values).astype(np.int64)
            scores += sum_over_arcs(paths, terms) if feature.by_arc else terms
        return scores

    def stem_words(self, words: Sequence[str]) -> list[Stem]:
        scored, allomorphs = self._choose_allomorphs(words)
        stems = np.where(allomorphs < 0, NO_ANALYSIS, self.analyser.tables.stems[allomorphs])
        return self.tagger.build_stems(words, scored, np.arange(len(words)), stems)

    def _choose_allomorphs(self, words: Sequence[str]) -> tuple[ScoredPaths, Integers]:
        """Return the analyses of `words`, and the allomorph index of each word's best, or -1."""
        paths = self.analyser.analyse_words(words)
        scored = self.weigh_paths(words, paths)
        best = argmax_by_group(paths.words, self._apply_decisions(scored, len(words)))
        chosen = np.full(len(words), -1)
        chosen[paths.words[best]] = paths.allomorphs[best]
        return scored, chosen

    def tag_words(self, words: Sequence[str]) -> list[tuple[str, str]]:
        """Return the stem and part of speech of each of `words`."""
        tables, texts = self.analyser.tables, self.analyser.stem_texts
        return [
            (texts[tables.stems[index]], PARTS_OF_SPEECH[tables.parts_of_speech[index]])
            if index >= 0
            else (get_fallback_stem(word), "Noun")
            for word, index in zip(words, self._choose_allomorphs(words)[1].tolist(), strict=True)
        ]

    def explain_word(self, word: str) -> list[tuple[Analysis, float]]:
        """Return the analyses of `word` with their probabilities, the best first."""
        paths = self.analyser.analyse_words([word])
        scores = self.score_paths([word], paths)
        odds = np.exp(scores / SCORE_SCALE)
        shares: dict[Analysis, float] = {}
        for index in np.argsort(-scores, kind="stable").tolist():
            shares.setdefault(self.analyser.describe_path(paths, index), odds[index])
        return [(analysis, share / sum(shares.values())) for analysis, share in shares.items()]

    def with_weights(self, weights: Weights) -> StemRanker:
        arrays = {}
        for name, labels in list_feature_labels(self.analyser).items():
            by_label = weights.get(name, {})
            scaled = np.array([by_label.get(label, 0.0) for label in labels]) * SCORE_SCALE
            arrays[name] = scaled.round().astype(np.int32)
        ranker = replace(self, weights=arrays)
        decisions = decide_derivations(self.analyser, ranker._sum_weights, self.evidence)
        return replace(ranker, decisions=decisions)


def load_ranker() -> StemRanker:
    with _load_lock:  # otherwise each thread would compile the tables
        return _load_cached_ranker()


@cache
def _load_cached_ranker() -> StemRanker:
    key = hash_files([*_SOURCE_FILES, *DATA_DIRECTORY.iterdir()])
    arrays = load_or_build_arrays("Turkish", key, _compile_arrays)
    automaton, tables, evidence, entries = (
        {field: arrays.pop(field) for field in part._fields}
        for part in (Automaton, Tables, Evidence, Entries)
    )
    analyser = Analyser(Automaton(**automaton), Tables(**tables))
    decisions = arrays.pop("decisions")
    tagger = Tagger(analyser, Entries(**entries))
    return StemRanker(analyser, tagger, Evidence(**evidence), arrays, decisions)


def _compile_arrays() -> Arrays:
    from corpusdb.languages.tr.compiler import compile_analyser
    from corpusdb.languages.tr.extra_roots import add_extra_roots, restore_compounds

    roots = read_roots()
    lemmas = restore_compounds(roots, read_lemmas())
    analyser = compile_analyser(add_extra_roots(roots, lemmas))
    evidence = gather_evidence(analyser, lemmas)
    entries = compile_entries(analyser, evidence, roots)
    untrained = StemRanker(analyser, Tagger(analyser, entries), evidence, {}, np.zeros(0, np.int8))
    ranker = untrained.with_weights(json.loads(WEIGHTS_FILE.read_bytes())["weights"])
    parts = analyser.automaton._asdict() | analyser.tables._asdict() | evidence._asdict()
    return parts | entries._asdict() | ranker.weights | {"decisions": ranker.decisions}
