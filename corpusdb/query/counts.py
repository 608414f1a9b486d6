"""Reading the tables of counts by year and by decade."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers
from corpusdb.store import bulk
from corpusdb.store.schema import decade_counts, year_counts

if TYPE_CHECKING:
    from corpusdb.query.selection import Selection


class CountRows(NamedTuple):
    """Parallel arrays with one entry per term and year or decade."""

    term_ids: Integers
    counts: Integers
    document_counts: Integers


def iter_stored_counts(selection: Selection, unit: str) -> Iterator[CountRows]:
    """Yield the counts of all terms, one decade or year at a time, ignoring the conditions."""
    for table, period, starts in _partition_years(selection, 10):
        for start in starts:
            query = _select_counts(selection, unit, table).where(period == start)
            yield CountRows(*bulk.fetch_columns(selection.connection, query))


def iter_stored_series(
    selection: Selection, unit: str, term_ids: Integers, step: int
) -> Iterator[tuple[Integers, CountRows]]:
    """Yield the counts of `term_ids`, with the first year of each row's period of `step` years."""
    for table, period, starts in _partition_years(selection, step):
        query = (
            _select_counts(selection, unit, table)
            .add_columns(period)
            .where(
                bulk.build_in_clause(period, starts),
                bulk.build_in_clause(table.c.term_id, term_ids),
            )
        )
        *rows, years = bulk.fetch_columns(selection.connection, query)
        yield years // step * step, CountRows(*rows)


def iter_top_counts(selection: Selection, unit: str, limit: int) -> Iterator[CountRows]:
    """Yield counts that include the `limit` most frequent terms and their ties."""
    if not limit or selection.period != selection.period.get_decade(selection.period.first):
        yield from iter_stored_counts(selection, unit)
        return
    query = _select_counts(selection, unit, decade_counts).filter_by(decade=selection.period.first)
    count = decade_counts.c["count"]
    query = query.order_by(count.desc())
    cutoff = selection.connection.scalar(query.with_only_columns(count).offset(limit - 1).limit(1))
    # Without a LIMIT, SQLite drops the ORDER BY and scans the whole decade.
    query = query.where(count >= (cutoff or 0)).limit(selection.token_count)
    yield CountRows(*bulk.fetch_columns(selection.connection, query))


def _select_counts(selection: Selection, unit: str, table: sa.Table) -> sa.Select[Any]:
    return sa.select(*table.c["term_id", "count", "document_count"]).where(
        table.c.corpus_id == selection.corpus.id,
        table.c.unit == selection.corpus.get_unit_code(unit),
    )


def _partition_years(
    selection: Selection, step: int
) -> Iterator[tuple[sa.Table, sa.ColumnElement[int], list[int]]]:
    """Yield the decades that lie within the period and within one `step`, then the other years."""
    years = selection.years
    decades = years // 10 * 10
    is_complete = (decades >= selection.period.first) & (decades + 9 <= selection.period.last)
    is_complete &= decades // step == (decades + 9) // step
    if is_complete.any():
        yield decade_counts, decade_counts.c.decade, np.unique(decades[is_complete]).tolist()
    if not is_complete.all():
        yield year_counts, year_counts.c.year, years[~is_complete].tolist()
