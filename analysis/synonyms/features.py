"""Profiles: each term's PPMI with the contexts that two periods share, and their similarity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from corpusdb.analysis.embeddings.contexts import Sparse, compute_ppmi
from corpusdb.analysis.synonyms.frames import Frames
from corpusdb.analysis.synonyms.usage import OFFSETS, Usage
from corpusdb.arrays import Floats, Integers, iter_batch_slices
from corpusdb.compiled import Kernel
from corpusdb.store.forms import count_by_row

# Each view's context offsets and weight.
VIEWS = ((-1,), 0.25), ((1,), 0.25), ((-2,), 0.125), ((2,), 0.125), (OFFSETS, 0.25)
FRAME_WEIGHT = 0.5
DISCOUNT = 1  # a count of n has the weight n / (n + DISCOUNT)
_MAX_ENTRY_COUNT = 20_000_000
_MIN_ROW_CAPACITY = 50
_BLOCK_OCCURRENCES = 250_000


@dataclass(frozen=True)
class Profiles:
    features: Sparse  # a column per view and shared context, then one per shared frame
    endings: Floats

    def __len__(self) -> int:
        return int(self.features.shape[0])

    def __getitem__(self, rows: slice | Integers) -> Profiles:
        return Profiles(self.features[rows], self.endings[:, rows])

    @cached_property
    def by_feature(self) -> Sparse:
        return self.features.tocsc()


def score_profiles(left: Profiles, right: Profiles) -> Floats:
    """Return the views' weighted cosines times the root of the endings' Bhattacharyya overlap."""
    rows, columns = left.features, right.by_feature
    cosines = np.zeros((len(left), len(right)), np.float32)
    _multiply_into_dense(
        rows.indptr, rows.indices, rows.data, columns.indptr, columns.indices, columns.data, cosines
    )
    overlap = np.ones_like(cosines)
    for left_endings, right_endings in zip(left.endings, right.endings, strict=True):
        overlap *= left_endings @ right_endings.T
    cosines *= np.sqrt(overlap, out=overlap)
    return cosines


def build_profiles(
    usage: Usage, contexts: Integers, term_count: int, frames: Frames | None = None
) -> Profiles:
    """Profile the first `term_count` terms of `usage`; `contexts` lists the shared rows."""
    width, bounds = usage.context_count, usage.bounds[: term_count + 1]
    totals = np.array([np.bincount(row[row >= 0], minlength=width) for row in usage.neighbours])
    roots = np.sqrt(np.diff(usage.bounds))
    capacities = np.maximum(roots * (_MAX_ENTRY_COUNT / roots.sum()), _MIN_ROW_CAPACITY).astype(int)
    blocks = []
    for part in iter_batch_slices(np.diff(bounds), _BLOCK_OCCURRENCES):
        spans, views = bounds[part.start : part.stop + 1], []
        neighbours, spans = usage.neighbours[:, spans[0] : spans[-1]], spans - spans[0]
        for offsets, weight in VIEWS:
            indexes = [OFFSETS.index(offset) for offset in offsets]
            values = _compute_context_ppmi(neighbours[indexes], spans, totals[indexes].sum(axis=0))
            views.append(_scale_rows(values[:, contexts], weight))
        if frames:
            values = _compute_context_ppmi(frames.find_columns(neighbours), spans, frames.totals)
            views.append(_scale_rows(values, FRAME_WEIGHT))
        blocks.append(_prune_rows(sparse.hstack(views, format="csr"), capacities[part]))
    return Profiles(sparse.vstack(blocks, format="csr"), usage.endings[:, :term_count])


def _compute_context_ppmi(columns: Integers, bounds: Integers, totals: Integers) -> Sparse:
    """Return the discounted PPMI of each term with the `columns` of its occurrences."""
    width, cells = len(totals), columns.T.ravel().astype(np.int32)
    cells[cells < 0] = width
    counts = count_by_row(cells, bounds * len(columns), width + 1)[:, :width]
    return compute_ppmi(counts, totals, DISCOUNT)


def _scale_rows(matrix: Sparse, weight: float) -> Sparse:
    """Scale `matrix` in place so that two rows' dot product is `weight` times their cosine."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    matrix.data *= np.sqrt(weight / np.bincount(rows, matrix.data**2)[rows])
    return matrix


def _prune_rows(matrix: Sparse, capacities: Integers) -> Sparse:
    """Keep the largest `capacities[row]` entries in each row of `matrix`, and its norm."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > capacities):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        norm = np.linalg.norm(values)
        values[np.argsort(-values, kind="stable")[capacities[row] :]] = 0
        values *= norm / np.linalg.norm(values)
    matrix.eliminate_zeros()
    return matrix.copy()  # releases the memory of the dropped entries


@Kernel
def _multiply_into_dense(
    row_bounds: Integers,
    features: Integers,
    row_values: Floats,
    feature_bounds: Integers,
    columns: Integers,
    column_values: Floats,
    product: Floats,
) -> None:
    """Write the nearly dense product of a CSR and a CSC matrix into `product`."""
    for row in range(len(product)):
        sums = product[row]
        for entry in range(row_bounds[row], row_bounds[row + 1]):
            feature, value = features[entry], row_values[entry]
            first, last = feature_bounds[feature], feature_bounds[feature + 1]
            targets, target_values = columns[first:last], column_values[first:last]
            for index in range(len(targets)):
                sums[np.uint32(targets[index])] += value * target_values[index]
