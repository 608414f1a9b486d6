"""Decomposes the lexicon's derived entries into a root and suffixes: gözlük is göz + Ness."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corpusdb.languages.tr.analyser import SOURCES, SUFFIXES, TAG_NAMES, Analyser
from corpusdb.languages.tr.derived_words import MAKES_VERB, analyse_citation_forms
from corpusdb.languages.tr.evidence import Evidence
from corpusdb.languages.tr.lexicon import PARTS_OF_SPEECH, read_word_groups

_IS_DICTIONARY = np.isin(SOURCES, ("dictionary", "extra", "derived lemma"))
# simplemma has at least this many forms of a verb that is in use.
_MIN_VERB_FORM_COUNT = 100
# The parts of speech of which an entry needs one to end in the suffix: düzen is not düz-en.
_REQUIRED_PARTS_OF_SPEECH = {
    "ArabicAdverb": ("Adverb", "Postp"),
    "Related": ("Adj",),
    "Ord": ("Num", "Adj"),
    "Dist": ("Num", "Adj"),
}


class Decomposition(NamedTuple):
    root: int  # a lexeme; see `Tables.get_lexemes`
    suffixes: tuple[str, ...] = ()


def read_opaque_lexemes(analyser: Analyser) -> set[int]:
    """Return the lexemes that have the form of a derivation but not its meaning."""
    stem_ids = {stem: index for index, stem in enumerate(analyser.stem_texts)}
    groups = read_word_groups("opaque_words.txt")
    return {2 * stem_ids[word] + (kind == "verbs") for kind in groups for word in groups[kind]}


class Decomposer:
    def __init__(self, analyser: Analyser, evidence: Evidence) -> None:
        self._evidence = evidence
        self._derivations = _list_derivations(analyser)

    def decompose_lexeme(self, lexeme: int, before_causative: bool = False) -> Decomposition:
        """Return the root from which `lexeme` transparently derives, or `lexeme` itself.

        `before_causative` selects değer-len(-dir) over the passive değerle-n.
        """
        if lexeme not in self._derivations:
            return Decomposition(lexeme)
        base, suffixes = max(
            self._derivations[lexeme],
            key=lambda option: self._rank_option(option, before_causative),
        )
        root, inner_suffixes = self.decompose_lexeme(base, suffixes[0] == "Caus")
        return Decomposition(root, inner_suffixes + suffixes)

    def _rank_option(self, option: Decomposition, before_causative: bool) -> tuple[float, ...]:
        frequency = self._evidence.frequencies[option.root]
        is_grammatical = ("Pass", "Caus") not in pairwise(
            option.suffixes + ("Caus",) * before_causative
        )
        # sakla-n, not sak-lan; but sonuç-lan, since the verb sonuçla is not in use.
        is_passive = option.suffixes == ("Pass",)
        is_in_use = self._evidence.votes[option.root] >= _MIN_VERB_FORM_COUNT
        preference = is_passive * (1 if is_in_use else -1)
        return is_grammatical, -len(option.suffixes), preference, frequency, option.root % 2


def _list_derivations(analyser: Analyser) -> dict[int, list[Decomposition]]:
    """Return by lexeme its analyses as a shorter dictionary entry with derivational suffixes."""
    tables, texts = analyser.tables, analyser.stem_texts
    forms = analyse_citation_forms(analyser)
    paths = forms.paths
    is_valid = forms.is_citation & forms.is_derived
    is_valid &= (
        MAKES_VERB[forms.last_suffixes] == forms.lexemes % 2
    )  # the noun eser is not the verb es-er
    is_valid &= _IS_DICTIONARY[tables.sources[paths.allomorphs]] & ~tables.is_old[paths.allomorphs]
    is_valid &= ~np.isin(forms.lexemes, list(read_opaque_lexemes(analyser)))
    has_part_of_speech = np.zeros((len(texts), len(PARTS_OF_SPEECH)), bool)
    has_part_of_speech[tables.stems, tables.parts_of_speech] = True
    for name, required in _REQUIRED_PARTS_OF_SPEECH.items():
        is_allowed = has_part_of_speech[:, np.isin(PARTS_OF_SPEECH, required)].any(axis=1)
        is_other_suffix = np.array([suffix.name != name for suffix in SUFFIXES])
        is_valid &= is_other_suffix[forms.last_suffixes] | is_allowed[forms.lexemes // 2]
    bases = tables.get_lexemes(paths.allomorphs)
    options: dict[int, list[Decomposition]] = {}
    for index in np.flatnonzero(is_valid).tolist():
        lexeme, base = int(forms.lexemes[index]), int(bases[index])
        suffixes = tables.arc_suffixes[paths.arcs[paths.bounds[index] : paths.bounds[index + 1]]]
        names = tuple(name for suffix in suffixes for name in TAG_NAMES[suffix] if name != "Inf1")
        if len(texts[base // 2]) < len(texts[lexeme // 2]):
            options.setdefault(lexeme, []).append(Decomposition(base, names))
    return options
