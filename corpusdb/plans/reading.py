"""A plan's file as plain data."""

import math
import tomllib
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from corpusdb.errors import CorpusError, UsageError

MAX_PLAN_BYTES = 256 * 1024
# tomllib's work grows with the square of the number of parts in a dotted key.
MAX_DOTS_PER_LINE = 200


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise CorpusError(f"There is no plan at {path}: name a TOML file.")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_PLAN_BYTES + 1)
    except OSError as error:
        raise CorpusError(f"Cannot read the plan {path}: {error.strerror}.") from None
    if len(data) > MAX_PLAN_BYTES:
        raise UsageError(f"The file is over {MAX_PLAN_BYTES:,} bytes, too large for a plan.")
    if any(line.count(b".") > MAX_DOTS_PER_LINE for line in data.split(b"\n")):
        raise UsageError(f"A line has over {MAX_DOTS_PER_LINE} dots: split it.")
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16"], threshold=math.inf).best()
    if match is None:
        raise UsageError("The file is not Unicode text: save it as UTF-8.")
    try:
        return tomllib.loads(str(match))
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"The file is not valid TOML: {str(error)[-200:]}. Put text and periods in quotes "
            """("1930s"), and a path with backslashes in single quotes ('C:\\texts')."""
        ) from None
