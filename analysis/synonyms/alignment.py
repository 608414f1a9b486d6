"""The paper's methods: one period's vectors mapped into another's space."""

from dataclasses import dataclass

import numpy as np

from corpusdb.analysis.embeddings.contexts import normalise_rows
from corpusdb.analysis.embeddings.terms import Terms
from corpusdb.analysis.embeddings.threads import limit_blas_threads
from corpusdb.analysis.embeddings.vectors import Vectors
from corpusdb.arrays import Floats, Integers
from corpusdb.errors import CorpusError
from corpusdb.ranking import rank_top

SEED_WORDS = 1_000
RIDGE_PENALTY = 0.2


def fit_procrustes(base: Floats, target: Floats) -> Floats:
    """Return the orthogonal Q that minimises |base Q - target| (equation 1)."""
    # SciPy's orthogonal_procrustes rejects unequal dimensions, which two periods can have.
    left, _, right = np.linalg.svd((base.T @ target).astype(np.float64), full_matrices=False)
    rotation: Floats = left @ right
    return rotation


def fit_linear_transformation(base: Floats, target: Floats) -> Floats:
    """Return the M that minimises |base M - target|^2 + RIDGE_PENALTY |M|^2 (equation 4)."""
    penalty = RIDGE_PENALTY * np.eye(base.shape[1])
    return np.linalg.solve(base.T @ base + penalty, base.T @ target)


@dataclass(frozen=True)
class Alignment:
    base: Terms
    target: Terms
    base_vectors: Floats
    target_vectors: Floats
    mapping: Floats

    def compute_scores(self, rows: Integers) -> Floats:
        """Return the cosine of each of the base `rows` with every target term."""
        mapped = normalise_rows(self.base_vectors[rows] @ self.mapping)
        return np.clip(mapped @ self.target_vectors.T, -1, 1)


def align_vectors(
    base: Vectors, target: Vectors, *, orthogonal: bool, centre: bool = False
) -> Alignment:
    """Fit an `orthogonal` or ridge mapping from `base` to `target` on their shared terms."""
    target_rows = target.terms.find_rows(base.terms.texts)
    shared = np.flatnonzero(target_rows >= 0)
    if not len(shared):
        raise CorpusError(
            "The two periods have no common term to be aligned by: "
            "choose longer periods or a lower --min-count."
        )
    source, destination = base.unit_vectors, target.unit_vectors
    if centre:
        source, destination = (normalise_rows(m - m.mean(axis=0)) for m in (source, destination))
    if not orthogonal:
        # Rows are sorted by count, so this selects the terms most frequent in both periods.
        shared = shared[rank_top(-np.maximum(shared, target_rows[shared]), SEED_WORDS)]
    fit = fit_procrustes if orthogonal else fit_linear_transformation
    with limit_blas_threads():
        mapping = fit(source[shared], destination[target_rows[shared]]).astype(np.float32)
    return Alignment(base.terms, target.terms, source, destination, mapping)
