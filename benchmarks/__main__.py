"""Every benchmark, one after another: `python -m benchmarks [NAME...]`.

Each prints its tables as Markdown. `scale`, the study of 850M tokens, runs only when named.
CONC_PYTHON and ZEMBEREK_PYTHON name the interpreters of environments that have those two peers,
and BASELINE_PYTHON that of an earlier corpusdb.
"""

import os
import platform
import subprocess
import sys

ARGUMENTS = {
    "ingest": ["1e6:500", "en-un", "tr-parliament", "1e8:5300", "4e7:2e6"],
    "queries": [],
    "cql": [],
    "features": [],
    "stemming": [],
    "lexical": [],
    "embeddings": [],
    "synonyms": [],
    "explorer": [],
    "scale": [],
}

if __name__ == "__main__":
    names = sys.argv[1:] or [name for name in ARGUMENTS if name != "scale"]
    if unknown := set(names) - set(ARGUMENTS):
        raise SystemExit(f"No benchmark {min(unknown)}: choose from {', '.join(ARGUMENTS)}.")
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}\n")
    for name in names:
        print(f"## {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *ARGUMENTS[name]], check=True)
