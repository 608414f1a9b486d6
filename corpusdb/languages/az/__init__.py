"""Azerbaijani."""

from corpusdb.text.language import TURKIC_LOWER_CASE, Language

LANGUAGE = Language("az", special_lower_case=TURKIC_LOWER_CASE)
