"""Tables that a figure needs beyond the one that its command returned."""

from typing import Any

from corpusdb.commands.declaration import Call
from corpusdb.progress import record_notices


def compute_variant(call: Call, **changes: object) -> Any:
    """Repeat `call` with the arguments in `changes`, without repeating its notices."""
    with record_notices():
        return call.invoke_function(**changes)
