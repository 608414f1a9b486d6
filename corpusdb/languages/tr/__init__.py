"""Turkish."""

from corpusdb.text.language import TURKIC_LOWER_CASE, Language

LANGUAGE = Language(
    "tr",
    special_lower_case=TURKIC_LOWER_CASE,
    joins_hyphens=False,
    titles=("bkz", "doç", "dr", "prof", "sn", "yrd"),
)
