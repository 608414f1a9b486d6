"""Opens SQLite files, including write-protected ones."""

import os
import sqlite3
from pathlib import Path

BUSY_TIMEOUT_SECONDS = 2
_CACHE_KIBIBYTES = 64 * 1024


def open_file(path: Path, read_only: bool) -> sqlite3.Connection:
    mode = "ro&immutable=1" if stat_immutable_file(path) else "ro" if read_only else "rwc"
    uri = f"{path.as_uri()}?mode={mode}"
    connection = sqlite3.connect(
        uri, uri=True, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.executescript(
        f"PRAGMA foreign_keys = ON; PRAGMA cache_size = -{_CACHE_KIBIBYTES};"
        # With NORMAL, a power failure could undo commits that were already reported.
        "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864;"
    )
    return connection


def stat_immutable_file(path: Path) -> tuple[int, int] | None:
    """Return the size and modification time of `path` if it must be read without locks.

    Locking needs the sidecar files. They cannot be created in a protected directory, and beside a
    protected file they would persist and lock out its owner.
    """
    # Readability first: an absent file is not writable, and may be created at any moment.
    if not os.access(path, os.R_OK) or is_file_writable(path) or Path(f"{path}-wal").exists():
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def is_file_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def list_sidecars(path: Path) -> list[Path]:
    """Return the existing -wal, -shm and -journal files of the database at `path`."""
    sidecars = (Path(f"{path}-{suffix}") for suffix in ("wal", "shm", "journal"))
    return [sidecar for sidecar in sidecars if sidecar.exists()]
