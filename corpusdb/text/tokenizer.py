"""The word rules: converts text to tokens, with their forms and their offsets in the original."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Flags, Integers, compute_bounds
from corpusdb.text import interning, scanner
from corpusdb.text.elision import split_elisions
from corpusdb.text.hyphenation import resolve_line_splits
from corpusdb.text.kinds import URL, WORD, classify_forms
from corpusdb.text.language import Language
from corpusdb.text.normalising import (
    LINE_SPLIT,
    normalise_form,
    normalise_spelling,
    normalise_tokens,
)
from corpusdb.text.scanner import MAX_WORD_LENGTH

__all__ = [
    "WORD_RULES_VERSION",
    "Token",
    "Tokens",
    "Word",
    "compute_character_offsets",
    "find_tokens",
    "find_words",
    "normalise_form",
    "normalise_spelling",
    "tokenize_texts",
]

# Increment whenever the same text would give different tokens or sentence starts.
WORD_RULES_VERSION = 2


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts, with offsets into those texts joined by NUL."""

    text: bytes
    text_bounds: Integers  # each text's first byte; the last entry is one past the end
    forms: bytes  # distinct, NUL-terminated and in their original case; each has a token
    form_indexes: Integers
    starts: Integers
    ends: Integers
    sentence_starts: Flags
    skipped_counts: Integers  # per text, the number of runs over MAX_WORD_LENGTH or MAX_URL_LENGTH

    @property
    def bounds(self) -> Integers:
        """The index of each text's first token, then the token count."""
        return np.searchsorted(self.starts, self.text_bounds.astype(self.starts.dtype))


class Token(NamedTuple):
    text: str  # the lower-cased form of a word; the form of any other kind
    form: str
    kind: int
    start: int
    end: int
    starts_sentence: bool


class Word(NamedTuple):
    text: str
    start: int
    end: int
    starts_sentence: bool


def find_tokens(text: str, language: Language) -> list[Token]:
    """Return the tokens of `text` under the rules of `language`, with character offsets."""
    if tokens_of_letters := _split_plain_words(text, language):
        return tokens_of_letters
    tokens = tokenize_texts([text.encode(errors="replace")], language)
    forms = interning.split_strings(tokens.forms)
    types = [
        (language.lower_text(form) if kind == WORD else form, form, kind)
        for form, kind in zip(forms, classify_forms(forms).tolist(), strict=True)
    ]
    characters = compute_character_offsets(tokens.text)
    columns = tokens.form_indexes, characters[tokens.starts], characters[tokens.ends]
    rows = zip(*(column.tolist() for column in (*columns, tokens.sentence_starts)), strict=True)
    return [Token._make((*types[index], *row)) for index, *row in rows]


def _split_plain_words(text: str, language: Language) -> list[Token]:
    """A shortcut for most queries, to which no rule applies: normalised letters and spaces."""
    letters = text.replace(" ", "")
    if not (len(letters) <= MAX_WORD_LENGTH and letters.isalpha()):
        return []
    if normalise_form(letters, language) != letters:
        return []
    return [
        Token(language.lower_text(match[0]), match[0], WORD, *match.span(), index == 0)
        for index, match in enumerate(re.finditer("[^ ]+", text))
    ]


def find_words(text: str, language: Language) -> list[Word]:
    """Return the words among `find_tokens`; a sentence's first word has `starts_sentence`."""
    words, starts_sentence = [], False
    for token in find_tokens(text, language):
        starts_sentence |= token.starts_sentence
        if token.kind == WORD:
            words.append(Word(token.text, token.start, token.end, starts_sentence))
            starts_sentence = False
    return words


def compute_character_offsets(text: bytes) -> Integers:
    """Return the character offset for each byte offset of UTF-8 `text`, including its end."""
    return compute_bounds((np.frombuffer(text, np.uint8) & 0xC0 != 0x80).view(np.uint8))


def tokenize_texts(texts: Sequence[bytes], language: Language) -> Tokens:
    """Tokenize UTF-8 `texts` under the rules of `language`."""
    text = b"\0".join(texts)
    text_bounds = compute_bounds([len(encoded) + 1 for encoded in texts])
    padded = text + interning.PADDING
    spans = scanner.scan_tokens(np.frombuffer(padded, np.uint8, len(text) + 1), language)
    ids, spellings = interning.intern_spans(padded, spans.starts, spans.ends)
    if language.elision_pattern:
        spans = split_elisions(spans, ids, spellings, language)
        ids, spellings = interning.intern_spans(padded, spans.starts, spans.ends)
    ids, forms = normalise_tokens(ids, spellings, language)
    sentence_starts = spans.flags != scanner.CONTINUES_SENTENCE
    skipped_counts = np.zeros(len(texts), np.int64)
    tokens = Tokens(
        text, text_bounds, forms, ids, spans.starts, spans.ends, sentence_starts, skipped_counts
    )
    if LINE_SPLIT.encode() in forms:
        tokens = replace(tokens, forms=resolve_line_splits(forms, ids, tokens.bounds, language))
    form_spans = interning.find_spans(tokens.forms)
    after_point = np.flatnonzero(spans.flags == scanner.STARTS_AFTER_POINT)
    _clear_starts_after_titles(tokens, after_point, *form_spans, language)
    tokens = _skip_long_runs(tokens, *form_spans)
    if tokens.forms is forms and not tokens.skipped_counts.any():
        return tokens
    form_indexes, forms = interning.compact_strings(tokens.forms, *form_spans, tokens.form_indexes)
    return replace(tokens, forms=forms, form_indexes=form_indexes)


def _clear_starts_after_titles(
    tokens: Tokens, indexes: Integers, starts: Integers, ends: Integers, language: Language
) -> None:
    """Clear the sentence starts at `indexes` that follow a title: `Mr. President` is one sentence.

    `starts` and `ends` are the offsets of the forms in `tokens.forms`.
    """
    if not (language.titles and len(indexes)):
        return
    form_indexes = tokens.form_indexes[indexes - 2]
    max_size = max(len(title.encode()) for title in language.titles)
    candidates = np.unique(form_indexes[ends[form_indexes] - starts[form_indexes] <= max_size])
    spans = zip(starts[candidates].tolist(), ends[candidates].tolist(), strict=True)
    forms = b"\0".join([tokens.forms[start:end] for start, end in spans]).decode()
    words = language.lower_text(forms).split("\0")
    title_indexes = candidates[
        [index for index, word in enumerate(words) if word in language.titles]
    ]
    tokens.sentence_starts[indexes[np.isin(form_indexes, title_indexes)]] = False


def _skip_long_runs(tokens: Tokens, starts: Integers, ends: Integers) -> Tokens:
    """Drop and count the tokens whose forms, at `starts` and `ends`, exceed the length limits."""
    long_indexes = []
    for index in np.flatnonzero(ends - starts > scanner.MAX_WORD_LENGTH).tolist():
        form = tokens.forms[starts[index] : ends[index]].decode()
        is_url = classify_forms([form])[0] == URL
        if len(form) > (scanner.MAX_URL_LENGTH if is_url else scanner.MAX_WORD_LENGTH):
            long_indexes.append(index)
    if not long_indexes:
        return tokens
    mask = ~np.isin(tokens.form_indexes, long_indexes)
    dropped = np.flatnonzero(~mask)
    text_indexes = np.searchsorted(tokens.bounds, dropped, "right") - 1
    # A dropped token's sentence start moves to the next token that is kept.
    sentence_starts = np.append(tokens.sentence_starts[mask], False)
    sentence_starts[(dropped - np.arange(len(dropped)))[tokens.sentence_starts[dropped]]] = True
    return replace(
        tokens,
        form_indexes=tokens.form_indexes[mask],
        starts=tokens.starts[mask],
        ends=tokens.ends[mask],
        sentence_starts=sentence_starts[:-1],
        skipped_counts=np.bincount(text_indexes, minlength=len(tokens.skipped_counts)),
    )
