"""Italian."""

from corpusdb.text.language import Language

# These are elided words even before white space or a quotation mark.
_FUNCTION_WORDS = "[cdlmnstv]|(?:a|co|da|de|ne|que|su)ll|alcun|nessun|un|anch|ch|gl|quest|po"
# Before a letter, any word can lose its last vowel (vent'anni). An English 's or 't is no word.
_ANY_WORD = r"[^\W\d_]*[b-df-hj-np-tv-xz]'(?![st]\b)(?=\w)"

LANGUAGE = Language("it", elision_pattern=f"(?:{_FUNCTION_WORDS})'|{_ANY_WORD}")
