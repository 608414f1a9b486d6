"""The interface between the engine and stemmers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from corpusdb.text.tags import NO_TAG, Tag


class Stem(NamedTuple):
    text: str
    # False if the stemmer did not recognise the word and fell back to its spelling.
    analysed: bool
    root: str | None = None  # the first morpheme's dictionary form; None if it is `text`
    tag: Tag = NO_TAG


class WordStemmer(Protocol):
    """Maps each word to one stem, regardless of context. Instances must be picklable."""

    @property
    def version(self) -> str:
        """Must change whenever the stem of any word can change."""

    @property
    def is_pure_python(self) -> bool:
        """True if `stem_words` holds the GIL, so that parallel work needs processes."""

    def stem_words(self, words: Sequence[str]) -> list[Stem]: ...
