"""Frames: two contexts at once, such as the words on both sides of a term.

They are sparse but discriminative, and match passages in which a single word was replaced.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corpusdb.analysis.synonyms.usage import MAX_CONTEXT_COUNT, OFFSETS, Usage
from corpusdb.arrays import Integers

FRAMES = (-2, -1), (-1, 1), (1, 2)
_KINDS = range(len(FRAMES))
_MAX_FRAMES_PER_KIND = 300_000


@dataclass(frozen=True)
class Frames:
    """The frames that both periods share, indexed for one of them."""

    context_map: Integers  # maps each context to its row in the second period, or to -1
    keys: Integers  # of the shared frames, ascending
    totals: Integers

    def find_columns(self, neighbours: Integers) -> Integers:
        """Return the column of each frame kind and occurrence in `neighbours`; -1 if unshared."""
        keys = np.stack([_encode_frames(neighbours, self.context_map, kind) for kind in _KINDS])
        indexes = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, -2)[indexes] == keys, indexes, -1)


def find_shared_frames(usages: Sequence[Usage], contexts: Integers) -> list[Frames]:
    """Index the frames of both `usages`; a term in several `contexts` pairs uses the last."""
    context_maps = np.full((2, MAX_CONTEXT_COUNT + 1), -1, np.int32)
    for first, second in contexts.T.tolist():
        context_maps[0, first] = context_maps[1, second] = second
    shared, totals = [], []
    for kind in _KINDS:
        (keys_a, counts_a), (keys_b, counts_b) = (
            np.unique(_encode_frames(usage.neighbours, context_map, kind), return_counts=True)
            for usage, context_map in zip(usages, context_maps, strict=True)
        )
        keys, in_a, in_b = np.intersect1d(keys_a, keys_b, assume_unique=True, return_indices=True)
        counts = np.stack([counts_a[in_a], counts_b[in_b]])
        order = np.argsort(-counts.min(axis=0), kind="stable")
        selected = np.sort(order[keys[order] >= 0][:_MAX_FRAMES_PER_KIND])
        shared.append(keys[selected])
        totals.append(counts[:, selected])
    return [
        Frames(context_map, np.concatenate(shared), counts)
        for context_map, counts in zip(context_maps, np.hstack(totals), strict=True)
    ]


def _encode_frames(neighbours: Integers, context_map: Integers, kind: int) -> Integers:
    left, right = (context_map[neighbours[OFFSETS.index(offset)]] for offset in FRAMES[kind])
    keys = (kind * MAX_CONTEXT_COUNT + left) * MAX_CONTEXT_COUNT + right
    return np.where((left >= 0) & (right >= 0), keys, -1)
