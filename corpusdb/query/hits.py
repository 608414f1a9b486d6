"""Hits, and the tokens around them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpusdb.arrays import (
    Flags,
    Integers,
    compute_bounds,
    expand_ranges,
    find_run_bounds,
    iter_batch_slices,
)
from corpusdb.query.selection import Selection
from corpusdb.store.packing import SEGMENT_TOKENS
from corpusdb.store.tokens import PackedTokens, read_excerpts

WHOLE_DOCUMENT = 1 << 30  # a margin that no document exceeds
_BATCH_TOKENS = 1_000_000


class Hits(NamedTuple):
    """Parallel arrays, by ascending document id and position."""

    document_ids: Integers
    positions: Integers
    lengths: Integers

    def select_rows(self, rows: Flags | Integers | slice) -> Hits:
        return Hits(*(column[rows] for column in self))

    def count_by_document(self) -> tuple[Integers, Integers]:
        """Return the ids of the documents with hits, and the number in each."""
        runs = find_run_bounds(self.document_ids)
        return self.document_ids[runs[:-1]], np.diff(runs)


def concatenate_hits(parts: Sequence[Hits]) -> Hits:
    empty = Hits(*np.zeros((3, 0), np.int32))
    return (
        parts[0] if len(parts) == 1 else Hits(*map(np.concatenate, zip(empty, *parts, strict=True)))
    )


class Margin(NamedTuple):
    """The context that each hit needs: `size` tokens on either side, or else its whole document.

    `size` suffices if that many tokens include `left` and `right` of those that `select` flags.
    """

    size: int
    select: Callable[[PackedTokens], Flags] | None = None
    left: int = 0
    right: int = 0

    @classmethod
    def from_words(cls, left: int, right: int) -> Margin:
        return cls(16 + 8 * max(left, right), lambda tokens: tokens.is_word, left, right)


@dataclass(frozen=True)
class Contexts:
    """Excerpts that contain `hits`; those of nearby hits are merged."""

    hits: Hits
    tokens: PackedTokens
    first_positions: Integers  # per excerpt
    ends_document: Flags  # per excerpt
    rows: Integers  # per hit, its excerpt

    @cached_property
    def starts(self) -> Integers:
        """The index in `tokens` of each hit's first token."""
        return (self.tokens.bounds[:-1] - self.first_positions)[self.rows] + self.hits.positions

    def get_neighbours(self, offsets: Sequence[int]) -> Integers:
        """Return the form id of the nth word (row) before or after each hit (column), or -1.

        The `offsets` -1 and 1 are the nearest words on the left and on the right.
        """
        form_ids, ranks = self._words
        steps, bounds = np.array(offsets)[:, None], ranks[self.tokens.bounds]
        before, after = ranks[self.starts], ranks[self.starts + self.hits.lengths] - 1
        indexes = np.where(steps < 0, before, after) + steps
        is_inside = (indexes >= bounds[self.rows]) & (indexes < bounds[self.rows + 1])
        return form_ids[np.where(is_inside, indexes, -1)]

    def join_values(self, texts: pa.Array, form_to_index: Integers) -> pa.Array:
        """Return each hit's tokens as their `texts`, separated by spaces."""
        form_ids = self.tokens.form_ids[expand_ranges(self.starts, self.hits.lengths)]
        values = texts.take(form_to_index[form_ids])
        lists = pa.LargeListArray.from_arrays(compute_bounds(self.hits.lengths), values)
        return pc.binary_join(lists, pa.scalar(" ", texts.type))

    @cached_property
    def _words(self) -> tuple[Integers, Integers]:
        """The form ids of the words, then -1; and the number of words before each token."""
        is_word = self.tokens.is_word
        return np.append(self.tokens.form_ids[is_word], -1), compute_bounds(is_word.view(np.uint8))


def iter_contexts(selection: Selection, hits: Hits, margin: Margin) -> Iterator[Contexts]:
    """Yield the contexts of `hits` in batches, each with all the hits of some documents."""
    runs = find_run_bounds(hits.document_ids)
    position_counts = selection.get_position_counts(hits.document_ids[runs[:-1]])
    costs = np.minimum(np.diff(runs) * (SEGMENT_TOKENS + 2 * margin.size), position_counts)
    for part in iter_batch_slices(costs, _BATCH_TOKENS):
        batch = hits.select_rows(slice(runs[part.start], runs[part.stop]))
        limits = np.repeat(position_counts[part], np.diff(runs)[part])
        contexts = _read_contexts(selection, batch, margin.size, limits)
        if (is_short := _find_short_contexts(contexts, margin)).any():
            is_short = np.isin(batch.document_ids, batch.document_ids[is_short])
            sizes = np.where(is_short, WHOLE_DOCUMENT, margin.size)
            contexts = _read_contexts(selection, batch, sizes, limits)
        yield contexts


def _read_contexts(
    selection: Selection, hits: Hits, sizes: Integers | int, limits: Integers
) -> Contexts:
    bases = hits.document_ids.astype(np.int64) << 32
    positions = hits.positions.astype(np.int64)
    starts = bases + np.maximum(positions - sizes, 0)
    stops = np.maximum.accumulate(bases + np.minimum(positions + hits.lengths + sizes, limits))
    is_first = np.append(True, starts[1:] > stops[:-1])
    firsts = np.flatnonzero(is_first)
    lasts = np.append(firsts[1:], len(starts)) - 1
    starts, stops = starts[firsts] & 0xFFFFFFFF, stops[lasts] & 0xFFFFFFFF
    tokens = read_excerpts(selection.connection, hits.document_ids[firsts], starts, stops)
    return Contexts(hits, tokens, starts, stops == limits[lasts], np.cumsum(is_first) - 1)


def _find_short_contexts(contexts: Contexts, margin: Margin) -> Flags:
    if margin.select is None:
        return np.zeros(len(contexts.rows), bool)
    ranks = compute_bounds(margin.select(contexts.tokens).view(np.uint8))
    bounds, rows = ranks[contexts.tokens.bounds], contexts.rows
    left = ranks[contexts.starts] - bounds[rows]
    right = bounds[rows + 1] - ranks[contexts.starts + contexts.hits.lengths]
    is_short: Flags = (left < margin.left) & (contexts.first_positions > 0)[rows]
    is_short |= (right < margin.right) & ~contexts.ends_document[rows]
    return is_short
