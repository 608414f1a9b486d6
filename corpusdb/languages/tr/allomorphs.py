"""The written forms of a root, in modern spelling and in the spellings of 1920-60."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corpusdb.languages.tr import sounds
from corpusdb.languages.tr.lexicon import NAME_SOURCES, Root
from corpusdb.languages.tr.sounds import Sound, count_syllables, get_sound, voice_final
from corpusdb.text.folding import fold_circumflexes

_INITIAL_STATES = {
    "Noun": "noun",
    "Adj": "adjective",
    "Pron": "noun",
    "Num": "number",
    "Adverb": "adverb",
    "Postp": "predicate",
    "Ques": "predicate",
}
# A pattern in the modern spelling of a root, and its historical replacement.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=[sşkhft])p", "b"),  # tesbit, nisbet
        (r"p(?=[tsh])", "b"),  # ibtida, zabt
        (r"(?<=[sşkhf])t(?=[aeıiuü])", "d"),  # ihdisas, maksad
        (r"(?<=[ae])t(?=[kfh])", "d"),  # tedkik, medhal
        (r"(?<=[sşkhft])ç", "c"),  # mahcub
        (r"ç(?=[thk])", "c"),  # ictima, mechul
        (r"(?<=[uı])s(?=t)", "z"),  # muztarip
        (r"^i(?=[rszh])", "ı"),  # ısrar, ırsi
        (r"m(?=b)", "n"),  # anbar, menba
        (r"iy(?=et?$|at$)", "iyy"),  # medeniyyet
        (r"^müte(?=[ah])", "müta"),  # mütaallik
        (r"^müt[ea]a(.)i", r"mütaa\1ı"),  # mütaakıp
        (r"(?<=[kl])u(?=[^aeıiouü](at|iyet)?$)", "ü"),  # ü for û: mahküm, malümat
        (r"(?<=[aiu][kthsz])i(?=.a)", "ı"),  # ihtısas
        (r"(?<=^i.[ktz])i(?=.a)", "ı"),  # inzıbat, iktıza
        (r"(?<=[ıu])yla$", "yle"),
        (r"[ıu]yla$", "iyle"),  # dolayısiyle
        (r"^mu(?=[^aeıiu])", "mü"),  # müvazene
        (r"^mü(?=[^aeıiu]+a)", "mu"),  # munasebet
        (r"(?<=a[kh])i", "ı"),  # müteakıp
        (r"(?<=[kh])ı(?=[^aeıiu]$|ya)", "i"),  # tahkikiyat
        (r"(?<=.)ğ(?=[aeıiu])", "g"),  # magaza
        (r"(?<=[oö])v", "ğ"),  # döğmek, koğuşturma
        (r"^(?=s[pt])", "i"),  # istatü
        (r"^([bfgkpt])(?=[lr][ei])", r"\1i"),  # tiren
    ]
]


class Allomorph(NamedTuple):
    text: str
    state: str
    sound: Sound
    old: bool = False
    implicit_suffix: str = ""  # the name of a suffix that `text` includes


def iter_allomorphs(root: Root) -> Iterator[Allomorph]:
    text = fold_circumflexes(root.spelling)
    yield from _iter_forms(text, root)
    if root.source not in NAME_SOURCES and len(text) > 4 and "State" not in root.fields:
        for pattern, replacement in _RESPELLINGS:
            if pattern.search(text):
                for form in _iter_forms(pattern.sub(replacement, text, count=1), root):
                    yield form._replace(old=True)
                    if replacement == "ü":  # it stood for û, so the suffixes kept their back vowels
                        sound = form.sound._replace(harmony=get_sound(text).harmony)
                        yield form._replace(sound=sound, old=True)


def _iter_forms(text: str, root: Root) -> Iterator[Allomorph]:
    if "State" in root.fields:
        for state in root.fields["State"].split(", "):
            yield Allomorph(text, state, get_sound(text), False, root.fields.get("Suffix", ""))
    elif root.part_of_speech == "Verb":
        yield from _iter_verb_forms(text, root.attributes)
    elif "CompoundP3sg" in root.attributes:
        yield Allomorph(text, "possessed by third", get_sound(text))
        bare = fold_circumflexes(root.fields.get("Roots", text)).replace("-", "")
        state = "inflected compound" if "NoDerivation" in root.attributes else "compound"
        yield Allomorph(bare, state, get_sound(bare))
    elif root.source in NAME_SOURCES:
        sound = get_sound(fold_circumflexes(root.fields.get("Pr", text)))
        sound = sound.with_front_harmony() if "InverseHarmony" in root.attributes else sound
        # Short names and abbreviations with attached suffixes would match almost anything.
        takes_suffixes = len(text) > (3 if root.source == "name" else 4) and root.source != "place"
        yield Allomorph(text, "name" if takes_suffixes else "bare name", sound)
        if "NounConsInsert_n" in root.attributes:
            yield Allomorph(text, "cases with n", sound)
    elif root.part_of_speech in _INITIAL_STATES and "NoSuffix" not in root.attributes:
        yield from _iter_nominal_forms(text, root)
    else:
        yield Allomorph(text, "end", get_sound(text))


def _iter_verb_forms(text: str, attributes: frozenset[str]) -> Iterator[Allomorph]:
    is_short = count_syllables(text) == 1 and "Aorist_I" not in attributes
    state = "short verb" if is_short or "Aorist_A" in attributes else "verb"
    sound = get_sound(text)
    if "Voicing" in attributes:
        yield Allomorph(text, state, sound.with_constraint("no vowel"))
        voiced = voice_final(text)
        yield Allomorph(voiced, state, get_sound(voiced).with_constraint("vowel"))
    else:
        yield Allomorph(text, state, sound)
    if "LastVowelDrop" in attributes:
        yield Allomorph(_drop_last_vowel(text), "passive only", sound)
    if "Voicing" in attributes and text.endswith("et") and len(text) > 4:
        yield Allomorph(text[:-2] + "olun", "verb", get_sound("olun"), True, "Pass")
    if text[-1] in "ae":
        for narrow, after in sounds.narrow_final(text, "i"):
            yield Allomorph(narrow, state, after)


def _iter_nominal_forms(text: str, root: Root) -> Iterator[Allomorph]:
    state = "time" if "Time" in root.attributes else _INITIAL_STATES[root.part_of_speech]
    plain = get_sound(text)
    sound = plain.with_front_harmony() if "InverseHarmony" in root.attributes else plain
    bound = _get_prevocalic_form(text, root)
    if bound == text:
        yield Allomorph(text, state, sound)
    else:
        yield Allomorph(text, state, sound.with_constraint("no vowel"))
        yield Allomorph(bound, state, sound.with_constraint("vowel"))
    if root.part_of_speech in ("Noun", "Adj") and len(text) > 2:
        for form, after in _iter_old_forms(text, bound, sound):
            yield Allomorph(form, state, after, old=True)


def _iter_old_forms(text: str, bound: str, sound: Sound) -> Iterator[tuple[str, Sound]]:
    plain = get_sound(text)
    is_long = count_syllables(text) > 1 and not text.endswith(("at", "et"))
    if text[-1] in "pçt" and (bound[-1] != text[-1] or is_long):
        # Arabic and Persian finals were left voiced: kitab, zilyedlik.
        yield voice_final(text), Sound(sound.harmony, "d")
    if text.endswith("ik") and count_syllables(text) > 1:
        yield text, Sound("ı", "t", "vowel")  # after an Arabic qaf: tatbikı
    if bound != text and (text[-1] != "k" or text.endswith(("ik", "ek"))):
        yield text, sound.with_constraint("vowel")  # zilyeti, şehiri
    if len(bound) != len(text):
        yield bound, Sound(sound.harmony, get_sound(bound).ending, "no vowel")  # hükm, hakk
        if bound[-1] != text[-1] and len(bound) < len(text):
            yield bound[:-1] + text[-1], sound  # akti
    if sound != plain:
        yield bound, plain.with_constraint("anything" if bound == text else "vowel")  # saatı
    elif len(text) > 3 and text.endswith(("al", "ul", "ol", "at", "ak")):
        yield text, plain.with_front_harmony()  # emvali
    elif len(bound) == len(text) and bound[-1] in "bcd" and plain.harmony in "ıu":
        yield bound, plain.with_front_harmony().with_constraint("vowel")  # vücude
    if text[-1] in "aeiu" and len(text) > 3:
        yield text, Sound(sound.harmony, "d", "vowel")  # a lost ayn or hamza: mevzuu, icraı


def _get_prevocalic_form(text: str, root: Root) -> str:
    attributes = root.attributes
    voices_by_default = text[-1] in sounds.VOICED and (
        text.endswith(("nk", "og")) or (count_syllables(text) > 1 and text[-1] != "g")
    )
    if "Voicing" in attributes or (
        voices_by_default and not attributes & {"NoVoicing", "InverseHarmony"}
    ):
        text = voice_final(text)
    if "Doubling" in attributes:
        text += text[-1]
    if "LastVowelDrop" in attributes:
        text = _drop_last_vowel(text)
    return text


def _drop_last_vowel(text: str) -> str:
    return text[:-1] if text[-1] in sounds.VOWELS else text[:-2] + text[-1]
