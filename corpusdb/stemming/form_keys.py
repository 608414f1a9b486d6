"""Keys identify forms before they have ids.

A plain key is a spelling, and denotes it with the one analysis that the corpus's stemmer gives it.
If analyses depend on context or come with the text, a full key includes the analysis.
"""

from corpusdb.languages.stemmer import Stem
from corpusdb.text.tags import Tag

# No value contains a tab or a line break.
_SEPARATOR, _NONE = "\t", "\n"


def is_full_key(key: str) -> bool:
    return _SEPARATOR in key


def format_full_key(spelling: str, stem: Stem) -> str:
    values = [_NONE if value is None else value for value in (stem.root, *stem.tag)]
    return _SEPARATOR.join([spelling, stem.text, "01"[stem.analysed], *values])


def parse_full_key(key: str) -> tuple[str, Stem]:
    spelling, stem, analysed, *values = key.split(_SEPARATOR)
    root, *tag = (None if value == _NONE else value for value in values)
    return spelling, Stem(stem, analysed == "1", root, Tag(*tag))
