"""The `given` stemmer: replaces the tokenizer's tokens with those that the input files annotate."""

import re
from collections.abc import Hashable, Sequence
from itertools import chain, pairwise
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np

from corpusdb.arrays import Bytes, Flags, Integers
from corpusdb.languages import Language
from corpusdb.languages.stemmer import Stem
from corpusdb.text import interning
from corpusdb.text.kinds import URL, WORD, classify_forms
from corpusdb.text.scanner import MAX_URL_LENGTH, MAX_WORD_LENGTH
from corpusdb.text.tags import NO_TAG, Annotation, Tag
from corpusdb.text.tokenizer import Tokens, normalise_form, tokenize_texts

_SENTENCE_FLAG_CODES = {None: -1, False: 0, True: 1}
# Whitespace separates the parts of a token (`New York`), except after a line-end hyphen.
_TOKEN_PART = re.compile(r"(?:[-\u2010\u00ad¬⸗]\s*[\r\n]\s*|[^\s\0])+")


class _Spans(NamedTuple):
    """Parallel arrays, with byte offsets. Lemma and tag index 0 means that there is none."""

    starts: Integers
    ends: Integers
    form_indexes: Integers
    lemma_indexes: Integers
    tag_indexes: Integers

    @classmethod
    def from_tokens(cls, tokens: Tokens, first_form_index: int) -> Self:
        zeros = np.zeros(len(tokens.starts), np.int64)
        return cls(tokens.starts, tokens.ends, tokens.form_indexes + first_form_index, zeros, zeros)

    def select_rows(self, rows: Flags | Integers) -> _Spans:
        return _Spans(*(column[rows] for column in self))


def apply_annotations(
    tokens: Tokens, annotations: Sequence[Sequence[Annotation]], language: Language
) -> tuple[Tokens, list[Stem]]:
    """Return `tokens` with each annotated span as one token, and the stem of each of its forms.

    `annotations` has a list per text, in order and without overlaps. Text outside them keeps the
    tokenizer's tokens. The result has a form per distinct (spelling, stem) pair, so spellings can
    repeat. An annotation without visible characters is no token, but can start a sentence.
    """
    rows = list(chain.from_iterable(annotations))
    text_indexes = np.repeat(np.arange(len(annotations)), list(map(len, annotations)))
    starts, ends = _compute_byte_spans(tokens, rows, text_indexes)
    lemma_indexes, lemmas = _index_values(list(map(attrgetter("lemma"), rows)), None)
    tag_indexes, tags = _index_values(list(map(attrgetter("tag"), rows)), NO_TAG)
    forms = interning.split_strings(tokens.forms)
    form_indexes, new_forms = _find_forms(tokens, starts, ends, len(forms), language)
    forms += new_forms
    annotated = _Spans(starts, ends, form_indexes, lemma_indexes, tag_indexes)

    lengths = np.fromiter(map(len, forms), np.int64, len(forms))[form_indexes]
    is_url = (classify_forms(forms) == URL)[form_indexes]
    is_too_long = lengths > np.where(is_url, MAX_URL_LENGTH, MAX_WORD_LENGTH)
    skipped_counts = np.bincount(text_indexes[is_too_long], minlength=len(annotations))
    unannotated = _Spans.from_tokens(tokens, 0).select_rows(~_find_overlaps(tokens, starts, ends))
    remainder = _tokenize_remainder(tokens, [annotated, unannotated], language)
    parts = [
        annotated.select_rows((lengths > 0) & ~is_too_long),
        unannotated,
        _Spans.from_tokens(remainder, len(forms)),
    ]
    forms += interning.split_strings(remainder.forms)
    spans = _Spans(*map(np.concatenate, zip(*parts, strict=True)))
    spans = spans.select_rows(np.argsort(spans.starts, kind="stable"))

    pair_indexes, pairs = _index_pairs(spans, forms, lemmas, tags, language)
    result = Tokens(
        tokens.text,
        tokens.text_bounds,
        interning.join_strings([form for form, _ in pairs]),
        pair_indexes,
        spans.starts.astype(tokens.starts.dtype),
        spans.ends.astype(tokens.ends.dtype),
        _find_sentence_starts(tokens, rows, annotated, spans.starts),
        skipped_counts + remainder.skipped_counts,
    )
    return result, [stem for _, stem in pairs]


def _compute_byte_spans(
    tokens: Tokens, rows: list[Annotation], text_indexes: Integers
) -> tuple[Integers, Integers]:
    """Convert the character offsets of `rows` to byte offsets into `tokens.text`."""
    byte_offsets = np.flatnonzero(np.frombuffer(tokens.text + b"\0", np.uint8) & 0xC0 != 0x80)
    text_offsets = np.searchsorted(byte_offsets, tokens.text_bounds)[text_indexes]
    starts = np.fromiter(map(attrgetter("start"), rows), np.int64, len(rows))
    ends = np.fromiter(map(attrgetter("end"), rows), np.int64, len(rows))
    return byte_offsets[text_offsets + starts], byte_offsets[text_offsets + ends]


def _index_values[T: Hashable](values: list[T], default: T) -> tuple[Integers, list[T]]:
    """Return the index of each of `values`, and the distinct values with `default` first."""
    indexes = {value: index for index, value in enumerate(dict.fromkeys([default, *values]))}
    return np.fromiter(map(indexes.__getitem__, values), np.int64, len(values)), list(indexes)


def _find_forms(
    tokens: Tokens, starts: Integers, ends: Integers, form_count: int, language: Language
) -> tuple[Integers, list[str]]:
    """Return each span's form index, and the forms to append to the `form_count` of `tokens`.

    A span that equals a token has that token's form, since line-end hyphens depend on context.
    """
    candidates = np.searchsorted(tokens.starts, starts)
    is_token = (np.append(tokens.starts, -1)[candidates] == starts) & (
        np.append(tokens.ends, -1)[candidates] == ends
    )
    spelling_indexes, spellings = interning.intern_spans(
        tokens.text, starts[~is_token], ends[~is_token]
    )
    form_indexes = np.empty(len(starts), np.int64)
    form_indexes[is_token] = tokens.form_indexes[candidates[is_token]]
    form_indexes[~is_token] = spelling_indexes + form_count
    return form_indexes, _normalise_forms(interning.split_strings(spellings), language)


def _normalise_forms(spellings: list[str], language: Language) -> list[str]:
    """Apply `normalise_form` to the parts of `spellings`, and collapse the whitespace in each."""
    parts = _TOKEN_PART.findall("\0".join(spellings))
    normalised = iter(normalise_form("\0".join(parts), language).split("\0"))
    return [
        _collapse_whitespace(_TOKEN_PART.sub(lambda _: next(normalised), spelling))
        for spelling in spellings
    ]


def _find_overlaps(tokens: Tokens, starts: Integers, ends: Integers) -> Flags:
    """Return, per token, whether it shares a byte with one of the spans `starts:ends`."""
    is_nonempty = starts < ends
    first_overlaps = np.searchsorted(ends[is_nonempty], tokens.starts, "right")
    return first_overlaps < np.searchsorted(starts[is_nonempty], tokens.ends)


def _tokenize_remainder(tokens: Tokens, parts: list[_Spans], language: Language) -> Tokens:
    """Tokenize the text outside `parts`: over-long runs and the rest of partly covered tokens."""
    data: Bytes = np.frombuffer(tokens.text, np.uint8).copy()
    depth_changes = np.zeros(len(data) + 1, np.int8)
    for spans in parts:
        is_nonempty = spans.starts < spans.ends
        depth_changes[spans.starts[is_nonempty]] += 1
        depth_changes[spans.ends[is_nonempty]] -= 1
    data[np.cumsum(depth_changes[:-1], dtype=np.int8) > 0] = ord(" ")
    bounds = pairwise(tokens.text_bounds.tolist())
    return tokenize_texts([data[start : end - 1].tobytes() for start, end in bounds], language)


def _find_sentence_starts(
    tokens: Tokens, rows: list[Annotation], annotated: _Spans, starts: Integers
) -> Flags:
    """Return whether each token at `starts` is the first at or after the start of a sentence."""
    flags = map(attrgetter("starts_sentence"), rows)
    codes = np.fromiter(map(_SENTENCE_FLAG_CODES.__getitem__, flags), np.int8, len(rows))
    # The tokenizer's starts apply outside annotations, and at the start of one without a flag.
    offsets = tokens.starts[tokens.sentence_starts]
    overridden_starts = np.append(annotated.starts + (codes < 0), len(tokens.text) + 1)
    is_retained = offsets < overridden_starts[np.searchsorted(annotated.ends, offsets, "right")]
    offsets = np.concatenate(
        [offsets[is_retained], annotated.starts[codes > 0], tokens.text_bounds]
    )
    sentence_starts = np.zeros(len(starts) + 1, bool)
    sentence_starts[np.searchsorted(starts, offsets)] = True
    return sentence_starts[:-1]


def _index_pairs(
    spans: _Spans, forms: list[str], lemmas: list[str | None], tags: list[Tag], language: Language
) -> tuple[Integers, list[tuple[str, Stem]]]:
    """Return the index of each span's (form, stem) pair, and the distinct pairs."""
    # Two steps keep the combined keys within 64 bits.
    keys = spans.lemma_indexes * len(tags) + spans.tag_indexes
    annotation_keys, annotation_indexes = np.unique(keys, return_inverse=True)
    keys, key_indexes = np.unique(
        annotation_indexes * len(forms) + spans.form_indexes, return_inverse=True
    )
    annotation_indexes, form_indexes = np.divmod(keys, max(len(forms), 1))
    lemma_indexes, tag_indexes = np.divmod(annotation_keys[annotation_indexes], len(tags))

    is_word = (classify_forms(forms) == WORD).tolist()
    words = _lower_strings(forms, language)
    stems = _lower_strings(_normalise_forms([lemma or "" for lemma in lemmas], language), language)
    tags = [Tag(*(value and _collapse_whitespace(value) for value in tag)) for tag in tags]
    pairs: dict[tuple[str, Stem], int] = {}
    pair_indexes = []
    for form_index, lemma_index, tag_index in zip(
        form_indexes.tolist(), lemma_indexes.tolist(), tag_indexes.tolist(), strict=True
    ):
        form, lemma, tag = forms[form_index], stems[lemma_index], tags[tag_index]
        if not is_word[form_index]:
            stem = Stem(form, False, None, tag)
        elif 0 < len(lemma) <= MAX_WORD_LENGTH:
            stem = Stem(lemma, True, None, tag)
        else:
            stem = Stem(words[form_index], False, None, tag)
        pair_indexes.append(pairs.setdefault((form, stem), len(pairs)))
    return np.array(pair_indexes, np.int32)[key_indexes], list(pairs)


def _lower_strings(strings: list[str], language: Language) -> list[str]:
    return language.lower_text("\0".join([*strings, ""])).split("\0")[:-1]


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())
