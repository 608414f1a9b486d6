"""English."""

from corpusdb.text.language import Language

LANGUAGE = Language("en", titles=("dr", "hon", "messrs", "mr", "mrs", "ms", "prof", "rev"))
