"""The rows of a directory of JSON Lines files."""

import gzip
import json
from pathlib import Path


def read_rows(directory):
    for path in sorted(Path(directory).glob("*.jsonl*")):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            yield from map(json.loads, lines)
