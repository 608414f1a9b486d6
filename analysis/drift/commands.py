"""The declaration of `drift`."""

from typing import TYPE_CHECKING, Annotated

from corpusdb.analysis.drift.settings import MIN_DOCUMENTS
from corpusdb.commands.annotations import (
    MAX_SHUFFLE_COUNT,
    SELECTS_RESULT,
    Count,
    PositiveCount,
    Step,
    Unit,
    Where,
    Years,
)
from corpusdb.commands.declaration import Call, CommandResult, declare_command
from corpusdb.commands.parameters import Option
from corpusdb.corpus import Corpus
from corpusdb.periods import parse_step_years

if TYPE_CHECKING:
    import pandas as pd

_FOR_RANKING = Option(in_fingerprint=lambda arguments: arguments["word"] is None)


def _present_drift(call: Call, table: pd.DataFrame) -> CommandResult:
    if call.arguments["word"] is not None:
        return CommandResult(table)
    brief_table = table[["term", "score", "change_point", "q_value"]].copy()
    for side in ("before", "after"):
        brief_table[side] = table[side].str.split(", ").str[:4].str.join(", ")
    return CommandResult(table, brief_table=brief_table)


@declare_command(present=_present_drift, plot=True)
def drift(
    corpus: Corpus,
    word: Annotated[str | None, Option(omit_if_none=True)] = None,
    *,
    by: Step = "decade",
    period: Years | None = None,
    unit: Unit = "stem",
    where: Where = None,
    min_documents: Annotated[int | None, Option(minimum=MIN_DOCUMENTS), _FOR_RANKING] = None,
    names: Annotated[bool, _FOR_RANKING] = False,
    shuffles: Annotated[PositiveCount, Option(maximum=MAX_SHUFFLE_COUNT)] = 199,
    seed: Count = 0,
    limit: Annotated[Count, SELECTS_RESULT] = 50,
) -> pd.DataFrame:
    """Rank terms by how much their contexts changed, or trace one word's change.

    Args:
        corpus: The corpus to analyse.
        word: The word to trace; if omitted, the vocabulary is ranked.
        by: The length of a period: decade, year or a number of years.
        period: Only these years: 1930s, 1950 or 1920-1959.
        unit: Count words or stems.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        min_documents: Rank only terms in this many documents; by default 20, or half of all.
        names: Also rank terms that are always capitalised.
        shuffles: The number of date permutations in the significance test.
        seed: The random seed of the permutations.
        limit: The number of rows; 0 means all.

    Returns:
        A row per term with its score and change point; for one word, a row per period.

    Example:
        corpusdb drift
        corpusdb drift climate --plot climate.png
    """
    from corpusdb.analysis.drift.study import VERSION, compute_drift
    from corpusdb.analysis.drift.tables import DRIFT, DRIFT_PATHS
    from corpusdb.analysis.runs import run_analysis

    settings = parse_step_years(by), unit, min_documents, names, shuffles, seed
    with corpus.read(period, where) as selection:
        run = run_analysis(
            "drift",
            version=VERSION,
            reads=[selection],
            stems=unit == "stem",
            words=[] if word is None else [word],
            compute=lambda: compute_drift(selection, word, *settings),
        )
    return run.table(DRIFT, limit) if word is None else run.table(DRIFT_PATHS)
