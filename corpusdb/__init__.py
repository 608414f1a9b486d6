"""Study how a language changes: dated texts in SQLite or PostgreSQL, analyses in tables."""

from importlib import import_module
from types import ModuleType

from corpusdb.commands.annotations import PathName
from corpusdb.commands.declaration import declare_command
from corpusdb.database import Database
from corpusdb.errors import CorpusError

__all__ = ["CorpusError", "connect"]


def __getattr__(name: str) -> ModuleType:
    """Makes `corpusdb.report.report(...)` work after `import corpusdb`."""
    if name not in ("analysis", "demo", "plans", "report", "web"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")


@declare_command()
def connect(
    db: PathName | None = None, *, create: bool = True, read_only: bool = False
) -> Database:
    """Open a database, and upgrade it if it has an earlier format.

    Args:
        db: A SQLite file or postgresql://... address; by default CORPUSDB_DB, else corpus.db.
        create: Create the database if it is missing or empty.
        read_only: Never write; analyses that are not stored yet are computed in memory.

    Returns:
        The database, which is also a context manager that closes it.
    """
    return Database(db, create=create and not read_only, read_only=read_only)
