"""An incoming document with the digests that identify it."""

from dataclasses import dataclass, field
from typing import Self

import orjson

from corpusdb.readers.document import Document, Failure
from corpusdb.store.digests import DIGEST_BITS, compute_integer_digest, compute_text_digest
from corpusdb.store.sources import split_source


def compute_document_digest(name: str, text_digest: bytes, *fields: object) -> int:
    """The value of `document_records.digest`; `fields` are the date, title and metadata."""
    return compute_integer_digest(name, text_digest.hex(), *fields, bits=DIGEST_BITS)


@dataclass(slots=True)
class Entry:
    """The text is held separately, so that it can be freed after tokenization."""

    document: Document
    text_digest: bytes
    # Identifies the resolved file, and the row's id if it has one.
    origin_digest: int
    file: str
    row_number: int | None
    # Set if the document has no date, so that it is valid only if a stored one supplies it.
    date_failure: Failure | None = None
    _cached_digest: tuple[str, int] | None = field(default=None, init=False)

    @classmethod
    def from_document(cls, document: Document, text: bytes, prefix: str) -> Self:
        content_digest = compute_text_digest(text)
        if document.annotations:  # different annotations count as a different text
            content_digest += compute_text_digest(orjson.dumps(document.annotations, tuple))
        row_id = "" if document.named_by_path else document.name.removeprefix(prefix)
        origin_digest = compute_integer_digest(document.source, row_id)
        return cls(document, content_digest, origin_digest, *split_source(document.source))

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def has_id(self) -> bool:
        return not self.document.named_by_path

    def compute_digest(self, name: str) -> int:
        """Hash everything that an analysis can read of the document, if stored as `name`."""
        if self._cached_digest is None or self._cached_digest[0] != name:
            fields = self.document.date, self.document.title, self.document.metadata
            self._cached_digest = name, compute_document_digest(name, self.text_digest, *fields)
        return self._cached_digest[1]

    def build_failure(self, cause: str) -> Failure:
        return Failure(self.file, cause, self.document.line)
