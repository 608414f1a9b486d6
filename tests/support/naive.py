"""A reference implementation of the documented word rules that shares no code with corpusdb."""

import unicodedata
from functools import cache
from itertools import accumulate, product, takewhile

import regex
import simplemma

WORD, NUMBER, PUNCTUATION, URL = range(4)

BLANKS = r"[\t\p{Zs}]*"
LINE_END = rf"{BLANKS}(?:\r\n|[\n\r\f\x85\u2028\u2029]){BLANKS}"
SPLIT = rf"[-¬⸗]{LINE_END}"
LINE_SPLIT = regex.compile(SPLIT)
MARK = r"[\p{M}\u055a\u055b\u055c\u055e\u05f3]"
MARKS = rf"(?:{MARK}|(?<=[\u0800-\u0fff])(?<={MARK})\u200d)"
RUN = rf"(?:[\p{{L}}\d]|{MARKS})"
AFTER_LETTER = rf"(?<=\p{{L}}|{MARKS})"
JOINERS = r"[\u200c\u200d]*"
ADDRESS = (
    rf"(?:(?i:https?://)|(?<!{RUN})(?i:www\.))(?={RUN})"
    rf"(?:{RUN}|[/=_#%&+~@$.,;:!?*'()\[\]-])+"
    rf"|(?=[\p{{L}}\d])(?:{RUN}+[._%+-]?)++@(?:{RUN}+(?:\.|-+))*{RUN}+\.(?=\p{{L}}){RUN}+"
    rf"(?:(?:'|-+){RUN}+)*"
)
ELIDED = {
    "fr": r"(c|ç|d|j|l|m|n|s|t|qu|jusqu|lorsqu|puisqu|quoiqu)'.*|presqu'(?!île|ile).*"
    r"|quelqu'(?!un).*",
    "ca": r"(d|l|m|n|s|t)'.*",
    "it": r"(c|d|l|m|n|s|t|v|all|coll|dall|dell|nell|quell|sull|un|alcun|nessun|anch|ch|gl|quest"
    r"|po)'.*|\p{L}*[bcdfghjklmnpqrstvwxz]'(?![st]\b)\p{L}.*",
}
LETTERS = {"ſ": "s", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}


def tokenize_naively(text, language):
    """Return the lower-cased words of `text`."""
    tokens = tokenize_all_naively(text, language)
    return [lower_text(form, language) for form, kind in tokens if kind == WORD]


def tokenize_all_naively(text, language):
    """Return the (form, kind) pair of each token of `text`."""
    return tokenize_and_count_skipped(text, language)[0]


def tokenize_and_count_skipped(text, language):
    tokens = []
    for index, piece in enumerate(split_addresses(clean_text(text))):
        if index % 2:
            tokens.append((piece, URL))
            continue
        for word, number, mark in compile_token_pattern(language).findall(piece):
            if word:
                tokens += split_elided(LINE_SPLIT.sub("\n", word), language)
            else:
                tokens.append(
                    (LINE_SPLIT.sub("", number), NUMBER) if number else (mark, PUNCTUATION)
                )
    tokens = [(compose_form(form), kind) for form, kind in tokens]
    attested = {lower_text(form, language) for form, _ in set(tokens)}
    tokens = [
        (resolve_hyphens(form, attested, language) if "\n" in form else form, kind)
        for form, kind in tokens
    ]
    retained = [(form, kind) for form, kind in tokens if len(form) <= (500 if kind == URL else 100)]
    return retained, len(tokens) - len(retained)


def lower_text(text, language):
    if language in ("tr", "az", "crh"):
        text = text.replace("I", "ı").replace("İ", "i")
    return text.lower()


@cache
def compose_form(form):
    return unicodedata.normalize("NFC", "".join(LETTERS.get(letter, letter) for letter in form))


def clean_text(text):
    text = regex.sub("\r\n", "\n", text)
    text = regex.sub(r"\r", "\f", text)
    text = regex.sub(r"(?!\xad)[\p{Word_Break=Format}\u200b\u0640\U000e0020-\U000e007f]", "", text)
    text = regex.sub(f"\u00ad(?:{LINE_END})?", "", text)
    return regex.sub("[\u2010\u2011\u058a]", "-", regex.sub("[’ʼ]", "'", text))


def split_addresses(text):
    """Return the pieces of `text`; those at odd indexes are URLs or e-mail addresses."""
    pieces, position = [], 0
    for chunk in regex.finditer(r"(?<!\S)\S*?(?:@|://|[wW]\.)\S*", text):
        start = chunk.start()
        while match := regex.search(ADDRESS, text[start : chunk.end()]):
            depths = accumulate((mark in "([") - (mark in ")]") for mark in match[0])
            length = len(list(takewhile(lambda depth: depth >= 0, depths)))
            address = match[0][:length].rstrip(".,;:!?*'([")
            pieces += [text[position : start + match.start()], address]
            start = position = start + match.start() + len(address)
    return [*pieces, text[position:]]


@cache
def compile_token_pattern(language):
    in_word = [
        r"'(?=\p{L})" if language in ELIDED else "'",
        rf"{AFTER_LETTER}{JOINERS}[\u00b7\u0387\u2027\u055f\u05f4](?=\p{{L}})",
        r'(?<=[\u0580-\u05ff])"(?=[\u05d0-\u05f2])',
    ]
    in_number = ["'", rf"(?<=\d){JOINERS}[.,\u066b\u066c](?=\d)"]
    if language == "tr":
        in_word.append(rf"{AFTER_LETTER}{JOINERS}{SPLIT}(?=\p{{Ll}})")
        in_number.append(in_word[-1])
    else:
        in_word.append(rf"{AFTER_LETTER}{JOINERS}(?:-|{SPLIT})(?=\p{{L}})")
    word, number = (
        rf"{RUN}+(?:(?:{'|'.join(gaps)}|{JOINERS}(?:{gaps[0]})?){RUN}+)*"
        for gaps in (in_word, in_number)
    )
    trailing = "'?" if language in ELIDED else ""
    return regex.compile(
        rf"(?=\p{{L}})({word}{trailing})|(?=\d)({number})"
        rf"|([^\p{{Z}}\p{{Cc}}\u200c\u200d]{MARKS}*)"
    )


def split_elided(word, language):
    if language not in ELIDED or "'" not in word:
        return [(word, WORD)] if word else []
    first, _, rest = word.partition("'")
    if regex.fullmatch(ELIDED[language], compose_form(word.replace("\n", "")).lower()):
        return [(first.replace("\n", "") + "'", WORD), *split_elided(rest, language)]
    return [(word[:-1], WORD), ("'", PUNCTUATION)] if word.endswith("'") else [(word, WORD)]


def resolve_hyphens(form, attested, language):
    """Drop or keep each line-end hyphen, which `form` has as a line feed."""
    count = form.count("\n")
    if language == "tr" or len(form) - count > 100:
        return form.replace("\n", "")

    def is_attested(spelling):
        return lower_text(spelling.replace("\n", ""), language) in attested

    def is_listed(spelling):
        return simplemma.is_known(lower_text(spelling.replace("\n", ""), language), language)

    choices = [row for row in product("\n-", repeat=count) if count < 4 or len(set(row)) == 1]
    spellings = [form.replace("\n", "{}").format(*row) for row in choices]
    spellings.sort(key=lambda spelling: spelling.count("-"))
    plain = [spelling for spelling in spellings if not regex.search(r"\p{Ll}\n\p{Lu}", spelling)]
    matches = [*filter(is_attested, spellings), *filter(is_listed, plain)]
    for spelling in spellings:
        parts = [part for part in regex.split("[-']", spelling) if "\n" in part]
        if all(is_attested(part) or (spelling in plain and is_listed(part)) for part in parts):
            matches.append(spelling)
    return matches[0].replace("\n", "")
