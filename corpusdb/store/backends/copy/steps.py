"""Runs the steps that copy user objects, and reports every object that fails."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum, auto
from functools import partial
from importlib import import_module
from typing import NamedTuple

import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice, show_progress
from corpusdb.store.backends import UserObject
from corpusdb.store.backends.raw_sql import execute_sql, quote_name, use_savepoint


class UncopyableError(Exception):
    """One object cannot be copied; the message is the cause."""


class Phase(IntEnum):
    """The order in which steps are first tried."""

    CREATE = auto()
    LOAD = auto()
    CONSTRAIN = auto()
    # Runs after all retries of the earlier phases, so that no trigger fires on a copied row.
    FINISH = auto()


class Step(NamedTuple):
    """An SQL statement for the target, or a function, and the phase in which it runs."""

    phase: Phase
    action: str | Callable[[], None]


def copy_objects(
    reader: sa.Connection, writer: sa.Connection, objects: Sequence[UserObject]
) -> None:
    """Copy `objects` from `reader` to `writer`, or raise a CorpusError that lists the failures.

    The module `SOURCE_to_TARGET` plans each object's steps, which run in order. Failed steps are
    retried until none succeeds, which resolves dependencies between objects.
    """
    # Imported on demand, because the translating planners load sqlglot, which is slow.
    planner = import_module(f"{__package__}.{reader.dialect.name}_to_{writer.dialect.name}")
    failures: dict[UserObject, str] = {}
    queues: dict[UserObject, list[Step]] = {}
    expected_errors = (
        UncopyableError,
        reader.dialect.loaded_dbapi.Error,
        writer.dialect.loaded_dbapi.Error,
    )

    def try_action(item: UserObject, action: str | Callable[[], None]) -> bool:
        try:
            with use_savepoint(reader), use_savepoint(writer):
                execute_sql(writer, action) if isinstance(action, str) else action()
        except expected_errors as error:
            diagnostics = getattr(error, "diag", None)
            failures[item] = getattr(diagnostics, "message_primary", None) or str(error)
            return False
        failures.pop(item, None)
        return True

    def plan_object(item: UserObject) -> None:
        queues[item] = list(planner.plan_steps(reader, writer, item, objects))

    for item in objects:
        try_action(item, partial(plan_object, item))
    with show_progress("Copying user objects", sum(map(len, queues.values()))) as advance:
        for phase in Phase:
            has_progressed = True
            while has_progressed:
                has_progressed = False
                for item, queue in queues.items():
                    while queue and queue[0].phase <= phase and try_action(item, queue[0].action):
                        del queue[0]
                        has_progressed = True
                        advance(1)
    raise_for_failures(failures)


def raise_for_failures(failures: Mapping[UserObject, str]) -> None:
    """Raise a CorpusError that lists `failures`, a cause for each object, unless it is empty."""
    if failures:
        lines = (f"  {item}: {' '.join(cause.split())}\n" for item, cause in failures.items())
        raise CorpusError(
            f"Nothing was copied, because these objects cannot be copied:\n{''.join(lines)}"
            "Change them, or name each in --exclude to omit it."
        )


def report_generated_column(table: UserObject, name: str) -> None:
    emit_notice(f"In the copy of {table}, generated column {name!r} is an ordinary column.")


def report_omitted_clause(table: UserObject, keyword: str, expression: str) -> None:
    emit_notice(f"The copy of {table} omits {keyword} {expression}: it cannot be translated.")


def build_create_index(
    index: UserObject, is_unique: bool, keys: Iterable[str], condition: str | None
) -> str:
    return (
        f"CREATE {'UNIQUE ' * is_unique}INDEX {quote_name(index.name)} "
        f"ON {quote_name(index.table)} ({', '.join(keys)})"
    ) + (f" WHERE {condition}" if condition else "")
