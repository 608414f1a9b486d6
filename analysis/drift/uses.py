"""A vector for each use of a term: the mean of its contexts within one document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from corpusdb.analysis.embeddings.contexts import list_window_offsets, normalise_rows, pad_documents
from corpusdb.analysis.embeddings.vectors import Vectors
from corpusdb.arrays import Floats, Integers, compute_bounds
from corpusdb.query.selection import Selection

WINDOW = 5
DIMENSIONS = 100
_DOCUMENTS_PER_TERM = 400
_BATCH_TOKENS = 500_000
_SIF_SMOOTHING = 1e-3


@dataclass(frozen=True)
class Uses:
    """Term `i` has the entries `order[bounds[i]:bounds[i + 1]]`, by period."""

    vectors: Floats
    periods: Integers
    order: Integers
    bounds: Integers

    def get_term_uses(self, term: int) -> tuple[Floats, Integers]:
        entries = self.order[self.bounds[term] : self.bounds[term + 1]]
        return self.vectors[entries].astype(np.float32), self.periods[entries]


def read_uses(
    parts: Sequence[Selection], unit: str, space: Vectors, rows: Integers, seed: int
) -> Uses:
    """Return the uses of the terms at `rows` of `space`, sampled from each of `parts`."""
    terms = space.terms
    form_to_row = terms.map_forms_to_rows(parts[0], unit)
    indexes = np.searchsorted(parts[0].vocabulary(unit).terms, terms.texts[rows])
    row_to_index = np.full(len(terms) + 1, -1, np.int32)
    row_to_index[rows] = np.arange(len(rows))
    # Smooth inverse frequency weighting, which down-weights function words.
    weights = _SIF_SMOOTHING / (_SIF_SMOOTHING + terms.counts / terms.counts.sum())
    contexts = (space.unit_vectors * weights[:, None]).astype(np.float32)
    contexts = np.vstack([contexts, np.zeros_like(contexts[:1])])

    rng, quota = np.random.default_rng(seed), max(_DOCUMENTS_PER_TERM // len(parts), 5)
    vectors, term_indexes, periods = [], [], []
    for period, part in enumerate(parts):
        counts, document_counts = part.counts(unit)
        sampling_rates = np.append(quota / np.maximum(document_counts[indexes], 1), 0)
        # Subtract the period's mean context, so that corpus-wide shifts do not count as drift.
        term_counts = counts[np.searchsorted(part.vocabulary(unit).terms, terms.texts)]
        background = term_counts @ contexts[:-1] / np.maximum(term_counts.sum(), 1)
        centred = contexts - background.astype(np.float32)
        centred[-1] = 0
        for batch in part.iter_tokens(f"Reading {part}", _BATCH_TOKENS):
            sizes = np.diff(batch.bounds)
            tokens = pad_documents(form_to_row[batch.form_ids], batch.bounds, WINDOW)
            documents = pad_documents(np.repeat(np.arange(len(sizes)), sizes), batch.bounds, WINDOW)
            targets = row_to_index[tokens]
            positions = np.flatnonzero(rng.random(len(sizes))[documents] < sampling_rates[targets])
            keys = documents[positions] * np.int64(len(rows)) + targets[positions]
            keys, use_ids = np.unique(keys, return_inverse=True)
            sums = _count_contexts(tokens, positions, use_ids, (len(keys), len(centred))) @ centred
            nonzero = sums.any(axis=1)
            vectors.append(normalise_rows(sums[nonzero]).astype(np.float16))
            term_indexes.append(keys[nonzero] % len(rows))
            periods.append(np.full(nonzero.sum(), period, np.int16))
    labels = np.concatenate(term_indexes)
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels, minlength=len(rows))
    return Uses(np.concatenate(vectors), np.concatenate(periods), order, compute_bounds(sizes))


def _count_contexts(
    tokens: Integers, positions: Integers, use_ids: Integers, shape: tuple[int, int]
) -> csr_array:
    """Count the contexts around `positions` per use; the last column collects padding (-1)."""
    offsets = np.array(list_window_offsets(WINDOW))
    columns = tokens[positions[np.argsort(use_ids, kind="stable"), None] + offsets].ravel()
    bounds = compute_bounds(np.bincount(use_ids, minlength=shape[0]) * len(offsets))
    return csr_array((np.ones(len(columns), np.float32), columns % shape[1], bounds), shape=shape)
