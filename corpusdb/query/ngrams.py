"""Exact counts of n-grams, in memory that depends on the result and not on the corpus size.

An n-gram is adjacent words of one sentence. The first pass counts n-grams by hash bucket. A
bucket's count is an upper bound for each of its n-grams, so later passes count exactly only the
n-grams of the buckets whose bounds are high enough, a limited number at a time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpusdb.arrays import Flags, Integers, Strings, iter_batch_slices
from corpusdb.errors import UsageError
from corpusdb.query.selection import Counts, Selection, sum_by_group
from corpusdb.ranking import select_top
from corpusdb.store.forms import count_by_row
from corpusdb.store.tokens import TokenBatch

_MAX_BUCKET_BITS = 24
_INITIAL_BUCKET_COUNT = 2_000
_NGRAMS_PER_PASS = 4_000_000
_MULTIPLIER = np.uint32(0x9E3779B1)
_MAX_KEY = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Ngrams:
    """N-grams as indexes into `terms`. Indexing builds the texts of only the requested ones."""

    terms: Strings
    term_indexes: Integers  # a row per offset in the n-gram, a column per n-gram

    def __len__(self) -> int:
        return int(self.term_indexes.shape[1])

    def __getitem__(self, indexes: Integers | Flags | slice) -> Strings:
        words = [pa.array(self.terms[row], pa.string()) for row in self.term_indexes[:, indexes]]
        texts: Strings = pc.binary_join_element_wise(*words, " ").to_numpy(zero_copy_only=False)
        return texts


class _CountTable(NamedTuple):
    """An entry per n-gram and selection. `keys` has a row per offset, then the selection index."""

    keys: Integers
    counts: Integers
    document_counts: Integers

    def select_entries(self, indexes: Integers | Flags) -> _CountTable:
        return _CountTable(*(column[..., indexes] for column in self))


def count_top_ngrams(
    selection: Selection, unit: str, size: int, min_count: int, limit: int
) -> tuple[Strings, Counts]:
    """Count the `limit` most frequent n-grams of `size` terms, and their ties."""
    if not limit:
        ngrams, (totals,) = count_ngrams([selection], unit, size, min_count)
        return ngrams[:], totals
    counter = _NgramCounter([selection], unit, size)
    bounds = counter.count_buckets()
    top, cutoff = None, min_count
    bucket_count = max(_INITIAL_BUCKET_COUNT, 4 * limit)
    while top is None or bounds.max() >= cutoff:
        max_bucket_count = max(1, _NGRAMS_PER_PASS // counter.load_factor)
        bucket_count = min(bucket_count, len(bounds), max_bucket_count)
        mask = np.zeros(len(bounds), bool)
        mask[np.argpartition(bounds, -bucket_count)[-bucket_count:]] = True
        mask &= bounds >= cutoff
        table = counter.count_exactly(mask, cutoff)
        top = table if top is None else _concatenate_tables([top, table])
        top = top.select_entries(select_top(top.counts, limit))
        if limit <= len(top.counts):
            cutoff = int(top.counts.min())
        bounds[mask] = 0
        bucket_count *= 16
    return Ngrams(counter.terms, top.keys[:-1])[:], Counts(top.counts, top.document_counts)


def count_ngrams(
    selections: Sequence[Selection], unit: str, size: int, min_count: int
) -> tuple[Ngrams, Iterator[Counts]]:
    """Count the n-grams of `size` terms that have `min_count` occurrences in all `selections`.

    Returns:
        The n-grams in code-point order, and their counts in each of `selections`, which may
        belong to different corpora. The counts of a selection are allocated on iteration.
    """
    counter = _NgramCounter(selections, unit, size)
    bounds = counter.count_buckets()
    buckets = np.flatnonzero(bounds >= min_count)
    # A high bound is mostly due to one frequent n-gram, which takes one entry per selection.
    entry_counts = bounds[buckets].clip(max=counter.load_factor + len(selections))
    tables = []
    for part in list(iter_batch_slices(entry_counts, _NGRAMS_PER_PASS)) or [slice(0)]:
        mask = np.zeros(len(bounds), bool)
        mask[buckets[part]] = True
        tables.append(counter.count_exactly(mask, min_count))
    table = _concatenate_tables(tables)
    tables.clear()
    term_indexes, ngram_indexes = _find_unique_columns(table.keys[:-1])
    ngrams = Ngrams(counter.terms, term_indexes)

    def get_counts(selection_index: int) -> Counts:
        entries = np.flatnonzero(table.keys[-1] == selection_index)
        totals = np.zeros((2, len(ngrams)), np.int64)
        totals[:, ngram_indexes[entries]] = table.counts[entries], table.document_counts[entries]
        return Counts(*totals)

    return ngrams, map(get_counts, range(len(selections)))


def merge_vocabularies(
    selections: Sequence[Selection], unit: str
) -> tuple[Strings, dict[int, Integers]]:
    """Return the sorted union of the vocabularies, and by corpus id each one's indexes in it.

    The empty string, which stands for a missing tag, is not a term: its index is -1.
    """
    terms = {selection.corpus.id: selection.vocabulary(unit).terms for selection in selections}
    if len(terms) == 1:
        ((corpus_id, union),) = terms.items()
        indexes = {corpus_id: np.arange(len(union), dtype=np.int32)}
    else:
        arrays = {key: pa.array(texts, pa.large_string()) for key, texts in terms.items()}
        merged = pa.concat_arrays(list(arrays.values())).unique().sort()
        indexes = {key: pc.index_in(array, merged).to_numpy() for key, array in arrays.items()}
        union = merged.to_numpy(zero_copy_only=False)
    offset = int("" in union[:1])
    return union[offset:], {key: values - offset for key, values in indexes.items()}


def check_ngram_unit(unit: str, size: int) -> None:
    if size > 1 and unit == "suffix":
        raise UsageError(
            "--unit suffix cannot be combined with --ngram, since a word may have several suffixes."
        )


class _NgramCounter:
    """Each `count_` method is one pass over the tokens of `selections`."""

    def __init__(self, selections: Sequence[Selection], unit: str, size: int) -> None:
        check_ngram_unit(unit, size)
        self._selections, self._unit, self._size = selections, unit, size
        self.terms, self._term_indexes = merge_vocabularies(selections, unit)
        token_count = sum(selection.token_count for selection in selections)
        self._bits = min(_MAX_BUCKET_BITS, max(4, token_count.bit_length() - 1))
        self.load_factor = 1 + (token_count >> self._bits)

    def count_buckets(self) -> Integers:
        """Return the number of n-grams in each bucket; the last bucket is always empty."""
        bounds = np.zeros((1 << self._bits) + 1, np.int64)
        for *_, buckets in self._iter_batches():
            np.add.at(bounds, buckets, 1)
        bounds[-1] = 0
        return bounds

    def count_exactly(self, bucket_mask: Flags, min_count: int) -> _CountTable:
        """Count the n-grams of the buckets in `bucket_mask` whose total reaches `min_count`."""
        tables: list[_CountTable] = []
        for selection_index, batch, terms, buckets in self._iter_batches():
            starts = np.flatnonzero(bucket_mask[buckets])
            rows = [terms[starts + offset] for offset in range(self._size)]
            rows.append(np.full(len(starts), selection_index, np.int32))
            tables.append(_count_keys(np.array(rows), np.searchsorted(starts, batch.bounds)))
            if sum(len(table.counts) for table in tables[1:]) > _NGRAMS_PER_PASS:
                tables = [_merge_tables(tables)]
        table = _merge_tables(tables)
        if min_count == 1:
            return table
        ngram_indexes = _find_unique_columns(table.keys[:-1])[1]
        totals = np.bincount(ngram_indexes, table.counts)
        return table.select_entries(totals[ngram_indexes] >= min_count)

    def _iter_batches(self) -> Iterator[tuple[int, TokenBatch, Integers, Integers]]:
        """Yield a selection's index, a batch of it, and each token's term index and bucket."""
        for index, selection in enumerate(self._selections):
            form_to_index = self._lookups[selection.corpus.id]
            for batch in selection.iter_tokens("Counting n-grams"):
                terms = form_to_index[batch.form_ids]
                yield index, batch, terms, _hash_ngrams(terms, batch, self._size, self._bits)

    @cached_property
    def _lookups(self) -> dict[int, Integers]:
        """By corpus id, the index in `terms` of each form id, or -1 if the form has no term."""
        by_corpus = {selection.corpus.id: selection for selection in self._selections}
        return {
            corpus_id: np.append(self._term_indexes[corpus_id], np.int32(-1))[
                selection.vocabulary(self._unit).form_to_index
            ]
            for corpus_id, selection in by_corpus.items()
        }


def _hash_ngrams(terms: Integers, batch: TokenBatch, size: int, bits: int) -> Integers:
    """Return the bucket of the n-gram at each token; the last bucket if there is no n-gram."""
    ngram_count = max(0, len(terms) - size + 1)
    hashes, is_invalid = np.zeros(ngram_count, np.uint32), np.zeros(ngram_count, bool)
    for offset in range(size):
        window = slice(offset, offset + ngram_count)
        hashes ^= hashes >> 15
        hashes += terms[window].view(np.uint32)
        hashes *= _MULTIPLIER
        is_invalid |= terms[window] < 0
        if offset:
            is_invalid |= batch.follows_gap[window]
    return np.where(is_invalid, 1 << bits, hashes >> 32 - bits)


def _find_unique_columns(keys: Integers) -> tuple[Integers, Integers]:
    """`np.unique(keys, axis=1, return_inverse=True)`, but sorting one packed integer per column."""
    packed = np.zeros(keys.shape[1], np.int64)
    for row in keys:
        radix = int(row.max(initial=0)) + 1
        if (int(packed.max(initial=0)) + 1) * radix > _MAX_KEY:
            packed = np.unique(packed, return_inverse=True)[1]
        packed *= radix
        packed += row
    values, inverse = np.unique(packed, return_inverse=True)
    unique = np.empty((len(keys), len(values)), keys.dtype)
    for unique_row, row in zip(unique, keys, strict=True):
        unique_row[inverse] = row
    return unique, inverse


def _count_keys(keys: Integers, document_bounds: Integers) -> _CountTable:
    """Count the columns of `keys`; document `i` has those in `document_bounds[i : i + 2]`."""
    unique, inverse = _find_unique_columns(keys)
    key_count = unique.shape[1]
    by_document = count_by_row(inverse, document_bounds, key_count)
    document_counts = np.bincount(by_document.indices, minlength=key_count)
    return _CountTable(unique, np.bincount(inverse, minlength=key_count), document_counts)


def _concatenate_tables(tables: Sequence[_CountTable]) -> _CountTable:
    return _CountTable(*(np.concatenate(columns, axis=-1) for columns in zip(*tables, strict=True)))


def _merge_tables(tables: Sequence[_CountTable]) -> _CountTable:
    """Add up the entries that have the same key."""
    keys, *columns = _concatenate_tables(tables)
    unique, inverse = _find_unique_columns(keys)
    sums = (sum_by_group(inverse, column, unique.shape[1]) for column in columns)
    return _CountTable(unique, *sums)
