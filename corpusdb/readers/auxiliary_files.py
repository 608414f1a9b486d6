"""Single files that are not ingested, such as a text to annotate or a table of word pairs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from corpusdb.errors import CorpusError
from corpusdb.languages import Language
from corpusdb.readers.columns import ColumnRole, ColumnRoles, find_columns
from corpusdb.readers.errors import NotADocumentError, ReadError, describe_error
from corpusdb.readers.formats import FORMATS, Context
from corpusdb.readers.sources.directories import build_file, require_path
from corpusdb.readers.streams import File
from corpusdb.readers.values import format_cell


def read_text(path: str | PathLike[str], language: Language, encoding: str | None = None) -> str:
    """Return the text of the non-tabular file at `path`; an unknown extension means plain text.

    `encoding`, or else the code page of `language`, applies if the file is not Unicode.
    """
    context = Context.from_language(language, encoding)
    with _open_file(require_path(path)) as file:
        file_format = FORMATS.get(file.suffix, FORMATS[".txt"])
        if file_format.is_table:
            raise ReadError("a table, where one text is expected")
        return "\n\n".join(record.text for record in file_format.module.records(file, context))


def read_columns(
    path: str | PathLike[str], columns: Sequence[str], language: Language
) -> Iterator[tuple[int, list[str]]]:
    """Yield (line number, stripped cells of `columns`) for each row of the table at `path`."""
    roles = {column: ColumnRole((column,), required=True) for column in columns}
    for line, fields, header_names in read_table_rows(require_path(path), roles, language):
        yield line, [format_cell(fields[header_names[column]]) for column in columns]


def read_table_rows(
    path: Path, roles: ColumnRoles, language: Language, encoding: str | None = None
) -> Iterator[tuple[int, dict[str, Any], dict[str, str]]]:
    """Yield (line number, fields, column by role); raise CorpusError if the table is invalid."""
    context = Context.from_language(language, encoding, roles)
    header, columns = list[str](), dict[str, str]()
    with _open_file(path) as file:
        file_format = FORMATS.get(file.suffix, FORMATS[".csv"])
        if not file_format.is_table:
            file_format = FORMATS[".csv"]
        for line, fields in file_format.module.rows(file, context):
            if isinstance(fields, dict):
                if list(fields) != header:
                    header = list(fields)
                    columns = find_columns(header, roles)
                yield line, fields, columns
            elif not isinstance(fields, NotADocumentError):
                raise ReadError(f"line {line}: {fields}")


@contextmanager
def _open_file(path: Path) -> Iterator[File]:
    try:
        if not path.is_file():
            raise ReadError("not a file")
        yield build_file(path)
    except Exception as error:
        raise CorpusError(f"{path}: {describe_error(error)}.") from None
