"""Dense vectors from a PPMI matrix."""

import numpy as np
from scipy import linalg

from corpusdb.analysis.embeddings.contexts import Sparse
from corpusdb.arrays import Floats, iter_batch_slices
from corpusdb.workers import CPU_COUNT, Workers

_ITERATIONS = 4
_EXTRA_DIMENSIONS = 40
_MAX_EXACT_COLUMN_COUNT = 1_000


def compute_svd_vectors(weights: Sparse, dimensions: int) -> Floats:
    """Return U sqrt(S) of the SVD of `weights`, truncated to `dimensions` components."""
    if weights.shape[1] <= max(_MAX_EXACT_COLUMN_COUNT, dimensions + _EXTRA_DIMENSIONS):
        projected = weights.toarray()
    else:
        projected = _project_on_top_subspace(weights, dimensions + _EXTRA_DIMENSIONS)
    eigenvalues, axes = linalg.eigh((projected.T @ projected).astype(np.float64), driver="evd")
    eigenvalues, axes = eigenvalues[::-1][:dimensions], axes[:, ::-1][:, :dimensions]
    # Components beyond the matrix's rank contain only rounding errors.
    scales = np.where(eigenvalues > eigenvalues[0] * 1e-6, eigenvalues, np.inf) ** -0.25
    vectors: Floats = projected @ (axes * scales).astype(np.float32)
    return vectors


def _project_on_top_subspace(weights: Sparse, size: int) -> Floats:
    """Project `weights` on about its top `size` right singular vectors, by subspace iteration."""
    forward, backward = _split_rows(weights), _split_rows(weights.T.tocsr())
    rows: Floats = np.random.default_rng(0).standard_normal((weights.shape[0], size), np.float32)
    for _ in range(_ITERATIONS):
        rows = _multiply_blocks(forward, _orthonormalise_columns(_multiply_blocks(backward, rows)))
    return rows


def _multiply_blocks(blocks: list[Sparse], dense: Floats) -> Floats:
    return np.concatenate(list(Workers().map_tasks(lambda block: block @ dense, blocks)))


def _split_rows(matrix: Sparse) -> list[Sparse]:
    parts = iter_batch_slices(np.diff(matrix.indptr), matrix.nnz // (4 * CPU_COUNT) + 1)
    return [matrix[part] for part in parts]


def _orthonormalise_columns(columns: Floats) -> Floats:
    """Orthonormalise `columns` via their Gram matrix, which is several times faster than QR."""
    doubles = columns.astype(np.float64)
    eigenvalues, axes = linalg.eigh(doubles.T @ doubles, driver="evd")
    scales = np.where(eigenvalues > eigenvalues[-1] * 1e-13, eigenvalues, np.inf) ** -0.5
    basis: Floats = (doubles @ (axes * scales)).astype(np.float32)
    return basis
