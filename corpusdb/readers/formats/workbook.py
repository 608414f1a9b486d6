"""Excel and OpenDocument workbooks: every sheet that has the required columns."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO
from zipfile import is_zipfile

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError

from corpusdb.readers.columns import find_columns
from corpusdb.readers.errors import NotADocumentError, ReadError
from corpusdb.readers.formats import Context, Row
from corpusdb.readers.formats.grid import HEADER_SEARCH_ROWS, find_header, iter_named_rows
from corpusdb.readers.streams import File, open_zip
from corpusdb.readers.values import format_cell
from corpusdb.text.sanitizing import sanitize_text

MAX_WORKSHEET_CELLS = 50_000_000
_Rows = Iterator[tuple[int, list[str]]]
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


def rows(file: File, context: Context) -> Iterator[Row]:
    with file.open_seekable() as stream:
        if is_zipfile(stream):
            _check_size(stream, file)
        stream.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(stream)
        except PasswordError:
            raise ReadError("a workbook protected by a password: save it without one") from None
    sheets = {}
    for name in workbook.sheet_names:
        supports_merged_cells = file.suffix != ".ods"
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=supports_merged_cells)
        nonempty_rows = _iter_nonempty_rows(sheet)
        if leading_rows := list(islice(nonempty_rows, HEADER_SEARCH_ROWS)):
            header = find_header([cells for _, cells in leading_rows], context.roles)
            body: _Rows = chain(leading_rows[header.position + 1 :], nonempty_rows)
            if supports_merged_cells and sheet.start and sheet.merged_cell_ranges:
                body = _fill_merged_cells(body, sheet, header.cells, context)
            sheets[name] = header, body
    if not sheets:
        return
    best = max((header for header, _ in sheets.values()), key=lambda header: header.score[1::-1])
    find_columns(best.cells, context.roles)
    for name, (header, body) in sheets.items():
        match_count, is_complete, _ = header.score
        # A sheet that documents the columns also contains a `text` cell.
        if is_complete and match_count >= min(2, best.score[0]):
            yield from iter_named_rows(header.cells, body)
        else:
            yield 0, NotADocumentError(f"sheet {name!r} lacks the columns of the others")


def _iter_nonempty_rows(sheet: CalamineSheet) -> _Rows:
    for line, values in enumerate(sheet.iter_rows() if sheet.start else (), 1):
        if any(cells := [_convert_cell(value) for value in values]):
            yield line, cells


def _fill_merged_cells(
    rows: _Rows, sheet: CalamineSheet, header: list[str], context: Context
) -> _Rows:
    """Copy the value of a vertically merged cell to each of its rows, except in the text column."""
    text = context.roles["text"].find_column(header) if "text" in context.roles else None
    column_offset = sheet.start[1] if sheet.start else 0
    last_lines = {
        (top + 1, left - column_offset): bottom + 1
        for (top, left), (bottom, _) in sheet.merged_cell_ranges
    }
    active_merges: dict[int, tuple[int, str]] = {}
    for line, cells in rows:
        for column, cell in enumerate(cells):
            if (line, column) in last_lines and header[column] != text:
                active_merges[column] = last_lines[line, column], cell
            elif column in active_merges and line <= active_merges[column][0]:
                cells[column] = active_merges[column][1]
        yield line, cells


def _convert_cell(value: object) -> str:
    return sanitize_text(value) if isinstance(value, str) else format_cell(value)


def _check_size(stream: IO[bytes], file: File) -> None:
    """Enforce MAX_WORKSHEET_CELLS: calamine loads a sheet as a dense array, however sparse."""
    with open_zip(stream, file) as package:
        for name in package.namelist():
            if "worksheets/" not in name:
                continue
            with package.open(name) as part:
                dimension = _DIMENSION.search(part.read(4096))
            if dimension:
                letters, row_count = dimension[1], int(dimension[2])
                width = sum((code - 64) * 26**power for power, code in enumerate(letters[::-1]))
                if width * row_count > MAX_WORKSHEET_CELLS:
                    raise ReadError(
                        f"a sheet extends to cell {letters.decode()}{row_count}, over the limit "
                        f"of {MAX_WORKSHEET_CELLS:,} cells: delete the unused rows and columns"
                    )
