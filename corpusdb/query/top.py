"""`top` and `forms`: frequency lists of a selection, and of the words that match one term."""

import numpy as np
import pandas as pd

from corpusdb.arrays import Integers, Strings
from corpusdb.errors import UsageError
from corpusdb.progress import emit_notice
from corpusdb.query import tree
from corpusdb.query.counts import iter_top_counts
from corpusdb.query.ngrams import count_top_ngrams
from corpusdb.query.selection import Counts, Selection
from corpusdb.query.series import MILLION, iter_occurrences
from corpusdb.query.spelling import describe_no_match
from corpusdb.query.terms import QueryOptions, Term
from corpusdb.ranking import select_top
from corpusdb.store import bulk
from corpusdb.store.attributes import read_form_texts, read_term_texts
from corpusdb.store.schema import terms


def list_top_terms(
    selection: Selection, unit: str, ngram: int, min_count: int, limit: int
) -> pd.DataFrame:
    token_count = selection.require_text().token_count
    limit, min_count = min(limit, token_count), min(min_count, token_count + 1)
    if ngram > 1:
        texts, totals = count_top_ngrams(selection, unit, ngram, min_count, limit)
    else:
        texts, totals = _count_top_terms(selection, unit, min_count, limit)
    order = np.lexsort((texts, -totals.counts))[: limit or None]
    columns = {
        "term": pd.array(texts[order], "str"),
        "count": totals.counts[order],
        "per_million": totals.counts[order] * MILLION / token_count,
        "document_count": totals.document_counts[order],
    }
    return pd.DataFrame(columns, copy=False)


def list_word_forms(
    selection: Selection, query: str, unit: str, regex: bool, limit: int
) -> pd.DataFrame:
    term = Term.from_query(selection.require_text(), query, QueryOptions(unit, regex))
    pattern = term.parsed.pattern
    if not isinstance(pattern, tree.Token) or pattern.test == tree.ANY_WORD:
        raise UsageError(f"Give one stem or one pattern with some letters in it, not {query!r}.")
    forms = term.find_forms(pattern.test)
    counts = np.zeros(len(forms), np.int64)
    for indexes, _ in iter_occurrences(selection, forms):
        counts += np.bincount(indexes, minlength=len(forms))
    if not counts.any():
        emit_notice(describe_no_match(term))
    words = pd.array(read_form_texts(selection.connection, forms[counts > 0], "word"), "str")
    table = pd.DataFrame({"word": words, "count": counts[counts > 0]})
    table = table.groupby("word", as_index=False).sum()
    table["share"] = table["count"] / counts.sum()
    table = table.sort_values("count", ascending=False, kind="stable", ignore_index=True)
    return table.iloc[: limit or None]


def _count_top_terms(
    selection: Selection, unit: str, min_count: int, limit: int
) -> tuple[Strings, Counts]:
    if not selection.has_stored_counts(unit):
        totals = selection.counts(unit)
        totals.counts[selection.vocabulary(unit).terms == ""] = 0  # untagged words
    else:
        totals = Counts(*np.zeros((2, bulk.get_next_id(selection.connection, terms)), np.int64))
        for rows in iter_top_counts(selection, unit, limit):
            totals.counts[rows.term_ids] += rows.counts
            totals.document_counts[rows.term_ids] += rows.document_counts
    indexes: Integers = np.flatnonzero(totals.counts >= min_count)
    indexes = indexes[select_top(totals.counts[indexes], limit)]
    if not selection.has_stored_counts(unit):
        texts = selection.vocabulary(unit).terms[indexes]
    else:
        texts = read_term_texts(selection.connection, indexes)
    return texts, Counts(totals.counts[indexes], totals.document_counts[indexes])
