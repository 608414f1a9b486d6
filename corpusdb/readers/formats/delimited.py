"""CSV and TSV. The separator is the one that gives the best header match."""

import csv
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from corpusdb.readers.columns import ColumnRoles, find_columns
from corpusdb.readers.errors import MAX_DOCUMENT_BYTES, ReadError, SizeError
from corpusdb.readers.formats import Context, Row, grid
from corpusdb.readers.streams import File

_MAX_HEADER_LENGTH = 1 << 15


def rows(file: File, context: Context) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    with file.open() as stream:
        lines = context.decoder.iter_lines(stream)
        leading_lines = list(islice(lines, grid.HEADER_SEARCH_ROWS))
        if not any(map(str.strip, leading_lines)):
            return
        separators = ",;\t|" if file.suffix == ".csv" else "\t,;|"
        headers = {char: _parse_header(leading_lines, char, context.roles) for char in separators}
        separator = max(headers, key=lambda separator: headers[separator].score)
        _, position, header = headers[separator]
        find_columns(header, context.roles)
        dialect: dict[str, Any] = {
            "delimiter": separator,
            "skipinitialspace": f"{separator} " in leading_lines[position],
            "strict": True,
        }
        body = chain(leading_lines[position + 1 :], lines)
        if separator == "\t":
            cell_rows = _parse_tsv_rows(body, position + 1, dialect, len(header))
        else:
            cell_rows = _parse_rows(body, position + 1, dialect)
        yield from grid.iter_named_rows(header, cell_rows)


def _parse_header(lines: list[str], separator: str, roles: ColumnRoles) -> grid.HeaderCandidate:
    parse_csv = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    return grid.find_header([next(parse_csv([line[:_MAX_HEADER_LENGTH]])) for line in lines], roles)


def _parse_tsv_rows(
    lines: Iterable[str], line_offset: int, dialect: dict[str, Any], width: int
) -> Iterator[tuple[int, list[str] | ReadError]]:
    """Parse TSV, quoted as spreadsheets write it or with literal quotes as other programs do."""
    consumed: list[str] = []

    def track_lines() -> Iterator[str]:
        for line in lines:
            consumed.append(line)
            yield line

    for start, cells in _parse_rows(track_lines(), line_offset, dialect):
        may_be_unquoted = isinstance(cells, ReadError) or (len(consumed) > 1 and width > 1)
        if may_be_unquoted and all(
            line.count("\t") == width - 1 for line in consumed if line.strip()
        ):
            for number, line in enumerate(consumed, start):
                yield number, line.rstrip("\r\n").split("\t")
        else:
            yield start, cells
        consumed.clear()


def _parse_rows(
    lines: Iterable[str], line_offset: int, dialect: dict[str, Any]
) -> Iterator[tuple[int, list[str] | ReadError]]:
    reader = csv.reader(lines, **dialect)
    line = line_offset + 1
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = line_offset + reader.line_num + 1
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise ReadError(f"line {line}: a cell is {SizeError()}") from None
            last_line = line_offset + reader.line_num
            extent = f", which invalidates the lines up to {last_line}" if last_line > line else ""
            hint = "put the cell in double quotes and double those inside it"
            yield line, ReadError(f"a double quote is misplaced{extent}: {hint}")
            line = last_line + 1
