"""A dry run: what each step would change, by which the later steps are judged."""

from collections import defaultdict
from pathlib import Path

import sqlalchemy as sa

import corpusdb
from corpusdb.commands.declaration import Call
from corpusdb.corpus import build_stem_command
from corpusdb.database import Database
from corpusdb.errors import CorpusError
from corpusdb.periods import ALL_YEARS, Period
from corpusdb.plans import freshness
from corpusdb.plans.journal import StepRecord
from corpusdb.plans.steps import Plan, Step
from corpusdb.progress import record_notices
from corpusdb.store.bulk import build_in_clause
from corpusdb.store.schema import corpora, document_records, run_inputs, run_records


class Prediction:
    """What the steps so far would have changed. `reasons` holds keys of steps' states."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.reasons: set[str] = set()
        self._periods: dict[str, set[Period]] = defaultdict(set)
        self._files: set[Path] = set()

    def find_change(self, database: Database, step: Step, record: StepRecord) -> str | None:
        """The reason for which the predicted changes would make `step` run again, if any."""
        for path in self._files.intersection(step.inputs):
            return freshness.FILE_CHANGE.format(path.name)
        if reasons := self.reasons.intersection(record.state):
            return min(reasons)
        query = sa.select(corpora.c.name, *run_inputs.c["first_year", "last_year", "stem_digest"])
        query = query.where(
            corpora.c.id == run_inputs.c.corpus_id,
            run_records.c.id == run_inputs.c.run_id,
            run_records.c.fingerprint.in_(record.fingerprints),
        )
        with database.store.begin_read() as connection:
            inputs = connection.execute(query).all()
        for corpus, first, last, stem_digest in inputs:
            if stem_digest is not None and freshness.STEMS_CHANGE.format(corpus) in self.reasons:
                return freshness.RUN_IS_STALE
            if any(map(Period(first, last).overlaps_period, self._periods.get(corpus, ()))):
                return freshness.RUN_IS_STALE
        return None

    def predict_step(self, database: Database | None, step: Step) -> bool:
        """Add the effect of `step`; returns False if it would only reuse stored runs."""
        self._files.update(path for output in step.outputs for path in (output, *output.parents))
        has_corpus = database and step.corpus in database.corpora()
        if not (has_corpus and all(map(Path.exists, step.inputs))):
            database = None  # an earlier step would create them, so assume that everything changes
        stems_change = freshness.STEMS_CHANGE.format(step.corpus)
        if step.is_analysis:
            if database and self._is_stored(step):
                return bool(step.outputs)
            self.reasons.add(freshness.RUNS_CHANGE)
        elif step.name == "ingest":
            if periods := _list_changed_periods(database, step) if database else {ALL_YEARS}:
                self._periods[step.corpus] |= periods
                self.reasons.add(freshness.RUNS_CHANGE)
                self.reasons.add(freshness.DOCUMENTS_CHANGE.format(step.corpus))
                if self._plan.get_trained_stemmer(step.corpus):
                    self.reasons.add(stems_change)
        elif step.changes_corpus and (not database or _changes_stems(database, step)):
            self.reasons.add(stems_change)
        return True

    def _is_stored(self, step: Step) -> bool:
        from corpusdb.analysis.runs import NotStoredError, track_runs

        with corpusdb.connect(self._plan.db, create=False, read_only=True) as database:
            try:
                with track_runs(cache_only=True) as tracker, record_notices():
                    corpus = database.corpus(step.corpus)
                    Call(step.command, corpus, step.arguments).invoke_function()
            except NotStoredError:
                return False
            except CorpusError:
                if self._periods:  # an earlier step may add the text that it lacks
                    return False
                raise
            record = StepRecord(freshness.describe_inputs(database, step), tracker.fingerprints)
            return self.find_change(database, step, record) is None


def _list_changed_periods(database: Database, step: Step) -> set[Period]:
    summary = Call(step.command, database, step.arguments).invoke_function(dry_run=True)
    if summary.failed:
        raise CorpusError(f"documents that cannot be stored: {len(summary.failed):,}")
    changes = summary.preview.query("action != 'keep'")
    names = changes.query("action != 'add'")["name"].unique().tolist()
    with summary.corpus.read() as selection:
        query = sa.select(document_records.c.year).filter_by(corpus_id=selection.corpus.id)
        query = query.where(build_in_clause(document_records.c.name, names))
        old_years = selection.connection.scalars(query).all()
    if len(old_years) < len(names):  # stored under another name
        return {ALL_YEARS}
    years = {*old_years, *(int(date[:4]) for date in changes["date"])}
    return {Period(year, year) for year in years}


def _changes_stems(database: Database, step: Step) -> bool:
    """A new model counts as a change: only training could tell whether it is the same."""
    from corpusdb.stemming.restemming import resolve_stemming

    corpus = database.corpus(step.corpus)
    request = build_stem_command(step.arguments).build_request(corpus.language)
    with corpus.read() as selection:
        return resolve_stemming(selection, request).digest != selection.corpus.stem_digest
