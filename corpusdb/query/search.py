"""Finds a query's hits: postings give candidates, which the automaton confirms where necessary."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpusdb.arrays import Bytes, Flags, Integers, drop_repeats, find_run_bounds, iter_batch_slices
from corpusdb.progress import show_progress
from corpusdb.query import planner, tree
from corpusdb.query.hits import WHOLE_DOCUMENT, Hits, Margin, concatenate_hits, iter_contexts
from corpusdb.query.planner import Phrase, Planner
from corpusdb.query.selection import DocumentIndex, Selection
from corpusdb.query.terms import Term
from corpusdb.store import bulk, schema
from corpusdb.store.cache import Cache
from corpusdb.store.index import IndexPart, TokenFlags
from corpusdb.store.tokens import PackedTokens, read_all_tokens

_SCAN_BATCH_TOKENS = 400_000  # fits in the CPU cache
_UNION_BATCH_TOKENS = 8_000_000
_SENTENCE_MARGIN = 150
# Reading a part's flags costs about as much as matching one candidate per this many positions.
_POSITIONS_PER_CANDIDATE = 400_000
_CACHED_FLAGS_COUNT = 8


class DocumentHits(NamedTuple):
    """The selected documents that contain a term, and the hit count of each."""

    documents: DocumentIndex
    counts: Integers


def iter_hits(
    selection: Selection, term: Term, document_ids: Integers | None = None
) -> Iterator[Hits]:
    """Yield the hits in the selected documents, or in `document_ids`, by whole documents.

    If the term has an output label, each hit is reduced to that label's token.
    """
    search = _Search(selection, term, document_ids)
    with show_progress("Searching", sum(part.offsets[-1] for part in selection.index)) as advance:
        for part in selection.index:
            yield from (hits for hits in search.iter_part_hits(part) if len(hits.positions))
            advance(part.offsets[-1])


def count_by_document(selection: Selection, term: Term) -> DocumentHits:
    return sum_hit_counts(selection, list(map(Hits.count_by_document, iter_hits(selection, term))))


def sum_hit_counts(
    selection: Selection, parts: Sequence[tuple[Integers, Integers]]
) -> DocumentHits:
    """Concatenate the results of `Hits.count_by_document` for the batches of one search."""
    ids, counts = map(np.concatenate, zip(np.zeros((2, 0), np.int64), *parts, strict=True))
    return DocumentHits(selection.select_documents(ids), counts)


def count_any_by_document(selection: Selection, terms: Sequence[Term]) -> Integers:
    """Count the positions at which any of `terms` starts, for each of `document_index`."""
    documents = selection.document_index
    counts = np.zeros(len(documents.ids), np.int64)
    for part in iter_batch_slices(documents.token_counts, _UNION_BATCH_TOKENS):
        batches = [
            hits for term in terms for hits in iter_hits(selection, term, documents.ids[part])
        ]
        ids, positions, _ = concatenate_hits(batches)
        starts = drop_repeats(np.sort(ids.astype(np.int64) << 32 | positions))
        counts[part] = np.diff(
            np.searchsorted(starts, documents.ids[part] << 32), append=len(starts)
        )
    return counts


class _Search:
    def __init__(self, selection: Selection, term: Term, document_ids: Integers | None) -> None:
        self._selection, self._term, self._document_ids = selection, term, document_ids
        self._is_longest = term.options.strategy == "longest"

    def iter_part_hits(self, part: IndexPart) -> Iterator[Hits]:
        if self._document_ids is not None:
            scan_size = int(part.position_counts[self._find_selected(part.document_ids)].sum())
            if not scan_size:
                return
        else:
            scan_size = min(int(part.offsets[-1]), 2 * self._selection.token_count)
        plan = Planner(self._term, part, scan_size)
        if (phrases := plan.choose_phrases()) is None:
            yield from self._scan_part(part)
            return
        starts, flags = zip(*map(plan.find_starts, phrases), strict=True)
        is_proven = all(flags) and planner.is_phrase_list(self._term)
        if is_proven and any(len(phrase) > 1 for phrase in phrases):
            token_flags = self._get_flags(part, sum(map(len, starts)))
            if is_proven := token_flags is not None:
                pairs = zip(phrases, starts, strict=True)
                starts = tuple(_filter_by_flags(*pair, token_flags) for pair in pairs)
        candidates = self._locate_phrases(part, phrases, starts)
        if is_proven:
            yield candidates if len(phrases) == 1 else self._drop_overlapped(candidates)
        elif len(candidates.positions):
            for contexts in iter_contexts(self._selection, candidates, self._margin):
                yield self._match_tokens(
                    contexts.tokens, contexts.first_positions, contexts.ends_document
                )

    def _scan_part(self, part: IndexPart) -> Iterator[Hits]:
        mask = self._find_selected(part.document_ids)
        ids = part.document_ids[mask]
        for batch in iter_batch_slices(part.position_counts[mask] + 1, _SCAN_BATCH_TOKENS):
            tokens = read_all_tokens(self._selection.connection, ids[batch])
            count = len(tokens.document_ids)
            yield self._match_tokens(tokens, np.zeros(count, np.int64), np.ones(count, bool))

    def _find_selected(self, ids: Integers) -> Flags:
        """Return a mask of the ascending document `ids` that are searched."""
        if self._document_ids is not None:
            return np.isin(ids, self._document_ids)
        if self._selection.is_whole_corpus:
            return np.ones(len(ids), bool)
        return np.isin(ids, self._selection.select_documents(ids).ids)

    def _get_flags(self, part: IndexPart, candidate_count: int) -> TokenFlags | None:
        """Return None if matching the few candidates is cheaper than reading the flags."""
        cache = self._selection.whole.get_cached("flags", lambda: Cache(_CACHED_FLAGS_COUNT))
        if part in cache or candidate_count >= part.offsets[-1] // _POSITIONS_PER_CANDIDATE:
            return cache.get_or_build(
                part, None, lambda: part.read_flags(self._selection.connection)
            )
        return None

    def _locate_phrases(
        self, part: IndexPart, phrases: list[Phrase], starts: Sequence[Integers]
    ) -> Hits:
        """Convert the phrases' `starts` in `part` to ranges of the searched documents."""
        positions = np.concatenate(starts)
        lengths = np.repeat(np.array(list(map(len, phrases)), np.int32), list(map(len, starts)))
        if len(phrases) > 1:
            order = np.lexsort((-lengths if self._is_longest else lengths, positions))
            positions, lengths = positions[order], lengths[order]
        counts = np.diff(positions.searchsorted(part.document_starts), append=len(positions))
        rows = counts.nonzero()[0]
        counts = counts[rows]
        positions = positions - np.repeat(part.document_starts[rows], counts)
        hits = Hits(np.repeat(part.document_ids[rows], counts), positions, lengths)
        limits = np.where(
            self._find_selected(part.document_ids[rows]), part.position_counts[rows], 0
        )
        is_inside = positions + hits.lengths <= np.repeat(limits, counts)
        return hits if is_inside.all() else hits.select_rows(is_inside)

    def _drop_overlapped(self, matches: Hits) -> Hits:
        """Keep the first of the `matches` from each start, unless it lies inside an earlier one."""
        starts = matches.document_ids << 32 | matches.positions
        firsts = find_run_bounds(starts)[:-1]
        stops = starts[firsts] + matches.lengths[firsts]
        return matches.select_rows(firsts[stops > np.maximum.accumulate(np.append(0, stops))[:-1]])

    @cached_property
    def _margin(self) -> Margin:
        """The context of a candidate that contains every hit around it, and one more token."""
        max_length = planner.compute_max_length(self._term.parsed.pattern)
        if max_length < WHOLE_DOCUMENT:
            return Margin(int(max_length))
        if planner.may_cross_sentences(self._term.parsed):
            return Margin(WHOLE_DOCUMENT)
        return Margin(_SENTENCE_MARGIN, lambda tokens: tokens.sentence_starts, 1, 1)

    def _match_tokens(
        self, tokens: PackedTokens, first_positions: Integers, ends_document: Flags
    ) -> Hits:
        from corpusdb.query.matcher import find_matches

        automaton, masks = self._term.automaton, self._masks
        if tree.ANY_WORD in automaton.tests:
            # Tokens tell whether they are words, so the vocabulary need not be loaded.
            bit = np.uint64(1 << automaton.tests.index(tree.ANY_WORD))
            masks[tokens.form_ids[tokens.is_word]] |= bit
        starts, stops, labels = find_matches(
            automaton,
            masks,
            self._attribute_values,
            tokens.form_ids,
            tokens.sentence_starts,
            tokens.bounds,
            ends_document,
            self._is_longest,
        )
        if labels is not None:
            starts = np.sort(labels[labels >= 0])
            stops = starts + 1
        counts = np.diff(np.searchsorted(starts, tokens.bounds))
        positions = starts + np.repeat(first_positions - tokens.bounds[:-1], counts)
        return Hits(np.repeat(tokens.document_ids, counts), positions, stops - starts)

    @cached_property
    def _masks(self) -> Integers:
        """By form id, a bit for each of the automaton's tests that the form passes."""
        masks = np.zeros(bulk.get_next_id(self._selection.connection, schema.forms), np.uint64)
        for index, test in enumerate(self._term.automaton.tests):
            if test != tree.ANY_WORD:
                rows = slice(None) if test == tree.ANY_TOKEN else self._term.find_forms(test)
                masks[rows] |= np.uint64(1 << index)
        return masks

    @cached_property
    def _attribute_values(self) -> Integers:
        """By attribute and form id, a number for each distinct value that a constraint compares."""
        selection = self._selection
        columns = [
            selection.get_attribute(name, lower_case=name in tree.CASELESS_ATTRIBUTES)
            for name in self._term.automaton.attributes
        ]
        if not columns:
            return np.zeros((0, 0), np.int32)
        encoded = pa.chunked_array([column.texts for column in columns]).dictionary_encode()
        pairs = zip(columns, encoded.chunks, strict=True)
        codes = (chunk.indices.to_numpy()[column.indexes] for column, chunk in pairs)
        return np.array(list(map(selection.all_forms.map_ids, codes)))


def _filter_by_flags(phrase: Phrase, starts: Integers, flags: TokenFlags) -> Integers:
    """Keep the `starts` from which `phrase` stays in one sentence, and has words where it must."""
    for offset, test in enumerate(phrase):
        if offset:
            starts = starts[~_get_bits(flags.sentence_starts, starts + offset)]
        if test == tree.ANY_WORD:
            starts = starts[_get_bits(flags.words, starts + offset)]
    return starts


def _get_bits(bitmap: Bytes, indexes: Integers) -> Flags:
    return (bitmap.take(indexes >> 3) >> (indexes & 7).astype(np.uint8) & 1).view(bool)
