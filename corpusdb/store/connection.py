"""An open database and its transactions."""

import logging
import shlex
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from corpusdb.errors import CorpusError, MissingDatabaseError, UsageError
from corpusdb.progress import log_status
from corpusdb.store import versions
from corpusdb.store.backends import load_backend
from corpusdb.store.cache import Cache
from corpusdb.store.file_monitor import FileMonitor
from corpusdb.store.location import Location, format_location, get_database_file, parse_location

# The pool logs a traceback for a KeyboardInterrupt that it re-raises; do not print it.
logging.getLogger("sqlalchemy.pool").addHandler(logging.NullHandler())


class Store:
    """A database with any number of snapshot readers and one writer at a time."""

    def __init__(
        self,
        location: Location | None,
        *,
        create: bool,
        read_only: bool = False,
        rebuild: Callable[[Store, sa.Connection], None] | None = None,
    ) -> None:
        """`rebuild` updates the corpora whose word rules are outdated, as part of an upgrade."""
        self._rebuild = rebuild
        self.url = parse_location(location)
        self.name = format_location(self.url)
        self.file = get_database_file(self.url)
        self.read_only = read_only
        # True if permissions, rather than the `read_only` argument, forbid writing.
        self.is_protected = False
        self.cache = Cache()
        try:
            self.backend = load_backend(self.url.drivername)
        except ImportError:
            raise CorpusError(
                "PostgreSQL needs its driver: install corpusdb's `postgres` extra."
            ) from None
        self.engine = self.backend.create_engine(self.url, read_only)
        weakref.finalize(self, self.engine.dispose)  # notebooks rarely call `close`
        self._immutable_state: tuple[int, int] | None = None
        self._monitor: FileMonitor | None = None
        try:
            self._open_and_upgrade(create)
        except BaseException:
            self.close()
            raise
        if self.file:
            self._monitor = FileMonitor(self.file)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def begin_read(self, *, any_format: bool = False) -> Iterator[sa.Connection]:
        """Yield a transaction that reads one snapshot, of an up-to-date database by default."""
        with self.watch_file(), self._open_connection() as connection:
            if not any_format:
                self._require_current_format()
            self.backend.begin_read(connection)
            yield connection

    @contextmanager
    def begin_write(self, *, is_durable: bool = True) -> Iterator[sa.Connection]:
        """Wait for the write lock, and yield a transaction that commits if the block succeeds."""
        if self.is_protected:
            raise CorpusError(
                f"You may read {self.name} but not change it. Request write permission (for a "
                "file, also on its directory), or create a writable copy with `corpusdb copy`."
            )
        if self.read_only:
            raise CorpusError(f"{self.name} was opened for reading only.")
        with self.use_file(), self._open_connection() as connection:
            if not self.backend.try_begin_write(connection, is_durable):
                log_status("Waiting for another program to finish writing to the database.")
                while not self.backend.try_begin_write(connection, is_durable):
                    pass
            yield connection
            connection.commit()
            if self._monitor:
                self._monitor.record_write()

    def rebuild_outdated(self, connection: sa.Connection) -> None:
        """Rebuild the corpora whose word rules are outdated, in the writing `connection`."""
        if self._rebuild and versions.has_outdated_corpora(connection):
            self._rebuild(self, connection)

    def _require_current_format(self) -> None:
        if not self.is_current_format:
            raise CorpusError(
                f"{self.name} has an earlier format, and cannot be upgraded while it is read-only. "
                f"`corpusdb copy upgraded.db --db {shlex.quote(self.name)}` writes an upgraded "
                "copy. With write permission, any command upgrades the database itself."
            )

    def run_vacuum(self) -> None:
        """Rewrite the database without its free space, outside any transaction."""
        with self.use_file(), self._open_connection() as connection:
            self.backend.run_vacuum(connection)

    def use_file(self) -> AbstractContextManager[None]:
        """Within the block, all transactions use the file that is now at the database's path."""
        if self._monitor is None:
            return nullcontext()
        flush = partial(self.backend.truncate_log, self.engine)
        return self._monitor.use_file(self._reopen_file, flush)

    def _reopen_file(self) -> None:
        self.engine.dispose()
        self._open_and_upgrade(create=False)

    @contextmanager
    def watch_file(self) -> Iterator[None]:
        """Like `use_file`, but also detect changes to a protected file, which has no locks."""
        state = self.backend.read_immutable_state(self.engine)
        if state != self._immutable_state:
            self._immutable_state = state
            self.engine.dispose()  # its connections cache the old pages
        with self.use_file():
            yield
        if state is not None:
            file_status = Path(self.name).stat()
            if state != (file_status.st_size, file_status.st_mtime_ns):
                raise CorpusError(f"{self.name} was changed while it was being read: try again.")

    @contextmanager
    def _open_connection(self) -> Iterator[sa.Connection]:
        with self._translate_errors(), self.backend.open_connection(self.engine) as connection:
            try:
                yield connection
            except KeyboardInterrupt:
                # During a COPY, PostgreSQL's driver cannot send a rollback.
                connection.invalidate()
                raise

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())
            raise CorpusError(f"Cannot use the database {self.name}: {cause}") from error
        except UnicodeEncodeError as error:
            raise UsageError(f"{error.object[:100]!a} is not valid Unicode text.") from error

    def _open_and_upgrade(self, create: bool) -> None:
        with self._translate_errors():
            if not self.backend.ensure_database(self.engine, create):
                raise self._build_missing_error()
        with self.begin_read(any_format=True) as connection:
            revision = versions.read_revision(connection, self.name)
            has_schema = revision == versions.list_revisions()[-1]
            is_current = has_schema and not versions.has_outdated_corpora(connection)
            if revision is not None and not self.read_only:
                self.read_only = self.is_protected = not self.backend.is_writable(connection)
            is_restored = not (self.read_only or self.backend.is_configured(connection))
        if revision is None and not create:
            raise self._build_missing_error()
        if revision is None or is_restored:
            with self._open_connection() as connection:
                self.backend.configure_database(connection)
        if not (is_current or self.read_only):
            # One transaction, so that an interruption leaves the earlier format intact.
            with self.begin_write() as connection:
                if not has_schema:
                    versions.upgrade_schema(connection)
                self.rebuild_outdated(connection)
        self.is_current_format = is_current or not self.read_only

    def _build_missing_error(self) -> MissingDatabaseError:
        siblings = self.file.parent.glob("*.db") if self.file else ()
        names = sorted(path.name for path in siblings if path != self.file)
        return MissingDatabaseError(
            f"There is no corpusdb database at {self.name}. Name another with --db, "
            "or create it with `corpusdb ingest PATH --corpus NAME --language CODE`."
            + (f" That directory holds {', '.join(names[:5])}." if names else "")
        )
