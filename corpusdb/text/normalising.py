"""Converts the spelling of a token in the text to its form."""

import unicodedata

from corpusdb.text import characters
from corpusdb.text.language import Language

# Replaces a line-end hyphen, its line break and the blanks around that.
LINE_SPLIT = "\n"

# In order of application. A token holds white space only after a hyphen or a soft hyphen.
_REPLACEMENTS = (
    {"\r\n": "\n"}
    | dict.fromkeys(characters.DROPPED + characters.BLANKS, "")
    | dict.fromkeys(characters.LINE_BREAKS, "\n")
    | {characters.SOFT_HYPHEN + "\n": "", characters.SOFT_HYPHEN: ""}
    | dict.fromkeys(characters.HYPHENS, "-")
    | {hyphen + "\n": LINE_SPLIT for hyphen in "-" + characters.LINE_END_HYPHENS}
    | dict.fromkeys(characters.APOSTROPHES, "'")
    | {letter: unicodedata.normalize("NFKC", letter) for letter in "ſẛﬀﬁﬂﬃﬄﬅﬆ"}
)
_STEPS = [(old[0], old, new) for old, new in _REPLACEMENTS.items() if old != new]


def normalise_form(spelling: str, language: Language) -> str:
    """Return `spelling` in NFC and its original case, without invisible characters or white space.

    A line-end hyphen stays if `language` joins hyphens: there is no document to attest the word.
    """
    return mark_line_splits(spelling, language).replace(LINE_SPLIT, "-")


def normalise_spelling(spelling: str, language: Language) -> str:
    """Return the result of `normalise_form` in the lower case of `language`."""
    return language.lower_text(normalise_form(spelling, language))


def mark_line_splits(spellings: str, language: Language) -> str:
    """Normalise `spellings`, with LINE_SPLIT for each line-end hyphen that may have to stay.

    NUL is neither cased nor combining, so one call can normalise many NUL-separated spellings.
    """
    for first_character, old, new in _STEPS:
        if first_character in spellings:  # much faster than a `replace` that finds nothing
            spellings = spellings.replace(old, new)
    if not language.joins_hyphens:
        spellings = spellings.replace(LINE_SPLIT, "")
    return unicodedata.normalize("NFC", spellings)
