"""Maps a file's tag columns (or XML attributes) to `pos`, `xpos` and `features`."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from corpusdb.text.tags import Tag

type RawTag = tuple[str, ...]  # a token's value in each tag column

MISSING_VALUES = frozenset({"", "_", "|", "__UNDEF__"})
# "CONJ" is version 1's name for CCONJ.
_UNIVERSAL_TAGS = {"CONJ": "CCONJ"} | {
    tag: tag
    for tag in (
        "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
        "PUNCT", "SCONJ", "SYM", "VERB", "X",
    )
}  # fmt: skip
# Other tag sets share some names (ADJ, ADV, SYM), so a column must be almost entirely universal.
_MIN_UNIVERSAL_SHARE = 0.95
_FEATURE_LIST = re.compile(r"\|?[^\s|=]+=[^\s|]+(?:[| ][^\s|=]+=[^\s|]+)*\|?")
_EMBEDDED_TAG_KEYS = ("UPosTag", "XPosTag")  # ParlaMint writes the tags among the features
# The columns that can be `xpos`, in order of preference.
_XPOS_NAMES = ("xpos", "XPosTag", "tag", "pos", "upos", "UPosTag", "msd", "ana", "type", "unnamed")
# These have other uses too, so they are tags only if most tokens have a value.
_GENERIC_NAMES = ("ana", "type", "unnamed")


def is_feature_list(value: str) -> bool:
    return _FEATURE_LIST.fullmatch(value) is not None


def resolve_tags(names: Sequence[str], counts: Mapping[RawTag, int]) -> dict[RawTag, Tag]:
    """Return the tag of each key of `counts`, which holds token counts.

    Each column is named "features" or one of _XPOS_NAMES; its values decide its attribute.
    """
    rows = {raw_tag: _expand_raw_tag(names, raw_tag) for raw_tag in counts}
    names = [*names, *_EMBEDDED_TAG_KEYS]
    columns = [Counter[str]() for _ in names]
    for raw_tag, row in rows.items():
        for column, value in zip(columns, row, strict=True):
            if value:
                column[value] += counts[raw_tag]
    indexes = _select_columns(names, columns, sum(counts.values()))
    tags = {}
    for raw_tag, row in rows.items():
        pos, xpos, features = (None if index is None else row[index] for index in indexes)
        tags[raw_tag] = Tag(pos and _UNIVERSAL_TAGS.get(pos, ""), xpos, features)
    return tags


def _expand_raw_tag(names: Sequence[str], raw_tag: RawTag) -> list[str]:
    """Return the normalised values of `raw_tag`, then the value of each of _EMBEDDED_TAG_KEYS."""
    values, embedded_tags = [], dict.fromkeys(_EMBEDDED_TAG_KEYS, "")
    for name, raw_value in zip(names, raw_tag, strict=True):
        value = "" if raw_value.strip() in MISSING_VALUES else " ".join(raw_value.split())
        if is_feature_list(value):
            features = []
            for feature in value.replace("|", " ").split():
                key, _, tag = feature.partition("=")
                if key in embedded_tags:
                    embedded_tags[key] = "" if tag in MISSING_VALUES else tag
                else:
                    features.append(feature)
            value = "|".join(features)
        elif name == "ana":  # pointers, such as `#NN` or `mte:Ncmsn`
            value = re.sub(r"(?<!\S)(?:[^\s#]*#|[a-z][a-z-]*:)(?=\S)", "", value)
        values.append(value)
    return [*values, *embedded_tags.values()]


def _select_columns(
    names: Sequence[str], columns: Sequence[Counter[str]], token_count: int
) -> tuple[int | None, int | None, int | None]:
    """Return the indexes of the `pos`, `xpos` and `features` columns, given their value counts."""

    def compute_share(index: int, predicate: Callable[[str], bool]) -> float:
        column = columns[index]
        return sum(count for value, count in column.items() if predicate(value)) / column.total()

    def is_universal(index: int) -> bool:
        min_share = 0.5 if names[index] in ("upos", "UPosTag") else _MIN_UNIVERSAL_SHARE
        return compute_share(index, _UNIVERSAL_TAGS.__contains__) >= min_share

    filled = [index for index, column in enumerate(columns) if column]
    feature_columns = [
        index
        for index in filled
        if names[index] == "features"
        or (names[index] != "xpos" and compute_share(index, is_feature_list) > 0.5)
    ]
    tag_columns = [
        index
        for index in filled
        if index not in feature_columns
        and (names[index] not in _GENERIC_NAMES or 2 * columns[index].total() > token_count)
    ]
    tag_columns.sort(key=lambda index: _XPOS_NAMES.index(names[index]))
    # A declared `xpos` is the last choice for `pos`, and remains `xpos` too.
    by_pos_preference = sorted(tag_columns, key=lambda index: names[index] == "xpos")
    pos = next(filter(is_universal, by_pos_preference), None)
    xpos = next((index for index in tag_columns if index != pos or names[index] == "xpos"), None)
    if xpos is None and pos is not None and not columns[pos].keys() <= _UNIVERSAL_TAGS.keys():
        xpos = pos  # keeps the values that `pos` cannot hold
    feature_columns += [
        index for index in tag_columns if names[index] == "msd" and index not in (pos, xpos)
    ]
    return pos, xpos, next(iter(feature_columns), None)
