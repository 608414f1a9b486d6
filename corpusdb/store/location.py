"""Parses database locations, and formats them without passwords."""

import os
import re
from pathlib import Path

import sqlalchemy as sa

from corpusdb.errors import UsageError

type Location = str | os.PathLike[str]
# Treated as a path, such a string would create a file or expose its password in a message.
_MALFORMED_URL = re.compile(
    r"\b(password|dbname)\s*=|://|^\W*postgres(ql)?(:|//)|^[^/\\]{2,}:[^\\]*@|\0", re.IGNORECASE
)


def parse_location(location: Location | None) -> sa.URL:
    """Parse a path or URL; None selects CORPUSDB_DB, or else corpus.db."""
    if location is None:
        location = os.environ.get("CORPUSDB_DB") or "corpus.db"
    text = os.fspath(location)
    scheme = re.match(r"\s*([A-Za-z][\w+]+):/", text)
    if scheme is None:
        if text in ("", ":memory:") or _MALFORMED_URL.search(text):
            raise UsageError(
                "Give the database as a file's path or as postgresql://user@host/name."
            )
        return _build_file_url(text)
    dialect_name = scheme[1].lower().split("+")[0]
    if dialect_name == "sqlite" and ":///" in text:
        return _build_file_url(text.split(":///", 1)[1])
    if dialect_name not in ("postgresql", "postgres"):
        raise UsageError(
            f"Cannot open {dialect_name}:// addresses: give a file's path or postgresql://..."
        )
    # No message repeats the text: it may hold a password.
    malformed_error = UsageError(
        "The PostgreSQL address is malformed: write postgresql://user:password@host:port/name, "
        "with any @ in the password as %40."
    )
    try:
        url = sa.make_url("postgresql" + text[scheme.end(1) :].rstrip())
    except sa.exc.ArgumentError, ValueError:
        raise malformed_error from None
    if "@" in f"{url.host}{url.database}" or re.search(r"@[^/]*\?[^=]*@", text):
        raise malformed_error
    return url


def get_database_file(url: sa.URL) -> Path | None:
    """Return the path of a SQLite `url`, or None for a server."""
    return Path(str(url.database)) if url.drivername == "sqlite" else None


def format_location(url: sa.URL) -> str:
    """Return `url` for display, with its password masked."""
    if url.drivername == "sqlite":
        return str(url.database)
    secret_keys = [key for key in url.query if re.search("pass|pwd|secret|key", key, re.IGNORECASE)]
    return url.difference_update_query(secret_keys).render_as_string()


def strip_credentials(url: sa.URL) -> str:
    """Return `url` without credentials, for a remote worker that has its own."""
    return format_location(url._replace(password=None))


def _build_file_url(path: str) -> sa.URL:
    return sa.URL.create("sqlite", database=str(Path(path).expanduser().resolve()))
