"""French."""

from corpusdb.text.language import Language

LANGUAGE = Language(
    "fr",
    # presqu'île and quelqu'un are single words, like aujourd'hui.
    elision_pattern="(?:[cçdjlmnst]|(?:jus|lors|puis|quoi)?qu)'|presqu'(?![iî]l)|quelqu'(?!un)",
)
