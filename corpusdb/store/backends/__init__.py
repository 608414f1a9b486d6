"""Every difference between SQLite and PostgreSQL.

Each dialect's package has three modules, which are imported on first use: `backend` implements
`Backend`, `user_sql` implements `UserSql`, and `catalog` implements `Catalog`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

import sqlalchemy as sa

from corpusdb.arrays import Integers

type Values = Mapping[str, Sequence[Any] | Integers]
type Constants = Mapping[str, int]


class Backend(Protocol):
    """Connections, transactions, bulk writes and maintenance."""

    NAMED_PARAMETER_STYLE: str

    def create_engine(self, url: sa.URL, read_only: bool) -> sa.Engine: ...
    def open_connection(self, engine: sa.Engine) -> sa.Connection: ...
    def is_writable(self, connection: sa.Connection) -> bool: ...
    def replace_view(self, connection: sa.Connection, name: str, query: str) -> None: ...
    def render_in_clause(self, column: str, json_array: str, is_text: bool) -> str: ...
    def read_vacuum_request(self, connection: sa.Connection) -> int | None: ...
    def write_vacuum_request(self, connection: sa.Connection, request_id: int) -> None: ...

    def ensure_database(self, engine: sa.Engine, create: bool) -> bool:
        """Return whether there is a database to connect to, after creating it if `create`."""

    def has_user_views(self, connection: sa.Connection) -> bool:
        """Return whether views show that a database without tables is in use."""

    def configure_database(self, connection: sa.Connection) -> None:
        """Apply the settings that precede the first table. Call it outside a transaction."""

    def is_configured(self, connection: sa.Connection) -> bool:
        """Return False if the settings of `configure_database` were lost."""

    def read_immutable_state(self, engine: sa.Engine) -> tuple[int, int] | None:
        """Return the size and modification time of a file that is read without locks, or None."""

    def begin_read(self, connection: sa.Connection) -> None:
        """Start a transaction that reads one snapshot."""

    def try_begin_write(self, connection: sa.Connection, is_durable: bool = True) -> bool:
        """Start the only write transaction; return False if the lock times out.

        Unless `is_durable`, its commit reaches the disk only with that of a later durable one.
        """

    def defer_checkpoint(self, connection: sa.Connection) -> None:
        """Skip the automatic checkpoint at this transaction's commit; see `run_checkpoint`."""

    def run_checkpoint(self, engine: sa.Engine) -> None:
        """Checkpoint as much of the write-ahead log as possible without blocking."""

    def truncate_log(self, engine: sa.Engine) -> None:
        """Empty the write-ahead log, unless another program is using it."""

    def run_vacuum(self, connection: sa.Connection) -> None:
        """Erase deleted rows from the database's files."""

    def list_file_errors(self, connection: sa.Connection) -> list[str]:
        """Return the messages of the database's check for file corruption."""

    def refresh_statistics(self, connection: sa.Connection) -> None:
        """Update the query planner's statistics after a large change."""

    def fetch_by_keys(
        self,
        connection: sa.Connection,
        table: str,
        columns: str,
        first: str,
        second: str,
        keys: str,
    ) -> list[Any]:
        """See `bulk.fetch_by_keys`; `keys` is a JSON array of `first << 32 | second`."""

    def insert_rows(
        self, connection: sa.Connection, table: sa.Table, constants: Constants, values: Values
    ) -> None: ...

    def upsert_counts(
        self, connection: sa.Connection, table: sa.Table, constants: Constants, values: Values
    ) -> None: ...


class Untyped(str):
    """A query parameter from the command line, where `1930` may be a number or text."""


class Cursor(Protocol):
    @property
    def description(self) -> Any: ...

    def fetchmany(self, size: int, /) -> list[Any]: ...


class UserSql(Protocol):
    """Runs users' queries on connections that reject every change."""

    def format_error(self, error: Exception) -> str: ...

    def open_cursor(
        self, engine: sa.Engine, query: str, params: Mapping[str, object], streaming: bool
    ) -> AbstractContextManager[Cursor]: ...

    def open_sandboxed_cursor(
        self, engine: sa.Engine, query: str, deadline: float
    ) -> AbstractContextManager[tuple[Cursor, Callable[[], None]]]:
        """Yield a cursor that stops at the monotonic `deadline`, and a hook to precede fetches."""

    def require_sandbox(self, engine: sa.Engine) -> None:
        """Raise CorpusError if queries could read more than this database."""


class UserObject(NamedTuple):
    """A database object that corpusdb did not create."""

    kind: str  # "table", "view", "index" and so on; "column" if added to a corpusdb table
    schema: str | None  # None in corpusdb's schema, outside any schema, and on SQLite
    name: str  # unquoted
    table: str | None = None  # the relation of an index, trigger, constraint or column
    oid: int = 0  # PostgreSQL's object identifier; 0 for a column and on SQLite

    @property
    def qualified_name(self) -> str:
        """The name that `copy --exclude` takes: `name`, `schema.name` or `table.column`."""
        prefix = self.table if self.kind == "column" else self.schema
        return self.name if prefix is None else f"{prefix}.{self.name}"

    def __str__(self) -> str:
        return f"{self.kind} {self.qualified_name!r}"


class Catalog(Protocol):
    def list_objects(self, connection: sa.Connection) -> Iterator[UserObject]:
        """Yield the top-level objects, including corpusdb's, in creation order."""

    def list_column_names(self, connection: sa.Connection, relation_name: str) -> list[str]:
        """Return the column names of the table or view `relation_name` in corpusdb's schema."""


@cache
def load_backend(dialect_name: str) -> Backend:
    return cast("Backend", import_module(f"{__name__}.{dialect_name}.backend"))


def get_backend(connection: sa.Connection) -> Backend:
    return load_backend(connection.dialect.name)


def load_user_sql(engine: sa.Engine) -> UserSql:
    return cast("UserSql", import_module(f"{__name__}.{engine.dialect.name}.user_sql"))


def get_catalog(connection: sa.Connection) -> Catalog:
    return cast("Catalog", import_module(f"{__name__}.{connection.dialect.name}.catalog"))
