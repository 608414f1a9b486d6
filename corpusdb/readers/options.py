"""The user's options for reading input files."""

import datetime
from dataclasses import dataclass
from os import PathLike


@dataclass(frozen=True)
class ReadOptions:
    metadata: str | PathLike[str] | None = None
    date: str | int | datetime.date | None = None
    encoding: str | None = None
    prefix: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    text_column: str | None = None
    calendar: str | None = None  # rumi or gregorian
    lemmas: bool = False
