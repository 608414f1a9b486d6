"""Finds the missing tables and earlier DataFrames of which an incoming table is a version."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from corpusdb.ingest.entry import Entry
from corpusdb.ingest.source_index import get_file_name
from corpusdb.ingest.stored_documents import StoredDocument
from corpusdb.readers.document import Document
from corpusdb.store.sources import is_dataframe

# A text that occurs in more tables is boilerplate, and makes none of them a candidate.
_MAX_CANDIDATE_COUNT = 20
# Fewer texts may well recur together under other dates.
_MIN_REDATED_TEXT_COUNT = 3


class RelatedTable(NamedTuple):
    file: str
    # False if nearly every date differs, so that the two may be independent after all.
    has_same_dates: bool


def have_conflicting_fields(incoming: Document, stored: StoredDocument) -> bool:
    """Whether a title or metadata key has different values in the two, other than by a sheet."""
    keys = (incoming.metadata.keys() & stored.metadata.keys()).difference(
        incoming.sheet_keys, stored.sheet_keys
    )
    titles = {incoming.title, stored.title} - {None}
    has_sheet_fields = bool(incoming.sheet_keys or stored.sheet_keys)
    return (len(titles) > 1 and not has_sheet_fields) or any(
        incoming.metadata[key] != stored.metadata[key] for key in keys
    )


def is_majority(shared_count: int, size: int, other_size: int) -> bool:
    """Whether the shared rows are over half of one table, or half of both."""
    return 2 * shared_count > size or 2 * shared_count >= max(size, other_size)


def find_related_tables(
    entries: Sequence[Entry],
    read_counts: Mapping[str, int],
    stored_tables: Mapping[str, Sequence[StoredDocument]],
) -> dict[str, list[RelatedTable]]:
    """Per incoming file, those of `stored_tables` that share most rows with it, best first."""
    files_by_text, files_by_name = defaultdict(set), defaultdict(list)
    for file, documents in stored_tables.items():
        files_by_name[get_file_name(file)].append(file)
        for stored in documents:
            files_by_text[stored.text_digest].add(file)
    entries_by_file = defaultdict(list)
    for entry in entries:
        if entry.text_digest in files_by_text:
            entries_by_file[entry.file].append(entry)
    related = {}
    for file, file_entries in entries_by_file.items():
        digests = {entry.text_digest for entry in file_entries}
        file_sets = (files_by_text[digest] for digest in digests)
        small_sets = (files for files in file_sets if len(files) <= _MAX_CANDIDATE_COUNT)
        candidates = set[str]().union(*small_sets)
        if not candidates:
            candidates = set(_list_nearest_paths(file, files_by_name[get_file_name(file)]))
        scored = []
        for other in sorted(candidates):
            count, has_same_dates = _count_shared_rows(
                file_entries, stored_tables[other], read_counts[file]
            )
            if is_majority(count, *sorted([len(stored_tables[other]), read_counts[file]])):
                scored.append((-count, RelatedTable(other, has_same_dates)))
        related[file] = [table for _, table in sorted(scored)]
    return related


def _count_shared_rows(
    entries: Sequence[Entry], documents: Sequence[StoredDocument], row_count: int
) -> tuple[int, bool]:
    """The number of rows in common, and whether dates or ids are part of that evidence."""
    by_text = _count_pairs(entries, documents, use_dates=False)
    if not is_dataframe(documents[0].file):
        is_enough = by_text >= min(_MIN_REDATED_TEXT_COUNT, len(documents))
        return by_text if is_enough else _count_pairs(entries, documents, use_dates=True), True
    # No DataFrame is known to have moved, so equal texts alone are weak evidence.
    named_texts = {(stored.name, stored.text_digest) for stored in documents}
    by_id = sum((entry.name, entry.text_digest) in named_texts for entry in entries)
    count = max(by_id, _count_pairs(entries, documents, use_dates=True))
    is_redated = (
        2 * count < by_text == row_count == len(documents)
        and len({entry.text_digest for entry in entries}) >= _MIN_REDATED_TEXT_COUNT
    )
    return (by_text, False) if is_redated else (count, True)


def _count_pairs(
    entries: Sequence[Entry], documents: Sequence[StoredDocument], *, use_dates: bool
) -> int:
    groups: dict[Hashable, list[StoredDocument]] = defaultdict(list)
    for stored in reversed(documents):
        groups[stored.text_digest, use_dates and stored.date].append(stored)
    count = 0
    for entry in entries:
        if group := groups.get((entry.text_digest, use_dates and entry.document.date)):
            count += not have_conflicting_fields(entry.document, group.pop())
    return count


def _list_nearest_paths(file: str, others: Iterable[str]) -> list[str]:
    """Those of `others` that share the most trailing components with `file`."""
    parts = PurePath(file).parts[::-1]

    def count_shared_parts(other: str) -> int:
        equalities = map(str.__eq__, parts, PurePath(other).parts[::-1], strict=False)
        return sum(takewhile(bool, equalities))

    return heapq.nlargest(_MAX_CANDIDATE_COUNT, others, key=count_shared_parts)
