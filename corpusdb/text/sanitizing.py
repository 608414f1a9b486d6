"""Replacement of the characters that SQLite and PostgreSQL cannot store."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def sanitize_text(text: str) -> str:
    """Return `text` with each NUL replaced by a space and each lone surrogate by U+FFFD."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = _SURROGATE.sub("\ufffd", text)
    return text.replace("\0", " ")
