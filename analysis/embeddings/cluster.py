"""Parallel training of periods on a Dask cluster, whose workers connect to the database."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import corpusdb
from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.embeddings.vectors import run_embedding
from corpusdb.errors import CorpusError, UsageError
from corpusdb.periods import Period
from corpusdb.progress import track_progress
from corpusdb.query.filters import where_options
from corpusdb.query.selection import Selection
from corpusdb.store.location import strip_credentials
from corpusdb.workers import Workers


def train_on_cluster(parts: Sequence[Selection], config: EmbeddingConfig, scheduler: str) -> None:
    """Store an `embed` run for each of `parts`, the periods of one corpus, using `scheduler`."""
    first = parts[0]
    if first.store.read_only:
        raise UsageError(f"A cluster stores its results, and {first.store.name} is read-only.")
    location, where = strip_credentials(first.store.url), where_options(first.conditions)
    train = partial(_train_period, location, first.corpus.name, where, config)
    results = Workers(scheduler).map_tasks(train, [part.period for part in parts])
    list(track_progress(results, "Training on the cluster", len(parts)))


def _train_period(
    location: str, corpus: str, where: list[str], config: EmbeddingConfig, period: Period
) -> None:
    try:
        database = corpusdb.connect(location, create=False)
    except CorpusError as error:
        raise CorpusError(
            "Each worker must reach the database, with any password in its own PGPASSWORD or "
            f".pgpass. A worker reported: {error}"
        ) from None
    # If a period fails, the caller finds no run, retries locally and reports the error.
    with database, suppress(CorpusError), database.corpus(corpus).read(period, where) as selection:
        run_embedding(selection, config)
