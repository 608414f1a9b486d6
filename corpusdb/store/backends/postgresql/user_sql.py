"""Implements `UserSql` for PostgreSQL, with read-only transactions."""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

import psycopg
import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.store.backends import Cursor

_UTILITY_STATEMENT = re.compile(r"\s*(explain|show)\b", re.IGNORECASE)
# Literals, quoted names, comments and casts match first, so that their colons are skipped.
_PARAMETER = re.compile(
    r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|(\$\w*\$).*?\1|::|(?<![\w\]]):(?P<name>[^\W\d]\w*)""",
    re.DOTALL,
)
# A query can assume any role that its account is a member of, so all of those are checked.
_IS_PRIVILEGED = r"""
SELECT current_database(), current_schema(), EXISTS (
    SELECT FROM pg_roles
    WHERE pg_has_role(session_user, oid, 'MEMBER') AND (
        rolsuper OR rolname LIKE 'pg\_%' AND rolname <> 'pg_database_owner'
    )
)"""
# Every function with side effects is marked volatile, and the parse tree names those called.
_UNSAFE_FUNCTIONS = r"""
SELECT DISTINCT proname::text
FROM pg_rewrite, regexp_matches(ev_action::text, ':\w*(?:funcid|fnoid) (\d+)', 'g') AS called
JOIN pg_proc ON pg_proc.oid = called[1]::oid
WHERE ev_class = 'pg_temp.console'::regclass AND (provolatile = 'v' OR prosecdef)
    AND pg_proc.oid <> 'pg_catalog.random()'::regprocedure
ORDER BY 1"""


def format_error(error: Exception) -> str:
    """Omit the server's excerpt of the statement, which shows the SQL around the user's query."""
    parts = []
    if isinstance(error, psycopg.Error):
        parts = [error.diag.message_primary, error.diag.message_hint]
    return ". ".join(filter(None, parts)) or str(error).strip()


@contextmanager
def open_cursor(
    engine: sa.Engine, query: str, params: Mapping[str, object], streaming: bool
) -> Iterator[Cursor]:
    values: list[object] = []

    def bind_parameter(match: re.Match[str]) -> str:
        if match["name"] is None:
            return match[0]
        if match["name"] not in params:
            raise CorpusError(
                f"The query needs a value for :{match['name']}: pass it with --param."
            )
        values.append(params[match["name"]])
        return f"${len(values)}"

    numbered_query = _PARAMETER.sub(bind_parameter, query)
    with _open_session(engine) as session:
        session.execute("SET TRANSACTION READ ONLY; SET LOCAL jit = off; SELECT 1")
        if not _UTILITY_STATEMENT.match(query):
            with _declare_cursor(session, numbered_query, values) as cursor:
                if streaming:
                    yield cursor
                    return
        # Without a server-side cursor, the query can run in parallel. Requesting binary results
        # makes the server reject a second statement.
        yield psycopg.RawCursor(session).execute(numbered_query, values, binary=True)


@contextmanager
def open_sandboxed_cursor(
    engine: sa.Engine, query: str, deadline: float
) -> Iterator[tuple[Cursor, Callable[[], None]]]:
    with _open_session(engine) as session:

        def set_timeout() -> None:
            milliseconds = max(0, int(1000 * (deadline - time.monotonic()))) + 1
            session.execute(f"SET LOCAL statement_timeout = {milliseconds}")

        _require_unprivileged_account(engine, session)
        session.rollback()
        # Defining a view parses the query without running it. The view is rolled back.
        session.execute("SET TRANSACTION READ WRITE")
        set_timeout()
        query = query.rstrip("; \t\r\n")
        session.execute(f"CREATE TEMP VIEW console AS SELECT FROM (\n{query}\n) q", binary=True)
        if names := [name for (name,) in session.execute(_UNSAFE_FUNCTIONS)]:
            raise CorpusError(f"Only reading is allowed here, so not {', '.join(names)}().")
        session.rollback()
        session.execute("SET TRANSACTION READ ONLY; SET LOCAL jit = off")
        set_timeout()
        with _declare_cursor(session, query, []) as cursor:
            yield cursor, set_timeout


def require_sandbox(engine: sa.Engine) -> None:
    with _open_session(engine) as session:
        _require_unprivileged_account(engine, session)


def _require_unprivileged_account(engine: sa.Engine, session: Any) -> None:
    database, schema, is_privileged = session.execute(_IS_PRIVILEGED).fetchone()
    if is_privileged:
        quote = engine.dialect.identifier_preparer.quote
        raise CorpusError(
            "The console is off, because this PostgreSQL account can read more of the server "
            f"than this database. In {database}, create an unprivileged account:\n\n"
            "CREATE ROLE corpusdb_reader LOGIN PASSWORD 'choose one';\n"
            f"GRANT SELECT ON ALL TABLES IN SCHEMA {quote(schema)} TO corpusdb_reader;\n\n"
            "Then start `corpusdb serve` with corpusdb_reader in its --db address."
        )


@contextmanager
def _open_session(engine: sa.Engine) -> Iterator[Any]:
    with closing(engine.raw_connection()) as pooled:
        try:
            yield pooled.driver_connection
        finally:
            pooled.invalidate()  # discards the statement's settings and locks


@contextmanager
def _declare_cursor(session: Any, query: str, values: Sequence[object]) -> Iterator[Cursor]:
    """DECLARE accepts only queries, so it rejects COPY, which can write files even read-only."""
    with psycopg.RawServerCursor(session, "user_query") as cursor:
        yield cursor.execute(query, values, binary=True)
