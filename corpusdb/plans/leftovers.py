"""Finds what a database holds beyond a plan's steps. A plan reports it, and deletes none of it."""

import os
import re
from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa

from corpusdb.languages.stemmers import list_stemming_methods
from corpusdb.plans.journal import StepRecord
from corpusdb.plans.steps import Step
from corpusdb.store import bulk
from corpusdb.store.corpora import CorpusRecord, find_corpus
from corpusdb.store.schema import document_records, run_records, runs_view
from corpusdb.store.stem_tables import stem_overrides
from corpusdb.store.tables import result_tables

type History = list[tuple[Step, StepRecord]]

# Other analyses store runs of these as intermediate results.
_INTERMEDIATE_ANALYSES = "embed", "glossary"
_MAX_EXAMPLE_COUNT = 3


def iter_leftovers(connection: sa.Connection, history: History, step: Step) -> Iterator[str]:
    """A sentence per difference that `step` may see; `history` has the steps that succeeded."""
    names = sorted({earlier.corpus for earlier, _ in history if earlier.name == "ingest"})
    if any(earlier.changes_corpus for earlier, _ in history[-2:]):  # else already compared
        for corpus in filter(None, (find_corpus(connection, name) for name in names)):
            yield from _compare_corpus(connection, corpus, history)
    if names and _reads_runs(step):
        fingerprints = [key for _, record in history for key in record.fingerprints]
        query = sa.select(run_records.c.id).where(
            runs_view.c.id == run_records.c.id,
            ~bulk.build_in_clause(run_records.c.fingerprint, fingerprints),
            runs_view.c.stale | run_records.c.analysis.not_in(_INTERMEDIATE_ANALYSES),
        )
        if ids := sorted(connection.scalars(query)):
            yield (
                f"Stored runs that no earlier step makes: {_list_examples(ids)}. "
                "`corpusdb runs --prune` or `corpusdb runs --delete ID` deletes them."
            )


def _compare_corpus(
    connection: sa.Connection, corpus: CorpusRecord, history: History
) -> Iterator[str]:
    method, override_files, ingests = None, set[str](), list[StepRecord]()
    for step, record in history:
        if step.corpus == corpus.name and step.name == "ingest":
            method = method if ingests else step.arguments["stemmer"]
            ingests.append(record)
        elif step.corpus == corpus.name and step.changes_corpus and ingests:
            method = step.arguments["method"] or method
            if step.arguments["clear_overrides"]:
                override_files.clear()
            override_files.update(map(os.path.realpath, step.inputs))

    query = sa.select(document_records.c.id).filter_by(corpus_id=corpus.id)
    (ids,) = bulk.fetch_columns(connection, query)
    ingested_ids = [np.arange(*bounds) for record in ingests for bounds in record.id_ranges]
    if len(other_ids := np.setdiff1d(ids, np.concatenate([ids[:0], *ingested_ids]))):
        is_other = bulk.build_in_clause(document_records.c.id, other_ids)
        names = sorted(connection.scalars(sa.select(document_records.c.name).where(is_other)))
        yield (
            f"Documents of {corpus.name} that no earlier step ingests: {_list_examples(names)}. "
            "`corpusdb remove` deletes them."
        )
    if retained_count := sum(record.retained_count for record in ingests):
        yield (
            f"Documents of {corpus.name} that keep a date or metadata which their source or sheet "
            f"no longer gives: {retained_count:,}."
        )
    if corpus.stemmer != (method := method or list_stemming_methods(corpus.language)[0]):
        yield (
            f"{corpus.name} is stemmed with {corpus.stemmer}, but the earlier steps would give "
            f"{method}. Add a `stem` step with that method."
        )
    overrides = connection.execute(stem_overrides.select().filter_by(corpus_id=corpus.id))
    if words := sorted(row.word for row in overrides if row.source not in override_files):
        yield (
            f"Stem overrides of {corpus.name} that no earlier step sets: {_list_examples(words)}. "
            "A `stem` step with clear-overrides forgets them."
        )


def _reads_runs(step: Step) -> bool:
    if step.name not in ("report", "export", "sql") or step.arguments.get("run"):
        return False
    text = str(step.arguments.get("query") or step.arguments.get("relation")).lower()
    relations = {"runs", *(table.name for table in result_tables())}
    return step.name == "report" or not relations.isdisjoint(re.findall(r"\w+", text))


def _list_examples(values: list[str] | list[int]) -> str:
    examples = ", ".join(map(repr, values[:_MAX_EXAMPLE_COUNT]))
    other_count = len(values) - _MAX_EXAMPLE_COUNT
    return examples + (f" and {other_count:,} more" if other_count > 0 else "")
