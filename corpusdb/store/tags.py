"""Writes and reads tags: the distinct combinations of grammatical attributes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers
from corpusdb.store import bulk
from corpusdb.store.backends import Values
from corpusdb.store.digests import compute_integer_digest
from corpusdb.store.schema import forms, tags
from corpusdb.text.tags import NO_TAG, Tag


def store_tags(connection: sa.Connection, values: Sequence[Tag]) -> Integers:
    """Return the id of each of `values`, which is 0 for NO_TAG."""
    digests = {tag: compute_integer_digest(*tag) for tag in dict.fromkeys(values) if tag != NO_TAG}
    if not digests:
        return np.zeros(len(values), np.int32)
    is_stored = bulk.build_in_clause(tags.c.digest, list(digests.values()))
    query = sa.select(tags.c.digest, tags.c.id).where(is_stored)
    stored = {row[0]: row[1] for row in bulk.fetch_tuples(connection, query)}
    new = [tag for tag, digest in digests.items() if digest not in stored]
    new_ids = np.arange(len(new)) + bulk.get_next_id(connection, tags)
    columns: Values = {
        "id": new_ids,
        "digest": [digests[tag] for tag in new],
        **{name: [getattr(tag, name) for tag in new] for name in Tag._fields},
    }
    bulk.insert_rows(connection, tags, columns)
    ids = {tag: stored.get(digest) for tag, digest in digests.items()}
    ids |= dict(zip(new, new_ids.tolist(), strict=True)) | {NO_TAG: 0}
    return np.fromiter(map(ids.__getitem__, values), np.int32, len(values))


def read_tags(connection: sa.Connection, tag_ids: Integers) -> dict[int, Tag]:
    """Map each of the distinct `tag_ids` to its tag."""
    query = sa.select(*tags.c["id", *Tag._fields]).where(bulk.build_in_clause(tags.c.id, tag_ids))
    stored = {row[0]: Tag(*row[1:]) for row in bulk.fetch_tuples(connection, query)}
    return dict.fromkeys(tag_ids.tolist(), NO_TAG) | stored


def prune_tags(connection: sa.Connection, tag_ids: Integers) -> None:
    """Delete those of `tag_ids` that no form refers to."""
    if (candidates := np.setdiff1d(tag_ids, [0])).size:
        used = sa.select(forms.c.tag_id).where(bulk.build_in_clause(forms.c.tag_id, candidates))
        unused = np.setdiff1d(candidates, bulk.fetch_columns(connection, used.distinct())[0])
        connection.execute(tags.delete().where(bulk.build_in_clause(tags.c.id, unused)))


@lru_cache(1 << 15)
def split_suffixes(suffixes: str | None) -> frozenset[str]:
    """The distinct names in a value of the attribute `suffixes`."""
    return frozenset(suffixes.split("+") if suffixes else ())
