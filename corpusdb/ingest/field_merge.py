"""Combines an incoming document's date, title and metadata with those of its stored version."""

from dataclasses import replace
from typing import NamedTuple

from corpusdb.ingest.stored_documents import StoredDocument
from corpusdb.readers.document import TITLE_KEY, DateOrigin, Document

# A date replaces one of the same or a lower precedence.
_DATE_PRECEDENCE: dict[DateOrigin | None, int] = {"name": 0, "option": 1, "field": 2, "sheet": 3}


class MergedFields(NamedTuple):
    document: Document  # the incoming one with the merged fields; its date is empty if invalid
    changed_keys: list[str]  # the stored fields that get another value, including date and title
    has_retained: bool  # whether a stored value is kept although the input lacks or contradicts it
    is_set_by_sheet: bool  # whether the incoming document's sheet row gives every changed value


def merge_fields(
    incoming: Document, stored: StoredDocument, *, exact: bool, keep_date: bool
) -> MergedFields:
    """Only a sheet overrides what a sheet set, and an absent value erases nothing.

    With `exact`, absent values are erased, but a sheet's only if the document has a sheet row.
    With `keep_date`, the stored date stays.
    """
    if exact and incoming.has_sheet_row:
        date, date_origin, sheet_keys = incoming.date, incoming.date_origin, set[str]()
    else:
        date, date_origin = _merge_date(incoming, stored, exact)
        sheet_keys = set(stored.sheet_keys)
    if keep_date and date != stored.date:
        date, date_origin = stored.date, stored.date_origin or "option"
    old, new = _list_fields(stored), _list_fields(incoming)
    if stored.date_origin is None and not (exact and incoming.has_sheet_row):
        sheet_keys = old.keys() - new.keys()
    fields = ({} if exact else old) | new
    fields |= {key: old[key] for key in sheet_keys.difference(incoming.sheet_keys) if key in old}
    changed_keys = [key for key in old if fields.get(key) != old[key]]
    is_set_by_sheet = set(changed_keys).issubset(incoming.sheet_keys)
    if date != stored.date:
        changed_keys.insert(0, "date")
        is_set_by_sheet &= date_origin == "sheet"
    document = replace(
        incoming,
        date=date,
        date_origin=date_origin,
        title=str(fields[TITLE_KEY]) if TITLE_KEY in fields else None,
        metadata={key: value for key, value in fields.items() if key != TITLE_KEY},
        sheet_keys=tuple(sorted(sheet_keys.union(incoming.sheet_keys))),
    )
    changed_keys = ["title" if key == TITLE_KEY else key for key in changed_keys]
    has_retained = (date, fields) != (incoming.date, new)
    return MergedFields(document, changed_keys, has_retained, is_set_by_sheet)


def _merge_date(incoming: Document, stored: StoredDocument, exact: bool) -> tuple[str, DateOrigin]:
    if stored.date_origin is None:
        # A file's name gives the same date every time, so another stored one was set explicitly.
        if incoming.date_origin == "name" and incoming.date != stored.date:
            return stored.date, "sheet"
    elif _DATE_PRECEDENCE[incoming.date_origin] < _DATE_PRECEDENCE[stored.date_origin]:
        is_malformed = not incoming.date and stored.date_origin == "field"
        if stored.date_origin == "sheet" or not (is_malformed or (exact and incoming.date)):
            return stored.date, stored.date_origin
    return incoming.date, incoming.date_origin


def _list_fields(document: Document | StoredDocument) -> dict[str, object]:
    return document.metadata | ({} if document.title is None else {TITLE_KEY: document.title})
