"""Classifies incoming documents as certainly new, certainly unchanged, or neither.

The first two kinds stream through the ingest. Whether any other document is a moved, edited or
independent one depends on the rest of the input, so it is deferred until all has been read.
"""

from collections.abc import Sequence
from typing import Literal

import sqlalchemy as sa

from corpusdb.ingest.entry import Entry
from corpusdb.ingest.source_index import IngestContext
from corpusdb.ingest.stored_documents import DocumentLookup, encode_sheet_keys
from corpusdb.store.corpora import CorpusRecord

type Verdict = Literal["add", "keep", "defer"]

# A renamed table without ids is recognised by its rows, and the first ones may have been edited.
_PROBED_ROW_COUNT = 100


class Triage:
    def __init__(self, context: IngestContext) -> None:
        self._sources, self._claimed_ids = context.sources, context.claimed_ids
        # Per incoming file, whether it may be another version of a stored one.
        self._is_known: dict[str, bool] = {}

    def classify_entries(
        self, connection: sa.Connection, corpus: CorpusRecord | None, entries: Sequence[Entry]
    ) -> list[Verdict]:
        """Call for each file's entries in order; `corpus` is None if nothing can conflict."""
        if corpus is None:
            return ["add"] * len(entries)
        lookup = DocumentLookup(connection, corpus.id)
        rows = lookup.find_by_name([entry.document.name for entry in entries])
        unchanged_names = set()
        for entry in entries:
            document = entry.document
            if (row := rows.get(document.name)) and row[2:] == (
                document.source,
                entry.text_digest,
                entry.compute_digest(document.name),
                document.date_origin,
                encode_sheet_keys(document),
                None,
            ):
                unchanged_names.add(document.name)
                self._claimed_ids.add(row.id)
        others = [entry for entry in entries if entry.document.name not in unchanged_names]
        stored_texts = self._find_stored_texts(lookup, others) if others else set()

        def classify_entry(entry: Entry) -> Verdict:
            if entry.document.name in unchanged_names:
                return "keep"
            is_probed = entry.row_number is not None and entry.row_number <= _PROBED_ROW_COUNT
            is_stored = entry.text_digest in stored_texts or entry.document.name in rows
            return "defer" if is_stored or is_probed or self._is_known[entry.file] else "add"

        verdicts = list(map(classify_entry, entries))
        self._sources.has_new_option_date |= any(
            verdict == "add" and entry.document.date_origin == "option"
            for entry, verdict in zip(entries, verdicts, strict=True)
        )
        return verdicts

    def _find_stored_texts(self, lookup: DocumentLookup, entries: Sequence[Entry]) -> set[bytes]:
        """The text digests of `entries` that are stored; also updates `_is_known`."""
        if new_files := {entry.file for entry in entries if entry.file not in self._is_known}:
            stored_files = lookup.find_stored_files(new_files)
            for file in new_files:
                is_known = file in stored_files or self._sources.has_missing_file_named_like(file)
                self._is_known[file] = is_known
        digests = [entry.text_digest for entry in entries]
        stored = list(lookup.find_files_by_text(digests, self._claimed_ids))
        moved_texts = {hit.text_digest for hit in stored if self._sources.may_be_missing(hit.file)}
        for entry in entries:
            if entry.text_digest in moved_texts:
                self._is_known[entry.file] = True
        return {hit.text_digest for hit in stored}
