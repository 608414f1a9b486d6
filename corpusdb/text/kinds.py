"""The kinds of token. A token's kind is a function of its form."""

import re
from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Bytes, Flags
from corpusdb.text.interning import find_spans

KINDS = ("word", "number", "punctuation", "url")
WORD, NUMBER, PUNCTUATION, URL = range(4)

_URL = re.compile(r"(?i:https?://|www\.).|[^@\s]+@[^@\s.]+\.[^\s.]")
# The first bytes of UTF-8 that only letters have, up to U+07FF.
_STARTS_LETTER = np.zeros(256, bool)
_STARTS_LETTER[:128] = [chr(code).isalpha() for code in range(128)]
_STARTS_LETTER[0xC2:0xE0] = [
    "".join(map(chr, range(n, n + 64))).isalpha() for n in range(128, 2048, 64)
]


def classify_forms(forms: Sequence[str]) -> Bytes:
    """Return the kind of each of `forms`, as an index into KINDS.

    Unless a form is a URL or an e-mail address, its first letter or digit decides its kind.
    """
    kinds = bytearray([WORD if form.isalpha() else _classify_form(form) for form in forms])
    return np.frombuffer(kinds, np.uint8)


def find_words_in_joined(joined: bytes) -> Flags:
    """Return whether each of the NUL-terminated forms in `joined` is a word."""
    data, (starts, ends) = np.frombuffer(joined, np.uint8), find_spans(joined)
    is_word = _STARTS_LETTER[data[starts]]
    is_word[ends.searchsorted(np.flatnonzero((data == ord(".")) | (data == ord(":"))))] = False
    others = np.flatnonzero(~is_word)
    spans = zip(starts[others].tolist(), ends[others].tolist(), strict=True)
    is_word[others] = classify_forms([joined[start:end].decode() for start, end in spans]) == WORD
    return is_word


def _classify_form(form: str) -> int:
    if ("." in form or ":" in form) and _URL.match(form):
        return URL
    for character in form:
        if character.isalpha():
            return WORD
        if character.isdecimal():
            return NUMBER
    return PUNCTUATION
