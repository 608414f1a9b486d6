"""Databases of format 0001, on both kinds of database."""

import gzip
import tempfile
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from corpusdb import migrations


def create_engine(location):
    is_server = location.startswith("postgresql")
    url = location.replace(":", "+psycopg:", 1) if is_server else f"sqlite:///{location}"
    return sa.create_engine(url, poolclass=sa.NullPool)


def migrate_database(connection, revision):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", migrations.__path__[0])
    command.upgrade(config, revision)


def restore_sample(sample_path, location):
    """Fill the empty database at `location` from a compressed SQLite file of format 0001."""
    content = gzip.decompress(sample_path.read_bytes())
    if not location.startswith("postgresql"):
        Path(location).write_bytes(content)
        return location
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "sample.db")).write_bytes(content)
        with (
            create_engine(location).begin() as writer,
            create_engine(str(path)).connect() as reader,
        ):
            migrate_database(writer, "0001")
            metadata = sa.MetaData()
            metadata.reflect(reader)
            for table in metadata.sorted_tables:
                writer.execute(table.delete())
                if rows := reader.execute(table.select()).mappings().all():
                    target = sa.Table(table.name, sa.MetaData(), autoload_with=writer)
                    writer.execute(target.insert(), rows)
            if reader.scalar(sa.text("SELECT value FROM settings WHERE name = 'token_index'")):
                writer.exec_driver_sql(
                    "CREATE OR REPLACE VIEW tokens AS SELECT * FROM indexed_tokens"
                )
    return location


def read_all_tables(location):
    """Return the rows of every table, without upgrading the database."""
    with create_engine(location).connect() as connection:
        return {
            name: sorted(map(repr, connection.exec_driver_sql(f"SELECT * FROM {name}")))
            for name in sa.inspect(connection).get_table_names()
        }
