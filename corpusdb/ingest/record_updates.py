"""Applies the part of a reconciliation that needs no tokenizing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from corpusdb.ingest.decision import Reconciliation
from corpusdb.ingest.entry import Entry
from corpusdb.ingest.removal import prune_forms, remove_documents
from corpusdb.ingest.stored_documents import StoredDocument, encode_sheet_keys
from corpusdb.store.corpora import CorpusRecord, mark_changed
from corpusdb.store.digests import DIGEST_BITS, compute_integer_digest
from corpusdb.store.schema import document_records as records
from corpusdb.store.schema import year_sizes
from corpusdb.store.sources import compute_file_digest
from corpusdb.store.vacuum import request_vacuum

_FIELD_NAMES = "date", "date_origin", "title", "metadata", "sheet_keys"
_UPDATE_BY_ID = records.update().where(records.c.id == sa.bindparam("document_id"))


def changes_records(result: Reconciliation) -> bool:
    return bool(result.removed or result.orphans or result.relocated or _list_updates(result))


def apply_reconciliation(
    connection: sa.Connection, corpus: CorpusRecord, result: Reconciliation
) -> None:
    """Remove, rename and correct documents, so that the names of those still to write are free."""
    if result.removed:
        ids = [stored.id for stored in result.removed]
        prune_forms(connection, corpus, remove_documents(connection, corpus, ids))
        request_vacuum(connection)
    _update_records(connection, corpus.id, _list_updates(result))
    _update_files(connection, result)
    mark_changed(connection, corpus.id)


def _list_updates(result: Reconciliation) -> list[tuple[StoredDocument, Entry]]:
    updates = []
    for decision in result.decisions:
        stored, entry = decision.stored, decision.entry
        if stored is None or decision.failure:
            continue
        if not decision.needs_tokenizing:
            if _is_changed(stored, entry):
                updates.append((stored, entry))
        elif (stored.name, stored.source) != (entry.name, entry.document.source):
            # It only moves now; a later transaction replaces it.
            fields = {name: getattr(stored, name) for name in _FIELD_NAMES}
            document = replace(entry.document, **fields)
            moved = replace(entry, document=document, text_digest=stored.text_digest)
            updates.append((stored, moved))
    return updates


def _is_changed(stored: StoredDocument, entry: Entry) -> bool:
    document = entry.document
    return (
        entry.compute_digest(document.name) != stored.digest
        or (document.source, entry.origin_digest) != (stored.source, stored.origin_digest)
        or (document.date_origin, document.sheet_keys) != (stored.date_origin, stored.sheet_keys)
    )


def _update_records(
    connection: sa.Connection, corpus_id: int, changes: Sequence[tuple[StoredDocument, Entry]]
) -> None:
    """Give each stored document the name, source and fields of its entry."""
    if not changes:
        return
    # Names may be swapped or shifted, and their uniqueness is checked row by row.
    renamed_ids = [stored.id for stored, entry in changes if stored.name != entry.name]
    if renamed_ids:
        temporary_names = [
            {"document_id": document_id, "name": f"\x01renaming {document_id}"}
            for document_id in renamed_ids
        ]
        connection.execute(_UPDATE_BY_ID, temporary_names)
    rows, digest_changes = [], Counter[int]()
    for stored, entry in changes:
        document, digest = entry.document, entry.compute_digest(entry.name)
        digest_changes[document.year] += digest - stored.digest
        row = {name: getattr(document, name) for name in ("name", "source", *_FIELD_NAMES)}
        row |= {
            "document_id": stored.id,
            "sheet_keys": encode_sheet_keys(document),
            "file_digest": compute_file_digest(entry.file),
            "origin_digest": entry.origin_digest,
            "digest": digest,
        }
        rows.append(row)
    connection.execute(_UPDATE_BY_ID, rows)
    modulus = 1 << DIGEST_BITS
    for year, change in digest_changes.items():
        total = year_sizes.c.digest + sa.literal(change % modulus, sa.BigInteger)
        update = year_sizes.update().filter_by(corpus_id=corpus_id, year=year)
        connection.execute(update.values(digest=total % sa.literal(modulus, sa.BigInteger)))


def _update_files(connection: sa.Connection, result: Reconciliation) -> None:
    """Record the moves that some documents did not follow, for a later ingest to act on."""
    if result.orphans:
        rows = [
            {"document_id": stored.id, "file_digest": compute_file_digest(file)}
            for stored, file in result.orphans
        ]
        connection.execute(_UPDATE_BY_ID, rows)
    for stored, file in result.relocated:
        source = file + stored.source.removeprefix(stored.file)
        origin_digest = compute_integer_digest(source, stored.name if stored.has_id else "")
        digests = {"origin_digest": origin_digest, "file_digest": compute_file_digest(file)}
        connection.execute(_UPDATE_BY_ID, {"document_id": stored.id, "source": source, **digests})
