"""Converts a query's regular expressions to tests on normalised values."""

import re
from itertools import takewhile

import pyarrow as pa
import pyarrow.compute as pc

from corpusdb.errors import UsageError
from corpusdb.languages import Language
from corpusdb.query.tree import CASELESS_ATTRIBUTES, Equals, Matches
from corpusdb.text.tokenizer import normalise_form

_TEXT_ATTRIBUTES = (*CASELESS_ATTRIBUTES, "form")
_WORD_CHARACTERS = r"\pL\pM\pN'"
_MAX_LOWERED_RANGE = 2048

_METACHARACTERS = r"\\\[\](){}|.*+?^$"
_ESCAPE = r"\\[pPx]\{[^}]*\}|\\[pP]\w|\\x\w\w|\\[0-7]{1,3}|\\."
_PIECE = re.compile(
    rf"{_ESCAPE}|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\(\?P?<\w+>|\(\?[a-zA-Z-]*[:)]"
    rf"|\{{[0-9,]+\}}|[^{_METACHARACTERS}]+|.",
    re.DOTALL,
)
_CLASS_MEMBER = re.compile(rf"{_ESCAPE}|\[:\^?\w+:\]|[^\\]-[^\\]|.", re.DOTALL)
_LITERAL_PIECE = re.compile(rf"[^{_METACHARACTERS}]+|\\[^a-zA-Z0-9]")
_UPPER_CASE_CLASS = re.compile(r"\\[pP]\{\^?L[ut]\}")


def match_whole_words(words: pa.Array, patterns: tuple[str, ...]) -> pa.Array:
    """Test which `words` fully match any of `patterns`; RE2 runs in linear time."""
    return pc.match_substring_regex(words, "|".join(f"^(?:{pattern})$" for pattern in patterns))


def escape_literal(text: str) -> str:
    return re.sub(f"[{_METACHARACTERS}]", r"\\\g<0>", text)


def build_regex_test(
    attribute: str, expression: str, language: Language, *, ignores_case: bool = False
) -> Equals | Matches:
    """Return the test that all of `attribute` matches `expression`; `Equals` if it is literal."""
    is_text = attribute in _TEXT_ATTRIBUTES
    lowers_case = is_text and (ignores_case or attribute in CASELESS_ATTRIBUTES)
    normalised = _normalise_expression(expression, language) if is_text else expression
    pieces = _PIECE.findall(normalised)
    if ignores_case and not is_text:
        pieces.insert(0, "(?i)")  # Turkish casing would lower the tag INTJ to ıntj
    pieces = [
        _translate_piece(piece, is_text, language if lowers_case else None) for piece in pieces
    ]
    alternatives = _split_alternatives(pieces)
    if all(_LITERAL_PIECE.fullmatch(piece) for pieces in alternatives for piece in pieces):
        values = dict.fromkeys(map(_join_literals, alternatives))
        return Equals(attribute, tuple(values), lowers_case)
    pattern = "".join(pieces)
    _check_pattern(pattern, expression)
    if any(re.match(r"\(\?[a-zA-Z-]*i", piece) for piece in pieces):
        return Matches(attribute, pattern, lowers_case)
    prefix = _find_common_prefix([_find_prefix(pieces) for pieces in alternatives])
    suffix = _find_common_prefix([_find_suffix(pieces)[::-1] for pieces in alternatives])[::-1]
    return Matches(attribute, pattern, lowers_case, prefix, suffix)


def _normalise_expression(expression: str, language: Language) -> str:
    """Normalise as the tokenizer does, but keep hyphens and spaces, which it may drop."""
    return re.sub(r"[^\s-]+", lambda match: normalise_form(match[0], language), expression)


def _translate_piece(piece: str, is_text: bool, casing: Language | None) -> str:
    """Make `\\w` match all scripts, and lower-case literals by `casing` if it is given."""
    if piece[0] == "[" and len(piece) > 1:
        opening = "[^" if piece[1] == "^" else "["
        members = _CLASS_MEMBER.findall(piece[len(opening) : -1])
        return opening + "".join(_translate_member(m, is_text, casing) for m in members) + "]"
    _check_supported(piece, is_text, casing)
    if piece in (r"\w", r"\W"):
        return f"[{'^' * (piece == r'\W')}{_WORD_CHARACTERS}]"
    if piece.startswith("{,"):
        return "{0" + piece[1:]  # RE2 would take {,3} literally
    return casing.lower_text(piece) if casing and piece[0] not in "\\(" else piece


def _translate_member(member: str, is_text: bool, casing: Language | None) -> str:
    """Translate a character, a range or an escape of a character class."""
    if member == r"\W":
        raise UsageError(r"Cannot use \W inside [...]: write [^\w].")
    _check_supported(member, is_text, casing)
    if member == r"\w":
        return _WORD_CHARACTERS
    if casing is None or member[0] == "\\":
        return member
    if len(member) == 1:
        return casing.lower_text(member)[0]
    # Lower-casing the ends of a range would change its contents: A-I is not a-ı.
    code_points = range(ord(member[0]), ord(member[-1]) + 1)
    if len(member) != 3 or len(code_points) > _MAX_LOWERED_RANGE:
        return member
    lowered = {casing.lower_text(chr(code_point))[0] for code_point in code_points}
    lowered |= {chr(code_point).lower()[0] for code_point in code_points}
    return "".join(sorted(c for c in lowered if ord(c) not in code_points)) + member


def _check_supported(piece: str, is_text: bool, casing: Language | None) -> None:
    """Refuse what RE2 applies to ASCII or bytes only, and what could never match."""
    is_ascii_only = is_text and (piece in (r"\b", r"\B") or piece.startswith("[:"))
    if is_ascii_only or piece in (r"\s", r"\C", r"\Q"):
        raise UsageError(
            f"Cannot use {piece}: an expression matches one whole word. "
            r"Put a space between words, and write \w or \pL for a letter."
        )
    if casing and _UPPER_CASE_CLASS.fullmatch(piece):
        raise UsageError(
            f'Cannot use {piece} where letter case is ignored: test [form="..."] with --cql.'
        )


def _check_pattern(pattern: str, expression: str) -> None:
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
        match_whole_words(pa.array([""]), (pattern,))
    except pa.ArrowInvalid as error:
        raise UsageError(
            f"Cannot use {expression!r}. {error}. Each token is one RE2 expression, without "
            r"look-around or back-references; a backslash makes a character literal, as in \?."
        ) from None


def _split_alternatives(pieces: list[str]) -> list[list[str]]:
    """Split at each `|` outside parentheses, after removing a pair that encloses everything."""
    alternatives: list[list[str]] = [[]]
    depth, outer_count = 0, 0
    for piece in pieces:
        outer_count += depth == 0
        if piece == "|" and depth == 0:
            alternatives.append([])
        else:
            alternatives[-1].append(piece)
            depth += (piece[0] == "(") - (piece[0] in "()" and piece[-1] == ")")
    is_enclosed = outer_count == 1 and depth == 0 and pieces[0] in ("(", "(?:")
    if is_enclosed and not any(piece[0] == "(" for piece in pieces[1:]):
        return _split_alternatives(pieces[1:-1])
    return alternatives


def _join_literals(pieces: list[str]) -> str:
    return "".join(piece.removeprefix("\\") for piece in pieces)


def _find_common_prefix(strings: list[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*strings, strict=False))
    return "".join(column[0] for column in columns)


def _find_prefix(pieces: list[str]) -> str:
    literals = list(takewhile(_LITERAL_PIECE.fullmatch, pieces))
    following = "".join(pieces[len(literals) :])
    # A quantifier, which may come after a flag group, can remove the last character.
    is_quantified = following.startswith(("*", "?", "+", "{", "(?"))
    return _join_literals(literals)[: -1 if is_quantified else None]


def _find_suffix(pieces: list[str]) -> str:
    return _join_literals(list(takewhile(_LITERAL_PIECE.fullmatch, reversed(pieces)))[::-1])
