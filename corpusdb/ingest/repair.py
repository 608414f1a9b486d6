"""`check --repair`: rebuilds each corpus in which the check finds a difference."""

import pandas as pd
import sqlalchemy as sa

from corpusdb.ingest.rebuild import rebuild_corpus
from corpusdb.progress import emit_notice, log_status
from corpusdb.runs import storage
from corpusdb.runs.rebuilt import supersede_runs
from corpusdb.store.connection import Store
from corpusdb.store.corpora import CorpusRecord, find_corpus
from corpusdb.store.integrity import FILE_RELATION, delete_unreferenced
from corpusdb.store.recount import INGEST_AGAIN, check_database
from corpusdb.store.schema import run_records
from corpusdb.store.vector_checksums import VECTOR_TABLE_NAME, find_damaged_runs

# No run can have read wrong values from these: they are verified, or only `sql` reads them.
_VERIFIED_RELATIONS = {
    *("segments", "passages", "postings", "blocks", "stem_ngrams", "token_rows"),
    VECTOR_TABLE_NAME,
}


def repair_database(store: Store, name: str | None) -> pd.DataFrame:
    """Repair the corpus `name`, or all; return the differences that remain."""
    differences = check_database(store, name)
    if FILE_RELATION in differences["relation"].tolist():
        emit_notice(
            "The file's own structure is damaged, so nothing was changed: writing could destroy "
            "more. Restore a backup, or salvage the rows with `sqlite3 FILE .recover`."
        )
        return differences
    repairable = differences[~differences["difference"].str.endswith(INGEST_AGAIN)]
    if repairable.empty:
        return differences
    with store.begin_write() as connection:
        delete_unreferenced(connection)  # the rows of a lost block would collide with its new ones
        for corpus_name, relations in repairable.groupby("corpus")["relation"]:
            if corpus := find_corpus(connection, str(corpus_name)):
                _repair_corpus(store, connection, corpus, set(relations))
        delete_unreferenced(connection)
    return check_database(store, name)


def _repair_corpus(
    store: Store, connection: sa.Connection, corpus: CorpusRecord, relations: set[str]
) -> None:
    """`relations` are those in which the check found differences."""
    if VECTOR_TABLE_NAME in relations:
        for run_id in find_damaged_runs(connection, run_records.c.corpus_id == corpus.id):
            storage.delete_runs(connection, [run_id])
            emit_notice(f"Deleted run {run_id}, whose vectors were damaged: run `embed` again.")
    if relations - {VECTOR_TABLE_NAME}:
        rebuild_corpus(store, connection, corpus)
        log_status(f"Derived the tokens, counts and index of {corpus.name} again from its text.")
    if relations - _VERIFIED_RELATIONS and (
        run_ids := storage.find_dependent_runs(connection, corpus.id)
    ):
        supersede_runs(connection, run_ids)
        emit_notice(f"The runs that read {corpus.name} are stale: its counts may have been wrong.")
