"""The syntax tree that both the simple syntax and CQL parse to."""

from dataclasses import dataclass

# `suffix` is any one of a token's suffixes; `suffixes` is all of them, joined by "+".
ATTRIBUTES = "word", "form", "stem", "root", "pos", "xpos", "features", "suffix", "suffixes", "kind"
CASELESS_ATTRIBUTES = "word", "stem", "root"


@dataclass(frozen=True)
class Equals:
    """The token's `attribute` is one of `values`, which are lower-cased if `ignores_case`."""

    attribute: str
    values: tuple[str, ...]
    ignores_case: bool


@dataclass(frozen=True)
class Matches:
    """The token's whole `attribute`, lower-cased if `ignores_case`, matches the RE2 `pattern`.

    Every matching value starts with `prefix` and ends with `suffix`, which narrows the search.
    """

    attribute: str
    pattern: str
    ignores_case: bool
    prefix: str = ""
    suffix: str = ""


@dataclass(frozen=True)
class Not:
    operand: Test


@dataclass(frozen=True)
class And:
    operands: tuple[Test, ...]


@dataclass(frozen=True)
class Or:
    operands: tuple[Test, ...]


type Test = Equals | Matches | Not | And | Or

ANY_TOKEN = And(())
ANY_WORD = Equals("kind", ("word",), ignores_case=False)


@dataclass(frozen=True)
class Token:
    """One token that passes `test`. With `may_start_sentence`, a hit may cross into it."""

    test: Test
    label: str | None = None
    may_start_sentence: bool = False


@dataclass(frozen=True)
class SentenceBoundary:
    """`<s>` or, if `is_end`, `</s>`. It matches no token."""

    is_end: bool


@dataclass(frozen=True)
class Concatenation:
    items: tuple[Pattern, ...]


@dataclass(frozen=True)
class Alternation:
    items: tuple[Pattern, ...]


@dataclass(frozen=True)
class Repetition:
    item: Pattern
    min_count: int
    max_count: int | None


type Pattern = Token | SentenceBoundary | Concatenation | Alternation | Repetition


@dataclass(frozen=True)
class LabelTest:
    """`label` matched a token, and that token passes `test`."""

    label: str
    test: Test


@dataclass(frozen=True)
class LabelAttribute:
    label: str
    attribute: str


@dataclass(frozen=True)
class Comparison:
    """Both labels matched a token, and the values are equal if `is_equal`, otherwise different."""

    left: LabelAttribute
    right: LabelAttribute
    is_equal: bool


@dataclass(frozen=True)
class Negation:
    operand: Constraint


@dataclass(frozen=True)
class Conjunction:
    operands: tuple[Constraint, ...]


@dataclass(frozen=True)
class Disjunction:
    operands: tuple[Constraint, ...]


type Constraint = LabelTest | Comparison | Negation | Conjunction | Disjunction


@dataclass(frozen=True)
class Query:
    pattern: Pattern
    constraint: Constraint | None = None
    within_document: bool = False
