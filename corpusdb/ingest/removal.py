"""Removes documents from a corpus, with their counts, postings and unused vocabulary."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers, iter_batch_slices
from corpusdb.errors import CorpusError, UsageError, format_suggestion, suggest_similar
from corpusdb.progress import show_progress
from corpusdb.runs import storage
from corpusdb.runs.query_stems import update_query_stem_flags
from corpusdb.store import bulk
from corpusdb.store.connection import Store
from corpusdb.store.corpora import CorpusRecord, generate_revision, get_corpus, mark_changed
from corpusdb.store.counts import apply_counts, apply_sizes, count_periods
from corpusdb.store.forms import Forms, count_forms, find_unique_ids, read_forms
from corpusdb.store.blocks import delete_corpus_blocks, remove_from_blocks
from corpusdb.store.index import read_index
from corpusdb.store.passages import delete_passages
from corpusdb.store.tags import prune_tags
from corpusdb.store.schema import corpora, decade_counts, decade_sizes, forms, passages, postings
from corpusdb.store.schema import document_records as records
from corpusdb.store.sources import is_dataframe, is_within
from corpusdb.store.tables import complete_metadata
from corpusdb.store.terms import prune_terms
from corpusdb.store.tokens import delete_tokens, read_all_tokens
from corpusdb.store.vacuum import request_vacuum
from corpusdb.text.sanitizing import sanitize_text

_BATCH_TOKEN_COUNT = 16_000_000
_MAX_COMPARED_NAME_COUNT = 5000


def remove_by_name(store: Store, corpus_name: str, names: Sequence[str]) -> int:
    """Remove the documents `names`, or none if any is unknown. Return their number."""
    names = list(map(sanitize_text, names))
    with store.begin_write() as connection:
        corpus = get_corpus(connection, corpus_name)
        query = sa.select(records.c.name, records.c.id).where(records.c.corpus_id == corpus.id)
        rows = connection.execute(query.where(bulk.build_in_clause(records.c.name, names)))
        ids = {row.name: row.id for row in rows}
        if unknown := [name for name in names if name not in ids]:
            suffix_query = query.where(records.c.name.endswith(unknown[0], autoescape=True))
            similar_names = connection.scalars(suffix_query.limit(3)).all()
            other_names = connection.scalars(query.limit(_MAX_COMPARED_NAME_COUNT)).all()
            raise CorpusError(
                f"{corpus.name} has no document named {', '.join(map(repr, unknown[:10]))}, so "
                "nothing was removed. The `documents` view lists the names; --source removes all "
                "that came from a file or directory."
                + (format_suggestion(similar_names) or suggest_similar(unknown[0], other_names))
            )
        return _remove_ids(store, connection, corpus, list(ids.values()))


def remove_by_source(store: Store, corpus_name: str, source: str | os.PathLike[str]) -> int:
    """Remove the documents from a file, archive or directory, which need not exist any more."""
    if not (path := os.fspath(source)):
        raise UsageError("--source needs the path of a file or directory.")
    path = sanitize_text(path if is_dataframe(path) else str(Path(path).expanduser().resolve()))
    # Not LIKE, which ignores letter case on SQLite.
    has_prefix = sa.func.substr(records.c.source, 1, len(path)) == path
    with store.begin_write() as connection:
        corpus = get_corpus(connection, corpus_name)
        query = sa.select(*records.c["id", "source"]).filter_by(corpus_id=corpus.id)
        rows = connection.execute(query.where(has_prefix))
        if not (ids := [row.id for row in rows if is_within(row.source, path)]):
            raise CorpusError(
                f"No document of {corpus.name} came from {path}. "
                "The `documents` view lists the sources."
            )
        return _remove_ids(store, connection, corpus, ids)


def _remove_ids(
    store: Store, connection: sa.Connection, corpus: CorpusRecord, ids: list[int]
) -> int:
    prune_forms(connection, corpus, remove_documents(connection, corpus, ids))
    mark_changed(connection, corpus.id)
    update_query_stem_flags(store, connection, corpus.name)
    request_vacuum(connection)
    return len(ids)


def remove_corpus(store: Store, corpus_name: str) -> int:
    """Remove a corpus and every run that read it. Return the number of documents."""
    with store.begin_write() as connection:
        corpus = get_corpus(connection, corpus_name)
        storage.delete_runs(connection, storage.find_dependent_runs(connection, corpus.id))
        (ids,) = bulk.fetch_columns(connection, sa.select(records.c.id).filter_by(corpus_id=corpus.id))
        corpus_forms = read_forms(connection, forms.c.corpus_id == corpus.id)
        _delete_contents(connection, ids)
        delete_corpus_blocks(connection, corpus.id)
        for table in complete_metadata().sorted_tables:
            if "corpus_id" in table.c:
                connection.execute(table.delete().filter_by(corpus_id=corpus.id))
        connection.execute(corpora.delete().filter_by(id=corpus.id))
        prune_vocabulary(connection, corpus_forms)
        request_vacuum(connection)
    return len(ids)


def remove_documents(
    connection: sa.Connection, corpus: CorpusRecord, document_ids: Sequence[int]
) -> Integers:
    """Return the ids of the forms that occurred in the documents, for `prune_forms`."""
    query = sa.select(*records.c["id", "year", "digest", "block", "token_count"])
    columns = bulk.fetch_columns(
        connection, query.where(bulk.build_in_clause(records.c.id, document_ids))
    )
    rows = np.column_stack(columns)[np.argsort(columns[0])]
    removed_form_ids: Integers = np.empty(0, np.int64)
    with show_progress("Removing documents", len(rows)) as advance:
        for batch_slice in iter_batch_slices(rows[:, -1], _BATCH_TOKEN_COUNT):
            ids, years, digests, _, _ = rows[batch_slice].T
            counts = count_forms(connection, read_all_tokens(connection, ids))
            apply_counts(connection, corpus, count_periods(years, counts, corpus.counted_units), -1)
            apply_sizes(connection, corpus.id, years, digests, counts, -1)
            _delete_contents(connection, ids)
            removed_form_ids = np.union1d(removed_form_ids, counts.forms.ids)
            advance(len(ids))
    remove_from_blocks(connection, corpus.id, np.unique(rows[:, 3]).tolist(), rows[:, 0])
    return removed_form_ids


def prune_forms(connection: sa.Connection, corpus: CorpusRecord, form_ids: Integers) -> None:
    """Delete those of the ascending `form_ids` that no longer occur."""
    for part in read_index(connection, corpus.id):
        form_ids = part.find_absent_forms(connection, form_ids)
    if len(form_ids):
        is_unused = bulk.build_in_clause(forms.c.id, form_ids)
        unused = read_forms(connection, is_unused)
        connection.execute(forms.delete().where(is_unused))
        prune_vocabulary(connection, unused)
        mark_changed(connection, corpus.id, forms_revision=generate_revision())


def prune_vocabulary(connection: sa.Connection, deleted: Forms) -> None:
    """Delete the terms and tags that only the `deleted` forms referred to."""
    prune_terms(connection, np.union1d(deleted.word_ids, deleted.stem_ids))
    prune_tags(connection, deleted.tag_ids)


def _delete_contents(connection: sa.Connection, document_ids: Integers) -> None:
    delete_tokens(connection, document_ids)
    delete_passages(connection, document_ids)
    connection.execute(records.delete().where(bulk.build_in_clause(records.c.id, document_ids)))
