"""Decides the action for each deferred document."""

from collections.abc import Sequence
from dataclasses import replace

from corpusdb.ingest import absent_documents
from corpusdb.ingest.decision import Action, Decision, Reconciliation
from corpusdb.ingest.entry import Entry
from corpusdb.ingest.field_merge import MergedFields, merge_fields
from corpusdb.ingest.match_rules import match_documents
from corpusdb.ingest.matching import Matching
from corpusdb.ingest.name_assignment import choose_name, resolve_name_conflicts
from corpusdb.ingest.source_index import IngestContext
from corpusdb.ingest.stored_documents import DocumentLookup, StoredDocument
from corpusdb.store.schema import DAMAGED
from corpusdb.store.sources import is_dataframe

_REPLACE_HINT = "Use --replace to keep the new text, or --prefix to keep both."


def reconcile_documents(
    lookup: DocumentLookup, entries: Sequence[Entry], context: IngestContext
) -> Reconciliation:
    """Decide on `entries` once all input has been read. Changes neither them nor the database."""
    matching = Matching(lookup, entries, context)
    match_documents(matching)
    absent_rows = absent_documents.find_absent_rows(matching)
    edited_files = absent_documents.find_edited_files(matching, absent_rows)
    policy = _DecisionPolicy(matching, edited_files)
    result = Reconciliation([policy.decide_action(*pair) for pair in matching.iter_pairs()])
    absent_documents.handle_absent_documents(matching, absent_rows, result)
    resolve_name_conflicts(matching, result)
    return result


class _DecisionPolicy:
    def __init__(self, matching: Matching, edited_files: set[str]) -> None:
        self._matching, self._edited_files = matching, edited_files
        self._sources, self._replace = matching.sources, matching.context.replace
        # If --date dates new documents, it is not meant as a correction of the stored ones.
        new_documents = (entry.document for entry, stored in matching.iter_pairs() if not stored)
        self._keeps_dates = not self._replace and (
            self._sources.has_new_option_date
            or any(document.date_origin == "option" for document in new_documents)
        )

    def decide_action(self, entry: Entry, stored: StoredDocument | None) -> Decision:
        if stored is None:
            failure = entry.date_failure
            if not failure and entry.file in self._edited_files:
                failure = entry.build_failure(
                    "this text is new, while another one stored from this source is gone, so it "
                    f"may be an edited version of that one. {_REPLACE_HINT}"
                )
            return Decision("refuse" if failure else "add", entry, failure=failure)
        has_option_date = entry.document.date_origin == "option"
        keeps_date = self._keeps_dates and has_option_date and stored.file == entry.file
        merged = merge_fields(entry.document, stored, exact=self._replace, keep_date=keeps_date)
        if not merged.document.date:
            return Decision("refuse", entry, stored, entry.date_failure)
        if not self._replace and (cause := self._find_conflict(entry, stored, merged)):
            return Decision("refuse", entry, stored, entry.build_failure(cause))
        return self._build_update(entry, stored, merged)

    def _build_update(self, entry: Entry, stored: StoredDocument, merged: MergedFields) -> Decision:
        document = merged.document
        updated = replace(entry, document=document)
        action: Action = "keep"
        if entry.text_digest != stored.text_digest or stored.defect:
            action = "replace"
        elif updated.compute_digest(stored.name) != stored.digest:
            action = "correct"
        document.name = stored.name
        if self._has_moved(entry, stored):
            document.name = choose_name(entry, stored, self._matching.context)
        elif action == "keep" or not self._replace:
            document.source, updated.file = stored.source, stored.file
            updated.origin_digest = stored.origin_digest
        if action == "keep" and (document.name, document.source) != (stored.name, stored.source):
            action = "move"
        return Decision(action, updated, stored, has_retained=merged.has_retained)

    def _find_conflict(
        self, entry: Entry, stored: StoredDocument, merged: MergedFields
    ) -> str | None:
        """The reason why the change needs --replace, if it does."""
        # The damage may be in the digest itself.
        is_restored = stored.defect == DAMAGED and stored.file == entry.file
        if not (is_restored or stored.has_text(entry.text_digest)):
            return (
                f"{stored.name!r} is already stored with another text, from {stored.source}. "
                + _REPLACE_HINT
            )
        if not merged.changed_keys:
            return None
        change = f"another {merged.changed_keys[0]}"
        if merged.document.date != stored.date:
            change = f"the date {stored.date}, not {merged.document.date}"
        if stored.date_origin is None and not merged.is_set_by_sheet:
            return (
                f"{stored.name!r} is already stored with {change}, which a metadata sheet may have "
                "set. Give that sheet again, or use --replace to take the new value."
            )
        if stored.file == entry.file or self._are_related_dataframes(entry, stored):
            return None
        if self._has_moved(entry, stored) and merged.is_set_by_sheet:
            return None
        return (
            f"this text is already stored as {stored.name!r}, from {stored.source}, with {change}. "
            "Use --replace to take the new value, or --prefix to keep both."
        )

    def _are_related_dataframes(self, entry: Entry, stored: StoredDocument) -> bool:
        """Whether the entry is from an edited version of the stored document's DataFrame."""
        if not (is_dataframe(entry.file) and is_dataframe(stored.file)):
            return False
        is_whole = entry.has_id or self._matching.successors.get(stored.file) == entry.file
        return is_whole and (stored.file, True) in self._matching.related_tables.get(entry.file, ())

    def _has_moved(self, entry: Entry, stored: StoredDocument) -> bool:
        """Whether the stored document is to take the entry's file and row number."""
        if entry.file in self._edited_files:
            return False
        if stored.has_id and not entry.has_id and not self._replace and stored.file == entry.file:
            return False
        if is_dataframe(stored.file) and is_dataframe(entry.file):
            return self._matching.get_current_file(stored) == entry.file and not stored.has_id
        return stored.file in self._sources.read_counts or self._sources.is_missing(stored.file)
