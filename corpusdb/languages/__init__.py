"""Stemmers and language data. Each language's rules are in a package named by its code."""

import re
from dataclasses import replace
from importlib import import_module

from corpusdb.errors import UsageError
from corpusdb.languages.dictionary import SimplemmaDictionary
from corpusdb.text.language import Language

__all__ = ["Language", "get_language"]

_CODES_WITH_PACKAGE = {"az", "ca", "crh", "el", "en", "fr", "it", "tr"}
# Treated as unknown languages, these would silently get the wrong lower case and no stems.
_CODE_ALIASES = {"turkish": "tr", "türkçe": "tr", "english": "en"}
# Babel's aliases map these to another language's code, not to their own ISO 639-1 code.
_CODE_ALIASES |= {"tgl": "tl", "twi": "tw", "bih": "bh"}


def get_language(name: str) -> Language:
    """Return the language with ISO 639 code `name`; a region (`tr-TR`, `en_GB`) is ignored.

    A three-letter code stands for its two-letter one, if there is one: `deu` and `ger` are `de`.
    """
    code = re.split(r"[-_]", str(name).strip().lower())[0]
    code = _CODE_ALIASES.get(code, code)
    if not re.fullmatch(r"[a-z]{2,3}", code):
        raise UsageError(f"{name!r} is not a language code: use ISO 639, such as tr, en or de.")
    if len(code) == 3:
        code = _shorten_code(code)
    language = Language(code)
    if code in _CODES_WITH_PACKAGE:
        language = import_module(f"{__name__}.{code}").LANGUAGE
    return replace(language, dictionary=SimplemmaDictionary(code))


def _shorten_code(code: str) -> str:
    from babel.core import get_global

    alias: str = get_global("language_aliases").get(code, code).partition("_")[0]
    return alias if len(alias) == 2 else code
