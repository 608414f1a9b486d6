"""The state of one ingest: the files that it has read, and those stored earlier."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from corpusdb.ingest.stored_documents import DocumentLookup, StoredDocument
from corpusdb.store.sources import is_dataframe, list_archives


class SourceIndex:
    """Attributes:
    containers: The directories and archives given to the ingest, each with its separator.
    stored_counts: Documents per file before the ingest; empty if there are no `containers`.
    read_counts: Documents per file that the ingest has read so far.
    failed_files: The files in which something could not be read.
    has_new_option_date: Whether a new document has taken its date from --date.
    """

    def __init__(self, containers: Sequence[str], lookup: DocumentLookup | None) -> None:
        self.containers = containers
        self.stored_counts = lookup.count_by_file() if lookup and containers else Counter[str]()
        self.read_counts: Counter[str] = Counter()
        self.failed_files: set[str] = set()
        self.has_new_option_date = False
        self._file_exists = cache(_is_on_disk)
        self._files_by_name: dict[str, list[str]] = {}
        for file in self.stored_counts:
            self._files_by_name.setdefault(get_file_name(file), []).append(file)
        self._is_name_missing = cache(self._check_file_name)

    def is_complete(self, file: str) -> bool:
        """Whether every document in `file` was read."""
        return file in self.read_counts and self.failed_files.isdisjoint(
            [file, *list_archives(file)]
        )

    def may_be_missing(self, file: str) -> bool:
        """Like `is_missing`, but usable before the reading has ended."""
        return file not in self.read_counts and not self._file_exists(file)

    def is_missing(self, file: str) -> bool:
        """Whether a stored file is no longer at its path. An earlier DataFrame never is."""
        if not self.may_be_missing(file):
            return False
        archive = next(filter(self._file_exists, list_archives(file)), None)
        return archive is None or archive in self._complete_archives

    def has_missing_file_named_like(self, file: str) -> bool:
        """Whether a missing file had the same name, as after renaming their directory."""
        return self._is_name_missing(get_file_name(file))

    def _check_file_name(self, name: str) -> bool:
        return any(map(self.may_be_missing, self._files_by_name.get(name, ())))

    @cached_property
    def _complete_archives(self) -> set[str]:
        archives = {archive for file in self.read_counts for archive in list_archives(file)}
        failed = {path for file in self.failed_files for path in (file, *list_archives(file))}
        return archives - failed


@dataclass(frozen=True)
class IngestContext:
    sources: SourceIndex
    claimed_ids: set[int]  # the stored documents that the ingest has added or found unchanged
    prefix: str
    replace: bool

    def is_in_scope(self, stored: StoredDocument) -> bool:
        """An ingest with a prefix may change only the documents that have that prefix."""
        return stored.name.startswith(self.prefix)


def get_file_name(file: str) -> str:
    return normalise_separators(file).rpartition("/")[2]


def normalise_separators(file: str) -> str:
    """Write the separators of directories and archives as `/`, as document names do."""
    return file.replace("!", "/").replace(os.sep, "/")


def _is_on_disk(file: str) -> bool:
    try:
        # Sources are resolved paths, so a symbolic link in the path means that the file has moved.
        return not is_dataframe(file) and os.path.realpath(file, strict=True) == file
    except FileNotFoundError, NotADirectoryError:
        return False
    except OSError, ValueError:  # unreadable is not known to be missing
        return True
