"""Converts a word class and a suffix chain to Universal Dependencies' tag and features."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from corpusdb.text.tags import Tag

type _Features = dict[str, str]


def _parse_features(text: str) -> _Features:
    return dict(pair.split("=") for pair in text.split("|") if pair)


# The part of speech that a derivational suffix produces.
DERIVED_CLASSES = (
    dict.fromkeys(("With", "Without", "Related"), "ADJ")
    | dict.fromkeys(("Ness", "Agt", "Dim", "Doer"), "NOUN")
    | dict.fromkeys(("Become", "Acquire", "Auxiliary"), "VERB")
    | {"ArabicAdverb": "ADV", "Ord": "NUM", "Dist": "NUM"}
)
_NUMBERS = {"sg": "Sing", "pl": "Plur"}
_CASES = {name: {"Case": name} for name in ("Acc", "Dat", "Loc", "Abl", "Gen", "Ins", "Equ")}
_POSSESSORS = {
    f"P{person}{number}": {"Person[psor]": person, "Number[psor]": value}
    for person in "123"
    for number, value in _NUMBERS.items()
}
_AGREEMENTS = {
    f"A{person}{number}": {"Person": person, "Number": value}
    for person in "123"
    for number, value in _NUMBERS.items()
}
_NOMINAL_DEFAULTS = _parse_features("Case=Nom|Number=Sing|Person=3")
_FINITE_DEFAULTS = _parse_features("Aspect=Perf|Mood=Ind|Number=Sing|Person=3|Tense=Pres")
_CONVERBS = ("AfterDoingSo", "ByDoingSo", "When", "Until", "SinceDoingSo", "While", "AsIf")
_VERBAL_FEATURES = {
    name: _parse_features(text)
    for name, text in {
        "Neg": "Polarity=Neg",
        "Unable": "Mood=Pot|Polarity=Neg",
        "Able": "Mood=Pot",
        "Past": "Evident=Fh|Tense=Past",
        "Narr": "Evident=Nfh|Tense=Past",
        "Fut": "Tense=Fut",
        "Aor": "Aspect=Hab",
        "Prog1": "Aspect=Prog",
        "Prog2": "Aspect=Prog",
        "Neces": "Mood=Nec",
        "Desr": "Mood=Des",
        "Cond": "Mood=Cnd",
        "Opt": "Mood=Opt",
        "Imp": "Mood=Imp",
        **dict.fromkeys(("Inf1", "Inf2", "Inf3"), "VerbForm=Vnoun"),
        "PresPart": "Tense=Pres|VerbForm=Part",
        "PastPart": "Aspect=Perf|Tense=Past|VerbForm=Part",
        "NarrPart": "Evident=Nfh|Tense=Past|VerbForm=Part",
        "FutPart": "Tense=Fut|VerbForm=Part",
        "FeelLike": "VerbForm=Part",
        "WithoutHavingDoneSo": "Polarity=Neg|VerbForm=Conv",
        **dict.fromkeys(_CONVERBS, "VerbForm=Conv"),
    }.items()
}
_TENSES_AND_MOODS = {"Past", "Narr", "Fut", "Aor", "Prog1", "Prog2", "Neces", "Desr", "Cond", "Opt"}
# After a nominal, each of these starts the copula, which the treebanks tag as a separate word.
COPULAS = frozenset({"Cop", "Past", "Narr", "Cond", "While", "A1sg", "A2sg", "A1pl", "A2pl"})


def build_tag(word_class: str, derivation: Sequence[str], suffixes: Sequence[str]) -> Tag:
    """Return the tag of a lexicon entry followed by `suffixes`.

    `word_class` is the entry's part of speech and lexical features: `PRON|PronType=Dem`.
    `derivation` has the suffixes between the root and the end of the entry.
    """
    pos, _, lexical_features = word_class.partition("|")
    names = _normalise_voices([*derivation, *suffixes])
    # Features come from the suffixes after the last change of word class.
    start = 0 if pos == "VERB" else len(derivation)
    for index, name in enumerate(names):
        if name in DERIVED_CLASSES:
            start = max(start, index + 1)
            if index >= len(derivation):
                pos = DERIVED_CLASSES[name]
                lexical_features = ""
            if pos == "NUM":
                lexical_features = f"NumType={name}" if name in ("Ord", "Dist") else ""
    features = _parse_features(lexical_features)
    if pos in ("VERB", "AUX") and "PronType" not in features:
        features = _get_verbal_features(names[start:], pos == "AUX") | features
    elif names[-1:] == ["Rel"] and pos != "PRON":
        pos, features = "ADJ", {}  # evdeki, önceki
    else:
        inflection = _get_nominal_features(names[start:])
        if inflection and pos == "ADJ":
            pos = "ADV" if inflection == _CASES["Equ"] else "NOUN"
        if pos in ("NOUN", "PROPN", "PRON") or (inflection and pos != "ADV"):
            features = _NOMINAL_DEFAULTS | features | inflection
    return Tag(pos, None, _format_features(tuple(features.items())), "+".join(filter(None, names)))


@cache
def _format_features(features: tuple[tuple[str, str], ...]) -> str:
    return "|".join(map("=".join, sorted(features, key=lambda item: item[0].lower())))


def _normalise_voices(names: list[str]) -> list[str]:
    """Blank the first half of a double passive (de-n-il); -n before Caus is reflexive."""
    replacements = {("Pass", "Pass"): "", ("Pass", "Caus"): "Reflex"}
    return [replacements.get(pair, pair[0]) for pair in pairwise([*names, ""])]


def _get_nominal_features(names: Sequence[str]) -> _Features:
    features: _Features = {}
    for index, name in enumerate(names):
        if name in COPULAS:
            break
        if name == "Rel" and _get_nominal_features(names[index + 1 :]):
            features = {}  # evdekiler is a new nominal
        elif name == "A3pl" and "Case" not in features:
            features["Number"] = "Plur"
        else:
            features |= _CASES.get(name) or _POSSESSORS.get(name, {})
    return features


def _get_verbal_features(names: Sequence[str], is_copula: bool) -> _Features:
    features = {} if is_copula else {"Polarity": "Pos"}
    if voice := "Cau" * ("Caus" in names) + "Pass" * ("Pass" in names):
        features["Voice"] = voice
    for index, name in enumerate(names):
        is_pluperfect = name == "Past" and features.get("Tense") == "Past"
        features |= _VERBAL_FEATURES.get(name) or _AGREEMENTS.get(name, {})
        if is_pluperfect:
            features["Tense"] = "Pqp"
        if name == "Abl":  # gelmezden
            features["VerbForm"] = "Conv"
        if form := features.get("VerbForm"):
            inflection = _get_nominal_features(names[index + 1 :])
            if form == "Vnoun" or inflection.keys() & {"Case", "Number"}:
                return features | _NOMINAL_DEFAULTS | inflection
            return features | inflection
    if not is_copula and _TENSES_AND_MOODS.isdisjoint(names):
        features = {"Person": "2"} | features | {"Mood": "Imp"}
    return _FINITE_DEFAULTS | features | {"VerbForm": "Fin"}
