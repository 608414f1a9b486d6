"""Stems for any language that simplemma has a dictionary for."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from corpusdb.languages.array_cache import hash_files
from corpusdb.languages.stemmer import Stem
from corpusdb.text.language import Language

# Increment when a change here, or to the pinned simplemma's rules, can change a stem.
_RULES_VERSION = 1
# simplemma stores these languages under other codes.
_DICTIONARY_CODES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb"}
# simplemma reads these English words as forms of archaic or unrelated ones (gone: gan; span: spin).
_ENGLISH_CORRECTIONS = {"gone": "go", "worse": "bad", "least": "little"} | {
    word: word for word in ("bare", "capita", "maria", "ment", "nam", "span", "untold", "vis")
}


def get_dictionary_path(language: Language) -> Path:
    """Return the possibly missing dictionary file for `language` without importing simplemma."""
    package = find_spec("simplemma")
    assert package and package.origin
    code = _DICTIONARY_CODES.get(language.code, language.code)
    return Path(package.origin).parent / f"strategies/dictionaries/data/{code}.plzma"


@dataclass(frozen=True)
class SimplemmaStemmer:
    language: Language
    is_pure_python = True

    @property
    def version(self) -> str:
        return f"{_RULES_VERSION}-{hash_files([get_dictionary_path(self.language)])}"

    def stem_words(self, words: Sequence[str]) -> list[Stem]:
        from simplemma.strategies import DefaultStrategy

        get_lemma, code = DefaultStrategy().get_lemma, get_dictionary_path(self.language).stem
        corrections = _ENGLISH_CORRECTIONS if code == "en" else {}
        stems = []
        for word in words:
            base = word.removesuffix("'s") if code == "en" else word
            lemma = self.language.lower_text(corrections.get(base) or get_lemma(base, code) or "")
            # A stem must be a valid query term: not 1 for first, nor e-mail for email.
            marks = " \t\n./_|" + "-" * ("-" not in word)
            is_word = lemma[:1].isalpha() and not any(mark in lemma for mark in marks)
            stems.append(Stem(lemma if is_word else base, bool(lemma)))
        return stems
