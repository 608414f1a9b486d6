"""A pandas DataFrame, read like a table in a file."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import TYPE_CHECKING

from corpusdb.errors import CorpusError
from corpusdb.readers.columns import ColumnRoles, find_columns
from corpusdb.readers.errors import ReadError
from corpusdb.readers.formats import Row
from corpusdb.readers.streams import File
from corpusdb.text.sanitizing import sanitize_text

if TYPE_CHECKING:
    from pandas import DataFrame

_BATCH_ROWS = 1000


class DataFrameFile(File):
    """Named by a hash of its texts and dates, so that rows without ids get stable names."""

    def __init__(self, frame: DataFrame, roles: ColumnRoles, default_date: str | None) -> None:
        named_levels = [name for name in frame.index.names if name and name not in frame.columns]
        self._frame = frame.reset_index(named_levels) if named_levels else frame
        self._header = [str(column) for column in self._frame.columns]
        try:
            if len(set(self._header)) < len(self._header):
                raise ReadError("two columns have the same name")
            columns = find_columns(self._header, roles)
        except ReadError as error:
            raise CorpusError(f"DataFrame: {error}.") from None
        digest, size = blake2b(str(default_date).encode(), digest_size=8), 0
        for role_name in ("text", "date"):
            if role_name in columns:
                for value in self._frame.iloc[:, self._header.index(columns[role_name])]:
                    content = f"{value}\0".encode(errors="replace")
                    digest.update(content)
                    size += len(content)
        # Letters only: digits could be parsed as a year.
        name = "frame-" + digest.hexdigest().translate(str.maketrans("0123456789", "ghijklmnop"))
        super().__init__(name, f"DataFrame {name}", size)

    def iter_rows(self) -> Iterator[Row]:
        for start in range(0, len(self._frame), _BATCH_ROWS):
            batch = self._frame.iloc[start : start + _BATCH_ROWS].astype(object)
            rows = batch.where(batch.notna(), None).to_numpy().tolist()
            for line, row in enumerate(rows, start + 1):
                cells = [
                    sanitize_text(str(cell)) if isinstance(cell, str) else cell for cell in row
                ]
                yield line, dict(zip(self._header, cells, strict=True))
            self.add_bytes_read(self.size * len(batch) // len(self._frame))
