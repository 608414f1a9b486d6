"""Deterministic traversal of the input paths."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from corpusdb.errors import CorpusError, UsageError, suggest_similar
from corpusdb.readers.document import Failure, Skipped
from corpusdb.readers.errors import describe_error
from corpusdb.readers.file_names import find_serial_names, normalize_file_name, split_file_name
from corpusdb.readers.formats import ARCHIVES, FORMATS
from corpusdb.readers.streams import File
from corpusdb.text.sanitizing import sanitize_text

type Entry = File | Failure | Skipped

_SYSTEM_PREFIXES = (".", "~$", "__MACOSX")
_DOCUMENTATION_STEMS = {"readme", "00readme", "license", "licence", "copying"}
_UNSUPPORTED_TEXT_SUFFIXES = (".doc", ".rtf", ".odt", ".epub", ".pages", ".udf")


def require_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise UsageError(f"Expected the path of a file or directory, not {value!r:.60}.")
    path = Path(os.path.expanduser(value))  # noqa: PTH111 (pathlib raises for an unknown user)
    try:
        path.stat()
    except FileNotFoundError:
        if "*" in str(path):
            raise CorpusError(f"{path} does not exist: give a directory, not a pattern.") from None
        names = os.listdir(path.parent) if os.access(path.parent, os.R_OK) else []  # noqa: PTH208
        raise CorpusError(f"{path} does not exist." + suggest_similar(path.name, names)) from None
    except (OSError, ValueError) as error:
        raise CorpusError(f"{str(path)[:200]} {describe_error(error)}.") from None
    return path


def get_skip_reason(name: str) -> str | None:
    """Return the reason to skip the directory or archive entry `name`, or None to read it."""
    if any(part.startswith(_SYSTEM_PREFIXES) for part in name.split("/")):
        return "hidden or system file"
    stem, suffix, _ = split_file_name(name)
    if stem.rpartition("/")[2].lower() in _DOCUMENTATION_STEMS:
        return "documentation; give its path explicitly to ingest it"
    if suffix not in FORMATS and suffix not in ARCHIVES:
        hint = ": save it as .docx or .txt" if suffix in _UNSUPPORTED_TEXT_SUFFIXES else ""
        return _describe_unknown_suffix(suffix) + hint
    return None


def _describe_unknown_suffix(suffix: str) -> str:
    return f"{suffix} files are not read" if suffix else "no extension identifies its format"


def build_file(path: Path) -> File:
    real_path, name = str(path.resolve()), normalize_file_name(path.name)
    return File(name, sanitize_text(real_path), path.stat().st_size, real_path)


class DirectoryWalker:
    """Yields each file once, even if several paths or symbolic links lead to it."""

    def __init__(self, sheet_path: Path | None) -> None:
        self._skip_reasons = {str(sheet_path.resolve()): "the metadata sheet"} if sheet_path else {}

    def iter_entries(self, path: Path) -> Iterator[Entry]:
        real_path = str(path.resolve())
        if path.is_dir():
            name = Path(os.path.abspath(path)).name  # noqa: PTH100 (keeps a link's own name)
            yield from self._walk_directory(real_path, normalize_file_name(name))
        elif not path.is_file():
            yield Failure(sanitize_text(real_path), "not a regular file: save it as one first")
        elif (file := build_file(path)).suffix in FORMATS or file.suffix in ARCHIVES:
            yield self._mark_visited(real_path) or file
        else:
            cause = _describe_unknown_suffix(file.suffix)
            yield Failure(file.source, f"{cause}: save it as one of {', '.join(FORMATS)}")

    def _mark_visited(self, real_path: str) -> Skipped | None:
        if reason := self._skip_reasons.get(real_path):
            return Skipped(sanitize_text(real_path), reason)
        self._skip_reasons[real_path] = "already read by another path"
        return None

    def _walk_directory(self, real_path: str, name: str) -> Iterator[Entry]:
        if skipped := self._mark_visited(real_path):
            yield skipped
            return
        try:
            with os.scandir(real_path) as listing:
                children = sorted(listing, key=lambda child: child.name)
        except OSError as error:
            yield Failure(sanitize_text(real_path), describe_error(error))
            return
        if not children:
            yield Skipped(sanitize_text(real_path), "empty directory")
        serial_names = find_serial_names(child.name for child in children)
        for child in children:
            try:
                yield from self._visit_entry(child, name, child.name in serial_names)
            except OSError as error:
                yield Failure(sanitize_text(child.path), describe_error(error))

    def _visit_entry(
        self, child: os.DirEntry[str], parent_name: str, is_numbered: bool
    ) -> Iterator[Entry]:
        real_path = os.path.realpath(child.path) if child.is_symlink() else child.path
        name = f"{parent_name}/{normalize_file_name(child.name)}"
        if child.is_dir() and not child.name.startswith(_SYSTEM_PREFIXES):
            yield from self._walk_directory(real_path, name)
        elif reason := get_skip_reason(child.name):
            yield Skipped(sanitize_text(child.path), reason)
        elif stat.S_ISREG((status := child.stat()).st_mode):
            file = File(name, sanitize_text(real_path), status.st_size, real_path)
            file.is_numbered = is_numbered
            yield self._mark_visited(real_path) or file
        else:
            yield Skipped(sanitize_text(child.path), "not a regular file")
