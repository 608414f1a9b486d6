"""Greek."""

from corpusdb.text.language import Language

# The Greek question mark is usually encoded as a semicolon.
LANGUAGE = Language("el", terminators=";")
