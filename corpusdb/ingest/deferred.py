"""Holds deferred documents until all input has been read, with their texts in a temporary file."""

import pickle
import tempfile
from collections.abc import Iterator, Mapping
from compression import zstd
from contextlib import suppress
from threading import Lock
from typing import IO

from corpusdb.errors import CorpusError
from corpusdb.ingest.decision import Decision
from corpusdb.ingest.entry import Entry


class DeferredDocuments:
    """Entries are numbered in the order in which they are added."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._spans: list[tuple[int, int]] = []
        self._file: IO[bytes] | None = None
        self._lock = Lock()

    def add_entry(self, entry: Entry, text: bytes) -> None:
        """Write the text even if the database has it: another process may remove that copy."""
        content = zstd.compress(pickle.dumps((text, entry.document.annotations)), level=1)
        entry.document.annotations = None
        try:
            with self._lock:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 (see `close`)
                self.entries.append(entry)
                self._spans.append((self._file.tell(), len(content)))
                self._file.write(content)
                self._file.flush()
        except OSError as error:
            raise CorpusError(
                f"Cannot write a temporary file: {error.strerror}. Free some space, or set TMPDIR."
            ) from error

    def read_texts(self, decisions: Mapping[int, Decision]) -> Iterator[tuple[Decision, bytes]]:
        """Yield `decisions`, by entry index, with their texts and annotations. Ends writing."""
        assert self._file is not None
        for index, decision in decisions.items():
            offset, length = self._spans[index]
            self._file.seek(offset)
            content = zstd.decompress(self._file.read(length))
            text, decision.entry.document.annotations = pickle.loads(content)
            yield decision, text

    def close(self) -> None:
        if self._file is not None:
            # Closing flushes, and so repeats the error of a full disk.
            with suppress(OSError):
                self._file.close()
