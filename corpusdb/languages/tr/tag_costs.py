"""Costs that order the analyses of one stem, in thousandths of log odds.

The ranker's weights are fitted to stems alone, so they cannot.
"""

from bisect import bisect_left

import numpy as np

from corpusdb.arrays import Integers
from corpusdb.languages.tr.analyser import IS_NAME, SUFFIXES, VERB, Analyser, Tables, sum_over_arcs
from corpusdb.languages.tr.automaton import Paths
from corpusdb.languages.tr.grammar import NARROWING_STATES

# By suffix, and by pair of adjacent suffixes.
_COSTS = {"P2sg": 3000, "P2pl": 500, "P3pl": 500, "Acc": 300, "A2sg": 500, "Izafet": 2000}
_COSTS |= {"NarrPart": 1500, "FutPart": 1000, "PastPart": 2000, "Opt": 2000, "Imp+A2pl": 2000}
_PAIR_COSTS = {
    ("Inf1", "Loc"): 9000,  # Prog2
    ("Inf2", "With"): 9000,  # Neces
    ("Inf2", "Abl"): 3000,  # WithoutHavingDoneSo
    ("Inf2", "P1sg"): -1000,
    ("Pass", "Caus"): 3000,
    ("PastPart", "P3pl"): -2000,  # yaptıkları: what they did
    ("FutPart", "P3pl"): -2000,
    ("FutPart", "P1sg"): 1000,
}
# Of an imperative with suffixes but no person: yıl-ın is Gen, not Pass; yap-ma is Inf2, not Neg.
_IMPERATIVE_COST = 9000
# Of a past or conditional copula on a nominal: yaz-dı is a verb, and alın-dı a passive.
# It is a bonus for the existential var: var-sa is rarely a form of varmak.
_COPULA_COST = 5000
_TENSED_COPULAS = ("Past", "Narr", "Cond")
_NOMINAL_STATES = ("noun", "participle", "possessed", "located")
_NAME_COST = 5000
_NAMES = [suffix.name for suffix in SUFFIXES]
# By previous suffix (the last row if there is none) and suffix.
_COST_TABLE = np.array(
    [
        [_COSTS.get(name, 0) + _PAIR_COSTS.get((previous, name), 0) for name in _NAMES]
        for previous in [*_NAMES, ""]
    ]
)
_COST_TABLE += _COPULA_COST * np.outer(
    [suffix.next_state in _NOMINAL_STATES for suffix in SUFFIXES] + [False],
    [suffix.name in _TENSED_COPULAS for suffix in SUFFIXES],
)
_IS_TENSED_COPULA = np.array([name in _TENSED_COPULAS for name in [*_NAMES, ""]])
_ENDS_IMPERATIVE = np.array(
    [suffix.next_state in NARROWING_STATES for suffix in SUFFIXES] + [False]
)
# After an apostrophe, fewer suffixes are likelier, and -I is far more often Acc than P3sg.
_ENDING_COSTS = np.array([100 + 400 * (name == "P3sg") for name in _NAMES])


def compute_word_costs(analyser: Analyser, paths: Paths) -> Integers:
    """Return the cost of each of `paths`, which are analyses of whole words."""
    tables = analyser.tables
    is_existential = tables.stems[paths.allomorphs] == bisect_left(analyser.stem_texts, "var")
    is_nominal = tables.parts_of_speech[paths.allomorphs] != VERB
    has_copula = is_nominal & _IS_TENSED_COPULA[tables.get_suffixes(paths, paths.bounds[:-1])]
    is_imperative = _ENDS_IMPERATIVE[tables.get_suffixes(paths, paths.bounds[1:] - 1)]
    costs: Integers = (
        _compute_suffix_costs(tables, paths)
        + _NAME_COST * IS_NAME[tables.sources[paths.allomorphs]]
        + _COPULA_COST * has_copula * np.where(is_existential, -1, 1)
        + _IMPERATIVE_COST * is_imperative
    )
    return costs


def compute_ending_costs(tables: Tables, paths: Paths) -> Integers:
    """Return the cost of each of `paths`, which are analyses of the text after an apostrophe."""
    ending_costs = sum_over_arcs(paths, _ENDING_COSTS[tables.arc_suffixes[paths.arcs]])
    return _compute_suffix_costs(tables, paths) + ending_costs


def _compute_suffix_costs(tables: Tables, paths: Paths) -> Integers:
    suffixes = tables.arc_suffixes[paths.arcs]
    previous = np.append(-1, suffixes)
    previous[paths.bounds] = -1
    return sum_over_arcs(paths, _COST_TABLE[previous[:-1], suffixes])
