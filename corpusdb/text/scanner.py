"""Finds where tokens and sentences begin and end in UTF-8 text, without changing it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Bytes, Flags, Integers
from corpusdb.compiled import Kernel
from corpusdb.text.characters import (
    APOSTROPHE,
    BLANK,
    BREAK,
    CLASS_COUNT,
    CLOSER,
    COMMA,
    DIGIT,
    END,
    HYPHEN,
    IGNORED,
    JOINER,
    LETTER,
    LINE_END_HYPHEN,
    LOWER,
    MARK,
    MID_LETTER,
    OPENER,
    OTHER,
    POINT,
    TAIL,
    UNSPACED_STOP,
    URL_START,
    classify_bytes,
    get_class_table,
)
from corpusdb.text.kinds import NUMBER, PUNCTUATION, WORD
from corpusdb.text.language import Language
from corpusdb.text.urls import mark_urls

MAX_WORD_LENGTH = 100
MAX_URL_LENGTH = 500
# Values of `Spans.flags`. STARTS_AFTER_POINT: the previous two tokens may be an abbreviation.
CONTINUES_SENTENCE, STARTS_SENTENCE, STARTS_AFTER_POINT = range(3)

# What the gap between two runs consists of. Any other gap is SEPARATING.
EMPTY_GAP, ONE_APOSTROPHE, ONE_MID_LETTER, ONE_SEPARATOR, ONE_HYPHEN = range(5)
BEFORE_BREAK, LINE_SPLIT, SEPARATING = range(5, 8)
# How far the current sentence has ended. AFTER_SPACE: a terminator, then white space.
UNTERMINATED, AFTER_STOP, AFTER_UNSPACED_STOP, AFTER_SPACE, AFTER_PARAGRAPH = range(5)

_MIN_SIZE_TO_COMPILE = 20_000


class Spans(NamedTuple):
    starts: Integers
    ends: Integers
    flags: Bytes


def scan_tokens(text: Bytes, language: Language) -> Spans:
    """Return the byte offsets and sentence flags of the tokens in `text`; NUL separates texts.

    A word that is hyphenated at a line end is one span. If `language` has elision, a span includes
    its elided words and a trailing apostrophe. Spans over MAX_WORD_LENGTH are included.
    """
    is_small = len(text) < _MIN_SIZE_TO_COMPILE
    table = get_class_table(text, language.terminators)
    classes, anchors = (classify_bytes.interpreted if is_small else classify_bytes)(text, table)
    (mark_urls.interpreted if is_small else mark_urls)(text, classes, anchors)
    has_elision = bool(language.elision_pattern)
    joins = _build_join_table(language.joins_hyphens, has_elision)
    find = _find_tokens.interpreted if is_small else _find_tokens
    return Spans(*find(classes, _build_gap_transitions(), joins, has_elision))


@cache
def _build_gap_transitions() -> Bytes:
    """Return the next gap state by state and character class."""
    transitions = np.full((SEPARATING + 1, CLASS_COUNT), SEPARATING, np.uint8)
    transitions[:, IGNORED] = transitions[:, TAIL] = np.arange(SEPARATING + 1)
    transitions[EMPTY_GAP, JOINER] = EMPTY_GAP
    transitions[EMPTY_GAP, APOSTROPHE] = ONE_APOSTROPHE
    transitions[EMPTY_GAP, MID_LETTER] = ONE_MID_LETTER
    transitions[EMPTY_GAP, [POINT, COMMA]] = ONE_SEPARATOR
    transitions[EMPTY_GAP, HYPHEN] = ONE_HYPHEN
    transitions[EMPTY_GAP, LINE_END_HYPHEN] = BEFORE_BREAK
    transitions[[ONE_HYPHEN, BEFORE_BREAK], BLANK] = BEFORE_BREAK
    transitions[[ONE_HYPHEN, BEFORE_BREAK], BREAK] = transitions[LINE_SPLIT, BLANK] = LINE_SPLIT
    return transitions


@cache
def _build_join_table(joins_hyphens: bool, has_elision: bool) -> Flags:
    """Return whether a gap is inside a token, by gap state, token kind and the adjacent classes."""
    joins = np.zeros((SEPARATING + 1, PUNCTUATION + 1, CLASS_COUNT, CLASS_COUNT), bool)
    joins[EMPTY_GAP, [WORD, NUMBER]] = joins[ONE_APOSTROPHE, [WORD, NUMBER]] = True
    joins[ONE_APOSTROPHE, WORD, :, :LETTER] = not has_elision  # l'80,5 is l' and a number
    joins[ONE_MID_LETTER, WORD, MARK:, LETTER:] = True
    joins[ONE_SEPARATOR, NUMBER, DIGIT, DIGIT] = True
    if joins_hyphens:
        joins[[ONE_HYPHEN, LINE_SPLIT], WORD, MARK:, LETTER:] = True
    else:
        joins[LINE_SPLIT, [WORD, NUMBER], MARK:, LOWER] = True
    return joins


@Kernel
def _find_tokens(
    classes: Bytes, transitions: Bytes, joins: Flags, has_elision: bool
) -> tuple[Integers, Integers, Bytes]:
    # Unsigned indexes avoid Numba's checks for negative ones.
    size, unsigned = len(classes), np.uint64
    edges, edge_count, was_inside = np.empty(size + 2, np.uint32), unsigned(0), False
    for index in range(size):
        is_inside = classes[index] >= DIGIT
        edges[edge_count] = index
        edge_count += unsigned(is_inside != was_inside)
        was_inside = is_inside
    edges[edge_count:][:2] = size - 1  # an empty run, so that the last gap is scanned

    starts, ends = np.empty(size, np.int32), np.empty(size, np.int32)
    flags = np.empty(size, np.uint8)
    count = end = 0
    kind, ending, has_word = PUNCTUATION, AFTER_PARAGRAPH, False
    for run in range(int(edge_count) // 2 + 1):
        gap_start = end
        start, end = int(edges[unsigned(2 * run)]), int(edges[unsigned(2 * run + 1)])
        first_class = classes[unsigned(start)]
        flag = CONTINUES_SENTENCE
        if not (
            (start == gap_start + 1)
            & (classes[unsigned(gap_start)] == BLANK)
            & (first_class >= LETTER)
            & (kind != PUNCTUATION)
        ):
            gap, position = EMPTY_GAP, gap_start
            while position < start and gap != SEPARATING:
                gap = int(transitions[gap, classes[position]])
                position += 1
            if start < end and joins[gap, kind, classes[gap_start - 1], first_class]:
                ends[count - 1] = end
                continue

            # Combining marks cannot start a word, so they are scanned with the gap.
            while classes[start] == MARK:
                start += 1
            gap_count, is_adjacent, is_line_start = count, count > 0, False
            for position in range(gap_start, start):
                byte_class = classes[unsigned(position)]
                if byte_class == IGNORED:
                    continue
                if byte_class == TAIL or (byte_class == MARK and is_adjacent):
                    ends[count - 1] = position + 1
                    continue
                if has_elision and byte_class == APOSTROPHE and kind == WORD and is_adjacent:
                    ends[count - 1], is_adjacent = position + 1, False
                    kind = PUNCTUATION
                    continue
                kind = PUNCTUATION
                if byte_class == END or (byte_class == BREAK and is_line_start):
                    ending = AFTER_PARAGRAPH
                elif byte_class in (BLANK, BREAK) and ending != UNTERMINATED:
                    ending = max(ending, AFTER_SPACE)
                is_line_start = byte_class == BREAK or (is_line_start and byte_class == BLANK)
                is_adjacent = byte_class >= OTHER
                if byte_class < OTHER:
                    continue

                is_stop = POINT <= byte_class <= UNSPACED_STOP
                if ending == AFTER_SPACE and byte_class == CLOSER:
                    # » closes a quotation in French, but opens one in German.
                    following = position + 1
                    while classes[following] == TAIL:
                        following += 1
                    is_next = bool(classes[following] >= DIGIT)
                elif ending == AFTER_UNSPACED_STOP:
                    is_next = byte_class in (OPENER, URL_START)
                else:
                    is_next = ending == AFTER_SPACE and not is_stop
                is_first = ending == AFTER_PARAGRAPH or (is_next and has_word)
                if is_first or is_next or byte_class == URL_START:
                    ending = UNTERMINATED
                has_word = (has_word and not is_first) or byte_class == URL_START
                if is_stop:
                    ending = max(
                        ending, AFTER_UNSPACED_STOP if byte_class == UNSPACED_STOP else AFTER_STOP
                    )
                starts[count], ends[count], flags[count] = position, position + 1, is_first
                count += 1
            if start == end:
                continue

            first_class = classes[start]
            if ending == AFTER_PARAGRAPH:
                flag = STARTS_SENTENCE
            # A terminator ends only a sentence that has a word, so not after a list number.
            elif ending >= AFTER_UNSPACED_STOP and has_word:
                is_ordinal = (  # 5. madde
                    first_class == LOWER
                    and start == gap_start + 2
                    and classes[gap_start - 1] == DIGIT
                    and classes[gap_start + 1] == BLANK
                )
                if count == gap_count + 1 and classes[gap_start] == POINT and first_class >= LETTER:
                    flag = STARTS_AFTER_POINT
                else:
                    flag = STARTS_SENTENCE
                flag = CONTINUES_SENTENCE if is_ordinal else flag
            ending, has_word = UNTERMINATED, has_word and flag == CONTINUES_SENTENCE
        kind = WORD if first_class >= LETTER else NUMBER
        has_word |= kind == WORD
        starts[unsigned(count)], ends[unsigned(count)], flags[unsigned(count)] = start, end, flag
        count += 1
    return starts[:count], ends[:count], flags[:count]
