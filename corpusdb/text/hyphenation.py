"""Decides which line-end hyphens are part of their words."""

import re
from collections import defaultdict
from collections.abc import Container
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Integers
from corpusdb.text import interning
from corpusdb.text.language import Language
from corpusdb.text.normalising import LINE_SPLIT
from corpusdb.text.scanner import MAX_WORD_LENGTH

# A word with more line-end hyphens than this keeps all of them or none.
_MAX_INDEPENDENT_SPLITS = 3
_PART_SEPARATOR = re.compile("[-']")


class _Candidate(NamedTuple):
    """One way to keep or drop each line-end hyphen of a word."""

    form: str
    word: str
    joined_parts: tuple[str, ...]  # the parts between hyphens and apostrophes that lost a hyphen
    needs_attestation: bool  # a capital follows a lower-case letter: McDonald, but South-East


def resolve_line_splits(
    forms: bytes, form_indexes: Integers, bounds: Integers, language: Language
) -> bytes:
    """Point the `form_indexes` of forms that have LINE_SPLIT at new forms that do not.

    `bounds` has the index of each text's first token. Return `forms` with the new ones appended.
    """
    form_list = interning.split_strings(forms)
    candidates = {
        index: _list_candidates(form, language)
        for index, form in enumerate(form_list)
        if LINE_SPLIT in form
    }
    evidence = {
        word
        for group in candidates.values()
        for candidate in group
        for word in (candidate.word, *candidate.joined_parts)
    }
    words = language.lower_text(forms.decode()).split("\0")
    is_relevant = np.array([word in evidence for word in words])
    is_relevant[list(candidates)] = True
    positions = np.flatnonzero(is_relevant.take(form_indexes))
    # Each distinct pair of text and form is decided once.
    keys = np.searchsorted(bounds, positions, "right") << 32 | form_indexes[positions]
    distinct_keys, key_indexes = np.unique(keys, return_inverse=True)
    pairs = [divmod(key, 1 << 32) for key in distinct_keys.tolist()]
    words_by_text = defaultdict(set)
    for text_index, index in pairs:
        words_by_text[text_index].add(words[index])
    new_forms: dict[str, int] = {}
    new_indexes = []
    for text_index, index in pairs:
        if index in candidates:
            form = _choose_form(candidates[index], words_by_text[text_index], language.dictionary)
            index = new_forms.setdefault(form, len(form_list) + len(new_forms))
        new_indexes.append(index)
    form_indexes[positions] = np.array(new_indexes)[key_indexes]
    return forms + interning.join_strings(list(new_forms))


def _list_candidates(form: str, language: Language) -> list[_Candidate]:
    """Return the candidates for `form`, those with the fewest hyphens first."""
    first, *rest = form.split(LINE_SPLIT)
    # An elided word has no hyphen, and a run that is too long is skipped anyway.
    if form.endswith("'") or len(form) - len(rest) > MAX_WORD_LENGTH:
        closed_form = form.replace(LINE_SPLIT, "")
        return [_Candidate(closed_form, "", (), False)]
    candidates = []
    for separators in _list_separators(len(rest)):
        marked, needs_attestation = first, False
        for separator, piece in zip(separators, rest, strict=True):
            needs_attestation |= separator != "-" and marked[-1].islower() and piece[0].isupper()
            marked += separator + piece
        candidate = marked.replace(LINE_SPLIT, "")
        parts = tuple(
            language.lower_text(part.replace(LINE_SPLIT, ""))
            for part in _PART_SEPARATOR.split(marked)
            if LINE_SPLIT in part
        )
        word = language.lower_text(candidate)
        candidates.append(_Candidate(candidate, word, parts, needs_attestation))
    return candidates


@lru_cache
def _list_separators(count: int) -> list[tuple[str, ...]]:
    if count > _MAX_INDEPENDENT_SPLITS:
        return [(LINE_SPLIT,) * count, ("-",) * count]
    return sorted(product((LINE_SPLIT, "-"), repeat=count), key=lambda row: row.count("-"))


def _choose_form(
    candidates: list[_Candidate], attested: set[str], dictionary: Container[str]
) -> str:
    """Prefer a word of the text, then of `dictionary`, then one whose joined parts are either."""
    for candidate in candidates:
        if candidate.word in attested or len(candidates) == 1:
            return candidate.form
    for candidate in candidates:
        if not candidate.needs_attestation and candidate.word in dictionary:
            return candidate.form
    # The last candidate has no joined parts.
    return next(
        candidate.form
        for candidate in candidates
        if all(
            part in attested or (not candidate.needs_attestation and part in dictionary)
            for part in candidate.joined_parts
        )
    )
