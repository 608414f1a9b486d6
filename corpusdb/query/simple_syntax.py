"""Parses the simple syntax: phrases, wildcards, gaps, alternatives and groups."""

import re
from dataclasses import dataclass, replace
from itertools import count

from corpusdb.errors import UsageError
from corpusdb.languages import Language
from corpusdb.query import tree
from corpusdb.query.expressions import ExpressionCompiler, escape_literal
from corpusdb.query.parsing import (
    COUNTS_PATTERN,
    Grammar,
    Node,
    QuerySyntaxError,
    add_error_position,
    parse_counts,
)
from corpusdb.query.segmentation import TokenFilter, find_segmentations, join_tokens
from corpusdb.query.tree_builders import (
    build_alternation,
    build_and,
    build_concatenation,
    build_repetition,
)
from corpusdb.text.kinds import KINDS, NUMBER, WORD, classify_forms
from corpusdb.text.scanner import MAX_WORD_LENGTH
from corpusdb.text.tokenizer import Token, find_tokens

_GRAMMAR = Grammar(
    rf"""
    alternation: concatenation ("|" concatenation)*
    concatenation: (PHRASE | GAP | "(" alternation ")")+
    ?start: alternation

    GAP: /\*{COUNTS_PATTERN}/
    PHRASE: /(?!\s)(?:\\.|(?!\*\{{)[^()|\\])+/s
    %ignore /\s+/
    """,
    {"PHRASE": "a word", "GAP": "a gap (*{0,3})"},
)
# The patterns below run on a query whose escapes are masked.
_ESCAPE = re.compile(r"""\\[][(){}|*?^"'\\<:,]""")
_GAP = re.compile(rf"(?<![^\s(|])\*{COUNTS_PATTERN}(?![^\s)|])")
_CQL_SYNTAX = re.compile(r"""\[[\s!(]*(?:\]|\w+\s*!?=)|</?s>|\s::\s|^[\s(]*(?:\w+:)?".*\"""")
_REGEX_SYNTAX = re.compile(r"[][\\^{}]|\.[*+?]|(?<=[\w*?])\(|\)[\w*?+]")

_LONG_RUN = re.compile(rf"[^\W_]{{{MAX_WORD_LENGTH + 1}}}")

# Before a phrase, it takes the text's first sentence start; after it, it reveals a sentence end.
_PADDING_WORD = "Word"
_FIRST_IDEOGRAPH = 0x4E00
_TAG_UNITS = "pos", "suffix"


def parse_simple(
    text: str, language: Language, unit: str, filter_known: TokenFilter | None = None
) -> tree.Pattern:
    """With `filter_known`, a phrase also matches as any other sequence of known tokens."""
    masked = _ESCAPE.sub("\0\0", text)
    _check_not_other_syntax(text, masked)
    converter = _Converter(text, language, unit, filter_known)
    # Most queries are one phrase, for which lark need not be imported.
    if not re.search(r"[(){|]", masked):
        with add_error_position(text, 0):
            return converter.convert_phrase(text, follows_end=False)[0]
    return converter.convert_node(_GRAMMAR.parse_text(text), follows_end=False)[0]


def parse_expressions(text: str, language: Language, unit: str) -> tree.Pattern:
    """Parse each space-separated part of `text` as a regular expression for one token."""
    compiler, tokens = ExpressionCompiler(language), []
    for part in re.finditer(r"\S+", text):
        with add_error_position(text, part.start()):
            if r"\W" in re.findall(r"\\.", part[0]):
                raise UsageError(
                    r"Cannot use \W: an expression matches one whole word. "
                    'To find punctuation, use --cql: [kind="punctuation"].'
                )
            test = compiler.build_test(unit, part[0])
        is_number = re.match(r"(?:\(\?:|[(^])*\[?(?:\d|\\d)", part[0])
        kind = NUMBER if is_number and unit not in _TAG_UNITS else WORD
        tokens.append(tree.Token(_restrict_kind(test, kind)))
    return build_concatenation(tokens)


def _check_not_other_syntax(text: str, masked: str) -> None:
    if match := _CQL_SYNTAX.search(masked):
        reason = (
            "This looks like CQL: add --cql. Otherwise write a phrase without quotes, "
            "or put a backslash before a literal quote or bracket."
        )
        raise QuerySyntaxError(reason, text, match.start())
    if match := _REGEX_SYNTAX.search(_GAP.sub(lambda gap: " " * len(gap[0]), masked)):
        reason = (
            "This looks like a regular expression: add --regex or --cql. Otherwise use only "
            "* ? and | in words, put spaces around (groups) and gaps such as *{0,3}, "
            "and put a backslash before a literal bracket, * or ?."
        )
        raise QuerySyntaxError(reason, text, match.start())


def _restrict_kind(test: tree.Equals | tree.Matches, kind: int) -> tree.Test:
    """Restrict a pattern or a part of speech to tokens of `kind`; a literal implies its kind."""
    if isinstance(test, tree.Equals) and test.attribute != "pos":
        return test
    kind_test = replace(tree.ANY_WORD, values=(KINDS[kind],))
    matches_all = isinstance(test, tree.Matches) and test.pattern == ".*"
    return kind_test if matches_all else build_and([test, kind_test])


@dataclass
class _Converter:
    """Converts lark's parse tree to the syntax tree.

    `follows_end` is true if what precedes a node may end a sentence. A conversion returns the
    pattern, and `follows_end` for the next node.
    """

    text: str
    language: Language
    unit: str
    filter_known: TokenFilter | None

    def __post_init__(self) -> None:
        self.compiler = ExpressionCompiler(self.language)
        # Unused letters stand for the wildcards, so that the tokenizer keeps them inside a word.
        letters = (c for c in map(chr, count(_FIRST_IDEOGRAPH)) if c not in self.text)
        self.star, self.question = next(letters), next(letters)

    def convert_node(self, node: Node, follows_end: bool) -> tuple[tree.Pattern, bool]:
        if isinstance(node, str):
            return self._convert_terminal(node, follows_end)
        if node.data == "alternation":
            results = [self.convert_node(child, follows_end) for child in node.children]
            patterns, may_end = zip(*results, strict=True)
            return build_alternation(patterns), any(may_end)
        items = []
        for child in node.children:
            item, follows_end = self.convert_node(child, follows_end)
            items.append(item)
        return build_concatenation(items), follows_end

    def convert_phrase(self, phrase: str, follows_end: bool) -> tuple[tree.Pattern, bool]:
        replacements = {"*": self.star, "?": self.question}
        phrase = re.sub(r"\\(.)|[*?]", lambda match: match[1] or replacements[match[0]], phrase)
        parts = phrase.split()
        if self.unit in _TAG_UNITS:
            return build_concatenation(map(self._build_tag_token, parts)), False
        padded = " ".join([_PADDING_WORD, *parts, _PADDING_WORD])
        _, *tokens, following = find_tokens(padded, self.language)
        if not tokens or _LONG_RUN.search(phrase):
            raise UsageError(
                "Expected a word, a number or a punctuation mark "
                f"of at most {MAX_WORD_LENGTH} characters."
            )
        return self._convert_tokens(tokens, follows_end), following.starts_sentence

    def _convert_tokens(self, tokens: list[Token], follows_end: bool) -> tree.Pattern:
        text, spans = join_tokens(tokens)
        sentence_starts = {0} if follows_end else set()
        for index, token in enumerate(tokens[1:], 1):
            # Whether an ordinal (`5. madde`) ends a sentence depends on the next letter's case.
            is_after_number = index > 1 and tokens[index - 2].kind == NUMBER
            if token.starts_sentence or (
                is_after_number and text.endswith(". ", 0, spans[index][0])
            ):
                sentence_starts.add(spans[index][0])

        def build_token(span: tuple[int, int]) -> tree.Token:
            form = text[slice(*span)]
            test = self._build_test(self.language.lower_text(form), classify_forms([form])[0])
            return tree.Token(test, None, span[0] in sentence_starts)

        if self.filter_known is None:
            return build_concatenation(map(build_token, spans))
        return build_concatenation(
            build_alternation(build_concatenation(map(build_token, path)) for path in paths)
            for paths in find_segmentations(tokens, self.star + self.question, self.filter_known)
        )

    def _convert_terminal(self, node: Node, follows_end: bool) -> tuple[tree.Pattern, bool]:
        with add_error_position(self.text, node.start_pos):
            if node.type == "PHRASE":
                return self.convert_phrase(str(node), follows_end)
            min_count, max_count = parse_counts(node[1:])
            word = tree.Token(tree.ANY_WORD)
            gap = build_repetition(word, min_count, max_count)
        if follows_end and max_count != 0:
            # Only the first word of the gap may start a sentence.
            items: list[tree.Pattern] = [replace(word, may_start_sentence=True)]
            if max_count != 1:
                counts = max(min_count - 1, 0), max_count and max_count - 1
                items.append(build_repetition(word, *counts))
            gap = build_repetition(build_concatenation(items), min(min_count, 1), 1)
        return gap, follows_end and min_count == 0

    def _build_tag_token(self, tag: str) -> tree.Token:
        if self.unit == "suffix" and "+" in tag:
            raise UsageError(
                'Give one suffix per token, or use --cql: [suffix="Pass" & suffix="Prog2"].'
            )
        return tree.Token(self._build_test(tag, WORD))

    def _build_test(self, value: str, kind: int) -> tree.Test:
        if self.star not in value and self.question not in value:
            test = tree.Equals(self.unit, (value,), self.unit not in _TAG_UNITS)
            return _restrict_kind(test, kind)
        pattern = re.sub(f"{self.star}+", ".*", escape_literal(value).replace(self.question, "."))
        return _restrict_kind(self.compiler.build_test(self.unit, pattern), kind)
