"""`demo`: a small study of the State of the Union addresses, from texts to report."""

from typing import TYPE_CHECKING

from corpusdb.commands.annotations import DatabaseLocation
from corpusdb.commands.declaration import CommandResult, declare_command

if TYPE_CHECKING:
    from corpusdb.demo.study import Demo


@declare_command(table=False, present=lambda _, summary: CommandResult(text=f"{summary}\n"))
def demo(db: DatabaseLocation = None) -> Demo:
    """Study the State of the Union addresses, and write report.html.

    The texts are installed with corpusdb, and become the corpus sotu.

    Args:
        db: The database; by default CORPUSDB_DB or corpus.db, or demo.db if that one holds other
            corpora.

    Returns:
        The findings, the report's path and suggested next commands.

    Example:
        corpusdb demo
    """
    from corpusdb.demo.study import run_demo

    return run_demo(db)
