"""Morphotactics: which suffix may follow which. `sounds.spell_suffix` explains the templates.

Suffixes have the names that Oflazer's analyser gives them.
"""

from functools import partial
from typing import NamedTuple


class Suffix(NamedTuple):
    name: str
    template: str
    next_state: str
    after: str = "ailrtd"  # the endings it may follow; see `Sound.ending`
    old: bool = False  # an obsolete spelling


class State(NamedTuple):
    suffixes: list[Suffix]
    includes: tuple[str, ...] = ()  # states whose suffixes may follow too; "end" ends the word


_OldSuffix = partial(Suffix, old=True)
_CONSONANT = "lrtd"
_APOSTROPHE = Suffix("Apostrophe", "'", "end")
_POSSESSIVES = [
    Suffix("P1sg", "(I)m", "possessed"),
    Suffix("P2sg", "(I)n", "possessed"),
    Suffix("P1pl", "(I)mIz", "possessed"),
    Suffix("P2pl", "(I)nIz", "possessed"),
    Suffix("P3sg", "(s)I", "possessed by third"),
    _OldSuffix("P3sg+Ins", "(s)iyle", "predicate"),  # sıfatiyle
    _OldSuffix("P3sg+Ins", "(s)iyla", "predicate"),
    _OldSuffix("P3sg+Ins", "(s)Iyle", "predicate"),
    _OldSuffix("P3sg+Ins", "(s)ile", "predicate"),  # suretile
    _OldSuffix("P3sg+Ins", "(s)Ile", "predicate"),
]
_THEIR = Suffix("P3pl", "lArI", "possessed by third")
_AS_IF = Suffix("AsIf", "CAsInA", "end")

# Derivational suffixes, which make a new word rather than a form of the same word.
DERIVATIONS = frozenset(
    {"With", "Without", "Ness", "Agt", "Dim", "Related", "Become", "Acquire", "Ord", "Dist"}
    | {"Caus", "Pass", "Inf2", "Inf3", "Doer", "Auxiliary", "ArabicAdverb"}
)

STATES: dict[str, State] = {
    "end": State([]),
    "noun": State(
        [
            Suffix("A3pl", "lAr", "plural"),
            _THEIR,
            # Auxiliary verbs were often written attached: takibeden, sevkolunur.
            _OldSuffix("Auxiliary", "eT", "short verb", after=_CONSONANT),
            _OldSuffix("Auxiliary", "olun", "verb", after=_CONSONANT),
            _OldSuffix("Auxiliary", "eyle", "verb", after=_CONSONANT),
            _OldSuffix("Izafet", "i", "end", after="a"),  # noktai nazar
            _OldSuffix("Izafet", "yi", "end", after="a"),
            _OldSuffix("ArabicAdverb", "en", "end", after=_CONSONANT),  # neseben
        ],
        includes=("plural", "derivable"),
    ),
    "clipped": State([Suffix("Loc", "DA", "located"), Suffix("Abl", "DAn", "predicate")]),  # yukar-
    "adjective": State([], ("noun",)),
    "adverb": State([Suffix("Rel", "ki", "relative"), Suffix("Abl", "DAn", "end")], ("predicate",)),
    "name": State([], ("noun",)),
    "bare name": State([_APOSTROPHE], ("end",)),
    "number": State(
        [Suffix("Ord", "(I)ncI", "noun"), Suffix("Dist", "(ş)Ar", "noun")], includes=("noun",)
    ),
    "time": State([Suffix("Rel", "ki", "relative"), Suffix("Rel", "kü", "relative")], ("noun",)),
    "derivable": State(
        [
            Suffix("With", "lI", "adjective"),
            Suffix("Without", "sIz", "adjective"),
            Suffix("Ness", "lIK", "noun"),
            Suffix("Agt", "CI", "noun"),
            _OldSuffix("Agt", "cI", "noun", after="t"),  # mirascı
            Suffix("Dim", "CIK", "noun"),
            Suffix("Related", "sAl", "adjective"),
            Suffix("Become", "lAş", "verb"),
            Suffix("Acquire", "lAn", "verb"),
        ]
    ),
    # cezaev-, which is cezaevi without its own possessive.
    "compound": State([], ("inflected compound", "derivable")),
    "inflected compound": State(
        [suffix for suffix in _POSSESSIVES if suffix.name != "P3sg"]
        + [Suffix("A3pl", "lAr", "plural")]
    ),
    "plural": State([*_POSSESSIVES, _APOSTROPHE], ("possessed",)),
    "possessed": State(
        [
            Suffix("Acc", "(y)I", "end"),
            Suffix("Dat", "(y)A", "predicate"),
            Suffix("Loc", "DA", "located"),
            Suffix("Abl", "DAn", "predicate"),
            Suffix("Gen", "(n)In", "located"),
            Suffix("Ins", "(y)lA", "predicate"),
            Suffix("Equ", "CA", "predicate"),
            _OldSuffix("Loc", "dA", "located", after="t"),
            _OldSuffix("Abl", "dAn", "predicate", after="t"),
            _OldSuffix("Equ", "cA", "predicate", after="t"),
            _OldSuffix("Abl", "DAnberi", "end"),  # senedenberi
        ],
        includes=("predicate",),
    ),
    "possessed by third": State([_APOSTROPHE], ("cases with n",)),
    "cases with n": State(
        [
            Suffix("Acc", "nI", "end"),
            Suffix("Dat", "nA", "predicate"),
            Suffix("Loc", "ndA", "located"),
            Suffix("Abl", "ndAn", "predicate"),
            Suffix("Gen", "nIn", "located"),
            Suffix("Ins", "ylA", "predicate"),
            Suffix("Equ", "ncA", "predicate"),
            _OldSuffix("Abl", "ndAnberi", "end"),
        ],
        includes=("predicate",),
    ),
    "demonstrative": State(
        [
            Suffix("A3pl", "nlAr", "possessed"),
            Suffix("Ins", "nInlA", "predicate"),
            Suffix("Without", "nsIz", "predicate"),
        ],
        includes=("cases with n",),
    ),
    "personal": State(
        [
            Suffix("Gen", "im", "located"),
            Suffix("Ins", "imle", "predicate"),
            Suffix("Ins", "inle", "predicate"),
            Suffix("A3pl", "ler", "possessed"),
            Suffix("Without", "siz", "predicate"),
        ],
        includes=("possessed",),
    ),
    "located": State(
        [Suffix("Rel", "ki", "relative"), Suffix("A3pl", "lAr", "tensed plural")], ("predicate",)
    ),
    "relative": State([Suffix("A3pl", "lAr", "possessed")], ("cases with n",)),
    "predicate": State([], ("copula", "person")),
    "copula": State(
        [
            Suffix("Past", "(y)DI", "past"),
            _OldSuffix("Past", "dI", "past", after="t"),  # etmişdi
            Suffix("Narr", "(y)mIş", "reported"),
            Suffix("Cond", "(y)sA", "short person"),
            Suffix("While", "(y)ken", "end"),
        ]
    ),
    "free copula": State(
        [
            Suffix("Past", "di", "past"),
            Suffix("Narr", "miş", "reported"),
            Suffix("Cond", "se", "short person"),
            Suffix("While", "ken", "end"),
        ]
    ),
    "person": State(
        [
            Suffix("A1sg", "(y)Im", "asserted"),
            Suffix("A2sg", "sIn", "asserted"),
            Suffix("A1pl", "(y)Iz", "asserted"),
            Suffix("A2pl", "sInIz", "asserted"),
        ],
        includes=("asserted",),
    ),
    "asserted": State(
        [Suffix("Cop", "DIr", "they"), _OldSuffix("Cop", "dIr", "they", after="t")],
        includes=("end",),
    ),
    "they": State([Suffix("A3pl", "lAr", "end")], ("end",)),
    "short person": State(
        [
            Suffix("A1sg", "m", "end"),
            Suffix("A2sg", "n", "end"),
            Suffix("A1pl", "k", "end"),
            Suffix("A2pl", "nIz", "end"),
        ],
        includes=("they",),
    ),
    "past": State(
        [
            Suffix("Cond", "ysA", "short person"),
            Suffix("Past", "ydI", "short person"),
            Suffix("A3pl+Cond", "lArsA", "end"),
        ],
        includes=("short person",),
    ),
    "reported": State([Suffix("Cond", "sA", "short person"), _AS_IF], ("person", "they")),
    "tensed": State([Suffix("A3pl", "lAr", "tensed plural"), _AS_IF], ("predicate",)),
    "tensed plural": State([], ("copula", "asserted")),
    "wished": State([Suffix("A3pl", "lAr", "tensed plural")], ("copula", "short person")),
    # Most verbs of one syllable have -Ar for the aorist, and the others -Ir.
    "short verb": State(
        [
            Suffix("Aor", "(A)r", "aorist"),
            Suffix("Caus", "Ir", "verb", after="t"),
            Suffix("Caus", "Ar", "verb", after="t"),
        ],
        ("voice",),
    ),
    "verb": State(
        [Suffix("Aor", "(I)r", "aorist"), Suffix("Caus", "t", "verb", after="ailr")], ("voice",)
    ),
    "aorist": State([Suffix("Ness", "lIK", "noun")], ("tensed",)),
    "voice": State(
        [
            Suffix("Caus", "DIr", "verb", after=_CONSONANT),
            _OldSuffix("Caus", "dIr", "verb", after="t"),  # yapdırmak
            Suffix("Pass", "n", "verb", after="ai"),
            Suffix("Pass", "In", "verb", after="l"),
            Suffix("Pass", "Il", "verb", after="rtd"),
            Suffix("Neg", "mA", "negative"),
            Suffix("Unable", "(y)AmA", "negative"),
            Suffix("Hastily", "(y)Iver", "verb"),
            Suffix("EverSince", "(y)Agel", "verb"),
            Suffix("Repeat", "(y)Adur", "verb"),
            Suffix("Stay", "(y)Akal", "verb"),
            Suffix("Doer", "(y)IcI", "noun"),
            Suffix("WithoutHavingDoneSo", "mAdAn", "end"),
            Suffix("WithoutHavingDoneSo", "mAksIzIn", "end"),
        ],
        includes=("tense",),
    ),
    "passive only": State([Suffix("Pass", "Il", "verb")]),  # çevr-il
    "negative": State(
        [
            Suffix("Aor", "z", "negative aorist"),
            Suffix("Aor+A1sg", "m", "end"),
            Suffix("Aor+A1pl", "yIz", "end"),
        ],
        includes=("tense",),
    ),
    "negative aorist": State(
        [Suffix("Ness", "lIK", "noun"), Suffix("Abl", "dAn", "end")], ("tensed",)
    ),
    "tense": State(
        [
            Suffix("Able", "(y)Abil", "verb"),
            Suffix("Past", "DI", "past"),
            _OldSuffix("Past", "dI", "past", after="t"),
            Suffix("Narr", "mIş", "tensed"),
            Suffix("Fut", "(y)AcAK", "tensed"),
            Suffix("Prog1", "(I)yor", "tensed", after="i" + _CONSONANT),
            _OldSuffix("Prog1", "yor", "tensed", after="a"),  # söyleyor
            Suffix("Prog2", "mAktA", "tensed"),
            _OldSuffix("Prog2", "mAkdA", "tensed"),
            Suffix("Neces", "mAlI", "tensed"),
            Suffix("Desr", "sA", "wished"),
            Suffix("Opt", "(y)A", "tensed"),
            Suffix("Opt+A1pl", "(y)AlIm", "end"),
            Suffix("Imp+A3sg", "sIn", "they"),
            Suffix("Imp+A2pl", "(y)In", "end"),
            Suffix("Imp+A2pl", "(y)InIz", "end"),
            Suffix("Imp+A2sg", "sAnA", "end"),
            Suffix("Imp+A2pl", "sAnIzA", "end"),
            Suffix("Inf1", "mAK", "infinitive"),
            Suffix("Inf2", "mA", "noun"),
            Suffix("Inf3", "(y)Iş", "noun"),
            Suffix("PresPart", "(y)An", "participle"),
            Suffix("PastPart", "DIK", "participle"),
            _OldSuffix("PastPart", "dIK", "participle", after="t"),
            Suffix("FutPart", "(y)AcAK", "participle"),
            Suffix("NarrPart", "mIş", "participle"),
            Suffix("FeelLike", "(y)AsI", "possessed"),
            Suffix("AfterDoingSo", "(y)Ip", "end"),
            _OldSuffix("AfterDoingSo", "(y)Ib", "end"),
            *(_OldSuffix("AfterDoingSo", f"(y){form}", "end") for form in ("up", "üp", "ub", "üb")),
            _OldSuffix("AfterDoingSo", "(y)IpDA", "end"),  # olupta
            Suffix("ByDoingSo", "(y)ArAk", "end"),
            Suffix("When", "(y)IncA", "end"),
            Suffix("Until", "(y)IncAyA", "end"),
            _OldSuffix("Until", "(y)IncIyA", "end"),
            Suffix("SinceDoingSo", "(y)AlI", "end"),
        ],
        includes=("end",),
    ),
    "infinitive": State([Suffix("Ness", "lIK", "noun")], ("possessed",)),  # and old yapmağa
    "participle": State(
        [Suffix("A3pl", "lAr", "plural"), _THEIR, Suffix("Ness", "lIK", "noun")], ("plural",)
    ),
}
# In these states a final a or e narrows before y.
NARROWING_STATES = frozenset({"verb", "short verb", "negative"})


def expand_state(state: str) -> list[str]:
    """Return `state` and, transitively, the states whose suffixes it includes."""
    inherited = (name for other in STATES[state].includes for name in expand_state(other))
    return list(dict.fromkeys([state, *inherited]))
