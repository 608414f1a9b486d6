"""The result of comparing deferred documents with stored ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from corpusdb.ingest.entry import Entry
from corpusdb.ingest.stored_documents import StoredDocument
from corpusdb.readers.document import Failure

type Action = Literal["add", "replace", "correct", "move", "keep", "refuse"]


@dataclass(slots=True)
class Decision:
    """`entry` is what is to be stored: it has the final name, source and fields."""

    action: Action
    entry: Entry
    stored: StoredDocument | None = None
    failure: Failure | None = None
    has_retained: bool = False

    @property
    def needs_tokenizing(self) -> bool:
        """False if updating the document's row is enough."""
        if self.action == "correct" and self.stored:
            return self.stored.date[:4] != self.entry.document.date[:4]
        return self.action in ("add", "replace")


@dataclass
class Reconciliation:
    decisions: Sequence[Decision]  # one per deferred entry, in the same order
    removed: list[StoredDocument] = field(default_factory=list)
    # Documents that did not follow their moved file, with its new path.
    orphans: list[tuple[StoredDocument, str]] = field(default_factory=list)
    # Documents of deleted files in a renamed directory, with their new paths.
    relocated: list[tuple[StoredDocument, str]] = field(default_factory=list)
    # Documents that stay stored although their source no longer has them.
    missing_count: int = 0
