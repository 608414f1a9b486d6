"""Background jobs: each runs in a thread while its page polls for the result."""

import time
from collections.abc import Callable, Hashable
from concurrent import futures
from dataclasses import dataclass, field
from threading import Lock, Semaphore, Thread
from typing import Any, Literal

from cachetools import LRUCache

from corpusdb.analysis.runs import NotStoredError
from corpusdb.commands.option_names import format_for_terminal, use_option_style
from corpusdb.errors import CorpusError
from corpusdb.progress import record_notices

_MAX_JOB_COUNT = 256
# An open page polls more often than this, even from a background tab.
_POLL_TIMEOUT_SECONDS = 90
_COLLECTION_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class JobResult:
    state: Literal["ready", "pending", "failed", "not stored"]
    value: Any = None
    messages: tuple[str, ...] = ()


@dataclass
class Job:
    version: Hashable
    future: futures.Future[JobResult] = field(default_factory=futures.Future)
    polled_at: float = field(default_factory=time.monotonic)
    finished_at: float = 0
    collected: bool = False

    def wait_for_result(self, deadline: float) -> JobResult:
        if not futures.wait([self.future], max(0, deadline - time.monotonic())).done:
            return JobResult("pending")
        self.collected = True
        return self.future.result()

    def is_reusable(self, version: Hashable) -> bool:
        """An outdated result is delivered once, or no page would complete during an ingest."""
        if not self.future.done():
            return True
        if not self.collected and time.monotonic() - self.finished_at < _COLLECTION_TIMEOUT_SECONDS:
            return True
        is_ready = not self.future.exception() and self.future.result().state == "ready"
        return is_ready and version == self.version


class JobRunner:
    """Runs and caches jobs. Expensive ones run one at a time, and never block the others."""

    def __init__(self) -> None:
        self._jobs: LRUCache[Hashable, Job] = LRUCache(_MAX_JOB_COUNT)
        self._lock = Lock()
        self._semaphores = {False: Semaphore(4), True: Semaphore(1)}

    def submit_job(
        self, key: Hashable, version: Hashable, task: Callable[[], object], expensive: bool = False
    ) -> Job:
        """Start `task`, or reuse the job for `key`. `version` identifies the data that it reads."""
        with self._lock:
            job = self._jobs.get(key)
            if job is None or not job.is_reusable(version):
                job = self._jobs[key] = Job(version)
                # Unlike a pool's threads, a daemon lets Ctrl-C end the server in mid-analysis.
                semaphore = self._semaphores[expensive]
                Thread(target=_run_job, args=(job, task, semaphore), daemon=True).start()
            job.polled_at = time.monotonic()
        return job


def _run_job(job: Job, task: Callable[[], object], semaphore: Semaphore) -> None:
    with semaphore:
        try:
            is_polled = time.monotonic() - job.polled_at < _POLL_TIMEOUT_SECONDS
            result = _run_task(task) if is_polled else JobResult("pending")
        except Exception as error:  # raised again in the request that collects it
            job.finished_at = time.monotonic()
            job.future.set_exception(error)
        else:
            job.finished_at = time.monotonic()
            job.future.set_result(result)


def _run_task(task: Callable[[], object]) -> JobResult:
    with use_option_style(format_for_terminal), record_notices() as notices:
        try:
            return JobResult("ready", task(), tuple(dict.fromkeys(notices)))
        except NotStoredError as error:
            return JobResult("not stored", error.args)
        except CorpusError as error:
            return JobResult("failed", messages=(str(error),))
