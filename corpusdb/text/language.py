"""The language-specific settings of the tokenizer."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

TURKIC_LOWER_CASE = {"I": "ı", "İ": "i"}


@dataclass(frozen=True)
class Language:
    code: str
    # Capitals whose lower case differs from Unicode's default.
    special_lower_case: Mapping[str, str] = field(default_factory=dict, hash=False)
    # False where a hyphen is never part of a word, so that one at a line end is always dropped.
    joins_hyphens: bool = True
    # Abbreviations that precede a name, so that their full stop does not end a sentence.
    titles: tuple[str, ...] = ()
    # Characters that end a sentence in this language only.
    terminators: str = ""
    # A regular expression for an elided word and its apostrophe, at the start of a lower-cased run.
    elision_pattern: str = ""
    # The lower-cased words that lose a line-end hyphen. Must be hashable and picklable.
    dictionary: Container[str] = ()

    def lower_text(self, text: str) -> str:
        for upper, lower in self.special_lower_case.items():
            text = text.replace(upper, lower)
        return text.lower()
