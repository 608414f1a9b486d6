"""Builds documents from records, resolving each one's name, date and metadata."""

from collections.abc import Iterable, Iterator
from itertools import chain

from corpusdb.errors import UsageError
from corpusdb.languages import Language
from corpusdb.languages.reading import get_conventions
from corpusdb.readers.document import TITLE_KEY, DateOrigin, Document, Failure, ReadResult
from corpusdb.readers.errors import MAX_DOCUMENT_BYTES, ReadError, SizeError
from corpusdb.readers.formats import Record
from corpusdb.readers.metadata.dates import DateParser
from corpusdb.readers.metadata.name_dates import DATE_OPTIONS_HINT, NameDateParser
from corpusdb.readers.metadata.sheet import MetadataSheet, SheetRow
from corpusdb.readers.options import ReadOptions
from corpusdb.readers.streams import File
from corpusdb.readers.values import format_cell
from corpusdb.text.sanitizing import sanitize_text


class DocumentBuilder:
    def __init__(
        self, language: Language, options: ReadOptions, sheet: MetadataSheet | None
    ) -> None:
        self.date_parser = DateParser(get_conventions(language.code), options.calendar)
        self.prefix = sanitize_text(str(options.prefix or ""))
        self.sheet = sheet
        self.keep_lemmas = options.lemmas
        self._name_dates = NameDateParser(self.date_parser)
        try:
            self.default_date = self.date_parser.parse_date(options.date)
        except ReadError as error:
            raise UsageError(f"--date {error}.") from None
        if options.date is not None and self.default_date is None:
            raise UsageError(f"--date {options.date!r} is not a date: write it as 1926-02-17.")

    def find_sheet_row(self, file: File) -> SheetRow | None:
        return self.sheet.find_file_row(file) if self.sheet else None

    def build_documents(self, file: File, records: Iterable[Record]) -> Iterator[ReadResult]:
        """Yield a document per record of a non-tabular `file`; a single one takes its name."""
        records = iter(records)
        first = next(records, None) or Record("")
        second = next(records, None)
        row = self.find_sheet_row(file)
        if second is None:
            yield self.build_document(file, row, None, first)
            return
        for number, record in enumerate(chain((first, second), records), 1):
            yield self.build_document(file, row, number, record)

    def build_document(
        self, file: File, row: SheetRow | None, number: int | None, record: Record
    ) -> Document | Failure:
        """Build a document; `number` is its 1-based position if `file` may contain several."""
        if self.sheet:
            row = self.sheet.claim_row(record.id, row)
        try:
            if len(record.text) > MAX_DOCUMENT_BYTES:
                raise SizeError()
            has_lemmas = any(annotation.lemma for annotation in record.annotations or ())
            if self.keep_lemmas and not has_lemmas and any(map(str.isalpha, record.text)):
                raise ReadError(
                    "has no lemmas: --stemmer given needs CoNLL-U, vertical or annotated TEI"
                )
        except ReadError as error:
            return Failure(file.source, str(error), record.line)
        position_suffix = "" if record.id or number is None else f"#{number}"
        document = Document(
            self.prefix + (record.id or file.name + position_suffix),
            record.text,
            "",
            "name",
            file.source + position_suffix,
            not record.id,
            record.line,
            (row and row.title) or record.title,
            record.metadata | row.metadata if row else record.metadata,
            (record.annotations or []) if self.keep_lemmas else None,
        )
        if row:
            document.has_sheet_row = True
            document.sheet_keys = tuple(sorted([*row.metadata, *[TITLE_KEY] * bool(row.title)]))
        try:
            document.date, document.date_origin = self._resolve_date(file, row, record)
        except ReadError as error:
            is_sheet_error = row is not None and bool(format_cell(row.date))
            undated_document = None if is_sheet_error else document
            return Failure(file.source, str(error), record.line, undated_document)
        return document

    def _resolve_date(
        self, file: File, row: SheetRow | None, record: Record
    ) -> tuple[str, DateOrigin]:
        try:
            if row and (date := self.date_parser.parse_date(row.date)):
                return date, "sheet"
        except ReadError as error:
            raise ReadError(f"in the metadata sheet, line {row and row.line}: {error}") from None
        if date := self.date_parser.parse_date(record.date):
            return date, "field"
        if self.default_date:
            return self.default_date, "option"
        names = file.stem.split("/")[::-1]
        if date := self._name_dates.find_date(names[1:] if file.is_numbered else names):
            return date, "name"
        if self.sheet and not row:
            raise ReadError(f"no date, and {self.sheet.path.name} has no row for {file.name!r}")
        column_hint = "; specify a table's date column with --date-column" if record.line else ""
        raise ReadError(f"no date in its content or its name: {DATE_OPTIONS_HINT}{column_hint}")
