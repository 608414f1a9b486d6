"""Byte streams over files and archive members, with transparent decompression."""

import io
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any

from corpusdb.readers.errors import (
    MAX_DOCUMENT_BYTES,
    MAX_UNSTREAMED_BYTES,
    MEGABYTE,
    ReadError,
    SizeError,
)
from corpusdb.readers.file_names import COMPRESSIONS, split_file_name

if TYPE_CHECKING:
    from zipfile import ZipFile

# The decompressed size limit is the larger of these two. Real text compresses 3 to 20 times.
_MAX_COMPRESSION_RATIO = 200
_MIN_LIMIT_BYTES = 256 * MEGABYTE
_PROBE_BYTES = 4096


class DecompressionLimitError(ReadError):
    """Aborts the whole archive, not only the current member."""


class DecompressionLimit:
    """Limits the total decompressed size of one file on disk, across all nested layers."""

    def __init__(self, compressed_size: int) -> None:
        self._max_bytes = max(_MIN_LIMIT_BYTES, _MAX_COMPRESSION_RATIO * compressed_size)
        self._byte_count = 0

    def check_size(self, count: int) -> None:
        if self._byte_count + count > self._max_bytes:
            raise DecompressionLimitError(
                f"decompresses to more than {_MAX_COMPRESSION_RATIO} times its size: "
                "if the file is valid, extract it first"
            )

    def add_bytes(self, count: int) -> None:
        self.check_size(count)
        self._byte_count += count


class _CountingReader(io.RawIOBase):
    """Passes each read's size to `on_read`. Closing it closes the `underlying` streams."""

    def __init__(self, stream: Any, on_read: Callable[[int], None], *underlying: IO[bytes]) -> None:
        self._stream, self._on_read, self._underlying = stream, on_read, underlying

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._on_read(count)
        return count

    def close(self) -> None:
        for stream in (self._stream, *self._underlying):
            stream.close()
        super().close()


class File:
    """A file on disk (`path`) or an archive member (`open_member`), possibly compressed."""

    def __init__(
        self,
        name: str,
        source: str,
        size: int,
        path: str | None = None,
        open_member: Callable[[], IO[bytes]] | None = None,
        decompression_limit: DecompressionLimit | None = None,
    ) -> None:
        self.name = name  # relative to the input directory, with forward slashes
        self.source = source
        self.size = size
        self.is_numbered = False  # the number in its name is a serial number, not a year
        self.stem, self.suffix, self._compressions = split_file_name(name)
        self.path = path
        self.decompression_limit = decompression_limit or DecompressionLimit(size)
        self.bytes_read = 0
        self._open_member = open_member

    def add_bytes_read(self, count: int) -> None:
        self.bytes_read += count

    def open(self) -> io.BufferedReader:
        # Check the limit before the first row is read, so that a rejected file stores nothing.
        if self.path and self._compressions and self._probe_exceeds_ratio():
            with self._open_stream(DecompressionLimit(self.size)) as stream:
                while stream.read(MEGABYTE):
                    pass
            self.bytes_read = 0
        return self._open_stream(self.decompression_limit)

    def _probe_exceeds_ratio(self) -> bool:
        with io.FileIO(str(self.path)) as raw_file:
            probe = io.BytesIO(raw_file.read(_PROBE_BYTES))
        limit = _PROBE_BYTES * _MAX_COMPRESSION_RATIO
        with suppress(Exception):  # normal data raises EOFError; corruption is reported on read
            return len(_open_compressed(probe, self._compressions[0]).read(limit)) == limit
        return False

    def _open_stream(self, limit: DecompressionLimit) -> io.BufferedReader:
        if len(self._compressions) > 2:
            raise ReadError("more than 2 compression layers: decompress it first")
        if self._open_member:
            raw = _CountingReader(self._open_member(), limit.add_bytes)
        else:
            raw = _CountingReader(io.FileIO(str(self.path)), self.add_bytes_read)
        for suffix in self._compressions:
            compressed = io.BufferedReader(raw)
            raw = _CountingReader(_open_compressed(compressed, suffix), limit.add_bytes, compressed)
        return io.BufferedReader(raw, MEGABYTE)

    def read(self, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
        if self.size > limit:
            raise SizeError(limit)
        if self.path and not self._compressions:
            with io.FileIO(self.path) as raw_file:
                return raw_file.readall()
        blocks: list[bytes] = []
        with self._open_stream(self.decompression_limit) as stream:
            while block := stream.read(MEGABYTE):
                blocks.append(block)
                if (len(blocks) - 1) * MEGABYTE + len(block) > limit:
                    raise SizeError(limit)
        return b"".join(blocks)

    def open_seekable(self) -> IO[bytes]:
        if self.path and not self._compressions:
            return io.BufferedReader(io.FileIO(self.path))
        return io.BytesIO(self.read(MAX_UNSTREAMED_BYTES))


def _open_compressed(stream: IO[bytes], suffix: str) -> Any:
    return import_module(COMPRESSIONS[suffix]).open(stream, "rb")


def open_zip(stream: IO[bytes], file: File) -> ZipFile:
    """Open `stream` and check the declared member sizes, which zipfile never exceeds."""
    from zipfile import ZipFile

    archive = ZipFile(stream)
    file.decompression_limit.check_size(sum(member.file_size for member in archive.infolist()))
    return archive
