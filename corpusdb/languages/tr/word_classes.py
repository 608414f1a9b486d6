"""The Universal Dependencies class of each lexicon entry, and the likeliest class of a stem."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from corpusdb.languages.tr import LANGUAGE
from corpusdb.languages.tr.analyser import IS_NAME, SOURCES, Analyser
from corpusdb.languages.tr.decomposition import Decomposer
from corpusdb.languages.tr.evidence import Evidence, read_word_frequencies
from corpusdb.languages.tr.lexicon import (
    PARTS_OF_SPEECH,
    Root,
    read_word_groups,
    read_zemberek_file,
)

_CLASSES = {
    "Noun": "NOUN",
    "Verb": "VERB",
    "Adj": "ADJ",
    "Conj": "CCONJ",
    "Det": "DET",
    "Adverb": "ADV",
    "Postp": "ADP",
    "Pron": "PRON",
    "Num": "NUM|NumType=Card",
    "Ques": "AUX|PronType=Int",
    "Interj": "INTJ",
    "Dup": "ADV",
}
# For a stem with several classes: its likeliest is the first of these, unless it is a noun.
_PRECEDENCE = ("NUM", "ADJ", "ADP", "ADV", "CCONJ", "NOUN", "DET", "PRON", "AUX", "INTJ", "PROPN")
# By competing class: a stem is a noun if its bare form has less than this share of its frequency.
_MIN_BARE_SHARES = {"ADJ": 0.7, "ADV": 0.9}
# These derive adjectives from nouns. The dictionaries omit the class of many such adjectives.
_ADJECTIVE_SUFFIXES = ("With", "Without", "Related")
_ADJECTIVE_SPELLING = re.compile(r".+î|.{3,}s[ae]l")
# The dictionary classes that a class in function_words.txt replaces, besides its own.
_REFINED_CLASSES = {"AUX": ("VERB",), "PRON": ("NOUN",), "SCONJ": ("CCONJ",)}
_GUESSED_SOURCES = (SOURCES.index("lemma"), SOURCES.index("Arabic form"))


def classify_allomorphs(
    analyser: Analyser, evidence: Evidence, decomposer: Decomposer, roots: Sequence[Root]
) -> tuple[list[str], list[str]]:
    """Return each allomorph's own word class, and the likeliest one of its uninflected lexeme."""
    texts = analyser.stem_texts
    lexemes = analyser.tables.get_lexemes(slice(None)).tolist()
    function_classes = _read_function_classes()
    lexical_classes = _list_lexical_classes(analyser, function_classes)
    classes_by_lexeme: dict[int, set[str]] = defaultdict(set)
    for lexeme, word_class in zip(lexemes, lexical_classes, strict=True):
        classes_by_lexeme[lexeme].add(word_class)

    adjectives = {root.stem for root in roots if _ADJECTIVE_SPELLING.fullmatch(root.spelling)}
    noun_bases = set()
    for lexeme in classes_by_lexeme:
        root, suffixes = decomposer.decompose_lexeme(lexeme)
        if suffixes and suffixes[0] in _ADJECTIVE_SUFFIXES:
            noun_bases.add(root)
        if suffixes and suffixes[-1] in _ADJECTIVE_SUFFIXES:
            adjectives.add(texts[lexeme // 2])
    bare_frequencies, capitalised = _read_frequent_words()
    persons = set(LANGUAGE.lower_text(read_zemberek_file("person-names.dict")).split())

    def choose_class(lexeme: int, classes: set[str]) -> str:
        stem = texts[lexeme // 2]
        if lexeme % 2:
            return min(classes)
        if stem in function_classes:
            return function_classes[stem][0]
        is_institution = decomposer.decompose_lexeme(lexeme).suffixes[-1:] == ("Ness",)
        if stem in capitalised and ("PROPN" in classes or stem in persons) and not is_institution:
            return "PROPN"
        if stem in adjectives and "NOUN" in classes:
            classes = classes | {"ADJ"}
        best = min(classes, key=lambda word_class: _PRECEDENCE.index(_get_pos(word_class)))
        if "NOUN" not in classes or best not in _MIN_BARE_SHARES or classes >= {"ADJ", "ADV"}:
            return best
        is_inflected = (
            bare_frequencies.get(stem, 0) < _MIN_BARE_SHARES[best] * evidence.frequencies[lexeme]
        )
        return "NOUN" if is_inflected or lexeme in noun_bases else best

    defaults = {
        lexeme: choose_class(lexeme, classes) for lexeme, classes in classes_by_lexeme.items()
    }
    return lexical_classes, [defaults[lexeme] for lexeme in lexemes]


def _list_lexical_classes(analyser: Analyser, function_classes: dict[str, list[str]]) -> list[str]:
    tables, texts = analyser.tables, analyser.stem_texts
    is_name = IS_NAME[tables.sources]
    # simplemma's lemmas, from which roots are guessed, include lower-cased names.
    names = tables.stems[is_name & (tables.sources != SOURCES.index("found name"))]
    is_name |= np.isin(tables.sources, _GUESSED_SOURCES) & np.isin(tables.stems, names)
    classes = []
    for stem, part_of_speech, is_proper in zip(
        tables.stems.tolist(), tables.parts_of_speech.tolist(), is_name.tolist(), strict=True
    ):
        word_class = "PROPN" if is_proper else _CLASSES[PARTS_OF_SPEECH[part_of_speech]]
        for listed in function_classes.get(texts[stem], ()):
            if _get_pos(word_class) in (
                _get_pos(listed),
                *_REFINED_CLASSES.get(_get_pos(listed), ()),
            ):
                word_class = listed
        classes.append(word_class)
    return classes


def _get_pos(word_class: str) -> str:
    return word_class.partition("|")[0]


def _read_function_classes() -> dict[str, list[str]]:
    classes: dict[str, list[str]] = {}
    for word_class, stems in read_word_groups("function_words.txt").items():
        for stem in stems:
            classes.setdefault(stem, []).append(word_class)
    return classes


def _read_frequent_words() -> tuple[dict[str, float], set[str]]:
    """Return the frequency of each frequent word, and those that are frequent only capitalised."""
    words, frequencies = read_word_frequencies()
    totals: dict[str, float] = defaultdict(float)
    for word, frequency in zip(words, frequencies.tolist(), strict=True):
        totals[LANGUAGE.lower_text(word)] += frequency
    return totals, totals.keys() - set(words)
