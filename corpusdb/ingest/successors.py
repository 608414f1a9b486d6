"""Infers from matched documents which files and directories have moved."""

import os
from collections import Counter, defaultdict

from corpusdb.ingest.matching import Matching
from corpusdb.ingest.source_index import get_file_name
from corpusdb.ingest.table_similarity import is_majority
from corpusdb.store.sources import compute_file_digest

_SEPARATORS = {"!", "/", os.sep}


def find_successors(matching: Matching) -> None:
    """Fill in `successors` and `moved_directories`, and load the documents of the moved files."""
    _add_files_with_shared_texts(matching)
    _add_files_of_moved_directories(matching)
    successors, read_counts = matching.successors, matching.sources.read_counts
    unread = [stored for stored in matching.unmatched.values() if stored.file not in read_counts]
    # An earlier ingest records a move in the `file_digest` of the documents that did not follow.
    files_by_digest = {compute_file_digest(file): file for file in read_counts}
    for stored in unread:
        if stored.file_digest in files_by_digest:
            successors[stored.file] = files_by_digest[stored.file_digest]
    if matching.context.replace:
        # Rows with the same names come from a table of the same name in another directory.
        files_by_name = {entry.name: entry.file for entry in matching.entries if entry.row_number}
        for stored in unread:
            if stored.name in files_by_name:
                successors.setdefault(stored.file, files_by_name[stored.name])
    matching.load_files(successors)


def _add_files_with_shared_texts(matching: Matching) -> None:
    sources = matching.sources
    move_counts = Counter(
        (stored.file, entry.file)
        for entry, stored in matching.iter_pairs()
        if stored and stored.text_digest == entry.text_digest and sources.is_missing(stored.file)
    )
    for (old_file, new_file), count in move_counts.most_common():
        if is_majority(count, matching.loaded_counts[old_file], sources.read_counts[new_file]):
            matching.successors.setdefault(old_file, new_file)
            if get_file_name(old_file) == get_file_name(new_file):
                matching.moved_directories.add(_strip_common_suffix(old_file, new_file))


def _add_files_of_moved_directories(matching: Matching) -> None:
    """A file in a moved directory has moved with it, even if all its text has changed."""
    sources, old_directories = matching.sources, defaultdict(list)
    for old_directory, new_directory in sorted(matching.moved_directories):
        old_directories[new_directory].append(old_directory)
    for file in {entry.file for entry in matching.entries} - set(matching.successors.values()):
        for end in (index for index, character in enumerate(file, 1) if character in _SEPARATORS):
            for old_directory in old_directories.get(file[:end], ()):
                old_file = old_directory + file[end:]
                if old_file in sources.stored_counts and sources.is_missing(old_file):
                    matching.successors.setdefault(old_file, file)


def _strip_common_suffix(old_file: str, new_file: str) -> tuple[str, str]:
    """The two paths without the trailing components that they share; each ends in a separator."""
    shared_length = 0
    for length, (old, new) in enumerate(zip(old_file[::-1], new_file[::-1], strict=False)):
        if old in _SEPARATORS and new in _SEPARATORS:
            shared_length = length
        elif old != new:
            break
    return old_file[: len(old_file) - shared_length], new_file[: len(new_file) - shared_length]
