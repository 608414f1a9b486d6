"""Writes terms: the strings that all corpora share as words and stems."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers
from corpusdb.store import bulk
from corpusdb.store.schema import forms, terms
from corpusdb.text import interning


def store_terms(connection: sa.Connection, texts: Sequence[str]) -> tuple[Integers, int]:
    """Return the id of each of the distinct `texts`, and the lowest id that was not in use."""
    first_new_id = bulk.get_next_id(connection, terms)
    # Sorted lookups and insertions access the index sequentially.
    order = interning.order_by_prefix(texts)
    sorted_texts = np.array(texts, object)[order].tolist()
    ids = np.zeros(len(texts), np.int64)
    if first_new_id > 1:
        query = sa.select(terms.c.text, terms.c.id).where(
            bulk.build_in_clause(terms.c.text, sorted_texts)
        )
        old_texts, old_ids = bulk.fetch_columns(connection, query)
        indexes, _ = interning.intern_joined(interning.join_strings([*texts, *old_texts]))
        ids[indexes[len(texts) :]] = old_ids
    is_new = ids[order] == 0
    new_ids = ids[order[is_new]] = np.arange(first_new_id, first_new_id + is_new.sum())
    new_texts = list(compress(sorted_texts, is_new.tolist()))
    bulk.insert_rows(connection, terms, {"id": new_ids, "text": new_texts})
    return ids, first_new_id


def prune_terms(connection: sa.Connection, term_ids: Integers) -> None:
    """Delete those of `term_ids` that no form refers to."""
    is_word = sa.exists().where(forms.c.word_id == terms.c.id)
    is_stem = sa.exists().where(forms.c.stem_id == terms.c.id)
    connection.execute(
        terms.delete().where(bulk.build_in_clause(terms.c.id, term_ids), ~is_word, ~is_stem)
    )
