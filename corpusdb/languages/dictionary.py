"""The word lists that decide whether a line-end hyphen is dropped."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from corpusdb.text.language import Language


@dataclass(frozen=True)
class SimplemmaDictionary:
    """simplemma's words for the language `code`, loaded on first use; empty if it has none."""

    code: str

    def __contains__(self, word: object) -> bool:
        """Test whether the dictionary has lower-cased `word`, as it is or capitalised."""
        get_lemma = _load_lookup(self.code)
        return get_lemma is not None and get_lemma(str(word)) is not None


@cache
def _load_lookup(code: str) -> Callable[[str], str | None] | None:
    from corpusdb.languages.lemmas import get_dictionary_path

    path = get_dictionary_path(Language(code))
    if not path.exists():
        return None
    from simplemma.strategies import DictionaryLookupStrategy

    # The default strategy shares its loaded dictionaries with the stemmer.
    return partial(DictionaryLookupStrategy().get_lemma, lang=path.stem)
