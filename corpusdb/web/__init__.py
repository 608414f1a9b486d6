"""The explorer: a database's corpora and runs in the browser."""

from typing import Annotated

from corpusdb.commands.annotations import DatabaseLocation
from corpusdb.commands.declaration import declare_command
from corpusdb.commands.parameters import Option


@declare_command(table=False)
def serve(
    db: DatabaseLocation = None,
    *,
    port: Annotated[int, Option(minimum=0, maximum=65535)] = 8000,
    no_token: bool = False,
) -> None:
    """Explore the database in a browser, without changing it.

    Serves until interrupted. Open the printed address, which holds an access token.

    Args:
        db: A SQLite file or postgresql://... address; by default CORPUSDB_DB, else corpus.db.
        port: The port on 127.0.0.1; 0 selects a free one.
        no_token: Require no access token: every user of this computer can read the database.

    Example:
        corpusdb serve --port 8000
    """
    from corpusdb.web.server import run_server

    run_server(db, port, require_token=not no_token)
