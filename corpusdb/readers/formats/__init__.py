"""File formats. To add one, write a module here and list its extensions in FORMATS.

A module for texts defines `records(file, context)`; one for tables, `rows(file, context)`.
Either raises ReadError when the file as a whole is invalid.
"""

from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, Self

from corpusdb.languages import Language
from corpusdb.languages.reading import get_conventions
from corpusdb.readers.columns import ColumnRoles, build_document_roles, find_metadata_columns
from corpusdb.readers.encoding import Decoder
from corpusdb.readers.errors import ReadError
from corpusdb.readers.options import ReadOptions
from corpusdb.readers.values import extract_metadata, format_cell
from corpusdb.text.tags import Annotation

# A line number (0 for the whole file), and the row's fields or its error.
# No string contains a lone surrogate.
type Row = tuple[int, dict[str, Any] | ReadError]


@dataclass(slots=True)
class Record:
    """A text and the fields that its file provides."""

    text: str
    id: str | None = None
    date: object = None  # as written
    title: str | None = None
    metadata: dict[str, object] = field(default_factory=dict)
    line: int | None = None
    annotations: list[Annotation] | None = None


@dataclass(frozen=True)
class Context:
    """The settings that every format's `records` or `rows` function receives."""

    language: Language
    decoder: Decoder
    roles: ColumnRoles  # the columns to find
    lemmas: bool

    @classmethod
    def from_language(
        cls,
        language: Language,
        encoding: str | None,
        roles: ColumnRoles | None = None,
        lemmas: bool = False,
    ) -> Self:
        decoder = Decoder(get_conventions(language.code).code_page, encoding)
        roles = roles or build_document_roles(language, ReadOptions())
        return cls(language, decoder, roles, lemmas)

    def build_record(self, text: str, header: dict[str, Any], line: int | None = None) -> Record:
        """Build a record from `text` and `header`, whose keys are matched like table columns."""
        columns = {
            role_name: name
            for role_name in ("id", "date", "title")
            if (name := self.roles[role_name].find_column(header)) is not None
        }
        values = {role: format_cell(header[name]) or None for role, name in columns.items()}
        id_, date, title = map(values.get, ("id", "date", "title"))
        metadata = extract_metadata(header, find_metadata_columns(header, columns, self.language))
        return Record(text, id_, date, title, metadata, line)


@dataclass(frozen=True)
class Format:
    module_name: str
    is_table: bool = False
    is_cpu_intensive: bool = False  # parsed in worker processes
    may_embed_images: bool = False  # the file may be far larger than its text

    @cached_property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module_name}")


FORMATS = {
    suffix: file_format
    for suffixes, file_format in {
        ".txt .text": Format("text"),
        ".md .markdown": Format("markdown"),
        ".csv .tsv .tab": Format("delimited", is_table=True),
        ".jsonl .ndjson .json": Format("json", is_table=True),
        ".xlsx .xlsm .xls .ods": Format("workbook", is_table=True),
        ".parquet": Format("parquet", is_table=True),
        ".xml .tei": Format("tei", is_cpu_intensive=True),
        ".conllu": Format("conllu"),
        ".vert .vrt": Format("vertical"),
        ".html .htm .xhtml": Format("html", is_cpu_intensive=True),
        ".pdf": Format("pdf", is_cpu_intensive=True, may_embed_images=True),
        ".docx": Format("docx", is_cpu_intensive=True, may_embed_images=True),
    }.items()
    for suffix in suffixes.split()
}
ARCHIVES = (".zip", ".tar")
