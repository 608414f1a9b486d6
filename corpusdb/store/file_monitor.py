"""Detects that a SQLite file was deleted, replaced or overwritten while it was open.

SQLite's connections keep using a deleted file, and trust their page caches after another program
overwrites it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from corpusdb.errors import CorpusError, MissingDatabaseError


class _FileState(NamedTuple):
    identity: tuple[int, int]  # device and inode
    size: int
    modification_time: int


class FileMonitor:
    """Compares the file at `path` with the one that the connections were opened on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._state = self._read_state()
        self._use_count = 0
        self._has_written = False
        self._lock = RLock()

    def record_write(self) -> None:
        self._has_written = True

    @contextmanager
    def use_file(self, reopen: Callable[[], None], flush: Callable[[], None]) -> Iterator[None]:
        """Guard one use of the file, which may nest in or overlap others.

        Calls `reopen` first if the file changed since the last use, and `flush` after the last
        concurrent use if any wrote. Raises CorpusError if the file is missing or replaced in use.
        """
        with self._lock:
            self._use_count += 1
            try:
                self._reopen_if_changed(reopen)
            except BaseException:
                self._use_count -= 1
                raise
        try:
            yield
            with self._lock:
                self._require_same_file()
                if self._use_count == 1 and self._has_written:
                    flush()
                    self._state, self._has_written = self._require_same_file(), False
        finally:
            with self._lock:
                self._use_count -= 1

    def _reopen_if_changed(self, reopen: Callable[[], None]) -> None:
        if self._use_count > 1:
            self._require_same_file()
        elif (state := self._require_file()) != self._state:
            previous_state, self._state = self._state, state
            try:
                reopen()
            except BaseException:
                self._state = previous_state
                raise

    def _require_same_file(self) -> _FileState:
        state = self._require_file()
        if self._state is not None and state.identity != self._state.identity:
            raise CorpusError(
                f"{self._path} was replaced by another file while it was in use, so the new file "
                "may lack what was just written. Run the operation again."
            )
        return state

    def _require_file(self) -> _FileState:
        if (state := self._read_state()) is None:
            raise MissingDatabaseError(
                f"{self._path} was deleted or moved after it was opened. Restore it, or connect "
                "again to create a new database."
            )
        return state

    def _read_state(self) -> _FileState | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return _FileState((status.st_dev, status.st_ino), status.st_size, status.st_mtime_ns)
