"""Updates the runs of a rebuilt corpus: only those whose input has changed become stale."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import sqlalchemy as sa

from corpusdb.languages import Language
from corpusdb.periods import Period
from corpusdb.query.selection import Selection
from corpusdb.query.terms import resolve_stem
from corpusdb.runs import storage
from corpusdb.runs.fingerprints import compute_fingerprint
from corpusdb.runs.query_stems import update_query_stem_flags
from corpusdb.store.corpora import CorpusRecord
from corpusdb.store.schema import run_files, run_inputs, run_records
from corpusdb.store.vector_checksums import save_vector_checksum
from corpusdb.text.tokenizer import find_words

# One word, with any wildcards: the only kind of term that format 0001 counted as it is now.
_ONE_WORD = re.compile(r"(?:[^\W\d_]|[*?'’])*")
_ANALYSES_WITH_QUERY_WORDS = "correlate", "drift", "evaluate", "neighbours", "synonyms"
_SUPERSEDED_PREFIX = "superseded "


class ChangedYears(NamedTuple):
    """The years in which the rebuild changed the tokens of a document, or their stems."""

    tokens: set[int]
    stems: set[int]


def update_rebuilt_runs(
    selection: Selection, corpus: CorpusRecord, changed: ChangedYears, was_words_only: bool
) -> None:
    """`selection.corpus` is the corpus before the rebuild, and `corpus` after it."""
    connection, old = selection.connection, selection.corpus
    has_new_rules = old.word_rules_version != corpus.word_rules_version
    query = sa.select(run_records, run_inputs).where(run_records.c.id == run_inputs.c.run_id)
    query = query.where(run_inputs.c.corpus_id == corpus.id)
    if was_words_only:
        _complete_records(Selection(selection.store, connection, corpus))
    superseded, carried = set[int](), set[int]()
    for row in connection.execute(query).all():
        period = Period(row.first_year, row.last_year)
        years = range(period.first, period.last + 1)
        # A stale run would be fresh again with its old documents, but under the new rules.
        is_stale = row.digest != storage.read_period_digest(connection, corpus.id, period)
        if (
            row.fingerprint.startswith(_SUPERSEDED_PREFIX)  # by another corpus that it read
            or any(year in years for year in changed.tokens)
            or (is_stale and has_new_rules)
            or (was_words_only and row.analysis == "correlate" and _has_phrases(row.parameters))
        ):
            superseded.add(row.id)
        # Format 0001 had no other attribute that the stemmer's version could change.
        elif (
            was_words_only
            and row.stem_digest == old.stem_digest != corpus.stem_digest
            and not any(year in years for year in changed.stems)
        ):
            key = {"run_id": row.id, "first_year": period.first, "last_year": period.last}
            update = run_inputs.update().filter_by(corpus_id=corpus.id, **key)
            connection.execute(update.values(stem_digest=corpus.stem_digest))
            carried.add(row.id)
    supersede_runs(connection, superseded)
    for run_id in carried - superseded:
        _update_fingerprint(connection, run_id, corpus.language)
    if changed.stems:
        update_query_stem_flags(selection.store, connection, corpus.name)


def supersede_runs(connection: sa.Connection, run_ids: Iterable[int]) -> None:
    """Make the runs `run_ids` stale for good: no request has their fingerprints any more."""
    for run_id in run_ids:
        values = {"outdated": True, "fingerprint": f"{_SUPERSEDED_PREFIX}{run_id}"}
        connection.execute(run_records.update().filter_by(id=run_id).values(values))


def _complete_records(selection: Selection) -> None:
    """Fill the columns that format 0001 lacked, in the runs of the rebuilt `selection`.

    Query stems stay null unless the run's fingerprint proves that they are the current ones.
    """
    connection, corpus = selection.connection, selection.corpus
    reads_stems = run_records.c.id.in_(
        sa.select(run_inputs.c.run_id).where(run_inputs.c.stem_digest.is_not(None))
    )
    query = sa.select(run_records, reads_stems.label("reads_stems"))
    for run in connection.execute(query.where(run_records.c.corpus_id == corpus.id)).all():
        update = run_records.update().filter_by(id=run.id)
        if run.analysis == "embed":
            save_vector_checksum(connection, run.id)
        if not (run.reads_stems and run.analysis in _ANALYSES_WITH_QUERY_WORDS):
            connection.execute(update.values(query_stems={}))
            continue
        words = _list_query_words(run.parameters, corpus.language)
        stems = {word: resolve_stem(selection, word) for word in words}
        if _compute_fingerprint(connection, run, map(stems.__getitem__, words)) == run.fingerprint:
            connection.execute(update.values(query_stems=stems))


def _list_query_words(parameters: dict[str, Any], language: Language) -> list[str]:
    queries = [*map(parameters.get, ("a", "b", "word")), *(parameters.get("words") or ())]
    return [word.text for word in find_words(" ".join(filter(None, queries)), language)]


def _has_phrases(parameters: dict[str, object]) -> bool:
    terms = "".join(str(parameters.get(name) or "") for name in ("a", "b"))
    return bool(parameters.get("regex")) or not _ONE_WORD.fullmatch(terms)


def _update_fingerprint(connection: sa.Connection, run_id: int, language: Language) -> None:
    """Let the same request find the run again, unless its query stems are unknown."""
    run = connection.execute(run_records.select().filter_by(id=run_id)).one()
    if run.query_stems is not None:
        words = _list_query_words(run.parameters, language) if run.query_stems else []
        fingerprint = _compute_fingerprint(connection, run, map(run.query_stems.__getitem__, words))
        update = run_records.update().filter_by(id=run_id)
        connection.execute(update.values(fingerprint=fingerprint))


def _compute_fingerprint(
    connection: sa.Connection, run: sa.Row[*tuple[Any, ...]], query_stems: Iterable[str]
) -> str:
    """Return the fingerprint of `run` with its recorded inputs and `query_stems`."""
    query = sa.select(*run_inputs.c[storage.RunInput._fields]).filter_by(run_id=run.id)
    inputs = sorted(storage.RunInput(*row) for row in connection.execute(query))
    files = connection.execute(sa.select(*run_files.c["path", "digest"]).filter_by(run_id=run.id))
    digests = {row.path: row.digest for row in files}
    stems = list(query_stems)
    return compute_fingerprint(run.request_digest, int(run.version), inputs, digests, stems)
