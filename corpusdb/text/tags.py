"""The grammatical attributes of a token, and the annotations that input files give."""

from typing import NamedTuple


class Tag(NamedTuple):
    """None means that the source lacks the attribute; "" that this token has no such value."""

    pos: str | None = None  # Universal Dependencies' part of speech
    xpos: str | None = None  # the file's own tag
    features: str | None = None  # Case=Loc|Number=Plur
    suffixes: str | None = None  # Pass+Prog2+Cop


NO_TAG = Tag()


class Annotation(NamedTuple):
    """One token of an input file: the characters `start:end` of its document's text."""

    start: int
    end: int
    lemma: str | None
    tag: Tag = NO_TAG
    starts_sentence: bool | None = None  # None if the file does not mark sentences
