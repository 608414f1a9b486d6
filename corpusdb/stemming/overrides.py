"""Reads files of manual stem corrections."""

from os import PathLike

from corpusdb.errors import CorpusError
from corpusdb.languages import Language
from corpusdb.readers import read_columns
from corpusdb.text.tokenizer import find_words


def read_override_file(path: str | PathLike[str], language: Language) -> dict[str, str]:
    """Map the tokenized column `word` to `stem`. Any invalid row raises CorpusError."""
    overrides: dict[str, str] = {}
    for line, cells in read_columns(path, ("word", "stem"), language):
        word, stem = (_parse_word(cell, language, f"{path}, line {line}") for cell in cells)
        if overrides.setdefault(word, stem) != stem:
            raise CorpusError(
                f"{path}, line {line}: {word!r} is given two stems, {overrides[word]!r} and "
                f"{stem!r}. Keep one."
            )
    return overrides


def _parse_word(cell: str, language: Language, location: str) -> str:
    words = find_words(cell, language)
    if len(words) != 1 or words[0].end - words[0].start < len(cell):
        raise CorpusError(
            f"{location}: {cell!r} is not one word. Each row needs a word and its stem."
        )
    return words[0].text
