"""JSON Lines and JSON arrays of objects, distinguished by content, not by extension."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from itertools import chain, islice
from typing import Any

import orjson

from corpusdb.readers.encoding import UNDECODABLE, UNDECODABLE_CAUSE
from corpusdb.readers.errors import (
    MAX_DOCUMENT_BYTES,
    MAX_UNSTREAMED_BYTES,
    ReadError,
    SizeError,
    quote_value,
)
from corpusdb.readers.formats import Context, Row
from corpusdb.readers.streams import File
from corpusdb.text.sanitizing import sanitize_text


def rows(file: File, context: Context) -> Iterator[Row]:
    with file.open() as stream:
        lines = _iter_utf8_lines(stream, context)
        leading_lines = list(islice(lines, 20))
        if _is_single_value(leading_lines, file):
            yield from _iter_rows(_parse_single_value(chain(leading_lines, lines)), context)
            return
        loads = orjson.loads
        for line_number, line in enumerate(chain(leading_lines, lines), 1):
            try:
                value = loads(line)
            except orjson.JSONDecodeError:
                if len(line) > MAX_DOCUMENT_BYTES:
                    raise ReadError(f"line {line_number} is {SizeError()}") from None
                if not (line := line.removeprefix(codecs.BOM_UTF8).strip().removesuffix(b",")):
                    continue
                value = _parse_leniently(line, "character {0.colno}")
            yield line_number, value if type(value) is dict else _build_type_error(value)


def _iter_utf8_lines(stream: BufferedReader, context: Context) -> Iterator[bytes]:
    start = stream.peek(3)
    if context.decoder.get_stream_encoding(stream) == "utf-8" and (
        b"\n" in start or b"\r" not in start
    ):
        stream.read(3 * start.startswith(codecs.BOM_UTF8))
        return iter(partial(stream.readline, MAX_DOCUMENT_BYTES + 1), b"")
    # An invalid byte fails the row, as it does in a UTF-8 file.
    lines = context.decoder.iter_lines(stream)
    return (line.encode().replace(UNDECODABLE.encode(), b"\xff") for line in lines)


def _is_single_value(leading_lines: list[bytes], file: File) -> bool:
    nonblank_lines = [line for line in map(bytes.strip, leading_lines) if line]
    if not nonblank_lines:
        return False
    if nonblank_lines[0].startswith(b"["):
        return len(nonblank_lines) == 1 or not nonblank_lines[0].endswith(b"]")
    if len(nonblank_lines) == 1:
        return file.suffix == ".json"
    whole_objects = (line.startswith(b"{") and line.endswith(b"}") for line in nonblank_lines[:2])
    return nonblank_lines[0] == b"{" or (file.suffix == ".json" and not any(whole_objects))


def _parse_single_value(lines: Iterator[bytes]) -> Any:
    data = bytearray()
    for line in lines:
        data += line
        if len(data) > MAX_UNSTREAMED_BYTES:
            raise ReadError(f"{SizeError(MAX_UNSTREAMED_BYTES)}, or save it as JSON Lines")
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        value = _parse_leniently(data, "line {0.lineno}, character {0.colno}")
    if isinstance(value, ReadError):
        raise value
    return value


def _iter_rows(value: Any, context: Context) -> Iterator[Row]:
    """Yield the rows of `value`, numbered from 1 by array position."""
    items = _extract_rows(value, context) if isinstance(value, dict) else value
    if items is None:
        yield 0, value
        return
    for line_number, item in enumerate(items if isinstance(items, list) else [items], 1):
        yield line_number, item if type(item) is dict else _build_type_error(item)


def _extract_rows(outer: dict[str, Any], context: Context) -> list[Any] | None:
    """Return the rows of an object that represents a table, or None if it is a single row."""
    parts = list(outer.values())
    all_objects = all(type(part) is dict for part in parts)
    if not any(role.required and role.find_column(outer) for role in context.roles.values()):
        arrays = [part for part in parts if part and type(part) is list and type(part[0]) is dict]
        if len(arrays) == 1:  # {"documents": [...]}
            return arrays[0]
        return [{"id": key} | row for key, row in outer.items()] if all_objects else None
    if all_objects:  # column by column, as pandas writes by default
        return [{name: outer[name].get(key) for name in outer} for key in parts[0]]
    if len(parts) > 1 and all(type(part) is list and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(outer, cells, strict=True)) for cells in zip(*parts, strict=True)]
    return None


def _parse_leniently(data: bytes | bytearray, position_format: str) -> Any:
    """Parse with the json module, which accepts NaN, lone surrogates and control characters."""
    try:
        return json.loads(data.decode(), strict=False, object_hook=_sanitize_fields)
    except UnicodeDecodeError:
        return ReadError(UNDECODABLE_CAUSE)
    except json.JSONDecodeError as error:
        return ReadError(f"not valid JSON at {position_format.format(error)}: {error.msg}")
    except RecursionError, ValueError:
        return ReadError("JSON that is nested too deeply, or has a number with too many digits")


def _sanitize_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: sanitize_text(item) if type(item) is str else item for key, item in fields.items()}


def _build_type_error(value: object) -> ReadError:
    if isinstance(value, ReadError):
        return value
    actual = "an array" if isinstance(value, list) else quote_value(value)
    return ReadError(f'{actual} where an object such as {{"date": ..., "text": ...}} is expected')
