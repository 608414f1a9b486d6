"""Chooses the names of moved documents, and keeps names unique."""

from corpusdb.ingest.decision import Decision, Reconciliation
from corpusdb.ingest.entry import Entry
from corpusdb.ingest.matching import Matching
from corpusdb.ingest.source_index import IngestContext, normalise_separators
from corpusdb.ingest.stored_documents import StoredDocument
from corpusdb.store.sources import split_source


def choose_name(entry: Entry, stored: StoredDocument, context: IngestContext) -> str:
    """A move renames a document; another path to the same file, or another prefix, does not."""
    keeps_id = stored.has_id and not entry.has_id and not context.replace
    if keeps_id or not context.is_in_scope(stored):
        return stored.name
    if stored.has_id:
        return stored.name if stored.origin_digest == entry.origin_digest else entry.name
    path, row_number = split_source(stored.name)
    is_same_file = stored.file == entry.file and bool(row_number) == bool(entry.row_number)
    if is_same_file and not entry.has_id:
        # A name is outdated if an earlier move was refused or its new name was in use.
        is_current = normalise_separators(entry.file).endswith(path.removeprefix(context.prefix))
        if is_current or not context.replace:
            return f"{path}#{entry.row_number}" if row_number else path
    return entry.name


def resolve_name_conflicts(matching: Matching, result: Reconciliation) -> None:
    """Cancel each renaming, and refuse each addition, whose name another document keeps."""
    if matching.context.replace:
        _release_added_names(matching, result)
    claims: dict[str, Decision] = {}
    blocked: list[Decision] = []
    for decision in result.decisions:
        name = decision.entry.name
        is_claim = not decision.failure and (not decision.stored or name != decision.stored.name)
        if is_claim and claims.setdefault(name, decision) is not decision:
            blocked.append(decision)
    freed_names = {stored.name for stored in result.removed}
    freed_names |= {decision.stored.name for decision in claims.values() if decision.stored}
    used_names = matching.lookup.find_by_name(list(claims)).keys() - freed_names
    blocked += [claims.pop(name) for name in used_names]
    while blocked:
        decision = blocked.pop()
        entry = decision.entry
        if decision.stored is None:
            cause = f"the name {entry.name!r} belongs to another stored document. Use --prefix."
            decision.action, decision.failure = "refuse", entry.build_failure(cause)
        else:
            entry.document.name = decision.stored.name
            if entry.name in claims:
                blocked.append(claims.pop(entry.name))


def _release_added_names(matching: Matching, result: Reconciliation) -> None:
    """Give a stored document its entry's name if a new document needs its present one."""
    added_names = {decision.entry.name for decision in result.decisions if decision.action == "add"}
    for entry, decision in zip(matching.entries, result.decisions, strict=True):
        if decision.stored and not decision.failure and decision.entry.name in added_names:
            decision.entry.document.name = entry.name
            if decision.action == "keep":
                decision.action = "move"
