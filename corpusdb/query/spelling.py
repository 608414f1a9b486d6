"""Spelling suggestions for a term that has no hits."""

import re
import string
import unicodedata
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import islice, product

import numpy as np

from corpusdb.errors import format_suggestion, suggest_similar
from corpusdb.query import tree
from corpusdb.query.selection import Selection
from corpusdb.query.series import read_term_counts
from corpusdb.query.terms import QueryOptions, Term
from corpusdb.store.schema import UNIT_CODES

_MAX_SUGGESTIONS, _MAX_ACCENT_VARIANTS = 3, 5000


def describe_no_match(term: Term, selection: Selection | None = None) -> str:
    """`selection` is by default the one that `term` was parsed for."""
    suggestion = _suggest_whole_word(term) or _suggest_spellings(term)
    return f"{term.query!r} does not occur in {selection or term.selection}.{suggestion}"


def _suggest_whole_word(term: Term) -> str:
    """Suggest `don't` for `do n't`, `e-mail` for `e - mail` and `*n't` for `n't`."""
    query, options = term.query.strip(), term.options
    if options.regex or options.cql or term.unit not in UNIT_CODES:
        return ""
    joined = re.sub(r"\s*-\s*|\s+n?['’]", lambda match: match[0].strip(), query)
    joined = re.sub(r"^(?=n?['’])", "*", joined)
    if joined == query or not re.fullmatch(r"\*?[\w'’-]{2,100}", joined):
        return ""
    candidate = Term.from_query(term.selection, joined, QueryOptions())
    pattern = candidate.parsed.pattern
    is_known = isinstance(pattern, tree.Token) and len(candidate.find_forms(pattern.test))
    return format_suggestion([joined]) if is_known else ""


def _suggest_spellings(term: Term) -> str:
    """Suggest accent variants of `term`, or else words at edit distance 1, as a sentence.

    Each candidate is looked up in the index, so the vocabulary is never loaded.
    """
    if term.word is None:
        return ""
    if term.unit not in UNIT_CODES:
        return _suggest_values(term, term.word)
    selection = replace(term.selection, conditions=())  # to use the stored counts
    if read_term_counts(selection, [term.word], term.unit).any(axis=None):
        return ""
    for variants in _list_accent_variants(term.word), _list_single_edits(term.word):
        counts = read_term_counts(selection, sorted(variants - {term.word}), term.unit).sum(axis=1)
        if counts.any():
            ranked = counts[counts > 0].sort_values(ascending=False, kind="stable")
            return format_suggestion(ranked.index[:_MAX_SUGGESTIONS].tolist())
    return ""


def _suggest_values(term: Term, value: str) -> str:
    """Suggest roots, parts of speech or suffixes in place of `value`."""
    selection = term.selection
    vocabulary = selection.vocabulary(term.unit)
    if vocabulary.find_index(value) is not None:
        return ""
    if term.unit == "pos" and value in selection.get_attribute("pos").texts.to_pylist():
        return f' Only words are counted: for all tokens, use --cql and [pos="{value}"].'
    if term.unit == "root":
        test = tree.Or(tuple(tree.Equals(unit, (value,), True) for unit in UNIT_CODES))
        form_ids = np.intersect1d(term.find_forms(test), selection.forms.ids)
        if roots := sorted(set(vocabulary.terms[vocabulary.form_to_index[form_ids]])):
            return format_suggestion(roots[:_MAX_SUGGESTIONS])
    return suggest_similar(value, vocabulary.terms.tolist())


def _list_accent_variants(word: str) -> set[str]:
    choices = [_build_accent_table().get(_strip_accent(letter), letter) for letter in word]
    return set(map("".join, islice(product(*choices), _MAX_ACCENT_VARIANTS)))


def _list_single_edits(word: str) -> set[str]:
    letters = ["", *word, *"".join(_build_accent_table().values())]
    edits: set[str] = set()
    for index in range(len(word) + 1):
        left, right = word[:index], word[index:]
        edits.update(left + new + rest for new in letters for rest in (right, right[1:]))
        edits.add(left + right[1::-1] + right[2:])  # transposition
    return edits


@cache
def _build_accent_table() -> dict[str, str]:
    """Map each base letter to itself and its Turkish and other common accented forms."""
    table = defaultdict[str, str](str)
    for letter in string.ascii_lowercase + "çğıöşüâîûäéñ":
        table[_strip_accent(letter)] += letter
    return dict(table)


def _strip_accent(letter: str) -> str:
    return "i" if letter == "ı" else unicodedata.normalize("NFD", letter)[0]
