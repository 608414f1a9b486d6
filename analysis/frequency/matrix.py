"""The term-by-period count matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corpusdb.analysis.frequency.counting import count_by_selection
from corpusdb.arrays import Floats, Integers, Strings
from corpusdb.progress import emit_notice
from corpusdb.query.selection import Selection
from corpusdb.query.series import MILLION

_CELLS_PER_BLOCK = 1_000_000


@dataclass(frozen=True)
class TermMatrix:
    """A row per term, in alphabetical order, and a column per period."""

    terms: Strings
    periods: Integers
    tokens: Integers
    counts: Integers
    document_counts: Integers  # per term, over these periods
    documents: int

    def get_rates(self, rows: Integers) -> Floats:
        return self.counts[rows] * MILLION / self.tokens


def build_term_matrix(
    selection: Selection,
    unit: str,
    step: int,
    min_count: int,
    min_documents: int,
    min_tokens: int,
    ngram: int = 1,
) -> TermMatrix:
    """Count the terms that reach both thresholds in the periods with at least `min_tokens`."""
    parts = {
        year: part
        for year, part in selection.split_by_period(step)
        if part.token_count >= min_tokens
    }
    terms, part_counts = count_by_selection(
        list(parts.values()), unit, ngram, max(min_count, min_documents)
    )
    counts, document_counts = np.zeros((2, len(terms)), np.int64)
    columns = []
    for period_counts in part_counts:
        counts += period_counts.counts
        document_counts += period_counts.document_counts
        present = np.flatnonzero(period_counts.counts).astype(np.int32)
        columns.append((present, period_counts.counts[present].astype(np.uint32)))
    mask = (counts >= min_count) & (document_counts >= min_documents)
    if ngram > 1:  # the rarest n-grams are not enumerated
        emit_notice(
            f"N-grams with at least {min_count} occurrences in {min_documents} documents: "
            f"{np.count_nonzero(mask):,}. See --min-count and --min-documents."
        )
    elif rare_count := np.count_nonzero(counts[~mask]):
        emit_notice(
            f"Omitted for having under {min_count} occurrences or {min_documents} documents: "
            f"{rare_count:,} of {np.count_nonzero(counts):,} terms. "
            "See --min-count and --min-documents."
        )
    term_to_row = mask.cumsum() - 1
    matrix = np.zeros((mask.sum(), len(parts)), np.uint32)
    for column, (present, values) in enumerate(columns):
        matrix[term_to_row[present[mask[present]]], column] = values[mask[present]]
    tokens = np.array([part.token_count for part in parts.values()], np.int64)
    periods, documents = np.array(list(parts)), sum(part.document_count for part in parts.values())
    return TermMatrix(terms[mask], periods, tokens, matrix, document_counts[mask], documents)


def map_blocks(function: Callable[[Integers], Floats], rows: Integers, row_size: int) -> Floats:
    """Return `function(rows)`, evaluated in blocks of rows to bound memory use."""
    blocks = np.array_split(rows, 1 + len(rows) * row_size // _CELLS_PER_BLOCK)
    return np.concatenate([function(block) for block in blocks], axis=-1)


def melt_rates(terms: Sequence[str] | Strings, periods: Integers, rates: Floats) -> pd.DataFrame:
    """Return the term-by-period matrix `rates` in long format."""
    labels = np.repeat(np.array(terms, object), len(periods))
    years = np.tile(periods, len(terms))
    return pd.DataFrame({"term": labels, "period": years, "per_million": rates.ravel()})
