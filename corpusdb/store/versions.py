"""Reads and upgrades a database's format revision."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.store.backends import get_backend
from corpusdb.text.tokenizer import WORD_RULES_VERSION

_REQUIRED_TABLES = {"alembic_version", "corpora", "document_records"}


def _find_migrations() -> Path:
    """Return the directory of the migrations without importing them: they import the store."""
    spec = find_spec("corpusdb.migrations")
    assert spec is not None
    return Path(str(spec.origin)).parent


@cache
def list_revisions() -> list[str]:
    """Return the revisions from the file names, because importing Alembic is slow."""
    return sorted(path.name[:4] for path in _find_migrations().glob("versions/[0-9]*.py"))


def read_revision(connection: sa.Connection, name: str) -> str | None:
    """Return the revision of database `name`, or None if it is empty; reject unknown formats."""
    tables = set(sa.inspect(connection).get_table_names())
    if not tables and not get_backend(connection).has_user_views(connection):
        return None
    if not tables >= _REQUIRED_TABLES:
        raise CorpusError(
            f"{name} is not a corpusdb database: it holds other tables. "
            "It was left untouched; name a new or empty database with --db."
        )
    revision = str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")))
    if revision not in list_revisions():
        raise CorpusError(
            f"{name} has format {revision}, from a newer release of corpusdb. "
            "It was left untouched; upgrade corpusdb to open it."
        )
    return revision


def has_outdated_corpora(connection: sa.Connection) -> bool:
    """Return whether a corpus was tokenized under other word rules than the installed ones."""
    query = f"SELECT count(*) FROM corpora WHERE word_rules_version <> {WORD_RULES_VERSION}"
    return bool(connection.exec_driver_sql(query).scalar())


def upgrade_schema(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_find_migrations()).replace("%", "%%"))
    command.upgrade(config, "head")
