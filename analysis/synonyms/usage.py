"""A bounded sample of a period's term occurrences, with their contexts and endings."""

from dataclasses import dataclass

import numpy as np

from corpusdb.analysis.embeddings.contexts import list_window_offsets, pad_documents
from corpusdb.analysis.embeddings.terms import Terms
from corpusdb.analysis.synonyms.endings import AUXILIARIES, MAX_ENDING_COUNT, NO_ENDING
from corpusdb.arrays import Floats, Integers, compute_bounds
from corpusdb.query.selection import Selection
from corpusdb.store.tokens import TokenBatch

WINDOW = 6
OFFSETS = list_window_offsets(WINDOW)
MAX_CONTEXT_COUNT = 10_000
MAX_OCCURRENCE_COUNT = 8_000_000
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Usage:
    """Term `i` has the occurrences `bounds[i]:bounds[i + 1]`."""

    terms: Terms
    bounds: Integers
    neighbours: Integers  # an occurrence per column, an offset per row; -1 for none or a rare one
    endings: Floats  # before, on and after each term: the square root of each ending's share

    @property
    def context_count(self) -> int:
        return min(len(self.terms), MAX_CONTEXT_COUNT)


def read_usage(selection: Selection, unit: str, terms: Terms, form_to_ending: Integers) -> Usage:
    """Sample the occurrences of `terms`; each trigram counts once, to discount boilerplate."""
    form_to_row = terms.map_forms_to_rows(selection, unit)
    auxiliaries = terms.find_rows(AUXILIARIES.get(selection.corpus.language.code, ()))
    auxiliaries = auxiliaries[auxiliaries >= 0]
    cap = compute_occurrence_cap(terms.counts, MAX_OCCURRENCE_COUNT)
    sampling_rates = np.append(cap / terms.counts, 0)
    parts: list[list[Integers]] = [[] for _ in range(2 + 3 + len(OFFSETS))]
    for batch in selection.iter_tokens(f"Reading {selection}"):
        rows, endings = _encode_batch(batch, form_to_row, form_to_ending, auxiliaries)
        hashes = _hash_trigrams(rows)
        positions = np.flatnonzero(hashes / 2.0**64 < sampling_rates[rows])
        contexts = np.where(rows < MAX_CONTEXT_COUNT, rows, -1).astype(np.int16)
        columns = [hashes[positions], rows[positions]]
        columns += [endings[positions + offset].astype(np.int8) for offset in (-1, 0, 1)]
        columns += [contexts[positions + offset] for offset in OFFSETS]
        for part, column in zip(parts, columns, strict=True):
            part.append(column)

    def pop_column() -> Integers:
        return np.concatenate(parts.pop(0))

    first_indexes, rows = np.unique(pop_column(), return_index=True)[1], pop_column()
    order = first_indexes[np.argsort(rows[first_indexes], kind="stable")]
    rows = rows[order]
    shares = np.stack([_estimate_endings(rows, pop_column()[order], len(terms)) for _ in range(3)])
    neighbours = np.empty((len(OFFSETS), len(order)), np.int16)
    for offset_row in neighbours:
        offset_row[:] = pop_column()[order]
    return Usage(terms, compute_bounds(np.bincount(rows, minlength=len(terms))), neighbours, shares)


def compute_occurrence_cap(counts: Integers, budget: int) -> float:
    """Return the per-term cap at which the descending `counts` sum to `budget`."""
    rarer = np.cumsum(counts[::-1])[::-1] - counts
    caps = (budget - rarer) / np.arange(1, len(counts) + 1)
    return max(float(caps.max()), 1.0)


def _encode_batch(
    batch: TokenBatch, form_to_row: Integers, form_to_ending: Integers, auxiliaries: Integers
) -> tuple[Integers, Integers]:
    rows = pad_documents(form_to_row[batch.form_ids], batch.bounds, WINDOW)
    endings = pad_documents(form_to_ending[batch.form_ids], batch.bounds, WINDOW)
    indexes = np.flatnonzero(np.isin(rows, auxiliaries))
    indexes = indexes[(rows[indexes - 1] >= 0) & (endings[indexes - 1] == NO_ENDING)]
    endings[indexes - 1] = endings[indexes]
    return np.delete(rows, indexes), np.delete(endings, indexes)


def _hash_trigrams(rows: Integers) -> Integers:
    """Hash each of `rows` with its two neighbours; the uniform hashes also select the sample."""
    hashes = np.zeros(len(rows), np.uint64)
    for offset in (-1, 0, 1):
        hashes += np.roll(rows + 2, offset).astype(np.uint64)
        hashes *= _HASH_MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
    return hashes


def _estimate_endings(rows: Integers, endings: Integers, term_count: int) -> Floats:
    """Return the square root of each term's smoothed distribution over `endings`."""
    cells = (rows * MAX_ENDING_COUNT + endings)[endings >= 0]
    counts = np.bincount(cells, minlength=term_count * MAX_ENDING_COUNT).reshape(term_count, -1)
    # Smooth with one pseudo-occurrence, distributed like the endings of all terms.
    smoothed = counts + (counts.sum(axis=0) + 1) / (counts.sum() + MAX_ENDING_COUNT)
    roots: Floats = np.sqrt(smoothed / smoothed.sum(axis=1, keepdims=True), dtype=np.float32)
    return roots
