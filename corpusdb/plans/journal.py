"""A record of each finished step, in a hidden file beside the plan. It only saves time."""

from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from corpusdb.errors import CorpusError
from corpusdb.export.destinations import Destination
from corpusdb.plans.steps import Plan, Step
from corpusdb.store.digests import compute_digest


@dataclass
class StepRecord:
    state: dict[str, object]  # maps a reason to run again to the value that the reason names
    fingerprints: list[str] = field(default_factory=list)  # the runs stored or reused
    outputs: list[str] = field(default_factory=list)  # resolved paths
    id_ranges: list[list[int]] = field(default_factory=list)  # an ingest's documents, half-open
    retained_count: int = 0  # an ingest's documents that kept fields which their source lacks


class Journal:
    def __init__(self, plan: Plan) -> None:
        self._keys = {step.key for step in plan.steps}
        self._path = plan.path.with_name(f".{plan.path.name}.done")
        self.records: dict[str, StepRecord] = {}
        with suppress(OSError, ValueError, TypeError, LookupError):
            content = orjson.loads(self._path.read_bytes())
            if content["digest"] == compute_digest(content["steps"]).hex():
                self.records = {key: StepRecord(**row) for key, row in content["steps"].items()}

    def save_record(self, step: Step, record: StepRecord) -> None:
        self.records[step.key] = record
        rows = {key: vars(self.records[key]) for key in self._keys & self.records.keys()}
        with suppress(CorpusError, orjson.JSONEncodeError):
            content = orjson.dumps({"digest": compute_digest(rows).hex(), "steps": rows})
            Destination(self._path).write_bytes(content)
