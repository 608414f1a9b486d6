"""The pairs of deferred and stored documents, which `match_rules` fills in."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from corpusdb.ingest.entry import Entry
from corpusdb.ingest.source_index import IngestContext
from corpusdb.ingest.stored_documents import DocumentLookup, StoredDocument
from corpusdb.ingest.table_similarity import find_related_tables
from corpusdb.store.sources import compute_file_digest, is_dataframe


class Matching:
    """Attributes:
    matches: Per entry, its stored version if it has one.
    unmatched: By id, the stored documents that are loaded and not matched.
    loaded_counts: Per file, the number of loaded documents.
    related_tables: Per incoming file, the missing files and DataFrames that share most rows.
    successors: Per missing file or DataFrame, the incoming file that is its new version.
    moved_directories: Pairs of a directory's old and new path.
    """

    def __init__(
        self, lookup: DocumentLookup, entries: Sequence[Entry], context: IngestContext
    ) -> None:
        self.lookup, self.entries = lookup, entries
        self.context, self.sources = context, context.sources
        self.matches: list[StoredDocument | None] = [None] * len(entries)
        self.unmatched: dict[int, StoredDocument] = {}
        self.loaded_counts: Counter[str] = Counter()
        self.successors: dict[str, str] = {}
        self.moved_directories: set[tuple[str, str]] = set()
        self._loaded_ids: set[int] = set()
        self._load_candidates()
        missing_tables = self._find_missing_tables()
        self.related_tables = find_related_tables(entries, self.sources.read_counts, missing_tables)

    def iter_pairs(self) -> Iterator[tuple[Entry, StoredDocument | None]]:
        return zip(self.entries, self.matches, strict=True)

    def get_current_file(self, stored: StoredDocument) -> str:
        return self.successors.get(stored.file, stored.file)

    def match_keys(
        self,
        list_keys: Callable[[Entry], Iterable[Hashable]],
        get_key: Callable[[StoredDocument], Hashable],
        is_exempt: Callable[[StoredDocument], bool] | None = None,
    ) -> None:
        """Pair each unmatched entry with the oldest unmatched document that has one of its keys.

        The document must be in scope, or satisfy `is_exempt`.
        """
        if not self.unmatched or None not in self.matches:
            return
        candidates: dict[Hashable, deque[StoredDocument]] = defaultdict(deque)
        for stored in sorted(self.unmatched.values(), key=self.context.is_in_scope, reverse=True):
            if self.context.is_in_scope(stored) or (is_exempt and is_exempt(stored)):
                candidates[get_key(stored)].append(stored)
        for index, entry in enumerate(self.entries):
            if self.matches[index] is None:
                for key in list_keys(entry):
                    if queue := candidates.get(key):
                        self.matches[index] = self.unmatched.pop(queue.popleft().id)
                        break

    def load_files(self, files: Iterable[str]) -> None:
        """Add the documents of `files` to `unmatched`, unless they are loaded or claimed."""
        self._load_documents(self.lookup.find_ids_by_file(map(compute_file_digest, files)))

    def _load_documents(self, ids: Iterable[int]) -> None:
        new_ids = list(set(ids) - self.context.claimed_ids - self._loaded_ids)
        self._loaded_ids.update(new_ids)
        for stored in self.lookup.load_documents(new_ids):
            self.unmatched[stored.id] = stored
            self.loaded_counts[stored.file] += 1

    def _load_candidates(self) -> None:
        """Load the files that were read, missing files with an incoming text, and equal names."""
        self.load_files(self.sources.read_counts)
        digests = [entry.text_digest for entry in self.entries]
        hits = self.lookup.find_files_by_text(digests, self.context.claimed_ids)
        file_digests = {hit.file_digest for hit in hits if self.sources.is_missing(hit.file)}
        self._load_documents(self.lookup.find_ids_by_file(file_digests))
        rows = self.lookup.find_by_name([entry.name for entry in self.entries])
        self._load_documents(row.id for row in rows.values())

    def _find_missing_tables(self) -> dict[str, list[StoredDocument]]:
        tables = defaultdict(list)
        for stored in self.unmatched.values():
            is_table = is_dataframe(stored.file) or self.loaded_counts[stored.file] > 1
            if is_table and self.sources.is_missing(stored.file):
                tables[stored.file].append(stored)
        return tables
