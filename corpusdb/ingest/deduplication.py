"""Detects a name or a file that occurs twice in one ingest."""

from typing import Literal

from corpusdb.ingest.entry import Entry
from corpusdb.readers.document import Failure

# Longer names would not fit in a PostgreSQL index.
_MAX_NAME_BYTES = 2000


class DuplicateDetector:
    def __init__(self) -> None:
        self._by_name: dict[str, tuple[int, str, int | None]] = {}
        self._origin_digests: set[int] = set()

    def check_entry(self, entry: Entry) -> Failure | Literal["first", "duplicate"]:
        document = entry.document
        if len(document.name.encode()) > _MAX_NAME_BYTES:
            return entry.build_failure(
                f"its name is over {_MAX_NAME_BYTES:,} bytes long: "
                "name the column of ids with --id-column"
            )
        digest = entry.compute_digest(document.name)
        if previous := self._by_name.get(document.name):
            previous_digest, source, line = previous
            if previous_digest == digest:
                return "duplicate"
            location = f"{source}, line {line}" if line else source
            return entry.build_failure(
                f"the name {document.name!r} is also given, with another text, date or metadata, "
                f"by {location}. Rename one, or ingest it separately: with --replace to keep only "
                "it, or with --prefix to keep both."
            )
        if document.named_by_path:
            if entry.origin_digest in self._origin_digests:
                return "duplicate"
            self._origin_digests.add(entry.origin_digest)
        self._by_name[document.name] = digest, document.source, document.line
        return "first"
