"""Conversion of table rows to documents."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from corpusdb.readers import columns
from corpusdb.readers.assembly import DocumentBuilder
from corpusdb.readers.document import EMPTY_TABLE_REASON, Document, Failure, ReadResult, Skipped
from corpusdb.readers.encoding import Decoder
from corpusdb.readers.errors import (
    MAX_DOCUMENT_BYTES,
    NotADocumentError,
    ReadError,
    SizeError,
    quote_value,
)
from corpusdb.readers.formats import Context, Record, Row
from corpusdb.readers.streams import File
from corpusdb.readers.values import convert_to_json, format_cell, normalize_label

# The whole file fails if this many leading rows lack the text column.
_MAX_ROWS_WITHOUT_TEXT = 100


class _Layout(NamedTuple):
    text: str
    id: str | None
    date: str | None
    title: str | None
    metadata: list[tuple[str, str]]
    fallback_date: str | None  # a second date column, such as `year`, used if `date` is empty


class TableReader:
    def __init__(self, context: Context, builder: DocumentBuilder) -> None:
        self._context, self._builder = context, builder
        self._get_layout = lru_cache(maxsize=256)(self._find_layout)

    def read_documents(self, file: File, rows: Iterable[Row]) -> Iterator[ReadResult]:
        try:
            yield from self._convert_rows(file, rows)
        except columns.MissingColumnError as error:
            language = self._context.language
            file_role = columns.ColumnRole(columns.get_column_names("file", language))
            has_default_names = error.role.names == columns.get_column_names("text", language)
            if has_default_names and file_role.find_column(error.header):
                raise NotADocumentError("a metadata sheet: give it as --metadata") from None
            raise

    def _convert_rows(self, file: File, rows: Iterable[Row]) -> Iterator[ReadResult]:
        builder, source, prefix = self._builder, file.source, self._builder.prefix
        get_layout, parse_date = self._get_layout, builder.date_parser.parse_date
        decoder = self._context.decoder
        use_fast_path = not builder.sheet and not builder.keep_lemmas
        sheet_row = builder.find_sheet_row(file)
        row_count = 0
        pending_failures: list[Failure] | None = []
        column_error = None
        for line, fields in rows:
            if isinstance(fields, NotADocumentError):
                yield Skipped(source, str(fields))
                continue
            row_count += 1
            try:
                if isinstance(fields, ReadError):
                    raise fields
                layout = get_layout(tuple(fields))
                if pending_failures is not None:
                    yield from pending_failures
                    pending_failures = None
                text, name, raw_date, title, metadata = _extract_values(fields, layout, decoder)
                # Fast path that skips the Record: a corpus may have millions of rows.
                if use_fast_path and (date := parse_date(raw_date)):
                    if name:
                        yield Document(
                            prefix + name, text, date, "field", source, False, line, title, metadata
                        )
                        continue
                elif layout.fallback_date and not format_cell(raw_date):
                    raw_date = fields[layout.fallback_date]
            except columns.MissingColumnError as error:
                if pending_failures is None:
                    yield Failure(source, str(error), line)
                    continue
                column_error = column_error or error
                pending_failures.append(Failure(source, str(error), line))
                if len(pending_failures) == _MAX_ROWS_WITHOUT_TEXT:
                    break
            except ReadError as error:
                yield Failure(source, str(error), line)
            else:
                record = Record(text, name, raw_date, title, metadata, line or None)
                yield builder.build_document(file, sheet_row, row_count if line else None, record)
        if pending_failures and column_error:
            raise column_error
        if not row_count:
            yield Skipped(source, EMPTY_TABLE_REASON)

    def _find_layout(self, header: tuple[str, ...]) -> _Layout:
        roles = self._context.roles
        names = columns.find_columns(header, roles)
        metadata_keys = columns.find_metadata_columns(header, names, self._context.language)
        fallback_date = roles["date"].find_column(cell for cell, _ in metadata_keys)
        id_, date, title = map(names.get, ("id", "date", "title"))
        return _Layout(names["text"], id_, date, title, metadata_keys, fallback_date)


def _extract_values(
    fields: dict[str, Any], layout: _Layout, decoder: Decoder
) -> tuple[str, str | None, object, str | None, dict[str, object]]:
    """Return text, id, date, title and metadata, with a fast path for string cells."""
    text_column, id_column, date_column, title_column, metadata_keys, _ = layout
    text = fields[text_column]
    if type(text) is not str:
        text = (
            decoder.decode_bytes(text)
            if type(text) is bytes
            else _convert_to_text(text, text_column)
        )
    if len(text) > MAX_DOCUMENT_BYTES:
        raise SizeError()
    name = title = None
    if id_column is not None:
        name = fields[id_column]
        name = normalize_label(name) if type(name) is str else format_cell(name)
    if title_column is not None:
        title = fields[title_column]
        title = normalize_label(title) if type(title) is str else format_cell(title)
    metadata: dict[str, object] = {}
    for column, key in metadata_keys:
        value = fields[column]
        value = (normalize_label(value) or None) if type(value) is str else convert_to_json(value)
        if value is not None:
            metadata[key] = value
    date = None if date_column is None else fields[date_column]
    return text.replace("\0", " ") if "\0" in text else text, name, date, title or None, metadata


def _convert_to_text(value: object, column: str) -> str:
    value = convert_to_json(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)  # paragraphs, sentences or tokens
    if value is None:
        raise ReadError(f"no value in the {column!r} column")
    if isinstance(value, list | dict):
        raise ReadError(f"the {column!r} column contains {quote_value(value)}, which is not text")
    return format_cell(value)
