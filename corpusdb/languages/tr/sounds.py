"""Turkish phonology: vowel harmony, voicing, and the surface form of a suffix in context."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

VOWELS = "aeıioöuü"
VOICED = {"p": "b", "ç": "c", "t": "d", "k": "ğ", "g": "ğ"}
_VOICELESS = "çfhkpsştxq"
_HARMONY = dict(zip(VOWELS, "ıiıiuüuü", strict=True))
_FRONTED = {"ı": "i", "u": "ü", "i": "i", "ü": "ü"}
_ENDINGS = (
    dict.fromkeys("ae", "a")
    | dict.fromkeys("ıioöuü", "i")
    | dict.fromkeys(_VOICELESS, "t")
    | {"l": "l", "r": "r"}
)

# Constraint on the next letter: kitab- needs a vowel, kitap- no vowel, and ödi- (öde-) a y.
type Constraint = Literal["anything", "vowel", "no vowel", "y"]


class Sound(NamedTuple):
    """The phonological context that determines the form of the next suffix."""

    harmony: str  # the high vowel that would follow: ı, i, u or ü
    ending: str  # a: a or e; i: another vowel; l; r; t: voiceless; d: another consonant
    constraint: Constraint = "anything"

    @property
    def can_end_word(self) -> bool:
        return self.constraint in ("anything", "no vowel")

    def allows_letter(self, letter: str) -> bool:
        if self.constraint == "y":
            return letter == "y"
        return self.constraint == "anything" or (letter in VOWELS) == (self.constraint == "vowel")

    def with_constraint(self, constraint: Constraint) -> Sound:
        return Sound(self.harmony, self.ending, constraint)

    def with_front_harmony(self) -> Sound:
        """Return the context after loanwords such as saat, which take front vowels: saati."""
        return Sound(_FRONTED[self.harmony], self.ending, self.constraint)


def count_syllables(text: str) -> int:
    return sum(map(text.count, VOWELS))


def get_sound(text: str, harmony: str = "i") -> Sound:
    """Return the context after `text`; `harmony` applies if `text` has no vowel."""
    for letter in reversed(text):
        if letter in _HARMONY:
            harmony = _HARMONY[letter]
            break
    return _get_cached_sound(harmony, text[-1])


@cache
def _get_cached_sound(harmony: str, letter: str) -> Sound:
    return Sound(harmony, _ENDINGS.get(letter, "d"))


def voice_final(text: str) -> str:
    """Voice the last consonant of `text`: kitap -> kitab, renk -> reng."""
    return text[:-1] + ("g" if text.endswith("nk") else VOICED.get(text[-1], text[-1]))


def narrow_final(text: str, harmony: str) -> Iterator[tuple[str, Sound]]:
    """Raise a verb's final a or e before y: söylü-yor; until the 1960s söyli-yen, olmı-yan."""
    unrounded = "ı" if text[-1] == "a" else "i"
    is_round = get_sound("-" + text[:-1], harmony).harmony in "uü"
    for vowel in [unrounded, {"ı": "u", "i": "ü"}[unrounded]][: 1 + is_round]:
        yield text[:-1] + vowel, Sound(vowel, "i", "y")


@cache
def spell_suffix(template: str, before: Sound) -> list[tuple[str, Sound]]:
    """Return each surface form of `template` in the context `before`, with the context after it.

    A is a or e; I is ı, i, u or ü; D is d or t; C is c or ç; a final K is k or ğ, T t or d.
    A letter in brackets appears only to separate two vowels or two consonants.
    """
    if buffer := re.match(r"\((.)\)", template):
        is_needed = (buffer[1] in "AI") != (before.ending in "ai")
        template = buffer[1] * is_needed + template[3:]
    text, sound = "", before
    for symbol in template:
        text += {
            "A": "a" if sound.harmony in "ıu" else "e",
            "I": sound.harmony,
            "D": "t" if sound.ending == "t" else "d",
            "C": "ç" if sound.ending == "t" else "c",
            "K": "k",
            "T": "t",
        }.get(symbol, symbol)
        sound = get_sound(text, before.harmony)
    if not before.allows_letter(text[0]):
        return []
    if template.endswith(("K", "T")):
        voiced = voice_final(text), sound.with_constraint("vowel")
        return [(text, sound.with_constraint("no vowel")), voiced]
    return [(text, sound)]
