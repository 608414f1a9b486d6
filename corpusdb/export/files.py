"""Writing a DataFrame to a file, in the format given by the suffix."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from corpusdb.errors import CorpusError
from corpusdb.export.destinations import Destination

if TYPE_CHECKING:
    import pandas as pd

_MAX_SHEET_ROWS, _MAX_CELL_LENGTH = 1_048_575, 32_767


def write_table(frame: pd.DataFrame, destination: Destination) -> None:
    with destination.write_atomically() as temporary_path:
        TABLE_WRITERS[destination.suffix](frame, temporary_path)


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    from corpusdb.export.text import to_csv

    path.write_bytes(to_csv(frame).encode())


def _write_json(frame: pd.DataFrame, path: Path) -> None:
    from corpusdb.export.text import to_json

    path.write_bytes(to_json(frame).encode())


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    table = frame.copy(deep=False)
    table.attrs = {}
    # A SQLite column may mix numbers and text; a Parquet column may not.
    for name in table.select_dtypes(object, exclude="str"):
        if len(set(map(type, table[name].dropna()))) > 1:
            table[name] = table[name].map(str, na_action="ignore")
    table.to_parquet(path, index=False)


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    from corpusdb.export.text import flatten_frame

    if len(frame) > _MAX_SHEET_ROWS:
        raise CorpusError(f"A sheet holds {_MAX_SHEET_ROWS:,} rows, not {len(frame):,}: use .csv.")
    rows = flatten_frame(frame).to_numpy(object, na_value=None).tolist()
    options = {"constant_memory": True, "nan_inf_to_errors": True}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, options) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row, values in enumerate([list(frame.columns), *rows]):
            for column, value in enumerate(values):
                if value is None or isinstance(value, int | float):
                    sheet.write(row, column, value)
                # `write` would convert some strings to formulas and hyperlinks.
                elif sheet.write_string(row, column, str(value)):
                    raise CorpusError(f"A cell holds {_MAX_CELL_LENGTH:,} characters: use .csv.")
    path.write_bytes(content.getvalue())


TABLE_WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": _write_csv,
    ".json": _write_json,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}
