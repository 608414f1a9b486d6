"""Streaming access to the members of zip and tar archives, without temporary files."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from corpusdb.readers.document import Failure, Skipped
from corpusdb.readers.errors import ReadError, describe_error
from corpusdb.readers.file_names import find_serial_names, normalize_file_name
from corpusdb.readers.formats import ARCHIVES
from corpusdb.readers.sources.directories import Entry, get_skip_reason
from corpusdb.readers.streams import DecompressionLimitError, File, open_zip

if TYPE_CHECKING:
    from zipfile import ZipInfo

MAX_ARCHIVE_DEPTH = 4


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], Any] | None  # None for links and devices
    is_numbered: bool = False


def expand_archive(file: File, depth: int = 0) -> Iterator[Entry]:
    """Yield `file` or, for an archive, its members. Read each before requesting the next."""
    if file.suffix not in ARCHIVES:
        yield file
        return
    try:
        if depth >= MAX_ARCHIVE_DEPTH:
            raise ReadError(f"archives nested more than {MAX_ARCHIVE_DEPTH} deep: extract it first")
        is_empty = True
        for member in _iter_zip_members(file) if file.suffix == ".zip" else _iter_tar_members(file):
            is_empty = False
            yield from _expand_member(file, member, depth)
        if is_empty:
            yield Skipped(file.source, "empty archive")
    except Exception as error:
        if depth and isinstance(error, DecompressionLimitError):
            raise
        yield Failure(file.source, describe_error(error))


def _expand_member(archive: File, member: _Member, depth: int) -> Iterator[Entry]:
    parts = normalize_file_name(member.name).replace("\\", "/").split("/")
    name = "/".join(part for part in parts if part not in ("", ".", ".."))
    source = f"{archive.source}!{name}"
    if reason := get_skip_reason(name) if member.open else "not a regular file":
        yield Skipped(source, reason)
        return
    limit = archive.decompression_limit
    limit.check_size(member.size)
    file = File(f"{archive.name}/{name}", source, member.size, None, member.open, limit)
    file.is_numbered = member.is_numbered
    yield from expand_archive(file, depth + 1)


def _iter_zip_members(file: File) -> Iterator[_Member]:
    with file.open_seekable() as stream, open_zip(stream, file) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        if any(member.flag_bits & 1 for member in members):
            raise ReadError("protected by a password: extract it first")
        serial_names = find_serial_names(member.filename for member in members)
        for member in sorted(members, key=lambda member: member.filename):
            is_link = member.external_attr >> 28 == 0o12
            opener = None if is_link else partial(archive.open, member)
            is_numbered = member.filename in serial_names
            yield _Member(_decode_zip_name(member), member.file_size, opener, is_numbered)
            file.add_bytes_read(member.compress_size)


def _decode_zip_name(member: ZipInfo) -> str:
    """macOS and Linux write UTF-8 names without setting the flag that says so."""
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _iter_tar_members(file: File) -> Iterator[_Member]:
    import tarfile

    with file.open() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if not member.isdir():
                opener = partial(archive.extractfile, member) if member.isfile() else None
                yield _Member(member.name, member.size, opener)
        # tarfile does not detect truncation between two members.
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise ReadError("the archive is truncated")
        while stream.read(io.DEFAULT_BUFFER_SIZE):  # the compression's checksum comes last
            pass
