"""Reads back what a rebuild starts from: each document's text and, if given, its annotations.

Unlike other readers, this accepts damaged rows and those of format 0001.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
import zstandard

from corpusdb.arrays import Integers
from corpusdb.query.selection import Selection
from corpusdb.stemming.configuration import GIVEN_METHOD
from corpusdb.store import bulk, packing
from corpusdb.store.checksums import compute_checksums
from corpusdb.store.digests import compute_text_digest
from corpusdb.store.schema import document_records as records
from corpusdb.store.schema import passages, segments
from corpusdb.store.tags import read_tags
from corpusdb.text.tags import Annotation
from corpusdb.text.tokenizer import compute_character_offsets

# The word rules of format 0001, which stored only words, and marks at plain byte offsets.
WORDS_ONLY_VERSION = 1


class StoredText(NamedTuple):
    text: bytes
    annotations: list[Annotation]
    values: Integers  # the intact tokens, packed
    is_damaged: bool  # something was lost that only the source file has


class _Part(NamedTuple):
    """A segment and its passage; whatever is damaged is None."""

    values: Integers | None = None
    text: bytes | None = None
    marks: bytes | None = None


class TextRecovery:
    """Holds the corpus's vocabulary, so that `read_texts` works after its forms are deleted."""

    def __init__(self, selection: Selection) -> None:
        self._connection, corpus = selection.connection, selection.corpus
        self.forms = selection.all_forms
        self.is_words_only = corpus.word_rules_version == WORDS_ONLY_VERSION
        self._is_given = corpus.stemmer == GIVEN_METHOD
        self._joins_hyphens = self.is_words_only and corpus.language.code != "tr"
        self._form_rows = np.append(self.forms.map_ids(np.arange(len(self.forms.ids))), -1)
        self._spellings, self._stems = map(selection.get_attribute, ("form", "stem"))
        self._tags = read_tags(self._connection, np.unique(self.forms.tag_ids))

    def read_texts(self, document_ids: Integers) -> Iterator[StoredText]:
        parts: dict[int, dict[int, _Part]] = defaultdict(lambda: defaultdict(_Part))
        for (document_id, position, blob), is_intact in self._read_rows(segments, document_ids):
            values = np.frombuffer(blob, "<i4") if is_intact and len(blob) % 4 == 0 else None
            is_intact = values is not None and bool((self._find_rows(values) >= 0).all())
            parts[document_id][position] = _Part(values if is_intact else None)
        decompressor = zstandard.ZstdDecompressor()
        unverified: dict[tuple[int, int], bytes] = {}
        for (document_id, position, marks, frame, _), is_intact in self._read_rows(
            passages, document_ids
        ):
            try:
                text = decompressor.decompress(frame) if frame else b""
            except zstandard.ZstdError, MemoryError:
                text, is_intact = b"", False
            unverified[document_id, position] = text
            part = parts[document_id][position]
            parts[document_id][position] = _Part(part.values, text, marks) if is_intact else part
        query = sa.select(*records.c["id", "text_digest"])
        query = query.where(bulk.build_in_clause(records.c.id, document_ids))
        for document_id, digest in bulk.fetch_tuples(self._connection, query.order_by("id")):
            positions = sorted(parts[document_id])
            texts = [unverified.get((document_id, position), b"") for position in positions]
            is_whole = digest.startswith(compute_text_digest(b"".join(texts)))
            ordered = [parts[document_id][position] for position in positions]
            if is_whole:
                ordered = [
                    part._replace(text=text) for part, text in zip(ordered, texts, strict=True)
                ]
            yield self._join_parts(ordered, is_whole)

    def _read_rows(self, table: sa.Table, ids: Integers) -> Iterator[tuple[Sequence[Any], bool]]:
        """Yield each row, without its checksum, and whether its blobs may be trusted."""
        query = table.select().where(bulk.build_in_clause(table.c.document_id, ids))
        for document_id, position, *values, checksum in bulk.fetch_blob_rows(
            self._connection, query
        ):
            blobs = list(map(_restore_blob, values))
            is_intact = self.is_words_only or [checksum] == compute_checksums(*zip(blobs))
            yield (document_id, position, *blobs), is_intact

    def _find_rows(self, values: Integers) -> Integers:
        """Return the index in `forms` of each of the packed `values`, or -1."""
        return self._form_rows.take(packing.decode_form_ids(values), mode="clip")

    def _join_parts(self, parts: list[_Part], is_whole: bool) -> StoredText:
        texts, annotations, offset = [], list[Annotation](), 0
        for part in parts:
            text, spans = self._recover_part(part)
            is_whole &= spans is not None or not self._is_given
            if self._is_given and spans is not None and part.values is not None:
                annotations += self._build_annotations(part.values, spans + offset)
            texts.append(text)
            offset += len(text)
        whole = "".join(texts)
        if self._joins_hyphens:
            annotations = _join_hyphenated(annotations, whole)
        values = [np.zeros(0, np.int32), *(p.values for p in parts if p.values is not None)]
        return StoredText(whole.encode(), annotations, np.concatenate(values), not is_whole)

    def _recover_part(self, part: _Part) -> tuple[str, Integers | None]:
        """Return the text, and the tokens' character spans if they are needed and known."""
        if part.text is None and part.values is not None:
            indexes = self._spellings.indexes[self._find_rows(part.values)]
            spellings: list[str] = self._spellings.texts.take(indexes).to_pylist()
            lengths = np.array(list(map(len, spellings)), np.int64)
            ends = np.cumsum(lengths + 1)
            return " " + " ".join([*spellings, ""]), np.column_stack([ends - lengths, ends])
        text = (part.text or b"").decode(errors="replace").replace("\0", " ")
        if not self._is_given or part.values is None or part.marks is None:
            return text, None
        bits = np.flatnonzero(np.unpackbits(np.frombuffer(part.marks, np.uint8), bitorder="little"))
        if len(bits) != 2 * len(part.values):
            return text, None
        offsets = bits.reshape(-1, 2) - np.arange(len(part.values))[:, None] * (
            not self.is_words_only
        )
        return text, compute_character_offsets(text.encode()).take(offsets, mode="clip")

    def _build_annotations(self, values: Integers, spans: Integers) -> Iterator[Annotation]:
        rows = self._find_rows(values)
        stems = self._stems.texts.take(self._stems.indexes[rows]).to_pylist()
        columns = *spans.T, self.forms.analysed[rows], self.forms.tag_ids[rows], values & 1
        for stem, start, end, is_analysed, tag_id, is_first in zip(
            stems, *(column.tolist() for column in columns), strict=True
        ):
            if is_analysed or not self.is_words_only:
                starts_sentence = None if self.is_words_only else bool(is_first)
                lemma = stem if is_analysed else None
                yield Annotation(start, end, lemma, self._tags[tag_id], starts_sentence)


def _restore_blob(value: object) -> bytes:
    """SQLite lets a damaged blob have any type; as text, it may still have all its bytes."""
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    return value if isinstance(value, bytes) else b""


def _join_hyphenated(annotations: list[Annotation], text: str) -> list[Annotation]:
    """Format 0001 stored `by-laws` as two words, with a part of the lemma each."""
    joined = annotations[:1]
    for annotation in annotations[1:]:
        if text[(last := joined[-1]).end : annotation.start] == "-":
            joined[-1] = last._replace(end=annotation.end, lemma=f"{last.lemma}-{annotation.lemma}")
        else:
            joined.append(annotation)
    return joined
