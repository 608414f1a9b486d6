"""Finds the word, lemma and tag columns of a vertical file, from its declaration or its values."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from corpusdb.readers.formats.tag_columns import MISSING_VALUES, is_feature_list

type Rows = Sequence[Sequence[str]]

_DECLARATION = re.compile(r"<!--\s*#vrt\s+positional-attributes:(.*)-->")
_WORD_NAMES = ("word", "form", "token")
_LEMMA_NAMES = ("lemma", "base", "baseform", "lempos")
_TAG_NAMES = {name: name for name in ("upos", "xpos", "pos", "tag", "msd", "features")} | {
    "upostag": "upos",
    "xpostag": "xpos",
    "feats": "features",
    "ufeats": "features",
    "morph": "msd",
}
_MAX_COLUMN_COUNT = 20
_LEMPOS_SUFFIX = re.compile(r"(?<=.)-[^\W\d_]$")
# Values that identify a column of dependency relations or of named-entity or chunk labels.
_OTHER_LABEL = re.compile(r"root|ROOT|nsubj|[BI]-[A-Za-z]{2,}")


class ColumnLayout(NamedTuple):
    word: int
    lemma: int | None
    has_lempos: bool  # lemmas end in a tag, as in `book-n`
    tags: dict[int, str]  # column index to its name for `resolve_tags`


def parse_declaration(line: str) -> list[str] | None:
    """Return the column names if `line` declares them. A final `/` marks a set in Korp."""
    match = _DECLARATION.match(line)
    return [name.rstrip("/").lower() for name in match[1].split()] if match else None


def remove_lempos_suffix(lempos: str) -> str:
    return _LEMPOS_SUFFIX.sub("", lempos)


def detect_layout(names: Sequence[str], rows: Rows) -> ColumnLayout:
    """Return the layout, given the declared `names` (if any) and a sample of token `rows`."""
    word = _find_name(names, _WORD_NAMES)
    if word is None:
        word = int(_has_token_numbers(rows))
    word_rows = [row for row in rows if word < len(row) and row[word][:1].isalpha()]
    tags = {index: _TAG_NAMES[name] for index, name in enumerate(names) if name in _TAG_NAMES}
    column_count = min(_MAX_COLUMN_COUNT, max(map(len, word_rows), default=0))
    columns = [index for index in range(column_count) if index != word and index not in tags]
    lemma = _find_name(names, _LEMMA_NAMES)
    if lemma is not None:
        return ColumnLayout(word, lemma, names[lemma] == "lempos", tags)

    scores = {index: _score_lemma_column(word_rows, word, index) for index in columns}
    similar_columns = [index for index in columns if scores[index][0]]
    lemma = max(similar_columns, key=scores.__getitem__, default=None)
    if not names:
        tags = {
            index: "unnamed"
            for index in columns
            if index not in similar_columns and _is_tag_column(_get_values(word_rows, index))
        }
    has_lempos = lemma is not None and all(
        map(_LEMPOS_SUFFIX.search, _get_values(word_rows, lemma))
    )
    return ColumnLayout(word, lemma, has_lempos, tags)


def _find_name(names: Sequence[str], synonyms: Sequence[str]) -> int | None:
    return next((names.index(name) for name in synonyms if name in names), None)


def _get_values(rows: Rows, column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column] not in MISSING_VALUES]


def _has_token_numbers(rows: Rows) -> bool:
    """Return whether the first column counts the tokens of each sentence or of the file."""
    if len(rows) < 2 or not all(len(row) > 1 and re.fullmatch(r"\d{1,9}", row[0]) for row in rows):
        return False
    return all(int(row[0]) in (0, 1, int(previous[0]) + 1) for previous, row in pairwise(rows))


def _score_lemma_column(rows: Rows, word: int, column: int) -> tuple[bool, bool]:
    """Return whether the values share a prefix with the words, and whether they also differ."""
    pairs = [(row[word].lower(), row[column].strip("|").lower()) for row in rows if row[column:]]
    is_similar = sum(form[:2] == value[:2] for form, value in pairs) * 2 > len(rows)
    # A column that only repeats the word is a normalised spelling.
    is_distinct = sum(form != value for form, value in pairs) * 20 > len(rows)
    return is_similar, is_similar and is_distinct


def _is_tag_column(values: Sequence[str]) -> bool:
    """Return whether `values` can be tags or features, unlike numbers, ids and other labels."""
    if any(map(_OTHER_LABEL.fullmatch, values)) or set(values) == {"O"}:
        return False
    if 2 * sum(map(is_feature_list, values)) > len(values):
        return not any("SpaceAfter=" in value for value in values)  # CoNLL-U's MISC column
    has_few_values = len(set(values)) <= max(50, len(values) // 2)
    return has_few_values and 2 * sum(value[0].isalpha() for value in values) >= len(values)
