"""Splits a phrase into the tokens of a corpus whose files gave their own.

Such a corpus may have `U.S.` or `New York` as one token, `do` `n't` as two, and `e-mail` as three.
"""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from corpusdb.text.kinds import URL
from corpusdb.text.scanner import MAX_WORD_LENGTH
from corpusdb.text.tokenizer import Token

type Span = tuple[int, int]  # the character offsets of a token
type TokenFilter = Callable[[list[str]], Collection[str]]  # returns the texts that a corpus has

_MAX_SEGMENTATION_COUNT = 8
_MAX_PIECES_PER_TOKEN = 16
# A token may be split beside a mark, before the n of n't, and after a number.
_PIECE = re.compile(r"\d+(?:[.,]\d+)*|\w+?(?=[nN]'[tT]\b)|\w+|.")


def join_tokens(tokens: Sequence[Token]) -> tuple[str, list[Span]]:
    """Return the forms of `tokens`, with a space between those that do not touch, and each span."""
    text, spans = "", []
    for index, token in enumerate(tokens):
        text += " " * (index > 0 and tokens[index - 1].end < token.start) + token.form
        spans.append((len(text) - len(token.form), len(text)))
    return text, spans


def find_segmentations(
    tokens: Sequence[Token], wildcards: str, filter_known: TokenFilter
) -> list[list[list[Span]]]:
    """Divide the text of `join_tokens` into sections, and return the segmentations of each.

    They consist of known tokens; a section without such a segmentation keeps the tokenizer's.
    A token with one of `wildcards` is left as it is.
    """
    text, default_spans = join_tokens(tokens)
    pieces: list[Span] = []
    spans: set[Span] = set()
    for token, (start, end) in zip(tokens, default_spans, strict=True):
        is_atomic = token.kind == URL or any(wildcard in token.form for wildcard in wildcards)
        if is_atomic:
            pieces.append((start, end))
            spans.add((start, end))
        else:
            pieces += [match.span() for match in _PIECE.finditer(text, start, end)]
    candidates = [
        (start, end)
        for index, (start, _) in enumerate(pieces)
        for _, end in pieces[index : index + _MAX_PIECES_PER_TOKEN]
        if end - start <= MAX_WORD_LENGTH
    ]
    candidates += default_spans
    known = filter_known([text[start:end] for start, end in candidates])
    spans.update(span for span in candidates if text[slice(*span)] in known)

    inner_offsets = {offset for start, end in spans for offset in range(start + 1, end)}
    bounds = [start for start, _ in default_spans if start not in inner_offsets]
    sections = []
    for start, stop in pairwise([*bounds, len(text)]):
        default = [span for span in default_spans if start <= span[0] < stop]
        paths = _list_paths(text, sorted(spans), start, stop)
        if not paths or (spans.issuperset(default) and default not in paths):
            paths.append(default)
        sections.append(paths)
    return sections


def _list_paths(text: str, spans: list[Span], first: int, stop: int) -> list[list[Span]]:
    """Return the shortest sequences of the sorted `spans` that cover `text[first:stop]`."""
    paths: dict[int, list[list[Span]]] = {first: [[]]}
    for start, end in (span for span in spans if first <= span[0] < stop):
        next_start = end + text.startswith(" ", end)
        extended = [[*path, (start, end)] for path in paths.get(start, [])]
        merged = sorted(paths.get(next_start, []) + extended, key=len)
        paths[next_start] = merged[:_MAX_SEGMENTATION_COUNT]
    return paths.get(stop, [])
