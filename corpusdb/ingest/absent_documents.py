"""Decides what happens to stored documents that their source no longer has."""

from collections import defaultdict

from corpusdb.ingest.decision import Reconciliation
from corpusdb.ingest.matching import Matching
from corpusdb.ingest.stored_documents import StoredDocument
from corpusdb.store.sources import compute_file_digest, is_dataframe

type RowsByFile = dict[str, list[StoredDocument]]


def find_absent_rows(matching: Matching) -> RowsByFile:
    """Per incoming file, the stored documents that it no longer has."""
    absent_rows = defaultdict(list)
    for stored in matching.unmatched.values():
        file = matching.get_current_file(stored)
        was_read = file in matching.sources.read_counts
        if was_read and matching.context.is_in_scope(stored) and not _is_from_update(stored):
            absent_rows[file].append(stored)
    return absent_rows


def find_edited_files(matching: Matching, absent_rows: RowsByFile) -> set[str]:
    """Files that lost some rows and gained others, where no ids tell edits from additions."""
    if matching.context.replace:  # the file is stored as it is, so the difference is irrelevant
        return set()
    lost_rows = {file: list(rows) for file, rows in absent_rows.items()}
    new_entries = []
    for entry, stored in matching.iter_pairs():
        if stored is None or not stored.has_text(entry.text_digest):
            new_entries.append(entry)
            if stored and matching.get_current_file(stored) == entry.file:
                lost_rows.setdefault(entry.file, []).append(stored)
    lost_only_ids = {file: all(row.has_id for row in rows) for file, rows in lost_rows.items()}
    return {
        entry.file
        for entry in new_entries
        if entry.file in lost_rows and not (entry.has_id and lost_only_ids[entry.file])
    }


def handle_absent_documents(
    matching: Matching, absent_rows: RowsByFile, result: Reconciliation
) -> None:
    """Fill in everything in `result` besides its decisions."""
    failed_files = {decision.entry.file for decision in result.decisions if decision.failure}
    unmoved = [
        decision.stored
        for decision in result.decisions
        if decision.stored and (decision.failure or decision.entry.file == decision.stored.file)
    ]
    for file, rows in absent_rows.items():
        # A row that failed may be the one that seems absent.
        is_complete = matching.sources.is_complete(file) and file not in failed_files
        if matching.context.replace and is_complete:
            result.removed += rows
        else:
            result.missing_count += len(rows) if is_complete else 0
            unmoved += rows
    # The evidence of a move is lost once the other documents have followed it, so record it.
    for stored in unmoved:
        successor = None if _is_from_update(stored) else matching.successors.get(stored.file)
        if successor and stored.file_digest != compute_file_digest(successor):
            result.orphans.append((stored, successor))
    has_failures = bool(failed_files or matching.sources.failed_files)
    _handle_absent_files(matching, result, may_remove=matching.context.replace and not has_failures)


def _handle_absent_files(matching: Matching, result: Reconciliation, *, may_remove: bool) -> None:
    """A directory that has lost most of its documents is a staging area: none is removed."""
    sources, moved_directories = matching.sources, _find_moved_directories(matching)
    successors, absent_counts = matching.successors, sources.stored_counts.copy()
    absent_counts.subtract(stored.file for stored in matching.matches if stored)
    missing_files, removable_files, new_paths = set[str](), set[str](), dict[str, str]()
    for directory in {*sources.containers, *moved_directories}:
        files = [file for file in sources.stored_counts if file.startswith(directory)]
        candidates = (file for file in files if absent_counts[file] > 0)
        absent = [file for file in filter(sources.is_missing, candidates) if file not in successors]
        if directory in sources.containers:
            missing_files.update(absent)
        # Of a moved directory, only the documents that were matched are known to remain.
        lost_files = absent if directory in sources.containers else files
        stored_count = sum(sources.stored_counts[file] for file in files)
        remaining_count = stored_count - sum(absent_counts[file] for file in lost_files)
        if remaining_count >= sum(absent_counts[file] for file in absent):
            removable_files.update(absent)
            if new_directory := moved_directories.get(directory):
                new_paths |= {file: new_directory + file.removeprefix(directory) for file in absent}
    result.missing_count += sum(absent_counts[file] for file in missing_files | removable_files)
    if may_remove and removable_files:
        matching.load_files(removable_files)
        for stored in matching.unmatched.values():
            if stored.file in removable_files and matching.context.is_in_scope(stored):
                result.removed.append(stored)
                result.missing_count -= 1
    elif new_paths:
        matching.load_files(new_paths)
        for stored in matching.unmatched.values():
            if stored.file in new_paths:
                result.relocated.append((stored, new_paths[stored.file]))


def _find_moved_directories(matching: Matching) -> dict[str, str]:
    """Map the old path of each moved directory within the ingested ones to its new path."""
    containers, moves = tuple(matching.sources.containers), {}
    for old, new in matching.moved_directories:
        if new.startswith(containers):
            moves[old] = new
        moves |= {old + path.removeprefix(new): path for path in containers if path.startswith(new)}
    return {old: new for old, new in moves.items() if matching.sources.is_missing(old[:-1])}


def _is_from_update(stored: StoredDocument) -> bool:
    """A DataFrame with ids is an update of those ids, not a source's whole content."""
    return stored.has_id and is_dataframe(stored.file)
