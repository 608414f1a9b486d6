"""Runs a plan's steps in order, skipping those that are fresh."""

import io
import os
import sys
from contextlib import ExitStack, suppress

import pandas as pd

import corpusdb
from corpusdb.database import Database
from corpusdb.dispatch import execute_command
from corpusdb.errors import CorpusError, MissingDatabaseError
from corpusdb.plans.checking import PlanChecker
from corpusdb.plans.dry_run import Prediction
from corpusdb.plans.freshness import describe_effects, describe_inputs, find_change
from corpusdb.plans.journal import Journal, StepRecord
from corpusdb.plans.leftovers import History, iter_leftovers
from corpusdb.plans.steps import Plan, Step
from corpusdb.progress import emit_notice, log_status

_FAILURES = "failed", "would fail"


class PlanRunner:
    """Opens the plan's database on `stack`, as soon as it exists."""

    def __init__(self, plan: Plan, dry_run: bool, stack: ExitStack) -> None:
        self._plan, self._journal, self._stack = plan, Journal(plan), stack
        self._prediction = Prediction(plan) if dry_run else None
        self._history: History = []
        self._leftovers: list[str] = []
        self._database: Database | None = None

    def run_steps(self) -> pd.DataFrame:
        """Check all steps, then run them; returns a row per step."""
        records, languages = self._journal.records, {}
        if database := self._open_database():
            languages = {name: database.corpus(name).language for name in database.corpora()}
        outputs = {path for record in records.values() for path in record.outputs}
        checker = PlanChecker(self._plan, languages, outputs)
        for step in self._plan.steps:
            checker.check_step(step)
        rows, failed_step = [], None
        for step in self._plan.steps:
            if failed_step:
                rows.append((step.number, "not run", f"step {failed_step} failed", step.line))
                continue
            try:
                status, reason = self._process_step(step)
            except CorpusError as error:
                status, reason = "would fail" if self._prediction else "failed", str(error)
                if not self._prediction:
                    log_status(f"Step {step.number} failed: {error}")
            if status in ("fresh", "done") and step.key in records:
                self._history.append((step, records[step.key]))
            if status in _FAILURES and step.changes_corpus:
                failed_step = step.number  # analyses of half a corpus would be mistaken for results
            elif self._report_leftovers(step):
                reason = "; ".join(filter(None, [reason, "may differ on a new database"]))
            rows.append((step.number, status, reason, step.line))
        table = pd.DataFrame(rows, columns=["step", "status", "reason", "command"])
        table.attrs["unanswered"] = table["command"][table["status"].isin(_FAILURES)].tolist()
        table.attrs["leftovers"] = self._leftovers
        return table

    def _open_database(self) -> Database | None:
        if self._database is None:
            with suppress(MissingDatabaseError):
                database = corpusdb.connect(self._plan.db, create=False)
                self._database = self._stack.enter_context(database)
        return self._database

    def _process_step(self, step: Step) -> tuple[str, str | None]:
        """Run `step` unless it is fresh; returns its status and the reason."""
        database, prediction = self._database, self._prediction
        reason: str | None = "it is new"
        if not (step.is_analysis or step.changes_corpus or step.outputs):
            reason = "it keeps no result"
        elif database and (record := self._journal.records.get(step.key)):
            reason = find_change(database, step, record)
            if prediction and not reason:
                reason = prediction.find_change(database, step, record)
        if reason and prediction and prediction.predict_step(database, step):
            return "would run", reason
        if reason and not prediction and self._execute_step(step):
            return "done", reason
        return "fresh", None

    def _execute_step(self, step: Step) -> bool:
        """Run and record `step`; returns False if it only reused stored runs."""
        from corpusdb.analysis.runs import track_runs

        log_status(f"Step {step.number}: {step.line}")
        state = describe_inputs(self._database, step)
        corpus_existed = self._database and step.corpus in self._database.corpora()
        for path in step.outputs:
            path.parent.mkdir(parents=True, exist_ok=True)
        # Standard output is for the plan's own table; an analysis's table is stored.
        stream = io.StringIO() if step.is_analysis else sys.stderr
        arguments = step.arguments | {"db": self._plan.db}
        with track_runs() as tracker:
            value, succeeded = execute_command(step.command, arguments, stream)
        if not succeeded:
            raise CorpusError("partly failed: see its messages")
        if not (database := self._open_database()):
            return True
        record = StepRecord(state, tracker.fingerprints, list(map(os.path.realpath, step.outputs)))
        if step.name == "ingest":
            record.id_ranges = _list_ranges(value.document_ids)
            record.retained_count = value.retained
            # An ingest trains a statistical stemmer only when it creates the corpus.
            if corpus_existed and (method := self._plan.get_trained_stemmer(step.corpus)):
                database.corpus(step.corpus).stem(method)
        record.state |= describe_effects(database, step, record)
        self._journal.save_record(step, record)
        return tracker.has_computed or bool(step.outputs) or not step.is_analysis

    def _report_leftovers(self, step: Step) -> bool:
        """Emit the notices that first apply to `step`; returns whether there are any."""
        # Later steps may complete the corpus, and a dry run cannot know what skipped ones leave.
        is_incomplete = step.changes_corpus and step is not self._plan.steps[-1]
        if not self._database or is_incomplete or (self._prediction and self._prediction.reasons):
            return False
        with self._database.store.begin_read() as connection:
            leftovers = set(iter_leftovers(connection, self._history, step))
        messages = sorted(leftovers.difference(self._leftovers))
        for message in messages:
            emit_notice(f"Step {step.number} may give another result on a new database. {message}")
        self._leftovers += messages
        return bool(messages)


def _list_ranges(ids: set[int]) -> list[list[int]]:
    starts = sorted(start for start in ids if start - 1 not in ids)
    ends = sorted(last + 1 for last in ids if last + 1 not in ids)
    return [list(bounds) for bounds in zip(starts, ends, strict=True)]
