"""One whole study at the size of the synonyms paper's corpus, from the command line.

    python -m benchmarks.scale [TOKENS:DOCUMENTS]

It needs about 30 GB in the temporary directory, and deletes them afterwards.
"""

import shlex
import sys
import tempfile
from pathlib import Path

import corpusdb
from benchmarks.corpora import generate_in_subprocess, prepare_source
from benchmarks.features import time_statements
from benchmarks.harness import print_table, run_program

STUDY = [
    "embed",
    "synonyms belge --base 2010s --target 1920s",
    "synonyms belge --base 2010s --target 1920s --method op",
    "trends",
    "richness",
    "kwic belge",
    "freq belge",
    "freq 'insan hakları'",
    """freq --cql '[pos="ADJ"]+ [stem="vesika"]'""",
]


def iter_steps(name, temp_directory):
    file = temp_directory / "c.db"

    def time_step(label, *arguments):
        usage = run_program("corpusdb", *arguments, "--db", file)
        return label, usage.seconds, usage.peak_megabytes

    directory, language = prepare_source(name, temp_directory)
    yield time_step("`ingest`", "ingest", directory, "--corpus=c", "--language", language)
    with corpusdb.connect(file) as db:
        documents, tokens = db.info()[["document_count", "token_count"]].sum()
        words = db.sql("SELECT count(*) FROM words").iloc[0, 0]
        statements = time_statements(db)
    yield f"({documents:,} documents, {tokens:,} tokens, {words:,} words)", None, None
    yield f"({file.stat().st_size / 1e9:.1f} GB on disk)", None, None
    yield time_step(
        "`ingest`, one more document",
        "ingest",
        generate_in_subprocess(temp_directory / "one", 19_000, 1, 1975),
    )
    yield time_step("`info`, nearly all start-up", "info")
    yield from ((label, seconds, None) for label, seconds in statements.items())
    for command in STUDY:
        yield time_step(f"`{command}`", *shlex.split(command))


def main():
    name = sys.argv[1] if len(sys.argv) > 1 else "8.65e8:45000"
    with tempfile.TemporaryDirectory() as temp_directory:
        print_table(["step", "seconds", "peak MB"], iter_steps(name, Path(temp_directory)))


if __name__ == "__main__":
    main()
