"""The errors that a user can cause."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches

# A path keeps only one of an address's two slashes.
_PASSWORD = re.compile(r"(postgres[\w+]*:/+[^\s:/]*:)\S+(?=@)|([?&]password=)[^\s&]+", re.I)


def mask_passwords(message: str) -> str:
    """Mask passwords: a message may quote an address that was given as another argument."""
    return _PASSWORD.sub(r"\1\2***", message)


class CorpusError(Exception):
    """Base of every error that a user can cause; the message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(mask_passwords(message))


class UsageError(CorpusError):
    """An argument is invalid regardless of what the database holds."""


class CallError(UsageError, TypeError):
    """An argument of a Python call is missing, unknown or of the wrong type."""


class MissingDatabaseError(CorpusError):
    """There is no database at a location, or only an empty one."""


def suggest_similar(value: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is close."""
    return format_suggestion(get_close_matches(value, list(choices)))


def format_suggestion(close: Collection[str]) -> str:
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(
            f"Unknown {name} {value!r}: choose from {', '.join(choices)}."
            + suggest_similar(str(value), choices)
        )
