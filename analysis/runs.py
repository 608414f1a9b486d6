"""Every analysis is a run: computed once, stored in tables, and reused until its inputs change."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import pandas as pd
import sqlalchemy as sa

from corpusdb.commands.declaration import get_current_arguments
from corpusdb.commands.registry import ANALYSES, get_command
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice, log_status, record_notices
from corpusdb.query.selection import Selection
from corpusdb.runs import frames, storage
from corpusdb.runs.fingerprints import RunKey, build_run_key
from corpusdb.runs.query_stems import update_query_stem_flags
from corpusdb.store.connection import Store
from corpusdb.store.corpora import find_corpus

type Results = Mapping[sa.Table, pd.DataFrame]


@dataclass(frozen=True)
class Run:
    """A database opened for reading only stores nothing: its new runs have no id."""

    store: Store
    id: int | None
    reused: bool = True
    _computed: Results = field(default_factory=dict)

    def table(self, table: sa.Table, /, limit: int = 0, **equal: object) -> pd.DataFrame:
        """The run's rows in their stored order; `attrs["run_id"]` names the run."""
        if self.reused and self.id is not None:
            with self.store.begin_read() as connection:
                if not storage.run_exists(connection, self.id):
                    raise CorpusError(f"Run {self.id} has just been deleted: try again.")
                frame = frames.read_result(connection, table, self.id, limit, **equal)
        else:
            frame = self._computed.get(table)
            if frame is None:
                frame = frames.conform_frame(table, pd.DataFrame())
            for column, value in equal.items():
                frame = frame[frame[column] == value]
            frame = frame.iloc[: limit or None].reset_index(drop=True)
        frame.attrs["run_id"] = self.id
        return frame


class NotStoredError(Exception):
    """Raised under `track_runs(cache_only=True)` when no stored run matches."""


@dataclass
class RunTracker:
    """The fingerprints of the runs requested within `track_runs`, and whether any was computed."""

    cache_only: bool
    fingerprints: list[str] = field(default_factory=list)
    has_computed: bool = False


_tracker: ContextVar[RunTracker | None] = ContextVar("run_tracker", default=None)


@contextmanager
def track_runs(*, cache_only: bool = False) -> Iterator[RunTracker]:
    tracker = RunTracker(cache_only)
    with _tracker.set(tracker):
        yield tracker


def run_analysis(
    analysis: str,
    *,
    version: int,
    parameters: Mapping[str, object] | None = None,
    reads: Sequence[Selection],
    stems: bool,
    compute: Callable[[], Results],
    files: Sequence[str | os.PathLike[str]] = (),
    words: Sequence[str] = (),
) -> Run:
    """Return the fresh run with these parameters, computing and storing it if there is none.

    Args:
        analysis: The analysis's name.
        version: Increase it whenever the same input would give another result.
        parameters: What the result depends on. A declared analysis omits it to use its current
            call's arguments; to store a run of another one, pass all of that one's arguments.
        reads: Every selection that `compute` reads, one of the run's own corpus first.
        stems: Whether `compute` reads stems.
        compute: Returns the rows per table. Its notices are stored, and repeated on reuse.
        files: The input files that `compute` reads.
        words: The query words whose stems `compute` looks up.

    Returns:
        The run, whose `table` method reads its rows.
    """
    if analysis in ANALYSES:
        parameters = get_command(analysis).build_run_parameters(
            parameters or get_current_arguments()
        )
    store = reads[0].store
    key = build_run_key(analysis, version, parameters, reads, stems, files, words)
    with store.begin_read() as connection:
        stored = storage.find_run(connection, key.fingerprint)
    if tracker := _tracker.get():
        if tracker.cache_only and not stored:
            raise NotStoredError
        tracker.fingerprints.append(key.fingerprint)
        tracker.has_computed |= not stored

    def compute_results() -> tuple[Results, list[str]]:
        # A new tracker, since deleting the runs that this one is built from does not affect it.
        with record_notices() as notices, track_runs():
            results = {
                table: frames.conform_frame(table, frame) for table, frame in compute().items()
            }
        return results, list(dict.fromkeys(notices))

    if stored:
        # Its file was changed back, or its query words were not recorded.
        if stored.stale and not store.read_only:
            with store.begin_write() as connection:
                storage.reinstate_run(connection, stored.id, key.query_stems)
                _recheck_query_stems(connection, reads[0])
                storage.flag_outdated(connection, storage.find_runs_with_changed_files(connection))
        run, notices = Run(store, stored.id), stored.notices
    elif store.read_only:
        if store.is_protected:
            log_status(f"You may not write to {store.name}, so this {analysis} run is not stored.")
        results, notices = store.cache.get_or_build(
            key.request_digest, key.fingerprint, compute_results
        )
        run = Run(store, None, False, results)
    else:
        results, notices = compute_results()
        record = {
            "corpus_id": reads[0].corpus.id,
            "analysis": analysis,
            "version": str(version),
            "notices": notices,
        }
        run = _save_run(reads, record, key, results)
    for message in notices:
        emit_notice(message)
    return run


def _save_run(
    reads: Sequence[Selection], record: dict[str, object], key: RunKey, results: Results
) -> Run:
    """Another program may have stored the same run, or removed its corpus, meanwhile."""
    record |= {
        name: getattr(key, name)
        for name in ("parameters", "request_digest", "fingerprint", "query_stems")
    }
    values = {table: frames.iter_value_batches(frame) for table, frame in results.items()}
    with reads[0].store.begin_write() as connection:
        for corpus in (selection.corpus for selection in reads):
            current = find_corpus(connection, corpus.name)
            if current is None or (current.id, current.language) != (corpus.id, corpus.language):
                raise CorpusError(
                    f"{corpus.name} was removed during the analysis, so no run was stored."
                )
        existing = storage.find_run(connection, key.fingerprint)
        run_id = (
            existing.id
            if existing
            else storage.save_run(connection, record, key.inputs, key.file_digests, values)
        )
        _recheck_query_stems(connection, reads[0])
    return Run(reads[0].store, run_id, existing is not None, results)


def _recheck_query_stems(connection: sa.Connection, selection: Selection) -> None:
    """The corpus may have changed since the analysis took its snapshot."""
    if find_corpus(connection, selection.corpus.name) not in (None, selection.corpus):
        update_query_stem_flags(selection.store, connection, selection.corpus.name)
