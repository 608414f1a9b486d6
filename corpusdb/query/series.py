"""Term counts by period."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from corpusdb.arrays import Integers
from corpusdb.query.counts import iter_stored_series
from corpusdb.query.search import DocumentHits, count_by_document
from corpusdb.query.selection import Counts, Selection, sum_by_group
from corpusdb.query.terms import Term, lookup_terms
from corpusdb.store import bulk
from corpusdb.store.forms import find_unique_ids, read_forms
from corpusdb.text.kinds import WORD
from corpusdb.store.schema import forms

MILLION = 1e6


def list_periods(selection: Selection, step: int) -> tuple[Integers, Integers]:
    """Return all periods from the first non-empty one to the last, and their token counts."""
    non_empty, _, token_counts = selection.get_period_sizes(step)
    periods = np.arange(non_empty[0], non_empty[-1] + 1, step)
    tokens = np.zeros(len(periods), np.int64)
    tokens[np.searchsorted(periods, non_empty)] = token_counts
    return periods, tokens


def compute_term_series(selection: Selection, term: Term, periods: Integers, step: int) -> Counts:
    """Count `term` in each of `periods`, which are ascending and cover the selection."""
    if term.word is None or not selection.has_stored_counts(term.unit):
        return sum_by_period(count_by_document(selection, term), periods)
    series = Counts(*np.zeros((2, len(periods)), np.int64))
    ids, _ = lookup_terms(selection, [term.word])
    for years, rows in iter_stored_series(selection, term.unit, ids, step):
        columns = np.searchsorted(periods, years)
        np.add.at(series.counts, columns, rows.counts)
        np.add.at(series.document_counts, columns, rows.document_counts)
    return series


def sum_by_period(hits: DocumentHits, periods: Integers) -> Counts:
    columns = find_period_indexes(hits.documents.years, periods)
    counts = sum_by_group(columns, hits.counts, len(periods))
    return Counts(counts, np.bincount(columns, minlength=len(periods)))


def find_period_indexes(years: Integers, periods: Integers) -> Integers:
    return np.searchsorted(periods, years, "right") - 1


def iter_occurrences(selection: Selection, form_ids: Integers) -> Iterator[tuple[Integers, Integers]]:
    """Yield, for the selected tokens of the ascending `form_ids`, indexes into those and years."""
    for part in selection.index:
        occurrences, positions = part.read_occurrences(selection.connection, form_ids)
        rows = part.find_documents(positions)
        documents = selection.select_documents(part.document_ids[find_unique_ids(rows)])
        years = np.full(len(part.document_ids), -1)
        years[np.searchsorted(part.document_ids, documents.ids)] = documents.years
        is_selected = years[rows] >= 0
        yield np.searchsorted(form_ids, occurrences[is_selected]), years[rows[is_selected]]


def read_term_counts(
    selection: Selection, terms: Sequence[str], unit: str, step: int = 10
) -> pd.DataFrame:
    """Return the counts of the normalised `terms` (rows) in each non-empty period (columns)."""
    ids, texts = lookup_terms(selection, terms)
    order = np.argsort(ids)
    ids, periods = ids[order], selection.get_period_sizes(step)[0]
    table = np.zeros((len(ids), len(periods)), np.int64)

    def add_counts(row_ids: Integers, years: Integers, counts: Integers) -> None:
        cells = np.searchsorted(ids, row_ids), find_period_indexes(years, periods)
        np.add.at(table, cells, counts)

    if selection.conditions:
        has_term = bulk.build_in_clause(forms.c[f"{unit}_id"], ids)
        in_corpus = forms.c.corpus_id == selection.corpus.id
        matches = read_forms(selection.connection, has_term & in_corpus & (forms.c.kind == WORD))
        for indexes, years in iter_occurrences(selection, matches.ids):
            add_counts(matches.get_term_ids(unit)[indexes], years, np.ones_like(years))
    else:
        for years, rows in iter_stored_series(selection, unit, ids, step):
            add_counts(rows.term_ids, years, rows.counts)
    return pd.DataFrame(table, texts[order], periods).reindex(list(terms), fill_value=0)
