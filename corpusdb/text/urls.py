"""Finds URLs and e-mail addresses, so that the scanner makes each a single token."""

import numpy as np

from corpusdb.arrays import Bytes, Flags, Integers
from corpusdb.compiled import Kernel
from corpusdb.text.characters import APOSTROPHE, DIGIT, IGNORED, LETTER, MARK, TAIL, URL_START


def _build_byte_set(members: bytes) -> Flags:
    return np.array([byte in members for byte in range(256)])


_PREFIXES = np.frombuffer(b"https://http://www.", np.uint8)
# For each prefix: its range in _PREFIXES, and the offset of its `:` or `.`.
_PREFIX_RANGES = np.array([(0, 8, 5), (8, 15, 4), (15, 19, 3)])
_LOWER_CASE = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_ENDS_URL = _build_byte_set(b"/=_-#%&+~@$")
_CONTINUES_URL = _build_byte_set(b".,;:!?*")
_OPENS, _CLOSES = _build_byte_set(b"(["), _build_byte_set(b")]")
_CONTINUES_MAILBOX = _build_byte_set(b"._%+-")
_AT, _POINT, _HYPHEN = b"@.-"


@Kernel
def mark_urls(text: Bytes, classes: Bytes, anchors: Integers) -> None:
    """Set `classes` to URL_START, then TAIL, over each URL that has one of `anchors`."""
    size, previous_end = len(text), 0
    for offset in anchors:
        anchor = start = end = int(offset)
        if anchor < previous_end:
            continue
        if text[anchor] == _AT:
            position = anchor - 1
            while position >= previous_end:
                if classes[position] >= DIGIT:
                    start = position if classes[position] != MARK else start
                elif not _CONTINUES_MAILBOX[text[position]] or classes[position - 1] < DIGIT:
                    break
                position -= 1
            # The address ends with the last label, after the first, that starts with a letter.
            position, is_last_label, has_suffix = anchor + 1, False, False
            while start < anchor and classes[position] >= DIGIT:
                while classes[position] >= DIGIT:
                    position += 1
                if is_last_label:
                    end = position
                if position < size and text[position] == _POINT and not has_suffix:
                    position += 1
                    is_last_label = bool(classes[position] >= LETTER)
                elif classes[position] == APOSTROPHE and is_last_label:
                    position, has_suffix = position + 1, True
                    while classes[position] == TAIL:
                        position += 1
                else:
                    while position < size and text[position] == _HYPHEN:
                        position += 1
        elif classes[anchor + 1] >= DIGIT or text[min(anchor + 1, size - 1)] == 0x2F:
            position = size
            for first, stop, anchor_offset in _PREFIX_RANGES:
                start, length = anchor - anchor_offset, stop - first
                matched_count = 0
                while (
                    matched_count < length
                    and previous_end <= start < size - length
                    and _LOWER_CASE[text[start + matched_count]] == _PREFIXES[first + matched_count]
                ):
                    matched_count += 1
                if matched_count == length:
                    is_inside_word = text[anchor] == _POINT and classes[start - 1] >= DIGIT
                    if classes[start + length] >= DIGIT and not is_inside_word:
                        position = start + length
                    break
            # Trailing punctuation and unmatched closing brackets belong to the sentence.
            depth = 0
            while position < size:
                byte, byte_class = text[position], classes[position]
                depth += int(_OPENS[byte]) - int(_CLOSES[byte])
                if depth < 0:
                    break
                if byte_class >= DIGIT or _ENDS_URL[byte] or _CLOSES[byte]:
                    end = position + 1
                elif not (
                    _CONTINUES_URL[byte]
                    or _OPENS[byte]
                    or byte_class in (APOSTROPHE, TAIL, IGNORED)
                ):
                    break
                position += 1
        if end > anchor:
            classes[start] = URL_START
            classes[start + 1 : end] = TAIL
            previous_end = end
