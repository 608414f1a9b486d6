"""The metadata sheet: a table of dates, titles and other fields for the input files."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from corpusdb.errors import CorpusError
from corpusdb.languages import Language
from corpusdb.readers.auxiliary_files import read_table_rows
from corpusdb.readers.columns import ColumnRole, find_metadata_columns, get_column_names
from corpusdb.readers.document import Failure, Skipped
from corpusdb.readers.file_names import normalize_file_name, split_file_name
from corpusdb.readers.options import ReadOptions
from corpusdb.readers.streams import File
from corpusdb.readers.values import extract_metadata, format_cell


@dataclass
class SheetRow:
    file: str
    line: int
    date: object
    title: str | None
    metadata: dict[str, object]
    is_used: bool = False


class MetadataSheet:
    def __init__(self, path: Path, language: Language, options: ReadOptions) -> None:
        self.path = path
        self._directory = normalize_file_name(str(path.absolute().parent.resolve()))
        self._rows: dict[str, SheetRow] = {}
        self._has_unmatched_document = False
        self._base_name_counts: Counter[str] = Counter()
        roles = {
            "file": ColumnRole((*get_column_names("file", language), "id", "name"), required=True),
            "date": ColumnRole(
                (options.date_column or "date", *get_column_names("date", language))
            ),
            "title": ColumnRole(get_column_names("title", language)),
        }
        keys_by_header = {}
        for line, fields, columns in read_table_rows(path, roles, language, options.encoding):
            if (header := tuple(fields)) not in keys_by_header:
                keys_by_header[header] = find_metadata_columns(header, columns, language)
            metadata = extract_metadata(fields, keys_by_header[header])
            values = {role_name: fields[column] for role_name, column in columns.items()}
            title = format_cell(values.get("title")) or None
            if name := format_cell(values["file"]):
                self._add_row(SheetRow(name, line, values.get("date"), title, metadata))
        self._rows_by_lowercase_key = {key.lower(): row for key, row in self._rows.items()}
        self._rows_by_source = {self._resolve_path(key): row for key, row in self._rows.items()}

    def _resolve_path(self, key: str) -> str:
        try:
            return os.path.realpath(key if key.startswith("/") else f"{self._directory}/{key}")
        except UnicodeEncodeError:
            raise CorpusError(
                f"{self.path} names {key!r}, which this locale cannot encode. Set PYTHONUTF8=1."
            ) from None

    def _add_row(self, row: SheetRow) -> None:
        path = os.path.normpath(normalize_file_name(row.file).replace("\\", "/"))
        first = self._rows.setdefault(path.replace(os.sep, "/"), row)
        if (first.date, first.title, first.metadata) != (row.date, row.title, row.metadata):
            raise CorpusError(
                f"{self.path}: lines {first.line} and {row.line} have conflicting values "
                f"for {row.file!r}. Keep one of them."
            )

    def register_files(self, files: Iterable[File]) -> None:
        self._base_name_counts.update(file.name.rpartition("/")[2] for file in files)

    def find_file_row(self, file: File) -> SheetRow | None:
        """Match by path from the sheet, input directory or archive, or else by unique base name."""
        if row := self._rows_by_source.get(normalize_file_name(file.source)):
            return row
        names = [file.name, file.name.partition("/")[2]]
        if file.path is None:
            member = file.source.rpartition("!")[2]
            names += [member, member.partition("/")[2]]
        if self._base_name_counts[base_name := file.name.rpartition("/")[2]] == 1:
            names.append(base_name)
        for stem, suffix, _ in map(split_file_name, list(names)):
            names += [stem + suffix, stem]
        for name in names:
            if row := self._rows.get(name) or self._rows_by_lowercase_key.get(name.lower()):
                return row
        return None

    def claim_row(self, record_id: str | None, file_row: SheetRow | None) -> SheetRow | None:
        row = self._rows.get(record_id or "", file_row)
        if row:
            row.is_used = True
        else:
            self._has_unmatched_document = True
        return row

    def report_unused_rows(self) -> Iterator[Failure | Skipped]:
        """Report rows that match no file: as failures if a document also lacked a row."""
        for source, row in self._rows_by_source.items():
            if row.is_used or os.path.exists(source):  # noqa: PTH110 (Path.exists rejects long names)
                continue
            cause = f"no file or document is named {row.file!r}"
            if self._has_unmatched_document:
                yield Failure(str(self.path), cause, row.line)
            else:
                yield Skipped(f"{self.path}, line {row.line}", cause)
