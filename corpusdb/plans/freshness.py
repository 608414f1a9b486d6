"""What each kind of step depends on, beyond the runs that track their own staleness."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import sqlalchemy as sa

import corpusdb
from corpusdb import analysis
from corpusdb.database import Database
from corpusdb.languages.stemmers import NGRAM_ORDERS
from corpusdb.periods import ALL_YEARS
from corpusdb.plans.journal import StepRecord
from corpusdb.plans.steps import Step
from corpusdb.runs import storage
from corpusdb.store.corpora import find_corpus
from corpusdb.store.digests import compute_digest
from corpusdb.store.schema import corpora, document_records, run_records
from corpusdb.store.user_objects import list_user_objects
from corpusdb.store.user_sql import Untyped

DOCUMENTS_CHANGE, STEMS_CHANGE = "{} changes", "the stems of {} change"
RUNS_CHANGE, RUN_IS_STALE = "the stored runs change", "its run is stale or deleted"
FILE_CHANGE = "{} is missing or changed"
_SELECT_RUNS = sa.select(run_records.c.id, run_records.c.fingerprint)


def find_change(database: Database, step: Step, record: StepRecord) -> str | None:
    """The reason to run `step` again; None if it is fresh."""
    state = describe_inputs(database, step) | describe_effects(database, step, record)
    for reason in state | record.state:
        if state.get(reason) != record.state.get(reason):
            return reason
    with database.store.begin_read() as connection:
        runs = [storage.find_run(connection, fingerprint) for fingerprint in record.fingerprints]
    return None if all(run and not run.stale for run in runs) else RUN_IS_STALE


def describe_inputs(database: Database | None, step: Step) -> dict[str, object]:
    """Call it before the step runs, so that a concurrent change is not missed."""
    arguments, state = step.arguments, _describe_files(step, step.inputs)
    if database is None or step.name == "ingest":
        return state
    with database.store.begin_read() as connection:
        names = []
        if step.changes_corpus:
            if arguments["method"] in NGRAM_ORDERS or arguments["train_on"]:
                names = [arguments["train_on"] or step.corpus]
        elif step.name == "embed" and not arguments["period"]:
            names = [step.corpus]  # a new decade needs vectors too, though no run has read it
        elif not step.is_analysis:
            is_query = "where" in arguments
            names = [step.corpus] if is_query and step.corpus else database.corpora()
            if not is_query:
                runs = sorted(map(tuple, connection.execute(_SELECT_RUNS)))
                changed_ids = sorted(storage.find_runs_with_changed_files(connection))
                state[RUNS_CHANGE] = compute_digest(runs, changed_ids).hex()
        for corpus in connection.execute(corpora.select().where(corpora.c.name.in_(names))).all():
            digest = storage.read_period_digest(connection, corpus.id, ALL_YEARS)
            state[DOCUMENTS_CHANGE.format(corpus.name)] = digest
            if not (step.is_analysis or step.changes_corpus):
                state[STEMS_CHANGE.format(corpus.name)] = corpus.stem_digest
        # Changes to users' own tables are not tracked, so the result itself is compared.
        if step.name == "sql" and step.outputs and list_user_objects(connection):
            params = {name: Untyped(text) for name, text in (arguments["params"] or {}).items()}
            table = database.sql(arguments["query"], params, limit=arguments["limit"])
            state["its result changes"] = compute_digest(ascii(table.to_dict("tight"))).hex()
    return state


def describe_effects(database: Database, step: Step, record: StepRecord) -> dict[str, object]:
    """Call it after the step has run."""
    state = _describe_files(step, step.outputs) | {"corpusdb was updated": _hash_program()}
    with database.store.begin_read() as connection:
        corpus = find_corpus(connection, step.corpus) if step.changes_corpus else None
        if corpus and step.name == "stem":
            state[STEMS_CHANGE.format(corpus.name)] = corpus.stem_digest
        elif corpus:
            # Unaffected by later documents. Whole digests would overflow SQLite's sum.
            end_id = max((end for _, end in record.id_ranges), default=0)
            query = sa.select(sa.func.sum(document_records.c.digest % (2**31 - 1)))
            query = query.filter_by(corpus_id=corpus.id).where(document_records.c.id < end_id)
            reason = f"documents of {corpus.name} were removed or replaced"
            state[reason] = int(connection.scalar(query) or 0)
    return state


def _describe_files(step: Step, paths: Iterable[Path]) -> dict[str, object]:
    directory = step.plan_path.parent
    return {
        FILE_CHANGE.format(os.path.relpath(path, directory)): _hash_files([path]) for path in paths
    }


@cache
def _hash_program() -> str:
    """Another version may compute or draw differently; the stored runs then decide."""
    directories = *corpusdb.__path__, *analysis.__path__
    return _hash_files(sorted(path for root in directories for path in Path(root).rglob("*.py")))


def _hash_files(paths: Iterable[Path]) -> str:
    """Changes with any file under `paths`, without reading one."""
    visited: set[tuple[int, int]] = set()

    def iter_entries(path: str) -> Iterator[str]:
        yield ascii(path)
        with suppress(OSError):
            status = os.stat(path)  # noqa: PTH116 (twice as fast)
            if not os.path.isdir(path):  # noqa: PTH112
                # A tool that copies a file can keep its modification time, but not its ctime.
                yield f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            elif (status.st_dev, status.st_ino) not in visited:
                visited.add((status.st_dev, status.st_ino))
                # Hidden files are never read, and the plan's journal is one.
                for name in sorted(os.listdir(path)):  # noqa: PTH208
                    if not name.startswith("."):
                        yield from iter_entries(f"{path}{os.sep}{name}")

    return compute_digest([entry for path in paths for entry in iter_entries(str(path))]).hex()
