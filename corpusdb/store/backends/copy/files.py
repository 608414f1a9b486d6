"""Creates the file of a SQLite copy atomically, never more readable than its source."""

import os
import sqlite3
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from corpusdb.errors import CorpusError
from corpusdb.store.backends.sqlite.files import list_sidecars

_OWNER_ONLY = 0o600
BACKUP_PAGE_COUNT = 1024


@contextmanager
def translate_file_errors(prefix: str) -> Iterator[None]:
    """Raise the block's OS and SQLite errors as a CorpusError that starts with `prefix`."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise CorpusError(f"{prefix}: {getattr(error, 'strerror', error)}.") from error


@contextmanager
def stage_file(target: Path) -> Iterator[Path]:
    """Yield an empty 0600 file in a temporary 0700 directory beside `target`."""
    with TemporaryDirectory(prefix="corpusdb-copy-", dir=target.parent) as directory:
        yield create_private_file(Path(directory) / "copy.db")


def create_private_file(path: Path) -> Path:
    """Create `path`, which must not exist, with mode 0600, and return it."""
    path.touch(_OWNER_ONLY, exist_ok=False)
    return path


def require_enforced_modes(staged: Path, source: Path | None) -> None:
    """Refuse a file system, such as FAT, on which `staged` is more readable than `source`."""
    allowed_mode = source.stat().st_mode if source else _OWNER_ONLY
    if os.name == "posix" and staged.stat().st_mode & 0o044 & ~allowed_mode:
        raise CorpusError(
            f"The file system of {staged.parent.parent} ignores file modes, so the copy would be "
            "more readable than its source. Copy to another file system."
        )


def publish_new_file(staged: Path, target: Path, source: Path | None) -> None:
    """Move the closed database `staged` to the unused path `target`, with `source`'s mode."""
    _apply_permissions(staged, source, _get_creation_mode(staged.parent, source))
    with staged.open("rb+") as file:
        os.fsync(file.fileno())
    create_private_file(target)  # fails if another process has created it meanwhile
    # SQLite would apply the log of a deleted database of the same name to the copy.
    for sidecar in list_sidecars(target):
        sidecar.unlink()
    staged.replace(target)


def overwrite_empty_database(
    staged: Path, target: Path, source: Path | None, require_empty: Callable[[], None]
) -> None:
    """Write `staged` into the database `target` in one transaction; others may have it open.

    `source` bounds the permissions. `require_empty` is called under the target's write lock.
    """
    previous_mode = stat.S_IMODE(target.stat().st_mode)
    for path in (target, *list_sidecars(target)):
        path.chmod(_OWNER_ONLY)
    is_checked = False

    def check_once(status: int, *_: int) -> None:
        nonlocal is_checked
        if status == sqlite3.SQLITE_OK and not is_checked:
            is_checked = True
            require_empty()

    with closing(sqlite3.connect(staged)) as reader, closing(sqlite3.connect(target)) as writer:
        (page_count,) = reader.execute("PRAGMA page_count").fetchone()
        # With at least two steps, the first one takes the lock and does not commit.
        reader.backup(writer, pages=min(BACKUP_PAGE_COUNT, page_count // 2), progress=check_once)
    for path in (target, *list_sidecars(target)):
        with suppress(FileNotFoundError):  # the last connection to close deletes the sidecars
            _apply_permissions(path, source, previous_mode)


def _get_creation_mode(directory: Path, source: Path | None) -> int:
    """Apply the umask to the source's mode. Reading it with os.umask is not thread-safe."""
    probe = directory / "umask"
    probe.touch(source.stat().st_mode & 0o666 if source else _OWNER_ONLY)
    return probe.stat().st_mode


def _apply_permissions(path: Path, source: Path | None, maximum_mode: int) -> None:
    if source is None or os.name != "posix" or _has_acl(source):
        return  # the file stays 0600
    source_status = source.stat()
    mode = source_status.st_mode & maximum_mode & 0o066
    with suppress(OSError):
        os.chown(path, -1, source_status.st_gid)
    # With an inherited ACL, the group bits would also enable its entries for other accounts.
    if path.stat().st_gid != source_status.st_gid or _has_acl(path):
        # The source's group now counts as "others", so those get no more than that group had.
        mode &= source_status.st_mode >> 3 & 0o006
    with suppress(PermissionError):  # a file system with fixed modes
        path.chmod(_OWNER_ONLY | mode)


def _has_acl(path: Path) -> bool:
    try:
        return hasattr(os, "listxattr") and "system.posix_acl_access" in os.listxattr(path)
    except OSError:
        return False
