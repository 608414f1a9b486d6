"""Parses a query in any of its syntaxes to one tree."""

import re

from corpusdb.errors import UsageError
from corpusdb.languages import Language
from corpusdb.query.cql import parse_cql
from corpusdb.query.expressions import match_whole_words
from corpusdb.query.segmentation import TokenFilter
from corpusdb.query.simple_syntax import parse_expressions, parse_simple
from corpusdb.query.tree import Query
from corpusdb.query.tree_builders import check_token_count

__all__ = ["MAX_QUERY_LENGTH", "match_whole_words", "parse_query"]

MAX_QUERY_LENGTH = 2000


def parse_query(
    text: str,
    language: Language,
    unit: str,
    *,
    regex: bool = False,
    cql: bool = False,
    filter_known: TokenFilter | None = None,
) -> Query:
    """Parse `text`, whose values test the attribute `unit` unless CQL names another.

    `filter_known` is for a corpus whose tokens are not the tokenizer's: see `parse_simple`.
    Raises a QuerySyntaxError, which has the `position` of the error, or another UsageError.
    """
    if regex and cql:
        raise UsageError("Give --regex or --cql, not both: CQL's values are regular expressions.")
    if len(text) > MAX_QUERY_LENGTH:
        raise UsageError(f"A query may have {MAX_QUERY_LENGTH:,} characters, not {len(text):,}.")
    if re.search("[\0\ud800-\udfff]", text):
        raise UsageError(f"{text!a} contains bytes that are not text: enter it in UTF-8.")
    if not text.strip():
        raise UsageError("The query is empty: give a word, a phrase or a pattern.")
    if cql:
        query = parse_cql(text, language, unit)
    elif regex:
        query = Query(parse_expressions(text, language, unit))
    else:
        query = Query(parse_simple(text, language, unit, filter_known))
    check_token_count(query.pattern)
    return query
