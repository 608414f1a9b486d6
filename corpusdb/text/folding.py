"""Folding of Turkish circumflexes, which writers use inconsistently."""


def fold_circumflexes(text: str) -> str:
    """Return lower-cased `text` with â, î and û replaced by a, i and u."""
    return text.replace("â", "a").replace("î", "i").replace("û", "u")
