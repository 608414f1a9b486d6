"""Co-occurrence counts and their PPMI weighting."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from corpusdb.arrays import Floats, Integers
from corpusdb.compiled import Kernel
from corpusdb.store.tokens import TokenBatch

type Sparse = Any  # SciPy's arrays have no types
CONTEXT_SMOOTHING = 0.75
# Merging a batch takes time proportional to the size of the totals, so batches are large.
BATCH_TOKENS = 8_000_000


def list_window_offsets(window: int) -> tuple[int, ...]:
    """Return the nonzero offsets from `-window` to `window`."""
    return (*range(-window, 0), *range(1, window + 1))


def pad_documents(values: Integers, bounds: Integers, gap: int) -> Integers:
    """Return `values` with `gap` entries of -1 around each document, so no window spans two."""
    return np.insert(values.astype(np.int32, copy=False), np.repeat(bounds, gap), -1)


def count_cooccurrences(
    batches: Iterable[TokenBatch],
    form_to_row: Integers,
    shape: tuple[int, int],
    window: int,
    max_cells: float = np.inf,
) -> Sparse:
    """Count co-occurrences within `window` tokens; the first `shape[1]` terms are the contexts.

    The rarer half of the contexts is dropped whenever more than `max_cells` cells are nonzero.
    """
    total, offsets = csr_array(shape, dtype=np.int32), np.array(list_window_offsets(window))
    for batch in batches:
        rows = pad_documents(form_to_row[batch.form_ids], batch.bounds, window)
        columns = np.where(rows < shape[1], rows, -1)
        occurrences = _group_positions(rows, shape[0])
        counts = csr_array(_count_contexts(*occurrences, columns, offsets, shape[1]), shape=shape)
        total = total + counts if total.nnz else counts
        while total.nnz > max_cells:
            shape = shape[0], shape[1] // 2
            total = total[:, : shape[1]]
    # The order of entries, and so the rounding of later sums, must not depend on the batches.
    return total.tocsc().tocsr()


def compute_ppmi(
    counts: Sparse, context_totals: Integers | None = None, discount: float = 0
) -> Sparse:
    """Return max(0, log P(c|w) / P_a(c)) of `counts`, with P_a(c) proportional to count(c)^0.75.

    For a block of a larger matrix, pass that matrix's column sums as `context_totals`. A cell with
    count n is multiplied by n / (n + discount).
    """
    row_totals = counts.sum(axis=1).astype(np.float32)
    totals = counts.sum(axis=0) if context_totals is None else context_totals
    smoothed = totals**CONTEXT_SMOOTHING
    context_shares = (smoothed / max(smoothed.sum(), 1)).astype(np.float32)
    values = counts.data.astype(np.float32)
    values /= np.repeat(row_totals, np.diff(counts.indptr))
    values /= context_shares[counts.indices]
    np.maximum(np.log(values, out=values), 0, out=values)
    if discount:
        values *= counts.data / (counts.data + discount)
    weighted = csr_array((values, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)
    weighted.eliminate_zeros()
    return weighted


def normalise_rows(matrix: Floats) -> Floats:
    """Return `matrix` with its nonzero rows scaled to unit length."""
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    scaled: Floats = matrix / np.where(lengths > 0, lengths, 1)
    return scaled


@Kernel
def _group_positions(rows: Integers, row_count: int) -> tuple[Integers, Integers]:
    bounds = np.zeros(row_count + 1, np.int64)
    for row in rows:
        if row >= 0:
            bounds[row + 1] += 1
    bounds = np.cumsum(bounds)
    next_slots = bounds.copy()
    positions = np.empty(bounds[-1], np.int32)
    for position, row in enumerate(rows):
        if row >= 0:
            positions[next_slots[row]] = position
            next_slots[row] += 1
    return bounds, positions


@Kernel
def _count_contexts(
    bounds: Integers, positions: Integers, columns: Integers, offsets: Integers, column_count: int
) -> tuple[Integers, Integers, Integers]:
    capacity = 0
    for row in range(len(bounds) - 1):
        capacity += min(column_count, (bounds[row + 1] - bounds[row]) * len(offsets))
    indices, counts = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    starts, row_counts = np.zeros(len(bounds), np.int32), np.zeros(column_count, np.int32)
    size = 0
    for row in range(len(bounds) - 1):
        for occurrence in range(bounds[row], bounds[row + 1]):
            for offset in offsets:
                column = columns[positions[occurrence] + offset]
                if column >= 0:
                    if row_counts[column] == 0:
                        indices[size] = column
                        size += 1
                    row_counts[column] += 1
        for entry in range(starts[row], size):
            counts[entry] = row_counts[indices[entry]]
            row_counts[indices[entry]] = 0
        starts[row + 1] = size
    return counts[:size], indices[:size], starts
