"""Catalan."""

from corpusdb.text.language import Language

LANGUAGE = Language("ca", elision_pattern="[dlmnst]'")
