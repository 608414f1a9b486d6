"""Pairs deferred documents with the stored documents of which they are another version.

Equal text alone does not make two documents one: the stored document's file must also be missing,
or have been read again without it. docs/formats.md states the rules.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from operator import attrgetter

from corpusdb.ingest.entry import Entry
from corpusdb.ingest.matching import Matching
from corpusdb.ingest.source_index import get_file_name, normalise_separators
from corpusdb.ingest.stored_documents import StoredDocument
from corpusdb.ingest.successors import find_successors
from corpusdb.ingest.table_similarity import have_conflicting_fields
from corpusdb.readers.document import Document
from corpusdb.store.digests import compute_digest, compute_integer_digest
from corpusdb.store.sources import is_dataframe

# Replaces, in a key, the file of a document that may have moved to any incoming file.
_ANY_FILE = ""

type _GetKey = Callable[[Document | StoredDocument], Hashable]
type _ListFiles = Callable[[Entry], list[str]]
type _GetFile = Callable[[StoredDocument], str | None]


def match_documents(matching: Matching) -> None:
    """Apply the rules in order of evidence. Each pairs only what the earlier ones have left."""
    _match_by_origin(matching, attrgetter("name", "date"))
    _match_by_origin(matching, _get_fields)
    if matching.context.replace:  # renumbered rows must not inherit each other's sheet values
        _match_attributes(matching, "file", "has_id", "text_digest", where=_is_file_row_with_id)
    _match_attributes(matching, "name", where=attrgetter("has_id"))
    _match_attributes(matching, "origin_digest", where=attrgetter("has_id"))
    # Equal texts: within one file, then in files that they may have moved from.
    _match_by_content(matching, lambda entry: [entry.file], attrgetter("file"))
    _match_by_content(
        matching, partial(_list_former_files, matching), partial(_get_former_file, matching)
    )
    _match_redated_tables(matching)
    find_successors(matching)
    # Documents whose date differs, then those whose text differs.
    _match_by_row_number(matching, compare_texts=True)
    _match_attributes(matching, "name", "text_digest")
    _match_redated_files(matching)
    _match_by_row_number(matching, compare_texts=False)
    _match_attributes(matching, "name")


def _match_attributes(
    matching: Matching, *attributes: str, where: Callable[[Entry], bool] | None = None
) -> None:
    """Equal `attributes`, for the entries that satisfy `where`."""
    get_key = attrgetter(*attributes)

    def list_keys(entry: Entry) -> Iterator[Hashable]:
        if where is None or where(entry):
            yield get_key(entry)

    matching.match_keys(list_keys, get_key)


def _match_by_origin(matching: Matching, get_key: _GetKey) -> None:
    """The same file, row, text and `get_key`, under any prefix."""
    matching.match_keys(
        lambda entry: [(entry.origin_digest, entry.text_digest, get_key(entry.document))],
        lambda stored: (stored.origin_digest, stored.text_digest, get_key(stored)),
        is_exempt=lambda _: True,
    )


def _match_by_content(matching: Matching, list_files: _ListFiles, get_file: _GetFile) -> None:
    """Equal texts, where `get_file(stored)` is in `list_files(entry)`; the most similar first."""
    rekeyed_files = _find_rekeyed_files(matching, list_files, get_file)

    def match_level(
        get_key: _GetKey, *, allow_unprefixed: bool = False, explicit_dates_only: bool = False
    ) -> None:
        def list_keys(entry: Entry) -> Iterator[Hashable]:
            # Two different ids are two documents, unless the whole table has new ids.
            keeps_ids = entry.has_id and entry.file not in rekeyed_files
            content = entry.text_digest, get_key(entry.document)
            for file in list_files(entry):
                yield file, False, content
                if not keeps_ids:
                    yield file, True, content

        def get_stored_key(stored: StoredDocument) -> Hashable:
            if explicit_dates_only and stored.date_origin in ("field", "name"):
                return None
            return get_file(stored), stored.has_id, (stored.text_digest, get_key(stored))

        matching.match_keys(list_keys, get_stored_key, _lacks_prefix if allow_unprefixed else None)

    # What was stored before a refusal must not be stored again under a prefix.
    match_level(_get_location_and_fields, allow_unprefixed=True)
    match_level(_get_fields, allow_unprefixed=True)
    match_level(attrgetter("date"))
    # A date from a sheet or from --date need not be given again.
    match_level(_get_location, explicit_dates_only=True)
    match_level(lambda _: None, explicit_dates_only=True)


def _find_rekeyed_files(matching: Matching, list_files: _ListFiles, get_file: _GetFile) -> set[str]:
    """The incoming files in which several rows, and over half, are stored under other ids."""
    stored_rows = {
        (get_file(stored), stored.text_digest, stored.date): stored
        for stored in matching.unmatched.values()
        if _is_file_row_with_id(stored)
    }

    def is_stored(entry: Entry) -> bool:
        keys = ((file, entry.text_digest, entry.document.date) for file in list_files(entry))
        rows = filter(None, map(stored_rows.get, keys))
        return any(not have_conflicting_fields(entry.document, stored) for stored in rows)

    counts = Counter(
        entry.file for entry, match in matching.iter_pairs() if match is None and is_stored(entry)
    )
    read_counts = matching.sources.read_counts
    return {file for file, count in counts.items() if count > 1 and 2 * count > read_counts[file]}


def _match_redated_tables(matching: Matching) -> None:
    """Equal texts of related tables under other dates, unless both rows have ids."""

    def list_keys(entry: Entry) -> Iterator[Hashable]:
        for table in matching.related_tables.get(entry.file, ()):
            yield table.file, False, entry.text_digest
            if not entry.has_id:
                yield table.file, True, entry.text_digest

    matching.match_keys(list_keys, attrgetter("file", "has_id", "text_digest"))


def _match_redated_files(matching: Matching) -> None:
    """A missing file's text under another date: either a rename or a new document."""

    def list_keys(entry: Entry) -> Iterator[Hashable]:
        if not entry.has_id:
            for file in _list_former_files(matching, entry):
                yield file, entry.row_number, entry.text_digest

    def get_key(stored: StoredDocument) -> Hashable:
        if stored.has_id or not matching.sources.is_missing(stored.file):
            return None
        return _get_former_file(matching, stored), stored.row_number, stored.text_digest

    matching.match_keys(list_keys, get_key)


def _match_by_row_number(matching: Matching, *, compare_texts: bool) -> None:
    """A stored document without an id, at the same row of its file or of that file's successor."""

    def list_keys(entry: Entry) -> Iterator[Hashable]:
        if compare_texts or not entry.has_id:
            yield entry.file, entry.row_number, compare_texts and entry.text_digest

    def get_key(stored: StoredDocument) -> Hashable:
        file = None if stored.has_id else matching.get_current_file(stored)
        return file, stored.row_number, compare_texts and stored.text_digest

    matching.match_keys(list_keys, get_key)


def _list_former_files(matching: Matching, entry: Entry) -> list[str]:
    return [*(table.file for table in matching.related_tables.get(entry.file, ())), _ANY_FILE]


def _get_former_file(matching: Matching, stored: StoredDocument) -> str | None:
    """None if the document is still in its file, as far as this ingest can tell."""
    if is_dataframe(stored.file):
        return stored.file
    if matching.sources.is_missing(stored.file):
        return _ANY_FILE if matching.loaded_counts[stored.file] == 1 else stored.file
    return _ANY_FILE if matching.sources.is_complete(stored.file) else None


def _is_file_row_with_id(document: Entry | StoredDocument) -> bool:
    return document.has_id and not is_dataframe(document.file)


def _lacks_prefix(stored: StoredDocument) -> bool:
    if stored.has_id:
        return stored.origin_digest == compute_integer_digest(stored.source, stored.name)
    return normalise_separators(stored.source).endswith(stored.name)


def _get_fields(document: Document | StoredDocument) -> Hashable:
    return (
        document.date,
        document.title,
        compute_digest(document.metadata) if document.metadata else None,
    )


def _get_location(document: Document | StoredDocument) -> Hashable:
    """The file's name and the row number, which survive the renaming of a directory."""
    return get_file_name(document.source)


def _get_location_and_fields(document: Document | StoredDocument) -> Hashable:
    return _get_location(document), _get_fields(document)
