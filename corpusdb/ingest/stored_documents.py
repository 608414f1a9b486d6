"""Looks up the stored documents that incoming ones are compared with."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from corpusdb.readers.document import DateOrigin, Document
from corpusdb.store import bulk
from corpusdb.store.digests import TEXT_DIGEST_BYTES, compute_integer_digest
from corpusdb.store.schema import document_records as records
from corpusdb.store.sources import compute_file_digest, split_source

_MAX_BOUND_VALUES = 10_000
# The source without its row number: equal for all rows of one file.
_SOURCE_PREFIX = sa.func.rtrim(records.c.source, sa.literal_column("'0123456789'"))


class TextLocation(NamedTuple):
    text_digest: bytes
    file: str
    file_digest: int


@dataclass(frozen=True, slots=True, eq=False)
class StoredDocument:
    id: int
    name: str
    source: str
    date: str
    date_origin: DateOrigin | None  # None if it was stored in format 0001
    title: str | None
    origin_digest: int
    text_digest: bytes
    digest: int
    file_digest: int
    defect: str | None
    metadata: dict[str, object]
    sheet_keys: tuple[str, ...]
    file: str
    row_number: int | None
    has_id: bool

    def has_text(self, text_digest: bytes) -> bool:
        """With a defect, ignore the annotations: their digest may be that of format 0001."""
        length = TEXT_DIGEST_BYTES if self.defect else None
        return self.text_digest[:length] == text_digest[:length]


def encode_sheet_keys(document: Document) -> str | None:
    """The value of `document_records.sheet_keys`."""
    return orjson.dumps(document.sheet_keys).decode() if document.sheet_keys else None


@dataclass(frozen=True)
class DocumentLookup:
    """Queries on one corpus's documents, within one transaction."""

    connection: sa.Connection
    corpus_id: int

    def find_by_name(self, names: Sequence[str]) -> dict[str, sa.Row[*tuple[Any, ...]]]:
        """The columns that identify an unchanged document, for each of `names` that is stored."""
        columns = "name", "id", "source", "text_digest", "digest", "date_origin", "sheet_keys"
        query = sa.select(*records.c[*columns, "defect"]).filter_by(corpus_id=self.corpus_id)
        rows = self.connection.execute(query.where(bulk.build_in_clause(records.c.name, names)))
        return {row.name: row for row in rows}

    def find_ids_by_file(self, file_digests: Iterable[int]) -> list[int]:
        query = sa.select(records.c.id).where(
            self._is_in_corpus, bulk.build_in_clause(records.c.file_digest, list(file_digests))
        )
        ids: list[int] = bulk.fetch_columns(self.connection, query)[0].tolist()
        return ids

    def find_stored_files(self, files: Collection[str]) -> set[str]:
        """Those of `files` from which the corpus has a document."""
        is_in_files = bulk.build_in_clause(
            records.c.file_digest, list(map(compute_file_digest, files))
        )
        query = sa.select(records.c.file_digest).where(self._is_in_corpus, is_in_files)
        digests = set(self.connection.scalars(query.distinct()))
        return {file for file in files if compute_file_digest(file) in digests}

    def find_files_by_text(
        self, text_digests: Iterable[bytes], ignored_ids: Collection[int]
    ) -> Iterator[TextLocation]:
        """Each pair of a text digest and a file from which that text is stored."""
        keys = records.c.text_digest, records.c.file_digest
        id_range = sa.func.min(records.c.id), sa.func.max(records.c.id)
        query = sa.select(*keys, sa.func.min(records.c.source), *id_range).where(self._is_in_corpus)
        query = query.group_by(*keys, _SOURCE_PREFIX)
        for batch in batched(set(text_digests), _MAX_BOUND_VALUES, strict=False):
            rows = self.connection.execute(query.where(records.c.text_digest.in_(batch))).all()
            for text_digest, file_digest, source, first_id, last_id in rows:
                if first_id not in ignored_ids or last_id not in ignored_ids:
                    yield TextLocation(text_digest, split_source(source)[0], file_digest)

    def count_by_file(self) -> Counter[str]:
        """The number of documents from each file. This scans the corpus's document rows."""
        query = sa.select(sa.func.min(records.c.source), sa.func.count())
        rows = self.connection.execute(query.where(self._is_in_corpus).group_by(_SOURCE_PREFIX))
        counts: Counter[str] = Counter()
        for source, count in rows:
            counts[split_source(source)[0]] += count
        return counts

    def load_documents(self, ids: Sequence[int]) -> list[StoredDocument]:
        columns = "id", "name", "source", "date", "date_origin", "title", "origin_digest"
        query = sa.select(
            *records.c[*columns, "text_digest", "digest", "file_digest", "defect"],
            sa.cast(records.c.metadata, sa.Text),
            records.c.sheet_keys,
        )
        rows = self.connection.execute(
            query.where(bulk.build_in_clause(records.c.id, ids)).order_by("id")
        )
        return [_build_document(*row) for row in rows]

    @property
    def _is_in_corpus(self) -> sa.ColumnElement[bool]:
        # `+ 0` stops the planner from using the index by corpus, which scans every document.
        return records.c.corpus_id + 0 == self.corpus_id


def _build_document(*row: Any) -> StoredDocument:
    *columns, metadata, sheet_keys = row
    source, origin_digest = columns[2], columns[6]
    file, row_number = split_source(source)
    has_id = row_number is None and origin_digest != compute_integer_digest(source, "")
    parsed = orjson.loads(metadata), tuple(orjson.loads(sheet_keys or "[]"))
    values: list[Any] = [*columns, *parsed, file, row_number, has_id]
    return StoredDocument(*values)
