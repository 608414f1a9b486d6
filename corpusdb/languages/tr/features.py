"""The ranker's features. The score of an analysis is the sum of its features' weights."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Floats, Integers
from corpusdb.languages.tr.analyser import IS_NAME, SOURCES, SUFFIXES, Analyser, sum_over_arcs
from corpusdb.languages.tr.automaton import Paths
from corpusdb.languages.tr.evidence import Evidence
from corpusdb.languages.tr.grammar import DERIVATIONS
from corpusdb.languages.tr.lexicon import PARTS_OF_SPEECH

_SUFFIX_NAMES = ("none", *dict.fromkeys(suffix.name for suffix in SUFFIXES))
_NAME_IDS = np.array([_SUFFIX_NAMES.index(suffix.name) for suffix in SUFFIXES])
_IS_OLD = np.array([suffix.old for suffix in SUFFIXES])
# The kind of the first suffix: none, inflectional or derivational.
_KINDS = ("bare", "inflected", "derived")
_KIND_IDS = np.array([0] + [1 + (name in DERIVATIONS) for name in _SUFFIX_NAMES[1:]])
_RELATIONS = ("no hint", "the hint", "shorter than the hint", "longer than the hint")
_YES_NO = ("no", "yes")


class Feature(NamedTuple):
    """Contributes `weights[codes] * values` per analysis, or per suffix if `by_arc`."""

    codes: Integers
    values: Floats | float = 1.0
    by_arc: bool = False


def list_feature_labels(analyser: Analyser) -> dict[str, list[str]]:
    """Return each feature's weight labels, indexed by code. weights.json stores these strings."""
    axes: dict[str, Sequence[Sequence[str]]] = {
        "source": (SOURCES, _KINDS, _YES_NO),
        "first suffix": (PARTS_OF_SPEECH, _SUFFIX_NAMES),
        "suffix": (_SUFFIX_NAMES,),
        "old spelling": (["count"],),
        "hint": (_RELATIONS, _KINDS),
        "hint and suffix": (_RELATIONS, _SUFFIX_NAMES),
        "longest root": (_YES_NO, _KINDS),
        "root length": (list("012345678"),),
        "forms with the stem": (_YES_NO,),
        "share of forms": (_YES_NO,),
        "frequency": (_YES_NO,),
        "frequency as a candidate": (_YES_NO,),
        "stem": (analyser.stem_texts, _KINDS),
        "stem in any form": (analyser.stem_texts,),
    }
    return {name: list(map(" ".join, product(*values))) for name, values in axes.items()}


def extract_features(
    analyser: Analyser, evidence: Evidence, words: Sequence[str], paths: Paths
) -> dict[str, Feature]:
    tables, allomorphs = analyser.tables, paths.allomorphs
    stems, sources = tables.stems[allomorphs], tables.sources[allomorphs].astype(np.int64)
    lengths = tables.lengths[allomorphs]
    suffixes = tables.arc_suffixes[paths.arcs]
    names = _NAME_IDS[suffixes]
    first_suffix = np.where(np.diff(paths.bounds) > 0, np.append(names, 0)[paths.bounds[:-1]], 0)
    has_apostrophe = sum_over_arcs(paths, names == _SUFFIX_NAMES.index("Apostrophe"))
    kind = np.where(first_suffix == _SUFFIX_NAMES.index("Apostrophe"), 0, _KIND_IDS[first_suffix])

    hints = evidence.get_hints(words)[paths.words]
    hint_lengths = np.zeros(len(words), np.uint8)
    hint_lengths[paths.words[hints == stems]] = lengths[hints == stems]
    relation = np.select(
        [hints < 0, hints == stems, lengths <= hint_lengths[paths.words]], [0, 1, 2], 3
    )
    is_hinted = (hints >= 0).astype(np.int64)
    max_lengths = np.zeros(len(words), np.uint8)
    is_common = ~IS_NAME[sources]
    max_lengths[paths.words[is_common]] = lengths[is_common]
    lexemes = tables.get_lexemes(allomorphs)
    votes, form_counts = evidence.votes[lexemes], evidence.candidate_counts[lexemes]
    total_frequencies = evidence.candidate_frequencies[lexemes]
    part_of_speech = tables.parts_of_speech[allomorphs].astype(np.int64)
    old_spellings = 1.0 * tables.is_old[allomorphs] + 2 * sum_over_arcs(paths, _IS_OLD[suffixes])
    width = len(_SUFFIX_NAMES)
    return {
        "source": Feature((sources * 3 + kind) * 2 + has_apostrophe),
        "first suffix": Feature(part_of_speech * width + first_suffix),
        "suffix": Feature(names, by_arc=True),
        "old spelling": Feature(np.zeros_like(stems), old_spellings),
        "hint": Feature(relation * 3 + kind),
        "hint and suffix": Feature(relation * width + first_suffix),
        "longest root": Feature((lengths >= max_lengths[paths.words]) * 3 + kind),
        "root length": Feature(lengths.clip(max=8)),
        "forms with the stem": Feature(is_hinted, np.log1p(votes) / 3),
        "share of forms": Feature(is_hinted, 2 * (votes + 0.5) / (form_counts + 1)),
        "frequency": Feature(is_hinted, np.log1p(evidence.frequencies[lexemes]) / 2),
        "frequency as a candidate": Feature(is_hinted, np.log(total_frequencies + 0.5) / 2),
        "stem": Feature(stems * 3 + kind),
        "stem in any form": Feature(stems),
    }
