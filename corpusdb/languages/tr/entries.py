"""What the tagger knows of each allomorph: its root, derivation and word class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Bytes, Flags, Integers
from corpusdb.languages.tr.analyser import IMPLICIT_SUFFIXES, SOURCES, Analyser
from corpusdb.languages.tr.decomposition import Decomposer, Decomposition, read_opaque_lexemes
from corpusdb.languages.tr.evidence import Evidence
from corpusdb.languages.tr.lexicon import Root
from corpusdb.languages.tr.word_classes import classify_allomorphs

# The contexts of an allomorph. UNINFLECTED gives it the likeliest word class of its lexeme.
CONTEXTS = INFLECTED, UNINFLECTED, BEFORE_CAUSATIVE = range(3)
_IS_DICTIONARY = np.isin(SOURCES, ("dictionary", "extra"))


class Entries(NamedTuple):
    # Newline-separated. A profile is a word class, a derivation and an implicit suffix, separated
    # by spaces: `ADJ With `, `PRON|PronType=Prs  Dat`.
    profile_list: Bytes
    # By allomorph and context:
    roots: Integers  # stem ids
    profiles: Integers
    # By allomorph: it is tagged in preference to a shorter root with derivational suffixes.
    overrides_derivation: Flags


def compile_entries(analyser: Analyser, evidence: Evidence, lexicon: Sequence[Root]) -> Entries:
    tables = analyser.tables
    decomposer = Decomposer(analyser, evidence)
    opaque = read_opaque_lexemes(analyser)
    profile_ids: dict[str, int] = {}
    roots, profiles, overrides = [], [], []
    for lexeme, implicit, is_listed, lexical_class, default_class in zip(
        tables.get_lexemes(slice(None)).tolist(),
        tables.implicit_suffixes.tolist(),
        _IS_DICTIONARY[tables.sources].tolist(),
        *classify_allomorphs(analyser, evidence, decomposer, lexicon),
        strict=True,
    ):
        for context in CONTEXTS:
            word_class = default_class if context == UNINFLECTED else lexical_class
            root, derivation = Decomposition(lexeme)
            if word_class != "PROPN":
                root, derivation = decomposer.decompose_lexeme(lexeme, context == BEFORE_CAUSATIVE)
            if derivation[-1:] == ("Inf2",) and not is_listed:
                word_class = "VERB"  # a verbal noun that no dictionary lists as a noun
            profile = f"{word_class} {'+'.join(derivation)} {IMPLICIT_SUFFIXES[implicit]}"
            roots.append(root // 2)
            profiles.append(profile_ids.setdefault(profile, len(profile_ids)))
        # A noun in -mA is rarer than the verbal noun of the same spelling: dolma, kazma.
        is_derived = bool(derivation) and derivation[-1] != "Inf2"
        overrides.append(lexical_class != "PROPN" and (is_derived or lexeme in opaque))
    return Entries(
        np.frombuffer("\n".join(profile_ids).encode(), np.uint8),
        np.array(roots, np.int32).reshape(-1, len(CONTEXTS)),
        np.array(profiles, np.int16).reshape(-1, len(CONTEXTS)),
        np.array(overrides),
    )
