"""Runs the migrations on corpusdb's own connection, or on the one that `alembic` names."""

import sqlalchemy as sa
from alembic import context
from alembic.util import CommandError

from corpusdb.errors import CorpusError
from corpusdb.store import versions
from corpusdb.store.backends import load_backend
from corpusdb.store.location import format_location, parse_location
from corpusdb.store.tables import complete_metadata


def apply_migrations(connection: sa.Connection, metadata: sa.MetaData | None = None) -> None:
    context.configure(connection, target_metadata=metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


def migrate_from_command_line() -> None:
    url = parse_location(
        context.get_x_argument(as_dictionary=True).get("db")
        or context.config.get_main_option("sqlalchemy.url")
        or None
    )
    backend = load_backend(url.drivername)
    with backend.create_engine(url, read_only=False).connect() as connection:
        if versions.read_revision(connection, format_location(url)) is None:
            backend.configure_database(connection)
        connection.rollback()
        while not backend.try_begin_write(connection):
            pass
        apply_migrations(connection, complete_metadata())
        connection.commit()


if "connection" in context.config.attributes:
    apply_migrations(context.config.attributes["connection"])
else:
    try:
        migrate_from_command_line()
    except CorpusError as error:
        raise CommandError(str(error)) from error
