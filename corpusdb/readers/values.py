"""Format-independent conversion of table cells to text and JSON data."""

import datetime
import math
from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

from corpusdb.readers.errors import MAX_METADATA_DEPTH, ReadError
from corpusdb.text.sanitizing import sanitize_text


def normalize_label(text: str) -> str:
    """Normalise an id, title or value, so that visually identical strings compare equal."""
    if not text.isascii():
        text = normalize("NFC", text).replace("\u00a0", " ")
    return text.replace("\0", " ").strip()


def convert_to_json(value: object, depth: int = 0) -> object:
    """Convert `value` to JSON data, or to None if the cell is empty."""
    if depth > MAX_METADATA_DEPTH:
        raise ReadError(f"a field is nested more than {MAX_METADATA_DEPTH} deep")
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return sanitize_text(str(value)) if depth else normalize_label(sanitize_text(value)) or None
    if isinstance(value, int):
        return int(value) if abs(value) < 1 << 63 else str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        # One empty cell turns a column of integers into floats.
        return int(value) if value.is_integer() and abs(value) < 1 << 53 else float(value)
    if isinstance(value, Mapping):
        return {sanitize_text(str(key)): convert_to_json(value[key], depth + 1) for key in value}
    if isinstance(value, list | tuple):
        return [convert_to_json(item, depth + 1) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, bytes):
        return convert_to_json(value.decode(errors="replace"), depth)
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays
        return convert_to_json(value.tolist(), depth + 1)
    return sanitize_text(str(value))


def extract_metadata(fields: Mapping[str, object], keys: list[tuple[str, str]]) -> dict[str, Any]:
    """Return the non-empty `fields` as JSON data; `keys` lists (column, metadata key) pairs."""
    values = ((key, convert_to_json(fields[column])) for column, key in keys)
    return {key: value for key, value in values if value is not None}


def format_cell(value: object) -> str:
    value = convert_to_json(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
