"""Samples of the base period's counts under random permutation of dates."""

from collections.abc import Iterator

import numpy as np

from corpusdb.arrays import Integers
from corpusdb.query.selection import Selection
from corpusdb.store.forms import count_by_row, find_unique_ids

_CELLS_PER_PASS = 50_000_000
type Sides = tuple[Selection, Selection]


def shuffle_tokens(
    pooled: Integers, base_size: int, shuffles: int, rng: np.random.Generator
) -> Iterator[Integers]:
    """Yield `shuffles` samples of `base_size` tokens from the `pooled` counts, as counts."""
    for _ in range(shuffles):
        yield rng.multivariate_hypergeometric(pooled, base_size)


def shuffle_documents(
    sides: Sides, unit: str, present: Integers, shuffles: int, rng: np.random.Generator
) -> Iterator[Integers]:
    """Yield the base's counts of the `present` terms for `shuffles` document permutations."""
    vocabulary = sides[0].vocabulary(unit)
    term_to_column = np.zeros(len(vocabulary), np.int32)
    term_to_column[present] = np.arange(len(present))
    form_to_column = term_to_column[vocabulary.form_to_index]
    form_to_local = np.zeros_like(form_to_column)
    sizes = np.concatenate([side.sorted_index.token_counts for side in sides])
    base_size = sides[0].token_count
    pass_size = max(1, _CELLS_PER_PASS // max(len(present), len(sizes)))
    for start in range(0, shuffles, pass_size):
        width = min(pass_size, shuffles - start)
        in_base = np.column_stack([_sample_base(sizes, base_size, rng) for _ in range(width)])
        counts, offset = np.zeros((len(present), width), np.int32), 0
        for side in sides:
            for batch in side.iter_tokens("Shuffling documents"):
                forms = find_unique_ids(batch.form_ids)
                columns, local_columns = np.unique(form_to_column[forms], return_inverse=True)
                form_to_local[forms] = local_columns
                matrix = count_by_row(form_to_local[batch.form_ids], batch.bounds, len(columns))
                counts[columns] += matrix.T @ in_base[offset : offset + matrix.shape[0]]
                offset += matrix.shape[0]
        yield from counts.T


def _sample_base(sizes: Integers, base_size: int, rng: np.random.Generator) -> Integers:
    """Return a 0/1 mask of random documents whose `sizes` sum to about `base_size`."""
    order = rng.permutation(np.flatnonzero(sizes))
    count = 1 + np.abs(sizes[order].cumsum()[:-1] - base_size).argmin()
    in_base = np.zeros(len(sizes), np.int8)
    in_base[order[:count]] = 1
    return in_base
