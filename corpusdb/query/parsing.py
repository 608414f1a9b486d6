"""What the two query grammars share: the LALR parser and errors with a position."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any
from unicodedata import combining, east_asian_width

from corpusdb.errors import UsageError

if TYPE_CHECKING:
    from lark import Lark

MAX_NESTING_DEPTH = 20
COUNTS_PATTERN = r"\{\s*(?:[0-9]+\s*(?:,\s*[0-9]*\s*)?|,\s*[0-9]+\s*)\}"

_EXCERPT_RADIUS = 60
_QUANTIFIER_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}

type Node = Any  # a lark Tree or Token, as the grammar determines


class QuerySyntaxError(UsageError):
    """The query `text` is invalid at the zero-based character index `position`."""

    def __init__(self, reason: str, text: str, position: int) -> None:
        start, end = max(0, position - _EXCERPT_RADIUS), position + _EXCERPT_RADIUS
        before = "..." * (start > 0) + _replace_unprintable(text[start:position])
        after = _replace_unprintable(text[position:end]) + "..." * (end < len(text))
        width = sum(1 + (east_asian_width(c) in "WF") for c in before if not combining(c))
        super().__init__(
            f"Query error at position {position + 1}: {reason}\n  {before}{after}\n  {' ' * width}^"
        )
        self.reason, self.text, self.position = reason, text, position

    def __reduce__(self) -> tuple[type, tuple[str, str, int]]:
        return type(self), (self.reason, self.text, self.position)


def split_excerpt(message: str) -> tuple[str, str]:
    """Split off the query and caret lines that end a QuerySyntaxError's `message`, if any."""
    match = re.search(r"\n(  .*\n  +\^)\Z", message)
    return (message[: match.start()], match[1]) if match else (message, "")


@contextmanager
def add_error_position(text: str, position: int) -> Iterator[None]:
    """Convert a UsageError without a position to a QuerySyntaxError."""
    try:
        yield
    except QuerySyntaxError:
        raise
    except UsageError as error:
        raise QuerySyntaxError(str(error), text, position) from None


@dataclass(frozen=True)
class Grammar:
    """A lark grammar, built on first use. `descriptions` names its regular expression terminals."""

    source: str
    descriptions: Mapping[str, str]

    @cached_property
    def _parser(self) -> Lark:
        from lark import Lark

        return Lark(self.source, parser="lalr")

    def parse_text(self, text: str) -> Node:
        from lark import UnexpectedCharacters, UnexpectedToken

        parser: Any = self._parser.parse_interactive(text)  # its methods are untyped
        depth = 0
        try:
            for token in parser.iter_parse():
                depth += (token.type == "LPAR") - (token.type == "RPAR")
                if depth > MAX_NESTING_DEPTH:
                    reason = f"Parentheses may be nested {MAX_NESTING_DEPTH} deep."
                    raise QuerySyntaxError(reason, text, token.start_pos or 0)
            return parser.feed_eof()
        except UnexpectedCharacters as error:
            position = error.pos_in_stream or 0
            is_open_quote = text[position] in "\"'"
        except UnexpectedToken as error:
            position = len(text) if error.token.type == "$END" else error.token.start_pos
            is_open_quote = False
        # Raised outside the handlers: lark's error, which would be its context, cannot be pickled.
        if is_open_quote:
            raise QuerySyntaxError("Expected a closing quote.", text, position)
        expected = sorted({self._describe_terminal(name) for name in parser.accepts()})
        choices = " or ".join(filter(None, [", ".join(expected[:-1]), expected[-1]]))
        raise QuerySyntaxError(f"Expected {choices}.", text, position)

    def _describe_terminal(self, name: str) -> str:
        if name == "$END":
            return "the end of the query"
        return self.descriptions.get(name) or f"'{self._parser.get_terminal(name).pattern.value}'"


def parse_counts(quantifier: str) -> tuple[int, int | None]:
    """Return the minimum and maximum of `?`, `*`, `+` or a match of COUNTS_PATTERN."""
    if quantifier in _QUANTIFIER_COUNTS:
        return _QUANTIFIER_COUNTS[quantifier]
    counts = re.sub(r"[\s{}]", "", quantifier).split(",")
    min_count, max_count = int(counts[0] or 0), int(counts[-1]) if counts[-1] else None
    if max_count is not None and min_count > max_count:
        raise UsageError(f"The minimum count {min_count} exceeds the maximum {max_count}.")
    return min_count, max_count


def _replace_unprintable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
