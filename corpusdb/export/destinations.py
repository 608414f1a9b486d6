"""Output files: checked before the work starts, and replaced atomically."""

import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from corpusdb.commands.annotations import PathName
from corpusdb.errors import CorpusError, UsageError

_SQLITE_HEADER = b"SQLite format 3\0"
_SQLITE_SUFFIXES = "", "-wal", "-shm"
_DEFAULT_MODE, _OWNER_MODE = 0o666, 0o600


@dataclass(frozen=True)
class Destination:
    """An output path. `max_mode` limits the permissions of a file that does not exist yet."""

    path: Path
    max_mode: int = _DEFAULT_MODE

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @contextmanager
    def write_atomically(self) -> Iterator[Path]:
        """Yield a temporary path, whose content replaces the destination's if the block succeeds.

        A symbolic link is written through. An existing file keeps its owner and permissions.
        """
        try:
            if _is_special_file(self.path):
                with tempfile.NamedTemporaryFile() as content, self.path.open("wb") as device:
                    yield Path(content.name)
                    shutil.copyfileobj(content, device)
                return
            target = self.path.resolve()
            # The directory is private, so the content is never exposed while it is written.
            with tempfile.TemporaryDirectory(prefix=".corpusdb-", dir=target.parent) as directory:
                temporary_path = Path(directory, "output")
                temporary_path.touch(self.max_mode)
                yield temporary_path
                if target.exists():
                    _copy_permissions(target.stat(), temporary_path)
                temporary_path.replace(target)
        except OSError as error:
            raise CorpusError(f"Cannot write {self.path}: {error.strerror or error}.") from error

    def write_bytes(self, content: bytes) -> None:
        with self.write_atomically() as temporary_path:
            temporary_path.write_bytes(content)


def check_destination(
    path: PathName,
    suffixes: Collection[str],
    *,
    database_file: Path | None = None,
    inputs: Iterable[PathName] = (),
) -> Destination:
    """Validate an output path.

    Args:
        path: The output, as the user gave it.
        suffixes: The permitted extensions, in lower case.
        database_file: The command's SQLite file. A new output is no more readable than it is.
        inputs: The files and directories that the command reads.

    Raises:
        CorpusError: `path` cannot be written, or would replace an input or a database.
    """
    destination = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)
    if destination.suffix.lower() not in suffixes:
        raise UsageError(f"Cannot write {path}: its name must end in {', '.join(suffixes)}.")
    if _is_special_file(destination):
        return Destination(destination)
    target = destination.resolve()
    if not target.parent.is_dir():
        raise CorpusError(f"Cannot write {path}: there is no directory {target.parent}.")
    if target.is_dir() or target.is_symlink():
        raise CorpusError(f"Cannot write {path}: it is a directory or a symbolic link loop.")
    for required in (target.parent, target):
        if os.access(required, os.F_OK) and not os.access(required, os.W_OK):
            raise CorpusError(f"Cannot write {path}: you may not write to {required}.")
    database_files = [f"{database_file}{suffix}" for suffix in _SQLITE_SUFFIXES if database_file]
    if str(target) in database_files or contains_file(database_files, target):
        raise UsageError(f"{path} is the database itself: choose another name.")
    if contains_file(inputs, target):
        raise UsageError(f"Writing {path} would overwrite an input: choose another name.")
    with suppress(OSError), target.open("rb") as file:
        if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
            raise UsageError(f"{path} is a SQLite database: choose another name.")
    if database_file is None or not database_file.exists():
        return Destination(destination)
    return Destination(destination, database_file.stat().st_mode & _DEFAULT_MODE | _OWNER_MODE)


def contains_file(paths: Iterable[PathName], file: Path) -> bool:
    """Whether `file` is one of `paths` or lies under one, by any symbolic or hard link."""
    if not os.access(file, os.F_OK):
        return False
    expected = file.stat()
    pending = [os.path.expanduser(path) for path in paths]  # noqa: PTH111
    visited_directories: set[tuple[int, int]] = set()
    while pending:
        with suppress(OSError, ValueError):
            status = os.stat(path := pending.pop())  # noqa: PTH116
            if os.path.samestat(status, expected):
                return True
            identity = status.st_dev, status.st_ino
            if stat.S_ISDIR(status.st_mode) and identity not in visited_directories:
                visited_directories.add(identity)
                with os.scandir(path) as entries:
                    # Hidden files in a directory are never read.
                    pending += [entry.path for entry in entries if not entry.name.startswith(".")]
    return False


def _is_special_file(path: Path) -> bool:
    """A device or a pipe, which must be written to and not replaced."""
    return path.is_char_device() or path.is_fifo()


def _copy_permissions(original: os.stat_result, path: Path) -> None:
    mode = stat.S_IMODE(original.st_mode)
    if path.stat().st_gid != original.st_gid:
        try:
            os.chown(path, -1, original.st_gid)
        except PermissionError:
            mode &= ~stat.S_IRWXG  # they would apply to another group
    if path.stat().st_uid != original.st_uid:
        with suppress(PermissionError):
            os.chown(path, original.st_uid, -1)
    path.chmod(mode)
