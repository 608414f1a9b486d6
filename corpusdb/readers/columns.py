"""Matching of table headers to column roles."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from corpusdb.languages import Language
from corpusdb.languages.reading import ENGLISH, fold_name, get_conventions
from corpusdb.readers.errors import ReadError, quote_value
from corpusdb.readers.options import ReadOptions
from corpusdb.text.sanitizing import sanitize_text

_MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class ColumnRole:
    """The purpose of a column and its accepted names, in order of preference."""

    names: tuple[str, ...]
    required: bool = False
    option: str | None = None  # the option that overrides `names`

    def find_column(self, header: Iterable[str]) -> str | None:
        header = [cell for cell in header if len(cell) <= _MAX_NAME_LENGTH]
        folded = {fold_name(cell): cell for cell in reversed(header)}
        for name in self.names:
            if name in header:
                return name
            if (key := fold_name(name)) and key in folded:
                return folded[key]
        return None


class MissingColumnError(ReadError):
    def __init__(self, role: ColumnRole, header: Sequence[str]) -> None:
        self.role, self.header = role, header
        header_text = ", ".join(quote_value(cell) for cell in header[:20] if cell.strip())
        remedy = f"name it with {role.option}" if role.option else "add it to the header"
        super().__init__(f"no {role.names[0]!r} column among {header_text or 'nothing'}: {remedy}")


type ColumnRoles = Mapping[str, ColumnRole]


def get_column_names(role_name: str, language: Language) -> tuple[str, ...]:
    """Return the default names of the `text`, `date`, `title` or `file` column."""
    english = getattr(ENGLISH, f"{role_name}_columns").split()
    localized = getattr(get_conventions(language.code), f"{role_name}_columns").split()
    # Each language's primary name precedes the less common names of both.
    names = [*english[:1], *localized[:1], *english[1:2], *localized[1:], *english[2:]]
    return tuple(dict.fromkeys(names))


def build_document_roles(language: Language, options: ReadOptions) -> ColumnRoles:
    def build_role(role_name: str, override: str | None, defaults: tuple[str, ...]) -> ColumnRole:
        names = defaults if override is None else (str(override),)
        is_required = role_name == "text" or override is not None
        return ColumnRole(names, is_required, f"--{role_name}-column")

    return {
        "text": build_role("text", options.text_column, get_column_names("text", language)),
        "id": build_role("id", options.id_column, ("id",)),
        "date": build_role("date", options.date_column, get_column_names("date", language)),
        "title": ColumnRole(get_column_names("title", language)),
    }


def find_columns(header: Sequence[str], roles: ColumnRoles) -> dict[str, str]:
    """Map each role name to its cell in `header`; raise if a required role has none."""
    columns = {}
    for role_name, role in roles.items():
        if (cell := role.find_column(header)) is not None:
            columns[role_name] = cell
        elif role.required:
            raise MissingColumnError(role, header)
    return columns


def build_metadata_key(column: str, language: Language) -> str:
    """Convert `column` to a key: `Law Date` and `LAW_DATE` to `law_date`; camelCase is kept."""
    name = unicodedata.normalize("NFC", sanitize_text(column))
    key = "_".join(name.replace("\ufeff", "").split())
    if re.search("[a-z][A-Z]", key):
        return key
    # ASCII names use English case rules: KIND becomes kind in a Turkish corpus too.
    return key.lower() if key.isascii() else language.lower_text(key)


def find_metadata_columns(
    header: Iterable[str], columns: Mapping[str, str], language: Language
) -> list[tuple[str, str]]:
    """Return (cell, unique metadata key) for each `header` cell without a role, sorted by key."""
    keys: dict[str, str] = {}
    for index, cell in enumerate(header):
        is_row_number = index == 0 and cell in ("", "Unnamed: 0")  # as pandas and R save them
        if cell not in columns.values() and not is_row_number:
            key = build_metadata_key(cell, language) or "column"
            keys[f"{key}_{index + 1}" if key in keys else key] = cell
    return [(cell, key) for key, cell in sorted(keys.items())]
