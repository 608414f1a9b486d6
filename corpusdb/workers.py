"""Parallel execution on local cores or a Dask cluster."""

import logging
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from corpusdb.errors import CorpusError

type Submit = Callable[..., Future[Any]]

CPU_COUNT = os.process_cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """Runs pure functions on picklable items, on the Dask cluster at `scheduler` if given."""

    scheduler: str | None = None

    def map_tasks[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], *, processes: bool = False
    ) -> Iterator[Result]:
        """Yield `function(item)` for each of `items` in order, with a bounded number pending.

        Local work runs in threads, which suits array code; pure Python needs `processes=True`.
        """
        with self._open_executor(processes) as (submit, concurrency):
            pending: deque[Future[Result]] = deque()
            try:
                for item in items:
                    pending.append(submit(function, item))
                    if len(pending) > concurrency:
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            except BrokenExecutor as error:
                raise CorpusError(
                    "A worker process died, perhaps for lack of memory. Nothing unfinished was "
                    "stored; run it again to resume."
                ) from error
            finally:
                for future in pending:
                    future.cancel()

    @contextmanager
    def _open_executor(self, processes: bool) -> Iterator[tuple[Submit, int]]:
        with ExitStack() as stack:
            if self.scheduler:
                yield stack.enter_context(_connect_to_cluster(self.scheduler))
            elif processes and CPU_COUNT > 1:
                # Unlike multiprocessing, loky does not run the user's script again.
                from loky import get_reusable_executor

                # Workers ignore Ctrl-C, or each would print a traceback.
                args = signal.SIGINT, signal.SIG_IGN
                pool = get_reusable_executor(CPU_COUNT, initializer=signal.signal, initargs=args)
                yield pool.submit, CPU_COUNT
            else:
                yield stack.enter_context(ThreadPoolExecutor(CPU_COUNT)).submit, CPU_COUNT


@contextmanager
def _connect_to_cluster(address: str) -> Iterator[tuple[Submit, int]]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise CorpusError("--scheduler needs Dask: install corpusdb's `dask` extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CorpusError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
    try:
        # Suppress Dask's tracebacks: the CorpusError below reports the failure.
        with silence_logging_cmgr(logging.CRITICAL), client:
            thread_count = sum(client.nthreads().values())
            if not thread_count:
                logging.getLogger("corpusdb").warning(f"Waiting for workers to join {address}.")
            # Not get_executor(): its futures block forever if fetching a result fails.
            yield partial(client.submit, pure=False), max(1, thread_count)
    except (CancelledError, ClosedClientError, KilledWorker, OSError) as error:
        raise CorpusError(
            f"The Dask cluster at {address} lost its scheduler, or its workers crash repeatedly "
            f"({type(error).__name__}). Nothing unfinished was stored; run it again to resume."
        ) from error
