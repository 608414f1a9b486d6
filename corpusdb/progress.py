"""Progress bars and notices, both on stderr."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

from corpusdb.commands.option_names import translate_options

if TYPE_CHECKING:
    from rich.progress import Progress


# Without a handler, logging prints warnings to stderr, which suits scripts and notebooks.
logger = logging.getLogger("corpusdb")
_recorded_notices: ContextVar[list[str] | None] = ContextVar("notices", default=None)
_SECONDS_BETWEEN_LOG_LINES = 15


def emit_notice(message: str) -> None:
    """Log `message`, a remark about a result, or collect it inside `record_notices`."""
    if (recorded := _recorded_notices.get()) is not None:
        recorded.append(message)
    else:
        logger.warning(translate_options(message))


def log_status(message: str) -> None:
    """Log `message` about the current activity; unlike a notice, it is never recorded."""
    logger.warning(message)


@contextmanager
def record_notices() -> Iterator[list[str]]:
    """Yield a list that collects this context's notices instead of logging them."""
    recorded: list[str] = []
    token = _recorded_notices.set(recorded)
    try:
        yield recorded
    finally:
        _recorded_notices.reset(token)


@contextmanager
def show_progress(
    description: str, total: float | None = None
) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar to `total`; without a terminal, log periodically."""
    # Notebooks log too: rich's bars need widgets there, and leave blank outputs.
    if not sys.stderr.isatty():
        yield _create_progress_logger(description, total)
        return
    display = _get_progress_display()
    task = display.add_task(description, total=total)
    display.start()
    try:
        yield lambda amount: display.advance(task, amount)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()


def track_progress[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    """Yield `items`, advancing a progress bar labelled `description` after each."""
    with show_progress(description, total) as advance:
        for item in items:
            yield item
            advance(1)


@cache
def _get_progress_display() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    return Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True)


def _create_progress_logger(description: str, total: float | None) -> Callable[[float], None]:
    completed, logged_at = 0.0, time.monotonic()

    def advance_progress(amount: float) -> None:
        nonlocal completed, logged_at
        completed += amount
        if time.monotonic() - logged_at > _SECONDS_BETWEEN_LOG_LINES:
            logged_at = time.monotonic()
            summary = f"{completed / total:.0%}" if total else f"{completed:,.0f}"
            log_status(f"{description}: {summary}")

    return advance_progress
