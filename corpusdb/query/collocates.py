"""`collocates`: association scores of the words near a term."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from corpusdb.arrays import Floats, Integers, Strings
from corpusdb.periods import parse_step_years
from corpusdb.progress import emit_notice
from corpusdb.query.hits import Margin, iter_contexts
from corpusdb.query.search import iter_hits
from corpusdb.query.selection import Selection, sum_by_group
from corpusdb.query.series import read_term_counts
from corpusdb.query.spelling import describe_no_match
from corpusdb.query.terms import Term
from corpusdb.ranking import select_top
from corpusdb.store import bulk
from corpusdb.store.attributes import read_form_texts
from corpusdb.store.schema import forms as form_table

_NEIGHBOURS_PER_BATCH = 1_000_000
# Looking up one form costs about as much as loading this many with the whole vocabulary.
_LOOKUP_COST = 20


def compute_log_dice(pairs: Integers, node_count: int, collocate_counts: Integers) -> Floats:
    """Rychlý (2008): 14 + log2(2 f(x,y) / (f(x) + f(y)))."""
    return 14 + np.log2(2 * pairs / (node_count + collocate_counts))


def compute_mutual_information(pairs: Integers, expected: Floats) -> Floats:
    """Church and Hanks (1990): log2(observed / expected)."""
    return np.log2(pairs / expected)


def compute_log_likelihood(joint: Integers, row: float, columns: Floats, total: Floats) -> Floats:
    """Dunning's (1993) G² of 2 x 2 tables, each given by one cell, its margins and its total."""
    result = np.zeros(len(joint))
    for observed, expected in (
        (joint, row * columns / total),
        (row - joint, row * (total - columns) / total),
        (columns - joint, (total - row) * columns / total),
        (total - row - columns + joint, (total - row) * (total - columns) / total),
    ):
        mask = observed > 0
        result[mask] += 2 * observed[mask] * np.log(observed[mask] / expected[mask])
    return result.clip(0)


@dataclass(frozen=True)
class CollocateOptions:
    left: int
    right: int
    sort: str
    min_count: int
    limit: int


def find_collocates(
    selection: Selection,
    term: Term,
    ranking: CollocateOptions,
    by: str | int | None,
    side_by_side: bool,
) -> pd.DataFrame:
    selection.require_text()
    if by is None and not side_by_side:
        table = _rank_collocates(selection, term, ranking)
    else:
        step = parse_step_years("decade" if by is None else by)
        parts = selection.split_by_period(step)
        tables = {year: _rank_collocates(part, term, ranking) for year, part in parts}
        table = pd.concat(tables, names=["period"]).reset_index(0).reset_index(drop=True)
    if table.empty:
        message = f"{term.query!r} has no collocates in {selection}."
        emit_notice(message if next(iter_hits(selection, term), None) else describe_no_match(term))
    if side_by_side:
        table = table.pivot(index="rank", columns="period", values="collocate")
        return table.rename(columns=str).rename_axis(columns=None).reset_index()
    return table


def _rank_collocates(selection: Selection, term: Term, ranking: CollocateOptions) -> pd.DataFrame:
    node_count, window_counts = _count_neighbours(selection, term, ranking.left, ranking.right)
    terms, pairs, counts = _group_by_term(selection, term.unit, window_counts)
    is_frequent = pairs >= ranking.min_count
    terms, pairs, counts = terms[is_frequent], pairs[is_frequent], counts[is_frequent]
    # Of all (position, neighbour) pairs, `slots` start at a hit; each token is in `span`.
    slots, span = float(window_counts.sum()), float(ranking.left + ranking.right)
    expected = slots * counts / selection.token_count
    # Hits that are not words can share a window, which puts a word in more than `span` pairs.
    margins = np.maximum(span * counts, pairs)
    totals = np.maximum(span * selection.token_count, slots + margins - pairs)
    likelihood = compute_log_likelihood(pairs, slots, margins, totals)
    scores: dict[str, Integers | Floats] = {
        "count": pairs,
        "log_dice": compute_log_dice(pairs, node_count, counts),
        "mi": compute_mutual_information(pairs, expected),
        "log_likelihood": likelihood * np.where(pairs < expected, -1, 1),
    }
    top = select_top(scores[ranking.sort], ranking.limit)
    top = top[np.lexsort((-pairs[top], -scores[ranking.sort][top]))][: ranking.limit or None]
    columns = {
        "rank": np.arange(1, len(top) + 1),
        "collocate": pd.array(terms[top], "str"),
        **{name: values[top] for name, values in scores.items()},
        "collocate_count": counts[top],
    }
    return pd.DataFrame(columns, copy=False)


def _count_neighbours(
    selection: Selection, term: Term, left: int, right: int
) -> tuple[int, Integers]:
    """Return the hit count and, by form id, the count of the words within the hits' windows."""
    offsets = [*range(-left, 0), *range(1, right + 1)]
    # The extra last entry counts the positions outside a document (form id -1).
    counts = np.zeros(bulk.get_next_id(selection.connection, form_table) + 1, np.int64)
    hit_count = 0
    for hits in iter_hits(selection, term):
        hit_count += len(hits.positions)
        for contexts in iter_contexts(selection, hits, Margin.from_words(left, right)):
            step = max(1, _NEIGHBOURS_PER_BATCH // len(contexts.rows))
            for start in range(0, len(offsets), step):
                np.add.at(counts, contexts.get_neighbours(offsets[start : start + step]).ravel(), 1)
    return hit_count, counts[:-1]


def _group_by_term(
    selection: Selection, unit: str, window_counts: Integers
) -> tuple[Strings, Integers, Integers]:
    """Return the sorted collocates, their counts within the windows, and their total counts."""
    forms = np.flatnonzero(window_counts)
    if len(forms) * _LOOKUP_COST < len(window_counts) and not selection.conditions:
        texts = read_form_texts(selection.connection, forms, unit)
        terms, groups = np.unique(texts, return_inverse=True)
        counts = read_term_counts(selection, terms.tolist(), unit).to_numpy(np.int64).sum(axis=1)
    else:
        vocabulary = selection.vocabulary(unit)
        indexes, groups = np.unique(vocabulary.form_to_index[forms], return_inverse=True)
        terms, counts = vocabulary.terms[indexes], selection.counts(unit).counts[indexes]
    return terms, sum_by_group(groups, window_counts[forms], len(terms)), counts
