"""Compiles a query to a position (Glushkov) automaton, which has one state per query token."""

from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Integers
from corpusdb.errors import UsageError
from corpusdb.query import tree
from corpusdb.query.tree_builders import check_token_count

MAX_TEST_COUNT = 64
MAX_TRANSITION_COUNT = 2048

# The contexts: what lies between two tokens. Each context has its own transitions.
INSIDE_SENTENCE, SENTENCE_BOUNDARY, DOCUMENT_END = range(3)
# The columns of `Automaton.states`.
TEST_BIT, PREDECESSOR_BITS, INITIAL_CONTEXTS, LABEL_INDEX = range(4)
# The final targets of `Automaton.branches`.
ACCEPT, REJECT = -1, -2


@dataclass(frozen=True, eq=False)
class Automaton:
    """The tables that `find_matches` runs. Bit i of a mask stands for `tests[i]`."""

    tests: tuple[tree.Test, ...]
    attributes: tuple[str, ...]  # those that the constraint compares between labels
    labels: tuple[str, ...]
    output_label: str | None
    # A row per state; the last is the final state, which matches no token. LABEL_INDEX may be -1.
    states: Integers
    # The predecessors of `state` start at predecessor_bounds[context * len(states) + state].
    predecessors: Integers
    predecessor_bounds: Integers
    # A register holds a value that the constraint reads from a label's token.
    # Rows: label index, attribute index (-1 for the result of a test), test index.
    registers: Integers
    # The constraint as a branching program that starts at the last row. Rows: left register,
    # right register (-1 for the constant 1), 1 if they must be equal, target if true, if false.
    branches: Integers


class _Fragment(NamedTuple):
    """The states at which a pattern starts and ends, and whether it may match no token."""

    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()
    is_nullable: bool = True


@dataclass
class _Graph:
    """The transitions in one context, in which just the `boundaries` hold."""

    boundaries: tuple[tree.SentenceBoundary, ...]
    tokens: list[tree.Token] = field(default_factory=list)
    predecessors: list[set[int]] = field(default_factory=list)

    def add_pattern(self, pattern: tree.Pattern) -> _Fragment:
        match pattern:
            case tree.Token():
                states = frozenset([len(self.tokens)])
                self.tokens.append(pattern)
                self.predecessors.append(set())
                return _Fragment(states, states, is_nullable=False)
            case tree.SentenceBoundary():
                return _Fragment(is_nullable=pattern in self.boundaries)
            case tree.Concatenation(items):
                fragment = _Fragment()
                for item in items:
                    fragment = self._join_fragments(fragment, self.add_pattern(item))
                return fragment
            case tree.Alternation(items):
                firsts, lasts, nullables = zip(*map(self.add_pattern, items), strict=True)
                return _Fragment(
                    frozenset(chain(*firsts)), frozenset(chain(*lasts)), any(nullables)
                )
            case tree.Repetition():
                return self._add_repetition(pattern)

    def _add_repetition(self, pattern: tree.Repetition) -> _Fragment:
        """Nest the copies, as in x(x(x)?)?, so that the transition count is linear."""
        is_unbounded = pattern.max_count is None
        copy_count = max(pattern.min_count, 1) if pattern.max_count is None else pattern.max_count
        fragment = _Fragment()
        for index in reversed(range(copy_count)):
            copy = self.add_pattern(pattern.item)
            if is_unbounded and index == copy_count - 1:
                self._join_fragments(copy, copy)
            fragment = self._join_fragments(copy, fragment)
            if index >= pattern.min_count:
                fragment = fragment._replace(is_nullable=True)
        return fragment

    def _join_fragments(self, left: _Fragment, right: _Fragment) -> _Fragment:
        for state in right.first:
            self.predecessors[state] |= left.last
        return _Fragment(
            left.first | right.first if left.is_nullable else left.first,
            left.last | right.last if right.is_nullable else right.last,
            left.is_nullable and right.is_nullable,
        )


@dataclass
class _ConstraintCompiler:
    labels: tuple[str, ...]
    tests: dict[tree.Test, int]
    attributes: dict[str, int] = field(default_factory=dict)
    registers: dict[tuple[int, int, int], int] = field(default_factory=dict)
    branches: list[tuple[int, int, int, int, int]] = field(default_factory=list)

    def add_constraint(self, constraint: tree.Constraint, if_true: int, if_false: int) -> int:
        """Append the branches of `constraint`, and return the index of its entry: the last."""
        match constraint:
            case tree.Negation(operand):
                return self.add_constraint(operand, if_false, if_true)
            case tree.Conjunction(operands):
                for operand in reversed(operands):
                    if_true = self.add_constraint(operand, if_true, if_false)
            case tree.Disjunction(operands):
                for operand in reversed(operands):
                    if_false = self.add_constraint(operand, if_true, if_false)
            case tree.LabelTest(label, test):
                key = self.labels.index(label), -1, _intern_key(self.tests, test)
                self.branches.append((_intern_key(self.registers, key), -1, 1, if_true, if_false))
            case tree.Comparison(left, right, is_equal):
                registers = self._add_register(left), self._add_register(right)
                self.branches.append((*registers, is_equal, if_true, if_false))
        return len(self.branches) - 1

    def _add_register(self, reference: tree.LabelAttribute) -> int:
        attribute_index = _intern_key(self.attributes, reference.attribute)
        return _intern_key(self.registers, (self.labels.index(reference.label), attribute_index, 0))


def compile_query(query: tree.Query, output_label: str | None = None) -> Automaton:
    """Compile `query`; the matcher reports the position of the token with `output_label`."""
    check_token_count(query.pattern)
    tokens, initial_states, predecessors = _build_transitions(query)
    labels = tuple(dict.fromkeys(_list_labels(query.pattern)))
    if output_label is not None and output_label not in labels:
        remedy = f"choose from {', '.join(labels)}" if labels else "define it with --cql, as a:[]"
        raise UsageError(f"The query has no label {output_label!r}: {remedy}.")
    tests: dict[tree.Test, int] = {}
    bits = [1 << _intern_key(tests, token.test) for token in tokens] + [0]
    compiler = _ConstraintCompiler(labels, tests)
    if query.constraint is not None:
        compiler.add_constraint(query.constraint, ACCEPT, REJECT)
    if len(tests) > MAX_TEST_COUNT:
        raise UsageError(
            f"A query may have {MAX_TEST_COUNT} distinct token tests, not {len(tests)}: "
            "split it into several queries."
        )
    states = np.zeros((len(bits), 4), np.int64)
    states[:, TEST_BIT] = np.array(bits, np.uint64).view(np.int64)
    predecessor_bits = [
        sum({bits[source] for sources in predecessors[state :: len(bits)] for source in sources})
        for state in range(len(bits))
    ]
    states[:, PREDECESSOR_BITS] = np.array(predecessor_bits, np.uint64).view(np.int64)
    for context, initial in enumerate(initial_states):
        for state in initial:
            states[state, INITIAL_CONTEXTS] |= 1 << context
    states[:-1, LABEL_INDEX] = [labels.index(t.label) if t.label else -1 for t in tokens]
    return Automaton(
        tuple(tests),
        tuple(compiler.attributes),
        labels,
        output_label,
        states,
        np.array([state for sources in predecessors for state in sorted(sources)], np.int64),
        np.array([0, *accumulate(map(len, predecessors))], np.int64),
        np.array(list(compiler.registers), np.int64).reshape(-1, 3),
        np.array(compiler.branches, np.int64).reshape(-1, 5),
    )


def _build_transitions(
    query: tree.Query,
) -> tuple[list[tree.Token], list[frozenset[int]], list[set[int]]]:
    """Return each state's token, and per context the initial states and all predecessors."""
    start, end = tree.SentenceBoundary(is_end=False), tree.SentenceBoundary(is_end=True)
    graphs = _Graph(()), _Graph((start, end)), _Graph((end,))
    inside, boundary, document_end = (graph.add_pattern(query.pattern) for graph in graphs)
    tokens = graphs[INSIDE_SENTENCE].tokens
    if not tokens:
        raise UsageError('The query matches no token: add one, such as [] or "word".')
    if sum(map(len, graphs[SENTENCE_BOUNDARY].predecessors)) > MAX_TRANSITION_COUNT:
        raise UsageError(
            f"The query has over {MAX_TRANSITION_COUNT:,} pairs of tokens that may be adjacent: "
            "use fewer optional tokens, or write (x?){n} as x{0,n}."
        )
    crossings = [
        sources if query.within_document or token.may_start_sentence else set()
        for token, sources in zip(tokens, graphs[SENTENCE_BOUNDARY].predecessors, strict=True)
    ]
    predecessors = [
        *graphs[INSIDE_SENTENCE].predecessors,
        set(inside.last),
        *crossings,
        # A trailing <s> belongs to the next sentence.
        set(boundary.last if query.within_document else document_end.last),
        *(set() for _ in tokens),
        set(document_end.last),
    ]
    _check_reachable(boundary.first, predecessors, len(tokens) + 1)
    return tokens, [inside.first, boundary.first], predecessors


def _check_reachable(
    initial_states: frozenset[int], predecessors: list[set[int]], state_count: int
) -> None:
    reached, pending = set[int](), [state_count - 1]
    while pending:
        sources = set(chain(*predecessors[pending.pop() :: state_count])) - reached
        reached |= sources
        pending += sources
    if not reached & initial_states:
        raise UsageError(
            "The query crosses a sentence boundary, so it has no hits: append 'within document'."
        )


def _list_labels(pattern: tree.Pattern) -> list[str]:
    match pattern:
        case tree.Token(label=str(label)):
            return [label]
        case tree.Concatenation(items) | tree.Alternation(items):
            return [label for item in items for label in _list_labels(item)]
        case tree.Repetition(item):
            return _list_labels(item)
    return []


def _intern_key[Key](indexes: dict[Key, int], key: Key) -> int:
    return indexes.setdefault(key, len(indexes))
