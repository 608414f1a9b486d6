"""Maintains the number of words with each suffix, by decade."""

from collections import Counter

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers
from corpusdb.store import bulk
from corpusdb.store.backends import Values
from corpusdb.store.forms import FormCounts, build_group_matrix
from corpusdb.store.schema import suffix_counts
from corpusdb.store.tags import read_tags, split_suffixes

type SuffixCounts = Counter[tuple[int, str]]  # by decade and suffix


def count_suffixes(connection: sa.Connection, years: Integers, counts: FormCounts) -> SuffixCounts:
    """Count the suffixes in documents with `years` and `counts`."""
    totals: SuffixCounts = Counter()
    tag_ids, columns = np.unique(counts.forms.tag_ids, return_inverse=True)
    if not tag_ids.any():
        return totals
    tags = read_tags(connection, tag_ids)
    names = [split_suffixes(tags[tag_id].suffixes) for tag_id in tag_ids.tolist()]
    decades, rows = np.unique(years // 10 * 10, return_inverse=True)
    by_decade = build_group_matrix(rows, len(decades)).T.tocsr() @ counts.matrix
    to_tags = build_group_matrix(np.where(counts.forms.is_word, columns, -1), len(tag_ids))
    cells = (by_decade @ to_tags).tocoo()
    triples = decades[cells.row].tolist(), cells.col.tolist(), cells.data.tolist()
    for decade, column, count in zip(*triples, strict=True):
        for name in names[column]:
            totals[decade, name] += count
    return totals


def read_suffix_counts(connection: sa.Connection, corpus_id: int) -> SuffixCounts:
    query = sa.select(*suffix_counts.c["decade", "suffix", "count"]).filter_by(corpus_id=corpus_id)
    return Counter({(decade, name): count for decade, name, count in connection.execute(query)})


def apply_suffix_counts(
    connection: sa.Connection, corpus_id: int, years: Integers, counts: FormCounts, sign: int
) -> None:
    """Add (`sign` 1) or subtract (-1) documents. A corpus has few rows, so all are rewritten."""
    if changes := count_suffixes(connection, years, counts):
        stored = read_suffix_counts(connection, corpus_id)
        totals = stored + changes if sign > 0 else stored - changes
        connection.execute(suffix_counts.delete().filter_by(corpus_id=corpus_id))
        values: Values = {
            "decade": [decade for decade, _ in totals],
            "suffix": [name for _, name in totals],
            "count": list(totals.values()),
        }
        bulk.insert_rows(connection, suffix_counts, values, {"corpus_id": corpus_id})
