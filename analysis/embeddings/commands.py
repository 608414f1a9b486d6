"""The declarations of `embed` and `neighbours`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal

from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.commands.annotations import (
    SELECTS_RESULT,
    Count,
    PositiveCount,
    Scheduler,
    Step,
    Unit,
    Where,
    Years,
)
from corpusdb.commands.declaration import declare_command
from corpusdb.commands.parameters import Option, as_list
from corpusdb.corpus import Corpus
from corpusdb.errors import CorpusError
from corpusdb.periods import parse_step_years
from corpusdb.progress import emit_notice, track_progress

if TYPE_CHECKING:
    import pandas as pd

type Model = Literal["svd", "cbow"]
type Preset = Annotated[Literal["paper"] | None, Option(omit_if_none=True)]
type MinCount = Annotated[PositiveCount | None, Option(omit_if_none=True)]
type Dimensions = Annotated[PositiveCount | None, Option(maximum=2_000, omit_if_none=True)]
type Window = Annotated[PositiveCount | None, Option(maximum=50, omit_if_none=True)]


@declare_command()
def embed(
    corpus: Corpus,
    *,
    period: Annotated[Years | Iterable[Years] | None, Option(one_run_per_value=True)] = None,
    by: Annotated[Step, SELECTS_RESULT] = "decade",
    model: Model = "svd",
    unit: Unit = "stem",
    where: Where = None,
    preset: Preset = None,
    min_count: MinCount = None,
    dimensions: Dimensions = None,
    window: Window = None,
    scheduler: Scheduler = None,
) -> pd.DataFrame:
    """Train word vectors per period; those of unchanged periods are reused.

    Args:
        corpus: The corpus to analyse.
        period: The periods to train, such as 1930s or 1920-1959; by default every period of `by`.
        by: The length of a period: decade, year or a number of years.
        model: The kind of vectors: PPMI with SVD, or CBOW.
        unit: Count words or stems.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        preset: Use the synonyms paper's settings, which suit 80M tokens a period.
        min_count: Omit terms with fewer occurrences; the default depends on the period's size.
        dimensions: The number of embedding dimensions; the default depends on the period's size.
        window: The number of context words on either side; by default 2.
        scheduler: Train on this Dask cluster, not on local cores.

    Returns:
        A row per period, with its settings and the `run_id` of its vectors.

    Example:
        corpusdb embed --period 1920-1959 --period 2000-2029 --model cbow
    """
    import pandas as pd

    from corpusdb.analysis.embeddings.cluster import train_on_cluster
    from corpusdb.analysis.embeddings.tables import EMBEDDING_MODELS
    from corpusdb.analysis.embeddings.vectors import run_embedding

    config = EmbeddingConfig(model, unit, preset, min_count, dimensions, window)
    periods, tables, failures = list(dict.fromkeys(as_list(period))), [], {}
    with corpus.read(None, where) as selection:
        selection.require_text()
        parts = list(map(selection.with_period, periods))
        parts = parts or [part for _, part in selection.split_by_period(parse_step_years(by))]
        if scheduler:
            train_on_cluster(parts, config, scheduler)
        for part in track_progress(parts, "Training vectors", len(parts)):
            try:
                run = run_embedding(part, config)
            except CorpusError as error:
                failures[str(part.period)] = str(error)
            else:
                tables.append(run.table(EMBEDDING_MODELS).assign(run_id=run.id))
    if not tables:
        raise CorpusError("\n".join(failures.values()))
    for message in failures.values():
        emit_notice(message)
    table = pd.concat(tables, ignore_index=True).dropna(axis="columns", how="all")
    table.attrs["unanswered"] = list(failures) if periods else []
    return table


@declare_command(plot=True)
def neighbours(
    corpus: Corpus,
    word: str,
    *,
    period: Years | None = None,
    model: Model = "svd",
    unit: Unit = "stem",
    where: Where = None,
    preset: Preset = None,
    min_count: MinCount = None,
    dimensions: Dimensions = None,
    window: Window = None,
    limit: Count = 10,
) -> pd.DataFrame:
    """List the terms whose vectors are nearest to a word's, within one period.

    Args:
        corpus: The corpus to analyse.
        word: The query word.
        period: Only these years: 1930s, 1950 or 1920-1959.
        model: The kind of vectors: PPMI with SVD, or CBOW.
        unit: Count words or stems.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        preset: Use the synonyms paper's settings, which suit 80M tokens a period.
        min_count: Omit terms with fewer occurrences; the default depends on the period's size.
        dimensions: The number of embedding dimensions; the default depends on the period's size.
        window: The number of context words on either side; by default 2.
        limit: The number of rows; 0 means all.

    Returns:
        A row per neighbour, by cosine.

    Example:
        corpusdb neighbours vesika --period 1920-1959
    """
    from corpusdb.analysis.embeddings.tables import NEIGHBOURS
    from corpusdb.analysis.embeddings.vectors import VERSION, compute_neighbours
    from corpusdb.analysis.runs import run_analysis

    config = EmbeddingConfig(model, unit, preset, min_count, dimensions, window)
    with corpus.read(period, where) as selection:
        run = run_analysis(
            "neighbours",
            version=VERSION,
            reads=[selection],
            stems=unit == "stem",
            words=[word],
            compute=lambda: compute_neighbours(selection, word, config, limit),
        )
    return run.table(NEIGHBOURS)
