"""Maintains the sizes and term counts of years and decades."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from scipy.sparse import csr_array

from corpusdb.arrays import Integers
from corpusdb.store import bulk
from corpusdb.store.corpora import CorpusRecord
from corpusdb.store.digests import DIGEST_BITS
from corpusdb.store.forms import FormCounts, build_group_matrix
from corpusdb.store.schema import (
    UNIT_CODES,
    decade_counts,
    decade_sizes,
    suffix_counts,
    year_counts,
    year_sizes,
)
from corpusdb.store.suffix_counts import apply_suffix_counts

SIZE_TABLES = {"year": year_sizes, "decade": decade_sizes}
COUNT_TABLES = {"year": year_counts, "decade": decade_counts}


class PeriodCounts(NamedTuple):
    """The term counts of one period, by ascending term id."""

    step: str  # "year" or "decade"
    period: int
    unit: str
    term_ids: Integers
    counts: Integers
    document_counts: Integers


def count_periods(years: Integers, counts: FormCounts, units: list[str]) -> Iterator[PeriodCounts]:
    """Yield the term counts per year and decade of documents with `years` and `counts`."""
    distinct_years, year_rows = np.unique(years, return_inverse=True)
    decades, decade_rows = np.unique(distinct_years // 10 * 10, return_inverse=True)
    to_years = build_group_matrix(year_rows, len(distinct_years)).T.tocsr()
    to_decades = build_group_matrix(decade_rows, len(decades)).T.tocsr()
    for unit in units:
        all_ids, is_word = counts.forms.get_term_ids(unit), counts.forms.is_word
        columns = np.full(len(all_ids), -1)
        term_ids, columns[is_word] = np.unique(all_ids[is_word], return_inverse=True)
        by_document = counts.matrix @ build_group_matrix(columns, len(term_ids))
        # One sum computes both counts: tokens in the high 32 bits, documents in the low 32.
        by_document.data = by_document.data.astype(np.int64) << 32 | 1
        by_year = to_years @ by_document
        for step, periods, matrix in (
            ("year", distinct_years, by_year),
            ("decade", decades, to_decades @ by_year),
        ):
            ordered = csr_array(matrix.tocsc())
            for period, (start, stop) in zip(
                periods.tolist(), pairwise(ordered.indptr), strict=True
            ):
                packed, ids = ordered.data[start:stop], term_ids[ordered.indices[start:stop]]
                yield PeriodCounts(step, period, unit, ids, packed >> 32, packed & 0xFFFFFFFF)


def apply_counts(
    connection: sa.Connection, corpus: CorpusRecord, changes: Iterable[PeriodCounts], sign: int
) -> None:
    """Add (`sign` 1) or subtract (-1) `changes`. Call `apply_sizes` afterwards."""
    stored_keys = {
        (unit, step, period)
        for step, table in SIZE_TABLES.items()
        for period in connection.scalars(sa.select(table.c[step]).filter_by(corpus_id=corpus.id))
        for unit in UNIT_CODES
    }
    write_counts(connection, corpus.id, changes, stored_keys, sign)


def write_counts(
    connection: sa.Connection,
    corpus_id: int,
    changes: Iterable[PeriodCounts],
    stored_keys: set[tuple[str, str, int]],
    sign: int = 1,
) -> None:
    """Add `sign` times `changes` to the count tables.

    `stored_keys` has each (unit, step, period) that may already have rows, and is updated. Other
    keys are written with a plain insert, which is faster than an upsert.
    """
    for step, period, unit, term_ids, counts, document_counts in changes:
        table = COUNT_TABLES[step]
        key = {"corpus_id": corpus_id, "unit": UNIT_CODES[unit], step: period}
        values = {
            "term_id": term_ids,
            "count": sign * counts,
            "document_count": sign * document_counts,
        }
        write = bulk.upsert_counts if (unit, step, period) in stored_keys else bulk.insert_rows
        write(connection, table, values, key)
        stored_keys.add((unit, step, period))
        if sign < 0:
            # `+ 0` makes the query planner use the primary key instead of the index on count.
            is_zero = bulk.build_in_clause(table.c.term_id, term_ids) & (table.c["count"] + 0 == 0)
            connection.execute(table.delete().filter_by(**key).where(is_zero))


def compute_period_sizes(
    periods: Integers, digests: Integers, counts: FormCounts
) -> dict[int, list[int]]:
    """Map each period to its document, token and analysed counts and its sum of digests."""
    tokens = counts.count_words()
    analysed = counts.matrix @ (counts.forms.analysed * counts.forms.is_word)
    sizes = {}
    for period in np.unique(periods).tolist():
        mask = periods == period
        parts = mask[mask], tokens[mask], analysed[mask], digests[mask]
        sizes[period] = [sum(part.tolist()) for part in parts]
    return sizes


def apply_sizes(
    connection: sa.Connection,
    corpus_id: int,
    years: Integers,
    digests: Integers,
    counts: FormCounts,
    sign: int,
) -> None:
    """Add (`sign` 1) or subtract (-1) documents in the size tables and in `suffix_counts`."""
    apply_suffix_counts(connection, corpus_id, years, counts, sign)
    for step, periods in (("year", years), ("decade", years // 10 * 10)):
        table = SIZE_TABLES[step]
        sizes = compute_period_sizes(periods, digests, counts)
        names = [column.name for column in table.c if not column.primary_key]
        values = {
            name: [sign * size[index] for size in sizes.values()]
            for index, name in enumerate(names)
        }
        if "digest" in values:
            values["digest"] = [digest % (1 << DIGEST_BITS) for digest in values["digest"]]
        bulk.upsert_counts(
            connection, table, {step: list(sizes), **values}, {"corpus_id": corpus_id}
        )
        connection.execute(table.delete().filter_by(corpus_id=corpus_id, document_count=0))
    modulus = sa.literal(1 << DIGEST_BITS, sa.BigInteger)
    connection.execute(
        year_sizes.update()
        .where(year_sizes.c.corpus_id == corpus_id, year_sizes.c.digest >= modulus)
        .values(digest=year_sizes.c.digest % modulus)
    )


def delete_counts(connection: sa.Connection, corpus_id: int, units: Iterable[str]) -> None:
    """Delete the counts of `units`, and all that `apply_sizes` writes."""
    for table in COUNT_TABLES.values():
        for unit in units:
            connection.execute(table.delete().filter_by(corpus_id=corpus_id, unit=UNIT_CODES[unit]))
    for table in (*SIZE_TABLES.values(), suffix_counts):
        connection.execute(table.delete().filter_by(corpus_id=corpus_id))
