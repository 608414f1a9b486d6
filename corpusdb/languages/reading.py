"""Per-language conventions for input files: month names, column names and code page."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module

type DateParts = tuple[int, ...]  # year; year and month; or year, month and day


@dataclass(frozen=True)
class HistoricalCalendar:
    """A calendar whose years can be mistaken for medieval Gregorian years."""

    name: str
    years: range
    to_gregorian: Callable[[DateParts], DateParts]


@dataclass(frozen=True, eq=False)
class Conventions:
    """Space-separated names, compared after `fold_name`; columns in order of preference."""

    locales: str = ""  # the Babel locales that supply the month names
    ignored_date_words: str = ""  # words that are ignored in a date
    text_columns: str = ""
    date_columns: str = ""
    title_columns: str = ""
    file_columns: str = ""
    code_page: str = "cp1252"
    extra_months: tuple[tuple[int, str], ...] = ()  # (month, names that Babel lacks)
    historical_calendar: HistoricalCalendar | None = None


ENGLISH = Conventions(
    locales="en",
    ignored_date_words="monday tuesday wednesday thursday friday saturday sunday mon tue tues "
    "wed thu thur thurs fri sat sun st nd rd th s of the c ca circa ad ce",
    text_columns="text full_text content contents body body_text article_text raw_text transcript "
    "speech article sentence message tweet",
    date_columns="date year publication_date date_published published_date published_at published "
    "pub_date publication_year pub_year datetime timestamp created_at created_utc created",
    title_columns="title headline",
    file_columns="file filename path file_path",
)

_PACKAGE_BY_CODE = {"tr": "tr", "ota": "tr"}
_CONVENTIONS_BY_CODE: Mapping[str, Conventions] = {
    "de": Conventions("de de_AT", "den", "inhalt", "datum jahr", "titel", "datei dateiname"),
    "es": Conventions("es", "de del", "texto contenido", "fecha año", "título", "archivo fichero"),
    "fr": Conventions("fr", "le er", "texte contenu", "année", "titre", "fichier"),
    "it": Conventions("it", "il", "testo contenuto", "data anno", "titolo"),
    "nl": Conventions("nl", "", "tekst inhoud", "datum jaar", "titel", "bestand"),
    "pt": Conventions("pt", "de", "texto conteúdo", "data ano", "título", "arquivo ficheiro"),
    "ru": Conventions("ru", "г года", "текст", "дата год", "заголовок название", "файл", "cp1251"),
}
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1251": "be bg kk ky mk sr uk",
    "cp1253": "el",
    "cp1254": "az",
    "cp1255": "he yi",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
}


@cache
def get_conventions(code: str) -> Conventions:
    """Return the conventions of the language `code`; readers also accept those of ENGLISH."""
    if code in _PACKAGE_BY_CODE:
        module = import_module(f"corpusdb.languages.{_PACKAGE_BY_CODE[code]}.reading")
        conventions: Conventions = module.CONVENTIONS
        return conventions
    for code_page, codes in _CODE_PAGES.items():
        if code in codes.split():
            return Conventions(code_page=code_page)
    return _CONVENTIONS_BY_CODE.get(code, ENGLISH)


def fold_accents(text: str) -> str:
    """Case-fold `text` and remove its accents: `ŞUBAT` and `Şubat` both become `subat`."""
    letters = unicodedata.normalize("NFKD", text).casefold().replace("ı", "i")
    return re.sub("[\u0300-\u036f]", "", letters)


@lru_cache(maxsize=4096)
def fold_name(name: str) -> str:
    """Return `name` case-folded, without accents, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", fold_accents(name))
