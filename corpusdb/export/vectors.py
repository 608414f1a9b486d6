"""Writing one run's vectors in word2vec's text or binary format."""

from pathlib import Path

import numpy as np
import sqlalchemy as sa

from corpusdb.errors import CorpusError
from corpusdb.runs.listing import StoredRun, load_runs
from corpusdb.store.tables import complete_metadata
from corpusdb.store.vector_checksums import verify_vectors

WORD2VEC_SUFFIXES = ".txt", ".vec", ".w2v", ".bin"
_BATCH_ROWS = 5_000
_MAX_LISTED_RUNS = 30


def write_word2vec(
    connection: sa.Connection, path: Path, corpus: str | None, run_id: int | None, *, binary: bool
) -> int:
    """Write the vectors to `path`, most frequent term first, and return their count."""
    run = _select_run(connection, corpus, run_id)
    run.warn_if_stale()
    verify_vectors(connection, run.id)
    size, width = run.read_table("embedding_models").loc[0, ["terms", "dimensions"]]
    template = b" ".join([b"%.9g"] * width)
    embeddings = complete_metadata().tables["embeddings"]
    query = sa.select(*embeddings.c["term", "vector"]).filter_by(run_id=run.id)
    query = query.order_by(embeddings.c.row_index).execution_options(yield_per=_BATCH_ROWS)
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (size, width))
        for term, vector in connection.execute(query):
            values = vector if binary else template % tuple(np.frombuffer(vector, "<f4").tolist())
            # An imported lemma may contain a space, which is this format's separator.
            file.write(b"%s %s\n" % ("_".join(term.split()).encode(), values))
    return int(size)


def _select_run(connection: sa.Connection, corpus: str | None, run_id: int | None) -> StoredRun:
    if run_id is not None:
        return load_runs(connection, [run_id], corpus, "embed")[0]
    runs = load_runs(connection, (), corpus)
    fresh = [run for run in runs if run.analysis == "embed" and not run.stale]
    if not fresh:
        raise CorpusError("No fresh vectors are stored: train them with `corpusdb embed`.")
    if len(fresh) > 1:
        choices = [
            f"{run.id} ({run.corpus}, {run.parameters['period'] or 'all years'}, "
            f"{run.parameters['model']})"
            for run in fresh[:_MAX_LISTED_RUNS]
        ]
        raise CorpusError(
            f"A file holds one of the {len(fresh)} stored models. Choose it with --run, "
            f"for example {', '.join(choices)}."
        )
    return fresh[0]
