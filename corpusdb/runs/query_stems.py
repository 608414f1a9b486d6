"""Marks a run as stale when one of its query words resolves to a different stem.

The stem depends on the whole corpus (see `resolve_stem`), not only on the years that the run read,
and SQL cannot compute it. So every transaction that changes a corpus updates the flag.
"""

from functools import cache

import sqlalchemy as sa

from corpusdb.store.connection import Store
from corpusdb.store.corpora import get_corpus
from corpusdb.store.schema import run_records


def update_query_stem_flags(store: Store, connection: sa.Connection, corpus_name: str) -> None:
    """Set `query_stems_changed` for each run of the corpus; call in a writing transaction."""
    corpus = get_corpus(connection, corpus_name)

    @cache
    def get_stem(word: str) -> str:
        # These import pandas, which would add 0.3 s to every ingest.
        from corpusdb.query.selection import Selection
        from corpusdb.query.terms import resolve_stem

        return resolve_stem(Selection(store, connection, corpus), word)

    query = sa.select(*run_records.c["id", "query_stems", "query_stems_changed"])
    for run_id, stems, is_flagged in connection.execute(query.filter_by(corpus_id=corpus.id)).all():
        # Null means that the words were not recorded, so their stems may have changed.
        has_changed = stems is None or any(get_stem(word) != stems[word] for word in stems)
        if has_changed != is_flagged:
            update = run_records.update().filter_by(id=run_id)
            connection.execute(update.values(query_stems_changed=has_changed))
