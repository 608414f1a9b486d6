"""Roots that the dictionaries lack but that follow from them, or from simplemma's lemmas."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from corpusdb.languages.tr.lexicon import NAME_SOURCES, Root
from corpusdb.languages.tr.sounds import count_syllables, get_sound, spell_suffix, voice_final
from corpusdb.text.folding import fold_circumflexes

_MIN_PARADIGM_SIZE = 12
_NO_VOICING = frozenset({"NoVoicing"})
_I, _A = "[ıiuü]", "[ae]"
# The part of speech that a derivational ending makes, and whether it is added to a verb.
_ENDINGS = [
    (re.compile(rf"(l{_I}|s{_I}z|s{_A}l)$"), "Adj", False),
    (re.compile(rf"(l{_I}k|[cç]{_I}|[cç]{_I}l{_I}k|l{_I}l{_I}k|s{_I}zl{_I}k)$"), "Noun", False),
    (re.compile(rf"[cç]{_A}$"), "Adverb", False),
    (re.compile(rf"l{_A}[şn]$"), "Verb", False),
    (re.compile(rf"(m{_A}|y?{_I}c{_I}|y?{_I}ş)$"), "Noun", True),
]
# The Arabic patterns tef'îl, tefa''ul, ifti'âl and the like, which have a plural in -at.
_ARABIC_VERBAL_NOUN = re.compile(r"t[ae]..?[ıi].|t[ae].[ae]..?[uü].|i(st|.t|n.)[ıi].?.a.|i..a.")
# The participles mü-...-i., mef'ûl and fa'îl, which have a feminine in -e.
_ARABIC_PARTICIPLE = re.compile(r"m[uü].{2,6}[ie][^aeıiuü]|m[ae]..[uü][^aeıiuü]|.[ae].i[^aeıiuü]")


def add_extra_roots(known: Sequence[Root], lemmas: dict[str, str]) -> list[Root]:
    """Return the full lexicon: the `known` roots and those inferred from them and `lemmas`."""
    common = [root for root in known if root.source not in NAME_SOURCES]
    spellings = {fold_circumflexes(root.spelling) for root in common}
    inferred: dict[str, Root] = {}
    from_lemmas = _iter_lemma_roots(common, lemmas)
    for root in (*from_lemmas, *_iter_arabic_forms(common), *_iter_agent_nouns(common)):
        if root.stem not in spellings:
            inferred.setdefault(root.stem, root)
    roots = _drop_plurals(_drop_old_finals([*known, *inferred.values()]))
    return _block_listed_derivations(roots)


def restore_compounds(known: Sequence[Root], lemmas: dict[str, str]) -> dict[str, str]:
    """Return `lemmas` with the possessive that simplemma strips (milletvekil) restored."""
    words = {root.stem for root in known if root.source not in NAME_SOURCES}
    compounds = (root for root in known if "CompoundP3sg" in root.attributes)
    whole = {_strip_possessive(root): root.stem for root in compounds}
    whole = {bare: stem for bare, stem in whole.items() if bare not in words}
    return {form: whole.get(lemma, lemma) for form, lemma in lemmas.items()}


def _strip_possessive(compound: Root) -> str:
    return fold_circumflexes(compound.fields.get("Roots", "")).replace("-", "")


def _block_listed_derivations(roots: list[Root]) -> list[Root]:
    """Mark a compound NoDerivation if its derivative is listed: milletvekili, milletvekilliği."""
    stems = (root.stem for root in roots if root.source not in NAME_SOURCES)
    bases = {match[1] for stem in stems if (match := re.fullmatch(rf"(.+)l{_I}ğ{_I}", stem))}
    return [
        root._replace(attributes=root.attributes | {"NoDerivation"})
        if _strip_possessive(root) in bases
        else root
        for root in roots
    ]


def _drop_plurals(roots: list[Root]) -> list[Root]:
    """Drop the plurals that the dictionary lists as taxonomic families, such as balıklar."""
    nouns = {root.stem for root in roots if root.source == "dictionary"}
    return [
        root
        for root in roots
        if not ("ImplicitPlural" in root.attributes and _is_plural(root.stem, nouns))
    ]


def _drop_old_finals(roots: list[Root]) -> list[Root]:
    """Drop entries such as kitab or etüd, which would give an old spelling a separate stem."""
    old = {
        voice_final(root.stem): count_syllables(root.stem) > 1
        for root in roots
        if root.source == "dictionary"
        and root.part_of_speech in ("Noun", "Adj")
        and root.stem[-1] in "pçt"
        and not root.stem.endswith(("at", "et"))
    }
    return [
        root
        for root in roots
        if root.stem not in old
        or root.part_of_speech == "Verb"
        or not (old[root.stem] or root.source == "found name")  # ad is not at, but harb is harp
    ]


def _is_plural(word: str, stems: set[str]) -> bool:
    return word.endswith(("lar", "ler")) and word[:-3] in stems


def _iter_lemma_roots(known: Sequence[Root], lemmas: dict[str, str]) -> Iterator[Root]:
    """Yield the `lemmas` derived from a `known` root, and the nouns with a full paradigm."""
    bases = {(fold_circumflexes(root.spelling), root.part_of_speech == "Verb") for root in known}
    stems = {root.stem for root in known}
    for lemma, count in sorted(Counter(lemmas.values()).items()):
        stem = fold_circumflexes(lemma)
        if not (stem.islower() and stem.isalpha()) or stem in stems:
            continue
        for ending, part_of_speech, follows_verb in _ENDINGS:
            if (match := ending.search(stem)) and (stem[: match.start()], follows_verb) in bases:
                yield Root(stem, stem, part_of_speech, "derived lemma")
        has_plural = lemma in (lemmas.get(lemma + "lar"), lemmas.get(lemma + "ler"))
        if count >= _MIN_PARADIGM_SIZE and has_plural and not _is_plural(stem, stems):
            yield Root(stem, stem, "Noun", "lemma")


def _iter_agent_nouns(known: Sequence[Root]) -> Iterator[Root]:
    """Yield the agent noun of each verb in `known` as a separate root: kullanıcı, yaratıcı."""
    for root in known:
        if root.part_of_speech == "Verb" and not root.fields and "Voicing" not in root.attributes:
            for suffix, _ in spell_suffix("(y)IcI", get_sound(root.stem)):
                yield Root(root.stem + suffix, root.stem + suffix, "Adj", "derived lemma")


def _iter_arabic_forms(known: Sequence[Root]) -> Iterator[Root]:
    """Yield Ottoman's productive plurals and feminines: takdirat, kanuniye, müstakime."""
    for root in known:
        stem = root.stem
        if root.part_of_speech not in ("Noun", "Adj") or root.source != "dictionary":
            continue
        is_voiced = stem[-1] in "pçt" and "NoVoicing" not in root.attributes
        bound = voice_final(stem) if is_voiced else stem
        if _ARABIC_VERBAL_NOUN.fullmatch(stem):
            yield Root(bound + "at", bound + "at", "Noun", "Arabic form", _NO_VOICING)
            if bound[-2] == "a":  # after e or i, the ending could be Turkish
                yield Root(bound + "iye", bound + "iye", "Adj", "Arabic form")
        if len(stem) < 4:
            continue
        is_adjective = root.part_of_speech == "Adj"
        if root.spelling.endswith("î") or (is_adjective and re.search("[^lcç]i$", stem)):
            yield Root(stem + "ye", stem + "ye", "Adj", "Arabic form")
        elif is_adjective and _ARABIC_PARTICIPLE.fullmatch(stem):
            yield Root(bound + "e", bound + "e", "Adj", "Arabic form")
        if stem.startswith("m") and _ARABIC_PARTICIPLE.fullmatch(stem):
            for ending in ("iyet", "at"):
                yield Root(bound + ending, bound + ending, "Noun", "Arabic form", _NO_VOICING)
