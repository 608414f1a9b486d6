"""Translates SQL between SQLite and PostgreSQL with sqlglot, keeping the source's semantics."""

import re
import string
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from corpusdb.store.backends.copy.steps import UncopyableError
from corpusdb.store.backends.raw_sql import quote_name, quote_text

_ASCII_LOWERCASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_GLOB_PATTERNS = {"%": "*", "_": "?"}
_LIKE_PATTERNS = str.maketrans({"*": "%", "?": "_", "%": r"\%", "_": r"\_", "\\": r"\\"})
_ARRAY_TYPE = exp.DataType.Type.ARRAY
_STRING_TYPES = exp.DataType.TEXT_TYPES | exp.DataType.TEMPORAL_TYPES


def fold_case(name: str) -> str:
    """Return `name` as SQLite compares identifiers: with ASCII letters in lower case."""
    return name.translate(_ASCII_LOWERCASE)


def translate_to_sqlite(sql: str) -> str:
    """Return the PostgreSQL query or expression `sql` in SQLite's dialect."""
    with _report_errors():
        tree = _rewrite_bottom_up(sqlglot.parse_one(sql, "postgres"), _rewrite_for_sqlite)
        return _generate_sql(tree, "sqlite")


def translate_to_postgresql(sql: str, column_names: Sequence[str]) -> str:
    """Return the SQLite expression `sql`, on the columns `column_names`, for PostgreSQL."""
    exact_names = {fold_case(name): name for name in column_names}
    with _report_errors():
        tree = _parse_sqlite(sql)
        for identifier in tree.find_all(exp.Identifier):
            identifier.set("this", exact_names.get(identifier.name, identifier.name))
        return _generate_sql(_rewrite_bottom_up(tree, _rewrite_for_postgresql), "postgres")


def translate_view_to_postgresql(
    statement: str, relations: Mapping[str, Sequence[str]], boolean_columns: Collection[str]
) -> str:
    """Return the query of SQLite's CREATE VIEW `statement`, for PostgreSQL.

    `relations` maps each user table and view to its column names. `boolean_columns` has the
    lower-case names of the columns that are boolean on PostgreSQL.
    """
    exact_names = {fold_case(name): name for name in relations}
    with _report_errors():
        keyword = next(t for t in _tokenize_sqlite(statement) if t.token_type == TokenType.ALIAS)
        tree = _parse_sqlite(statement[keyword.end + 1 :])
        cte_names = {cte.alias for cte in tree.find_all(exp.CTE)}
        for table in list(tree.find_all(exp.Table)):
            table.set("db", None)  # "main"
            if table.name in exact_names and table.name not in cte_names:
                name = exact_names[table.name]
                _alias_to_lowercase(table, name, relations[name])
        for comparison in tree.find_all(exp.EQ, exp.NEQ):
            column, value = comparison.this, comparison.expression
            if column.name in boolean_columns and value.is_int and value.name in ("0", "1"):
                value.set("is_string", True)  # '1' is valid as a boolean and as an integer
        return _generate_sql(_rewrite_bottom_up(tree, _rewrite_for_postgresql), "postgres")


def split_sqlite_index(statement: str) -> tuple[list[str], str | None]:
    """Return the key expressions and the WHERE condition of the CREATE INDEX `statement`."""
    tokens = _tokenize_sqlite(statement)
    start = next(i for i, token in enumerate(tokens) if token.token_type == TokenType.L_PAREN)
    keys, end = _split_parenthesized(statement, tokens, start)
    return keys, statement[tokens[end + 1].end + 1 :] if end + 1 < len(tokens) else None


def scan_sqlite_table(statement: str) -> tuple[list[str], list[str]]:
    """Return the CHECK conditions and the unquoted words of the CREATE TABLE `statement`."""
    tokens = _tokenize_sqlite(statement)
    words = [statement[token.start : token.end + 1].upper() for token in tokens]
    checks = [
        _split_parenthesized(statement, tokens, index + 1)[0][0]
        for index, word in enumerate(words)
        if word == "CHECK"
    ]
    return checks, words


def _tokenize_sqlite(sql: str) -> list[Token]:
    with _report_errors():
        return sqlglot.tokenize(sql, "sqlite")


def _split_parenthesized(sql: str, tokens: Sequence[Token], start: int) -> tuple[list[str], int]:
    """Return the items of the list that opens at tokens[start], and its closing token's index."""
    items, depth, offset = [], 0, tokens[start].end + 1
    for index, token in enumerate(tokens[start:], start):
        depth += {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}.get(token.token_type, 0)
        if depth == 0 or (depth == 1 and token.token_type == TokenType.COMMA):
            items.append(sql[offset : token.start].strip())
            offset = token.end + 1
        if depth == 0:
            return items, index
    raise UncopyableError("its SQL has unbalanced parentheses")


@contextmanager
def _report_errors() -> Iterator[None]:
    try:
        yield
    except (SqlglotError, RecursionError) as error:
        raise UncopyableError(f"its SQL cannot be translated: {error}".splitlines()[0]) from error


def _generate_sql(tree: exp.Expr, dialect: str) -> str:
    return tree.sql(dialect, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)


def _parse_sqlite(sql: str) -> exp.Expr:
    tree = sqlglot.parse_one(sql, "sqlite")
    for identifier in tree.find_all(exp.Identifier):
        identifier.set("this", fold_case(identifier.name))
        identifier.set("quoted", True)
    return tree


def _alias_to_lowercase(table: exp.Table, name: str, column_names: Sequence[str]) -> None:
    """The query's identifiers are lower case, while the relation keeps its exact names."""
    source = quote_name(name)
    if any(column != fold_case(column) for column in column_names):
        aliases = (f"{quote_name(c)} AS {quote_name(fold_case(c))}" for c in column_names)
        source = f"(SELECT {', '.join(aliases)} FROM {source})"
    table.set("alias", exp.TableAlias(this=exp.to_identifier(table.alias_or_name, quoted=True)))
    table.set("this", exp.Var(this=source))


def _rewrite_bottom_up(tree: exp.Expr, rewrite: Callable[[exp.Expr], exp.Expr | None]) -> exp.Expr:
    root = exp.Paren(this=tree)
    for node in reversed(list(tree.bfs())):
        if (replacement := rewrite(node)) is not None:
            node.replace(replacement)
    result: exp.Expr = root.this
    return result


def _build_raw(template: str, dialect: str, *operands: exp.Expr) -> exp.Expr:
    """Build a node that sqlglot emits verbatim."""
    return exp.Var(this=template.format(*(_generate_sql(node, dialect) for node in operands)))


def _rewrite_for_postgresql(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Like():
            # SQLite ignores the case of ASCII letters only, and has no default escape character.
            operator = "NOT ILIKE" if node.args.get("negate") else "ILIKE"
            is_plain = node.expression.is_string and "\\" not in node.expression.name
            escape = "" if is_plain or isinstance(node.parent, exp.Escape) else " ESCAPE ''"
            template = f'CAST({{}} AS text) COLLATE "C" {operator} {{}}{escape}'
            return _build_raw(template, "postgres", node.this, node.expression)
        case exp.JSONExtract() | exp.JSONExtractScalar() if _is_plain_path(node.expression):
            keys = [key.this for key in node.expression.expressions[1:]]
            *parents, last = (quote_text(key) if isinstance(key, str) else key for key in keys)
            operand = f"CAST({_generate_sql(node.this, 'postgres')} AS jsonb)"
            operator = "->>" if isinstance(node, exp.JSONExtractScalar) else "->"
            return exp.Var(this=f"({' -> '.join(map(str, [operand, *parents]))} {operator} {last})")
        case exp.Glob() if node.expression.is_string and "[" not in node.expression.name:
            pattern = exp.Literal.string(node.expression.name.translate(_LIKE_PATTERNS))
            return _build_raw("CAST({} AS text) LIKE {}", "postgres", node.this, pattern)
        case exp.Round():
            # PostgreSQL has no round(double precision, integer). SQLite returns a float.
            template = "CAST(round(CAST({} AS numeric), {}) AS double precision)"
            decimals = node.args.get("decimals") or exp.Literal.number(0)
            return _build_raw(template, "postgres", node.this, decimals)
        case exp.Cast() if node.is_type("int"):
            # SQLite's integers have 64 bits, and its cast truncates.
            return _build_raw("CAST(trunc(CAST({} AS numeric)) AS bigint)", "postgres", node.this)
        case exp.Join() if node.kind == "CROSS" and node.args.get("on"):
            node.set("kind", None)
    return None


def _is_plain_path(path: exp.Expr) -> bool:
    keys = path.expressions[1:] if isinstance(path, exp.JSONPath) else []
    return bool(keys) and all(isinstance(key.this, str | int) for key in keys)


def _rewrite_for_sqlite(node: exp.Expr) -> exp.Expr | None:
    """Undo the forms in which PostgreSQL prints a stored query."""
    match node:
        case exp.Cast() if node.is_type(_ARRAY_TYPE) and isinstance(node.this.unnest(), exp.Array):
            return exp.Array(expressions=node.this.unnest().expressions)
        case exp.Cast() if node.this.is_string and node.is_type(*_STRING_TYPES):
            return exp.Literal.string(node.this.name)
        case exp.Cast() if node.is_type("json", "jsonb"):
            return _build_raw("json({})", "sqlite", node.this)
        case exp.EQ() | exp.NEQ() if (values := _get_list_values(node)) is not None:
            membership = exp.In(this=node.this.copy(), expressions=values)
            return membership if isinstance(node, exp.EQ) else exp.Not(this=membership)
        case exp.Like() if node.expression.is_string:
            # SQLite's LIKE ignores case, and its GLOB does not.
            pattern = re.sub(r"\\?.", _translate_wildcard, node.expression.name, flags=re.DOTALL)
            template = "({} NOT GLOB {})" if node.args.get("negate") else "({} GLOB {})"
            return _build_raw(template, "sqlite", node.this, exp.Literal.string(pattern))
        case exp.JSONExtract() | exp.JSONExtractScalar() if node.expression.is_string:
            path = exp.Literal.string(f"$.{quote_name(node.expression.name)}")
            is_scalar = isinstance(node, exp.JSONExtractScalar)
            template = "CAST({} ->> {} AS TEXT)" if is_scalar else "({} -> {})"
            return _build_raw(template, "sqlite", node.this, path)
        case exp.Collate() if node.expression.name == "C":
            return _build_raw("{} COLLATE BINARY", "sqlite", node.this)
    return None


def _get_list_values(comparison: exp.Binary) -> list[exp.Expr] | None:
    """Return the values of `= ANY (ARRAY[...])` or `<> ALL (ARRAY[...])`, else None."""
    operand = comparison.expression
    if isinstance(comparison, exp.EQ) and isinstance(operand, exp.Any):
        array = operand.this.unnest()
    elif isinstance(comparison, exp.NEQ) and isinstance(operand, exp.Anonymous):
        array = operand.expressions[0].unnest() if operand.name.upper() == "ALL" else None
    else:
        return None
    return list(array.expressions) if isinstance(array, exp.Array) else None


def _translate_wildcard(match: re.Match[str]) -> str:
    character = match[0][-1]
    return _GLOB_PATTERNS.get(match[0], f"[{character}]" if character in "*?[" else character)
