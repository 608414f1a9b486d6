"""Stored results as one self-contained HTML page."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from corpusdb.commands.annotations import Count, PathName
from corpusdb.commands.declaration import CommandResult, declare_command
from corpusdb.commands.parameters import Option, as_list
from corpusdb.database import Database

DEFAULT_ROW_LIMIT = 50
_SUFFIXES = ".html", ".htm"


@declare_command(table=False, present=lambda _, path: CommandResult(message=f"Wrote {path}."))
def report(
    database: Database,
    path: Annotated[PathName, Option(output_suffixes=_SUFFIXES)],
    *,
    corpus: str | None = None,
    run: Annotated[int | Iterable[int], Option(metavar="ID")] = (),
    title: str | None = None,
    note: str | None = None,
    limit: Count = DEFAULT_ROW_LIMIT,
) -> Path:
    """Write the stored results as one self-contained page.

    Nothing is computed.

    Args:
        database: The database whose runs are shown.
        path: The .html file to write.
        corpus: Show only this corpus.
        run: Show only the runs with these ids.
        title: The page's heading.
        note: A paragraph under the heading, such as the source of the texts.
        limit: The number of rows shown of each table; 0 means all.

    Returns:
        The path of the page.

    Example:
        corpusdb report report.html --title "Turkish statutes since 1920"
    """
    from corpusdb.export.destinations import check_destination
    from corpusdb.report.page import render_report

    destination = check_destination(path, _SUFFIXES, database_file=database.store.file)
    page = render_report(database, corpus, list(dict.fromkeys(as_list(run))), title, note, limit)
    destination.write_bytes(page.encode(errors="replace"))
    return destination.path
