"""The lexicon and the grammar as arrays, and the search that finds every analysis in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpusdb.arrays import Bytes, Flags, Integers
from corpusdb.compiled import Kernel
from corpusdb.text.folding import fold_circumflexes

_ALPHABET = "\0'abcçdefgğhıijklmnoöpqrsştuüvwxyz"
_ENCODING = "iso8859_9"
_CODES = {
    letter.encode(_ENCODING)[0]: _ALPHABET.index(fold_circumflexes(letter))
    for letter in _ALPHABET + "âîû"
}
_TRANSLATION = bytes(_CODES.get(byte, len(_ALPHABET)) for byte in range(256))
LETTER_COUNT = len(_ALPHABET) + 1  # the last stands for any foreign character

_MIN_SIZE_TO_COMPILE = 600
# Real words need a few dozen steps; a made-up -kilerinkilerinki... could take billions.
_MAX_STEP_COUNT = 2_000
_MAX_DEPTH = 20


class Automaton(NamedTuple):
    """A node is a grammar state in a phonological context; an arc is a suffix as spelt there."""

    root_letters: Bytes  # a column per allomorph, in alphabetical order, padded with zeros
    root_nodes: Integers
    node_is_final: Flags
    arc_bounds: Integers  # by node and first letter
    arc_letters: Bytes  # a row per arc, padded with zeros
    arc_targets: Integers


class Paths(NamedTuple):
    """Analyses, by word. Analysis `i` has the suffixes `arcs[bounds[i]:bounds[i + 1]]`."""

    words: Integers
    allomorphs: Integers
    bounds: Integers
    arcs: Integers


def encode_words(words: Sequence[str]) -> bytes:
    """Encode `words` with one byte per letter, circumflexes folded, each word NUL-terminated."""
    return "\0".join([*words, ""]).encode(_ENCODING, "replace").translate(_TRANSLATION)


def encode_to_array(words: Sequence[str]) -> NDArray[np.bytes_]:
    return np.array(encode_words(words).split(b"\0")[:-1], np.bytes_)


def decode_letters(letters: Bytes) -> str:
    return "".join(_ALPHABET[code] for code in letters if code)


def find_paths(automaton: Automaton, words: Sequence[str], batch_size: int = 0) -> Paths:
    """Return every analysis of `words`; `batch_size` is that of the batch that they come from."""
    is_small = max(len(words), batch_size) < _MIN_SIZE_TO_COMPILE
    search = _search_paths.interpreted if is_small else _search_paths
    text = np.frombuffer(encode_words(words), np.uint8)
    capacity = 8 * len(words) + 2 * _MAX_STEP_COUNT
    while True:
        sizes = capacity, capacity, capacity + 1, 4 * capacity
        paths = Paths(*(np.zeros(size, np.int32) for size in sizes))
        count = search(text, automaton, paths)
        if count >= 0:
            bounds = paths.bounds[: count + 1]
            arcs = paths.arcs[: bounds[-1]]
            return Paths(paths.words[:count], paths.allomorphs[:count], bounds, arcs)
        capacity *= 4


@Kernel
def _search_paths(text: Bytes, automaton: Automaton, paths: Paths) -> int:
    """Fill `paths` for the words in `text`; return their count, or -1 if they do not fit."""
    root_letters, root_nodes, node_is_final, arc_bounds, arc_letters, arc_targets = automaton
    words, allomorphs, bounds, arcs = paths
    # The stack, by depth: the suffix's offset in `text`, the current arc, and the end of the arcs.
    offsets = np.zeros(_MAX_DEPTH + 1, np.int64)
    arc_stack = np.zeros(_MAX_DEPTH + 1, np.int64)
    arc_stops = np.zeros(_MAX_DEPTH + 1, np.int64)
    count = word = start = 0
    while start < len(text):
        low, high, end, steps = 0, len(root_nodes), start, 0
        while text[end] and low < high and end - start < len(root_letters) - 1:
            # Narrow low:high to the allomorphs that share the word's prefix.
            column, first, last = end - start, low, high
            while low < last:
                middle = (low + last) >> 1
                if root_letters[column, middle] < text[end]:
                    low = middle + 1
                else:
                    last = middle
            first = low
            while first < high:
                middle = (first + high) >> 1
                if root_letters[column, middle] <= text[end]:
                    first = middle + 1
                else:
                    high = middle
            end += 1
            while low < high and not root_letters[column + 1, low]:
                # This allomorph ends here: walk the suffixes depth first.
                depth, offset, node = 0, end, int(root_nodes[low])
                while depth >= 0 and steps < _MAX_STEP_COUNT:
                    steps += 1
                    if not text[offset] and node_is_final[node]:
                        if count == len(words) or bounds[count] + depth > len(arcs):
                            return -1
                        words[count], allomorphs[count] = word, low
                        for level in range(depth):
                            arcs[bounds[count] + level] = arc_stack[level]
                        bounds[count + 1] = bounds[count] + depth
                        count += 1
                    slot = node * LETTER_COUNT + int(text[offset])
                    offsets[depth], arc_stack[depth] = offset, arc_bounds[slot] - 1
                    arc_stops[depth] = arc_bounds[slot + 1] if depth < _MAX_DEPTH else 0
                    while depth >= 0:
                        arc_stack[depth] += 1
                        arc, size = arc_stack[depth], 1
                        if arc >= arc_stops[depth]:
                            depth -= 1
                            continue
                        offset = offsets[depth]
                        while (
                            arc_letters[arc, size] and arc_letters[arc, size] == text[offset + size]
                        ):
                            size += 1
                        if not arc_letters[arc, size]:
                            depth, offset, node = depth + 1, offset + size, int(arc_targets[arc])
                            break
                low += 1
        while text[end]:
            end += 1
        word, start = word + 1, end + 1
    return count
