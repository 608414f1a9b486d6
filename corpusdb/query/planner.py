"""Chooses how to search one part of the index: by which postings, or by reading every token.

Costs are estimates in nanoseconds.
"""

import math
from itertools import chain, groupby

import numpy as np

from corpusdb.arrays import Integers
from corpusdb.query import tree
from corpusdb.query.terms import Term, iter_nodes
from corpusdb.store.index import IndexPart, RowPlan

type Phrase = tuple[tree.Test, ...]  # tests of consecutive tokens

WILDCARDS = tree.ANY_TOKEN, tree.ANY_WORD
SCAN_COST = 5  # per token
_POSTING_COST = 8
_ROW_COST = 3_000
_MAX_FILTER_BITS, _FILTER_CHUNK_SIZE = 20, 1 << 15  # both fit in the CPU cache
_EXCERPT_COST = 5_000
_POSITIONS_PER_SHARED_ROW = 10  # of the requested forms


class Planner:
    """Plans `term` on `part`, of which a scan would read `scan_size` tokens."""

    def __init__(self, term: Term, part: IndexPart, scan_size: int) -> None:
        self._term, self._part = term, part
        # Reading any tokens at all costs more than a few rows of the index.
        self._scan_cost = SCAN_COST * scan_size + 100 * _ROW_COST
        self._row_plans: dict[tree.Test, RowPlan | None] = dict.fromkeys(WILDCARDS)

    def choose_phrases(self) -> list[Phrase] | None:
        """Return phrases of which every hit contains one, or None if a scan is cheaper."""
        phrases = self._find_required_phrases(self._term.parsed.pattern)
        if phrases is None:
            return None
        cost = sum(min(map(self._estimate_read_cost, phrase)) for phrase in phrases)
        return phrases if cost < self._scan_cost else None

    def find_starts(self, phrase: Phrase) -> tuple[Integers, bool]:
        """Return the positions at which `phrase` may start, ascending.

        The flag is True if each of its tests, other than WILDCARDS, holds at all of them.
        """
        offsets = [offset for offset, test in enumerate(phrase) if test not in WILDCARDS]
        first, *others = sorted(
            offsets, key=lambda offset: self._estimate_read_cost(phrase[offset])
        )
        starts, read_count = self._read_starts(phrase, first), 0
        for offset in others:
            if self._estimate_read_cost(phrase[offset]) > self._estimate_match_cost(len(starts)):
                break
            starts = _intersect_starts(starts, self._read_starts(phrase, offset))
            read_count += 1
        if not read_count:
            starts.sort()
        starts = starts[starts.searchsorted(np.int32(0)) :]
        return starts, read_count == len(others) or not len(starts)

    def _find_required_phrases(self, pattern: tree.Pattern) -> list[Phrase] | None:
        match pattern:
            case tree.Token(test):
                return [(test,)]
            case tree.Repetition(item, min_count) if min_count:
                return self._find_required_phrases(item)
            case tree.Alternation(items):
                branches = list(filter(None, map(self._find_required_phrases, items)))
                return list(chain(*branches)) if len(branches) == len(items) else None
            case tree.Concatenation(items):
                choices: list[list[Phrase]] = []
                for is_token, group in groupby(items, lambda item: isinstance(item, tree.Token)):
                    if is_token:
                        choices.append([tuple(i.test for i in group if isinstance(i, tree.Token))])
                    else:
                        choices += filter(None, map(self._find_required_phrases, group))
                return min(choices, key=self._estimate_search_cost, default=None)
        return None

    def _estimate_search_cost(self, phrases: list[Phrase]) -> float:
        def estimate_test_cost(test: tree.Test) -> float:
            if (plan := self._get_row_plan(test)) is None:
                return math.inf
            count = plan.frequent_count + len(plan.masks) * _POSITIONS_PER_SHARED_ROW
            return self._estimate_read_cost(test) + count * _EXCERPT_COST

        return sum(min(map(estimate_test_cost, phrase)) for phrase in phrases)

    def _estimate_read_cost(self, test: tree.Test) -> float:
        if (plan := self._get_row_plan(test)) is None:
            return math.inf
        return plan.frequent_count * _POSTING_COST + len(plan.buckets) * _ROW_COST

    def _estimate_match_cost(self, candidate_count: int) -> float:
        return min((candidate_count + 100) * _EXCERPT_COST, self._scan_cost)

    def _get_row_plan(self, test: tree.Test) -> RowPlan | None:
        if test not in self._row_plans:
            form_ids = self._term.find_forms(test)
            # With more forms than this, even finding their rows would take long.
            is_selective = len(form_ids) * _ROW_COST < 4 * self._scan_cost
            self._row_plans[test] = self._part.plan_rows(form_ids) if is_selective else None
        return self._row_plans[test]

    def _read_starts(self, phrase: Phrase, offset: int) -> Integers:
        """Return the starts at which the test at `offset` of `phrase` holds, in any order."""
        plan = self._get_row_plan(phrase[offset])
        assert plan is not None
        positions = self._part.read_positions(self._term.selection.connection, plan)
        positions -= offset
        return positions


def is_phrase_list(term: Term) -> bool:
    """Whether the hits of `term` are those of its phrases within a sentence, with no label."""
    pattern, parsed = term.parsed.pattern, term.parsed
    if parsed.constraint or parsed.within_document or term.options.label:
        return False
    branches = pattern.items if isinstance(pattern, tree.Alternation) else [pattern]
    return all(
        isinstance(item, tree.Token) and not item.may_start_sentence
        for branch in branches
        for item in (branch.items if isinstance(branch, tree.Concatenation) else [branch])
    )


def may_cross_sentences(query: tree.Query) -> bool:
    tokens = (node for node in iter_nodes(query.pattern) if isinstance(node, tree.Token))
    return query.within_document or any(token.may_start_sentence for token in tokens)


def compute_max_length(pattern: tree.Pattern) -> float:
    """The greatest number of tokens in a match of `pattern`, which may be infinite."""
    match pattern:
        case tree.Concatenation(items):
            return sum(map(compute_max_length, items))
        case tree.Alternation(items):
            return max(map(compute_max_length, items))
        case tree.Repetition(item, _, max_count):
            length = compute_max_length(item)
            return length and max_count != 0 and length * (max_count or math.inf)
    return isinstance(pattern, tree.Token)


def _intersect_starts(first: Integers, second: Integers) -> Integers:
    """Return the common values, ascending; only negative values may repeat in an array."""
    if len(second) > 2 * len(first):
        # A table of the low bits rejects most of `second` faster than it could be sorted.
        mask = (1 << min(_MAX_FILTER_BITS, len(first).bit_length() + 6)) - 1
        table = np.zeros(mask + 1, bool)
        table[np.bitwise_and(first, mask, dtype=np.intp)] = True
        chunks = np.split(second, range(_FILTER_CHUNK_SIZE, len(second), _FILTER_CHUNK_SIZE))
        filtered = [c.compress(table.take(np.bitwise_and(c, mask, dtype=np.intp))) for c in chunks]
        second = np.concatenate(filtered)
    merged = np.concatenate([first, second])
    merged.sort()
    return merged[1:].compress(merged[1:] == merged[:-1])
