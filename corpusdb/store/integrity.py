"""Checks file integrity, references and invariants of stored rows."""

from collections.abc import Iterator

import sqlalchemy as sa

from corpusdb.store.backends import get_backend
from corpusdb.store.counts import COUNT_TABLES, SIZE_TABLES
from corpusdb.store.schema import (
    blocks,
    corpora,
    forms,
    passages,
    postings,
    run_records,
    segments,
    suffix_counts,
    tags,
    terms,
    token_rows,
)
from corpusdb.store.schema import document_records as records
from corpusdb.store.tables import complete_metadata
from corpusdb.store.tokens import has_token_index, update_tokens_view

FILE_RELATION = "the file"
_REFERENCES = {"corpus_id": corpora, "document_id": records, "run_id": run_records}
_DERIVED_ROW_OWNERS = [
    *((table.c.document_id, records) for table in (segments, passages, token_rows)),
    *(
        (table.c.corpus_id, corpora)
        for table in (*COUNT_TABLES.values(), *SIZE_TABLES.values(), suffix_counts, blocks)
    ),
    (postings.c.block, blocks),
]
_UNUSED_IDS = {
    terms: sa.select(terms.c.id).except_(sa.select(forms.c.word_id), sa.select(forms.c.stem_id)),
    tags: sa.select(tags.c.id).except_(sa.select(forms.c.tag_id)),
}


def check_integrity(connection: sa.Connection) -> Iterator[tuple[str, str]]:
    """Yield the relation and a description for each inconsistency."""
    for message in get_backend(connection).list_file_errors(connection):
        yield FILE_RELATION, message
    yield from _check_references(connection)
    if count := _count_rows(connection, _UNUSED_IDS[terms]):
        yield "terms", f"{count:,} terms are neither a word nor a stem"
    if count := _count_rows(connection, _UNUSED_IDS[tags]):
        yield "tags", f"{count:,} tags belong to no form"
    year = sa.cast(sa.func.substr(records.c.date, 1, 4), sa.Integer)
    if count := _count_rows(connection, sa.select(records.c.id).where(year != records.c.year)):
        yield "documents", f"{count:,} documents are counted in another year than their date's"
    if not has_token_index(connection) and connection.execute(token_rows.select().limit(1)).first():
        yield "token_rows", "there are rows, although `index` is off"


def delete_unreferenced(connection: sa.Connection) -> None:
    """Delete the derived rows that nothing refers to, or whose owner does not exist."""
    for column, parent in _DERIVED_ROW_OWNERS:
        orphans = sa.select(column).except_(sa.select(parent.c.id)).subquery()
        connection.execute(column.table.delete().where(column.in_(orphans.select())))
    for table, unused_ids in _UNUSED_IDS.items():
        connection.execute(table.delete().where(table.c.id.in_(unused_ids)))
    if not has_token_index(connection):
        connection.execute(token_rows.delete())
    update_tokens_view(connection)


def prepare_recovery(connection: sa.Connection, corpus_id: int) -> None:
    """Cast the corpus's text digests to blobs; delete its forms that lost a term or tag."""
    digest = sa.cast(records.c.text_digest, sa.LargeBinary)
    update = records.update().filter_by(corpus_id=corpus_id).values(text_digest=digest)
    connection.execute(update.where(records.c.text_digest != digest))
    is_complete = (forms.c.tag_id == 0) | sa.exists().where(tags.c.id == forms.c.tag_id)
    for column in forms.c["word_id", "stem_id"]:
        is_complete &= sa.exists().where(terms.c.id == column)
    connection.execute(forms.delete().filter_by(corpus_id=corpus_id).where(~is_complete))


def _check_references(connection: sa.Connection) -> Iterator[tuple[str, str]]:
    """Report dangling references in bulk, since the large tables have no foreign keys."""
    references = [
        (table.c[name], parent.c.id)
        for table in complete_metadata().sorted_tables
        for name, parent in _REFERENCES.items()
        if name in table.c
    ]
    references += [(forms.c.word_id, terms.c.id), (forms.c.stem_id, terms.c.id)]
    for column, target in [*references, (postings.c.block, blocks.c.id)]:
        if count := _count_rows(connection, sa.select(column).except_(sa.select(target))):
            yield column.table.name, f"{count:,} values of {column.name} refer to nothing"
    tag_ids = sa.select(forms.c.tag_id).where(forms.c.tag_id != 0)
    if count := _count_rows(connection, tag_ids.except_(sa.select(tags.c.id))):
        yield "forms", f"{count:,} values of tag_id refer to nothing"


def _count_rows(connection: sa.Connection, query: sa.SelectBase) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(query.subquery())) or 0
