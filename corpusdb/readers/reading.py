"""Reads all input sources as one stream of documents."""

import io
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from typing import TYPE_CHECKING

from corpusdb.errors import UsageError
from corpusdb.languages import Language
from corpusdb.readers.assembly import DocumentBuilder
from corpusdb.readers.columns import build_document_roles
from corpusdb.readers.document import Failure, ReadResult, Skipped
from corpusdb.readers.errors import (
    MAX_DOCUMENT_BYTES,
    MAX_UNSTREAMED_BYTES,
    NotADocumentError,
    describe_error,
)
from corpusdb.readers.file_names import split_file_name
from corpusdb.readers.formats import ARCHIVES, FORMATS, Context, Record
from corpusdb.readers.metadata.sheet import MetadataSheet
from corpusdb.readers.options import ReadOptions
from corpusdb.readers.sources.archives import expand_archive
from corpusdb.readers.sources.dataframes import DataFrameFile
from corpusdb.readers.sources.directories import DirectoryWalker, Entry, require_path
from corpusdb.readers.streams import File
from corpusdb.readers.tables import TableReader
from corpusdb.text.sanitizing import sanitize_text
from corpusdb.workers import Workers

if TYPE_CHECKING:
    from pandas import DataFrame

type ParseResult = tuple[File, list[Record]] | Failure | Skipped

# The approximate start-up time of worker processes: they are used after this much parsing.
_WORKER_STARTUP_SECONDS = 0.5


def read_documents(
    sources: Sequence[str | os.PathLike[str] | DataFrame],
    language: Language,
    options: ReadOptions,
    workers: Workers,
) -> DocumentStream:
    """Validate `sources` and `options` now; return a stream that reads the files lazily.

    `language` supplies column and month names. `workers` parse the CPU-intensive formats.
    """
    if not len(sources):
        raise UsageError("Nothing to read: give a file, a directory or a DataFrame.")
    return DocumentStream(sources, language, options, workers)


class DocumentStream:
    """A single-use iterable of documents, failures and skipped files, in deterministic order."""

    def __init__(
        self,
        sources: Sequence[str | os.PathLike[str] | DataFrame],
        language: Language,
        options: ReadOptions,
        workers: Workers,
    ) -> None:
        roles = build_document_roles(language, options)
        self._context = Context.from_language(language, options.encoding, roles, options.lemmas)
        sheet_path = None if options.metadata is None else require_path(options.metadata)
        self._sheet = MetadataSheet(sheet_path, language, options) if sheet_path else None
        self._builder = DocumentBuilder(language, options, self._sheet)
        self._table_reader = TableReader(self._context, self._builder)
        self._workers = workers
        self._parsing_seconds = 0.0
        self._entries: list[Entry] = []
        # For each input directory or archive, the prefix of its documents' `source`.
        self.containers: list[str] = []
        walker = DirectoryWalker(sheet_path)
        for source in sources:
            if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
                self._entries.append(DataFrameFile(source, roles, self._builder.default_date))
            else:
                self._entries += walker.iter_entries(path := require_path(source))
                if path.is_dir() or split_file_name(path.name)[1] in ARCHIVES:
                    separator = os.sep if path.is_dir() else "!"
                    source_prefix = sanitize_text(str(path.resolve())).rstrip(os.sep)
                    self.containers.append(source_prefix + separator)
        files = [entry for entry in self._entries if isinstance(entry, File)]
        if self._sheet:
            self._sheet.register_files(files)
        self.total_bytes = sum(file.size for file in files)
        self._progress: tuple[int, File | None] = 0, None

    @property
    def bytes_read(self) -> int:
        completed_bytes, file = self._progress
        return completed_bytes + (min(file.bytes_read, file.size) if file else 0)

    def __iter__(self) -> Iterator[ReadResult]:
        return chain.from_iterable(self._iter_result_groups())

    def _iter_result_groups(self) -> Iterator[Iterable[ReadResult]]:
        for is_cpu_intensive, entries in groupby(self._expand_archives(), _is_cpu_intensive):
            if is_cpu_intensive:
                for parsed in self._parse_files(entries):
                    if isinstance(parsed, tuple):
                        yield self._builder.build_documents(*parsed)
                    else:
                        yield [parsed]
            else:
                for entry in entries:
                    yield self._read_file(entry) if isinstance(entry, File) else [entry]
        if self._sheet:
            yield self._sheet.report_unused_rows()

    def _expand_archives(self) -> Iterator[Entry]:
        for entry in self._entries:
            if isinstance(entry, File):
                completed_bytes = self._progress[0]
                self._progress = completed_bytes, entry
                yield from expand_archive(entry)
                self._progress = completed_bytes + entry.size, None
            else:
                yield entry

    def _read_file(self, file: File) -> Iterator[ReadResult]:
        try:
            if isinstance(file, DataFrameFile):
                yield from self._table_reader.read_documents(file, file.iter_rows())
            elif (file_format := FORMATS[file.suffix]).is_table:
                rows = file_format.module.rows(file, self._context)
                yield from self._table_reader.read_documents(file, rows)
            else:
                records = file_format.module.records(file, self._context)
                yield from self._builder.build_documents(file, records)
        except Exception as error:
            yield _convert_error(file, error)

    def _parse_files(self, entries: Iterable[Entry]) -> Iterator[ParseResult]:
        parse = partial(_parse_file, self._context)
        loaded = (_load_file(entry) for entry in entries if isinstance(entry, File))
        for entry in loaded:
            if self._parsing_seconds > _WORKER_STARTUP_SECONDS:
                yield from self._workers.map_tasks(parse, chain([entry], loaded), processes=True)
                return
            start = time.perf_counter()
            parsed = parse(entry)
            self._parsing_seconds += time.perf_counter() - start
            yield parsed


def _is_cpu_intensive(entry: Entry) -> bool:
    return type(entry) is File and FORMATS[entry.suffix].is_cpu_intensive


def _load_file(file: File) -> tuple[File, bytes] | Failure | Skipped:
    """Return `file` and its content as picklable values, for a worker process."""
    may_embed_images = FORMATS[file.suffix].may_embed_images
    try:
        data = file.read(MAX_UNSTREAMED_BYTES if may_embed_images else MAX_DOCUMENT_BYTES)
    except Exception as error:
        return _convert_error(file, error)
    detached = File(file.name, file.source, file.size, file.path)
    detached.is_numbered = file.is_numbered
    return detached, data


def _parse_file(context: Context, loaded: tuple[File, bytes] | Failure | Skipped) -> ParseResult:
    if not isinstance(loaded, tuple):
        return loaded
    file, data = loaded
    name = file.stem + file.suffix
    content = File(name, file.source, len(data), open_member=partial(io.BytesIO, data))
    try:
        return file, list(FORMATS[file.suffix].module.records(content, context))
    except Exception as error:
        return _convert_error(file, error)


def _convert_error(file: File, error: Exception) -> Failure | Skipped:
    result_type = Skipped if isinstance(error, NotADocumentError) else Failure
    return result_type(file.source, describe_error(error))
