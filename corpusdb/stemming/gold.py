"""Reads gold-standard stems from CoNLL-U and TrMor files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from corpusdb.errors import CorpusError
from corpusdb.languages import Language
from corpusdb.readers.errors import ReadError
from corpusdb.readers.formats.conllu import iter_surface_tokens, parse_sentences
from corpusdb.text.folding import fold_circumflexes
from corpusdb.text.tokenizer import normalise_spelling

# Universal POS tags, mapped to the tags of the Turkish analyser and TrMor.
_PARTS_OF_SPEECH = {
    "NOUN": "Noun",
    "PROPN": "Noun",
    "VERB": "Verb",
    "AUX": "Verb",
    "ADJ": "Adj",
    "CCONJ": "Conj",
    "SCONJ": "Conj",
    "PART": "Conj",
    "DET": "Det",
    "ADV": "Adverb",
    "ADP": "Postp",
    "PRON": "Pron",
    "NUM": "Num",
    "INTJ": "Interj",
}
_WORD = re.compile(r"[^\W\d_][^\W_]*(?:'[^\W_]+)*(?=['.]?$|-)")
_CONLLU_COLUMN_COUNT = 10


class GoldToken(NamedTuple):
    word: str
    stem: str  # without circumflexes, on which gold sets differ
    part_of_speech: str


def read_gold(path: Path, text: str, language: Language) -> list[list[GoldToken]]:
    """Return the word tokens of each sentence in `text`; a hyphenated form is its first word."""
    lines = text.splitlines()
    is_conllu = any(re.match(r"\d+\t(?:[^\t]*\t){8}", line) for line in lines)
    sentences: list[list[GoldToken]] = [[]]
    for token in (
        _parse_conllu_tokens(path, lines) if is_conllu else _parse_trmor_tokens(path, lines)
    ):
        if token is None:
            sentences.append([])
        elif word := _WORD.match(_normalise_parts(token.word, language)):
            stem = fold_circumflexes(_normalise_parts(token.stem, language).split("-")[0])
            if language.code == "tr" and token.part_of_speech == "Verb":
                stem = re.sub(r"(?<=..)m[ae]k$", "", stem)
            sentences[-1].append(GoldToken(word[0], stem, token.part_of_speech))
    if not any(sentences):
        raise CorpusError(f"{path} contains no word with a stem: give a CoNLL-U or TrMor file.")
    return [sentence for sentence in sentences if sentence]


def _normalise_parts(text: str, language: Language) -> str:
    return "-".join(normalise_spelling(part, language) for part in text.split("-"))


def _parse_conllu_tokens(path: Path, lines: Iterable[str]) -> Iterator[GoldToken | None]:
    """Yield the tokens that have a lemma, and None after each sentence."""
    numbered_lines = enumerate((line if line.strip() else "" for line in lines), 1)
    try:
        for _, _, rows in parse_sentences(numbered_lines, _CONLLU_COLUMN_COUNT):
            for token, (_, _, lemma, tag, *_) in iter_surface_tokens(rows):
                if lemma != "_":
                    yield GoldToken(token[1], lemma, _PARTS_OF_SPEECH.get(tag, tag))
            yield None
    except ReadError as error:
        raise CorpusError(f"{path}: {error}.") from None


def _parse_trmor_tokens(path: Path, lines: Iterable[str]) -> Iterator[GoldToken | None]:
    for line_number, line in enumerate(lines, 1):
        fields = line.split()
        if not fields or re.match(r"<[/\w]", fields[0]):
            yield None
        elif len(fields) < 2 or not re.search(r"\+|UNKNOWN", fields[1]):
            raise CorpusError(
                f"{path}, line {line_number}: expected CoNLL-U, or TrMor's token and analyses "
                "(`evde ev+Noun+A3sg+Pnon+Loc`)."
            )
        elif "UNKNOWN" not in fields[1]:
            root, tag, *_ = fields[1].replace("^DB", "").split("+")
            yield GoldToken(fields[0], root, tag)
