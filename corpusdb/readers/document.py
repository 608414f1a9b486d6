"""The results of reading: documents, failures and skipped files."""

from dataclasses import dataclass, field
from typing import Literal

from corpusdb.text.tags import Annotation

type DateOrigin = Literal["sheet", "field", "option", "name"]
type ReadResult = Document | Failure | Skipped

# Represents the title among metadata keys, which never contain a NUL.
TITLE_KEY = "\0title"
EMPTY_TABLE_REASON = "a table with no rows"


@dataclass(slots=True)
class Document:
    """A document ready to store. Its strings are sanitised and `metadata` is JSON data."""

    name: str
    text: str
    date: str  # ISO 8601, at the input's precision: 1926, 1926-02 or 1926-02-17
    date_origin: DateOrigin
    source: str  # the file's resolved path; for an archive member, `archive.zip!member`
    # True when the document is its whole file and is named after it, not after an id.
    named_by_path: bool
    line: int | None = None
    title: str | None = None
    metadata: dict[str, object] = field(default_factory=dict)
    # The file's tokens, in order; an empty one marks a sentence that starts in unannotated text.
    annotations: list[Annotation] | None = None
    has_sheet_row: bool = False
    sheet_keys: tuple[str, ...] = ()  # the metadata keys that the sheet set, sorted; or TITLE_KEY

    @property
    def year(self) -> int:
        return int(self.date[:4])


@dataclass(frozen=True, slots=True)
class Failure:
    """A file or row that could not be converted to a document."""

    source: str
    cause: str
    line: int | None = None
    # The document, with an empty date, if only the date is missing. It may already be stored.
    undated_document: Document | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.source}{f', line {self.line}' if self.line else ''}: {self.cause}"


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file that is not a document, such as an image or the metadata sheet."""

    source: str
    reason: str

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"
