"""Constructors that keep a syntax tree flat and within MAX_TOKEN_COUNT."""

from collections.abc import Iterable

from corpusdb.errors import UsageError
from corpusdb.query.tree import (
    Alternation,
    And,
    Concatenation,
    Equals,
    Or,
    Pattern,
    Repetition,
    SentenceBoundary,
    Test,
    Token,
)

MAX_TOKEN_COUNT = 256
_MAX_EXPANDED_COUNT = 20


def build_and(tests: Iterable[Test]) -> Test:
    operands = dict.fromkeys(
        operand for test in tests for operand in (test.operands if type(test) is And else [test])
    )
    return next(iter(operands)) if len(operands) == 1 else And(tuple(operands))


def build_or(tests: Iterable[Test]) -> Test:
    """Return the disjunction of `tests`, with one `Equals` per attribute."""
    values: dict[tuple[str, bool], dict[str, None]] = {}
    others: dict[Test, None] = {}
    for test in tests:
        for operand in test.operands if isinstance(test, Or) else [test]:
            if isinstance(operand, Equals):
                key = operand.attribute, operand.ignores_case
                values.setdefault(key, {}).update(dict.fromkeys(operand.values))
            else:
                others[operand] = None
    lookups = [Equals(key[0], tuple(merged), key[1]) for key, merged in values.items()]
    operands = (*lookups, *others)
    return operands[0] if len(operands) == 1 else Or(operands)


def build_concatenation(patterns: Iterable[Pattern]) -> Pattern:
    items: list[Pattern] = []
    for pattern in patterns:
        items += pattern.items if isinstance(pattern, Concatenation) else [pattern]
    return items[0] if len(items) == 1 else Concatenation(tuple(items))


def build_alternation(patterns: Iterable[Pattern]) -> Pattern:
    """Return the alternation of `patterns`, with unlabelled single tokens merged into one."""
    tests: dict[bool, list[Test]] = {}
    others: dict[Pattern, None] = {}
    for pattern in patterns:
        for item in pattern.items if isinstance(pattern, Alternation) else [pattern]:
            if isinstance(item, Token) and item.label is None:
                tests.setdefault(item.may_start_sentence, []).append(item.test)
            else:
                others[item] = None
    tokens = [Token(build_or(merged), None, may_start) for may_start, merged in tests.items()]
    items = (*tokens, *others)
    return items[0] if len(items) == 1 else Alternation(items)


def build_repetition(item: Pattern, min_count: int, max_count: int | None) -> Pattern:
    repetition = Repetition(item, min_count, max_count)
    check_token_count(repetition)
    if min_count == max_count and 1 <= min_count <= _MAX_EXPANDED_COUNT:
        return build_concatenation([item] * min_count)
    return repetition


def check_token_count(pattern: Pattern) -> None:
    if _count_tokens(pattern) > MAX_TOKEN_COUNT:
        raise UsageError(
            f"A query may have {MAX_TOKEN_COUNT} tokens, counting {{n,m}} as m copies: "
            "shorten it, or lower the repetition counts."
        )


def _count_tokens(pattern: Pattern) -> int:
    match pattern:
        case Token() | SentenceBoundary():
            return 1
        case Concatenation(items) | Alternation(items):
            return sum(map(_count_tokens, items))
        case Repetition(item, min_count, max_count):
            return _count_tokens(item) * max(1, min_count, max_count or 0)
