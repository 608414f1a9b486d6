"""The character classes of the word rules, and the class of each byte of a UTF-8 text."""

import unicodedata
from functools import cache

import numpy as np

from corpusdb.arrays import Bytes, Integers
from corpusdb.compiled import Kernel


def _expand_ranges(*ranges: tuple[int, int]) -> str:
    return "".join(chr(code) for first, last in ranges for code in range(first, last + 1))


SOFT_HYPHEN = "\u00ad"
# Unicode's invisible format characters, except ZWNJ and ZWJ, and the Arabic tatweel.
DROPPED = "\u061c\u0640\u180e\u200b\u200e\u200f\ufeff\U000e0001" + _expand_ranges(
    (0x202A, 0x202E),
    (0x2060, 0x2064),
    (0x2066, 0x206F),
    (0xFFF9, 0xFFFB),
    (0x13430, 0x1343F),
    (0x1BCA0, 0x1BCA3),
    (0x1D173, 0x1D17A),
    (0xE0020, 0xE007F),
)
APOSTROPHES = "'’ʼ"
HYPHENS = "-\u2010\u2011\u058a"
LINE_END_HYPHENS = "¬⸗"
BLANKS = " \t\u00a0\u1680\u202f\u205f\u3000" + _expand_ranges((0x2000, 0x200A))
LINE_BREAKS = "\n\r\f\x85\u2028\u2029"
_JOINERS = "\u200c\u200d"
# Unicode's MidLetter without the colons: middle dots, the Armenian abbreviation mark, gershayim.
_MID_LETTERS = "\u00b7\u0387\u2027\u055f\u05f4"
# Punctuation that continues a word as a combining mark does: Armenian marks and the geresh.
_WORD_MARKS = "\u055a\u055b\u055c\u055e\u05f3"
_STOPS = "!?…‼‽⁇⁈⁉\u037e\u2024\ufe52\uff0e"
# The rest of Unicode's Sentence_Terminal in the Basic Multilingual Plane, and the Tibetan shad.
_UNSPACED_STOPS = (
    "\u0589\u061d\u061e\u061f\u06d4\u0700\u0701\u0702\u07f9\u0837\u0839\u083d\u083e\u0964\u0965"
    "\u0f0d\u0f0e\u104a\u104b\u1362\u1367\u1368\u166e\u1735\u1736\u17d4\u17d5\u1803\u1809\u1944"
    "\u1945\u1aa8\u1aa9\u1aaa\u1aab\u1b4e\u1b4f\u1b5a\u1b5b\u1b5e\u1b5f\u1b7d\u1b7e\u1b7f\u1c3b"
    "\u1c3c\u1c7e\u1c7f\u2cf9\u2cfa\u2cfb\u2e2e\u2e3c\u2e53\u2e54\u3002\ua4ff\ua60e\ua60f\ua6f3"
    "\ua6f7\ua876\ua877\ua8ce\ua8cf\ua92f\ua9c8\ua9c9\uaa5d\uaa5e\uaa5f\uaaf0\uaaf1\uabeb\ufe12"
    "\ufe15\ufe16\ufe56\ufe57\uff01\uff1f\uff61"
)

# Classes that are no token. TAIL is every byte but the first of a punctuation mark or a URL.
IGNORED, TAIL, JOINER, CONTROL, BLANK, BREAK, END = range(7)
# Classes that start a token, unless they join two runs.
OTHER, OPENER, CLOSER, APOSTROPHE, HYPHEN, LINE_END_HYPHEN, MID_LETTER, COMMA = range(7, 15)
POINT, STOP, UNSPACED_STOP, URL_START = range(15, 19)
# Classes that runs consist of.
DIGIT, MARK, LETTER, LOWER = range(19, 23)
CLASS_COUNT = 23

_CLASS_BY_CATEGORY = {"Ll": LOWER, "Nd": DIGIT, "Cc": CONTROL}
_CLASS_BY_CATEGORY |= dict.fromkeys(("Lu", "Lt", "Lm", "Lo"), LETTER)
_CLASS_BY_CATEGORY |= dict.fromkeys(("Mn", "Mc", "Me"), MARK)
_CLASS_BY_CATEGORY |= {"Ps": OPENER, "Pi": OPENER, "Pe": CLOSER, "Pf": CLOSER}
# The bytes whose class depends on their neighbours: lead bytes, CR, and the anchors of URLs.
_NEEDS_CONTEXT = np.array([byte >= 0xC0 or byte in b"\r.:@" for byte in range(256)], np.uint8)


def get_class_table(text: Bytes, terminators: str) -> Bytes:
    """Return the class of each code point that `text` can contain; `terminators` get STOP."""
    max_byte = int(text.max(initial=0))
    size = 0x800 if max_byte < 0xE0 else 0x10000 if max_byte < 0xF0 else 0x110000
    return _build_class_table(size, terminators)


@cache
def _build_class_table(size: int, terminators: str) -> Bytes:
    categories = map(unicodedata.category, map(chr, range(size)))
    table = np.array([_CLASS_BY_CATEGORY.get(category, OTHER) for category in categories], np.uint8)
    for characters, character_class in (
        (SOFT_HYPHEN + DROPPED, IGNORED),
        (_JOINERS, JOINER),
        (BLANKS, BLANK),
        (LINE_BREAKS, BREAK),
        ("\0", END),
        (APOSTROPHES, APOSTROPHE),
        (HYPHENS, HYPHEN),
        (LINE_END_HYPHENS, LINE_END_HYPHEN),
        (_MID_LETTERS, MID_LETTER),
        (",\u066b\u066c", COMMA),
        (".", POINT),
        (_STOPS + terminators, STOP),
        (_UNSPACED_STOPS, UNSPACED_STOP),
        (_WORD_MARKS, MARK),
    ):
        table[[code for code in map(ord, characters) if code < size]] = character_class
    return table


@Kernel
def classify_bytes(text: Bytes, table: Bytes) -> tuple[Bytes, Integers]:
    """Return the class of each byte of `text`, then END; and the offsets of `.`, `:` and `@`."""
    # Unsigned indexes avoid Numba's checks for negative ones.
    size, unsigned = len(text), np.uint64
    classes = np.empty(size + 1, np.uint8)
    classes[size] = END
    # Collecting without a branch is three times as fast as testing each byte in turn.
    offsets, offset_count = np.empty(size + 1, np.uint32), unsigned(0)
    for index in range(size):
        byte = text[index]
        classes[index] = table[byte]
        offsets[offset_count] = index
        offset_count += _NEEDS_CONTEXT[byte]

    anchor_count, soft_hyphens = 0, []
    for offset in offsets[:offset_count]:
        index = int(offset)
        lead_byte = int(text[index])
        if lead_byte < 0x80:
            if lead_byte != 13:
                offsets[anchor_count] = index
                anchor_count += 1
            elif index + 1 < size and text[index + 1] == 10:
                classes[index] = IGNORED
            continue
        code_point = (lead_byte & 0x1F) << 6 | int(text[index + 1]) & 0x3F
        width = 2
        if lead_byte >= 0xE0:
            width = 3 if lead_byte < 0xF0 else 4
            code_point &= 0x1FFF >> width
            for position in range(index + 2, index + width):
                code_point = code_point << 6 | int(text[position]) & 0x3F
        lead_class = int(table[code_point])
        if code_point == 0xAD:
            soft_hyphens.append(index)
        elif code_point >= 0x5D0 and index >= 3:
            # ZWJ after an Indic virama is part of the spelling, even at the end of a word.
            if code_point == 0x200D and classes[index - 1] == MARK and text[index - 3] == 0xE0:
                lead_class = MARK
            # Between Hebrew letters, a quotation mark stands for gershayim.
            elif code_point <= 0x5F2 and text[index - 1] == 34 and text[index - 3] | 1 == 0xD7:
                classes[index - 1] = MID_LETTER
        tail_class = lead_class if lead_class >= DIGIT else TAIL if lead_class >= OTHER else IGNORED
        classes[index] = lead_class
        classes[index + 1] = classes[index + width - 1] = tail_class
        if width == 4:
            classes[index + 2] = tail_class

    # Ignore a line break that follows a soft hyphen, and the blanks around it.
    searched_stop = 0
    for index in soft_hyphens:
        stop = max(index + 2, searched_stop)
        while classes[stop] == BLANK or classes[stop] == IGNORED:
            stop += 1
        if classes[stop] == BREAK:
            stop += 1
            while classes[stop] == BLANK or classes[stop] == IGNORED:
                stop += 1
            classes[max(index, searched_stop) : stop] = IGNORED
        searched_stop = stop
    return classes, offsets[:anchor_count]
