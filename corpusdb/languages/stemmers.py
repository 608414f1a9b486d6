"""The stemming methods, by name."""

from collections.abc import Sequence

from corpusdb.errors import UsageError, require_choice
from corpusdb.languages.lemmas import SimplemmaStemmer, get_dictionary_path
from corpusdb.languages.ngrams import ORDERS_BY_NAME
from corpusdb.languages.stemmer import Stem, WordStemmer
from corpusdb.text.language import Language

LENGTH_METHODS = ("first", "token-length", "type-length", "token-length-pos", "type-length-pos")
NGRAM_ORDERS = {
    name + variant: order for variant in ("", "-pos") for name, order in ORDERS_BY_NAME.items()
}
_TURKISH_METHODS = ("ranked", *LENGTH_METHODS, *NGRAM_ORDERS)


class IdentityStemmer:
    version = "1"
    is_pure_python = False

    def stem_words(self, words: Sequence[str]) -> list[Stem]:
        return [Stem(word, True) for word in words]


def list_stemming_methods(language: Language) -> list[str]:
    """Return the names of the methods available for `language`, the default first."""
    specific = _TURKISH_METHODS if language.code == "tr" else ()
    return [*specific, *["simplemma"] * get_dictionary_path(language).exists(), "none"]


def require_method(method: str, language: Language) -> None:
    available = list_stemming_methods(language)
    if method not in available and method in (*_TURKISH_METHODS, "simplemma"):
        raise UsageError(
            f"The stemmer {method!r} does not support the language {language.code!r}: "
            f"choose from {', '.join(available)}."
        )
    require_choice("stemmer", method, available)


def create_stemmer(method: str, language: Language) -> WordStemmer:
    """Return the stemmer for `method` and `language`; n-gram methods fall back to `ranked`."""
    if method == "none" or (
        method == "simplemma" and method not in list_stemming_methods(language)
    ):
        return IdentityStemmer()
    require_method(method, language)
    if method == "simplemma":
        return SimplemmaStemmer(language)
    from corpusdb.languages.tr.stemmer import TurkishStemmer

    return TurkishStemmer(method if method in LENGTH_METHODS else "ranked")
