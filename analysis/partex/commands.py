"""The declaration of `partex`."""

from typing import TYPE_CHECKING, Annotated, Literal

from corpusdb.commands.annotations import (
    SELECTS_RESULT,
    StemAttribute,
    Where,
    Years,
    omit_at_default,
)
from corpusdb.commands.declaration import CommandResult, declare_command
from corpusdb.commands.parameters import Option
from corpusdb.corpus import Corpus
from corpusdb.errors import UsageError
from corpusdb.periods import Period

if TYPE_CHECKING:
    import pandas as pd

type TableName = Literal[
    "tests", "texts", "blocks", "discriminants", "steps", "odds-ratios", "anova", "regressions"
]


def _parse_periods(old: Years | None, new: Years | None) -> tuple[Period, Period] | None:
    if old is None and new is None:
        return None
    if old is None or new is None:
        raise UsageError("Give both --old and --new, or neither.")
    earlier, later = Period.from_value(old), Period.from_value(new)
    if earlier.last >= later.first:
        raise UsageError(f"The old period, {earlier}, must end before the new, {later}, begins.")
    return earlier, later


@declare_command(
    check=lambda arguments: _parse_periods(arguments["old"], arguments["new"]),
    present=lambda _, table: CommandResult(table, "\n".join(["", *table.attrs["summary"]])),
    plot=True,
)
def partex(
    corpus: Corpus,
    *,
    old: Years | None = None,
    new: Years | None = None,
    block_size: Annotated[int, Option(minimum=2, metavar="TOKENS")] = 1000,
    preset: Literal["paper"] | None = None,
    stem_attribute: Annotated[StemAttribute, omit_at_default("stem_attribute", "root")] = "root",
    show: Annotated[TableName, SELECTS_RESULT] = "tests",
    where: Where = None,
) -> pd.DataFrame:
    """Measure change between old and new versions of the same works (PARTEX-M).

    Documents need the metadata key work, and may have author. The earlier of a work's two dates
    is its old version.

    Args:
        corpus: The corpus to analyse.
        old: The years of the old versions, if a work has more than two dates.
        new: The years of the new versions.
        block_size: The number of tokens in a block.
        preset: Stem with the paper's bigram model, for this run only.
        stem_attribute: The attribute that the stem markers measure. The paper's stems are roots.
        show: The table to return; one run stores all of them.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.

    Returns:
        That table. `attrs["summary"]` has the findings in sentences, and `attrs["unanswered"]` the
        works that could not be compared.

    Example:
        corpusdb partex --plot partex.png
        corpusdb partex --preset paper --show texts
    """
    from corpusdb.analysis.partex import tables
    from corpusdb.analysis.partex.study import compute_partex, get_version
    from corpusdb.analysis.runs import run_analysis

    periods = _parse_periods(old, new)
    with corpus.read(None, where) as selection:
        run = run_analysis(
            "partex",
            version=get_version(selection, bool(preset), stem_attribute),
            # The paper's stemmer is trained on the whole corpus, regardless of `where`.
            reads=[selection, *[selection.select_corpus(corpus.name)] * bool(preset)],
            stems=not preset,
            compute=lambda: compute_partex(
                selection, periods, block_size, bool(preset), stem_attribute
            ),
        )
    table = run.table(getattr(tables, f"PARTEX_{show.replace('-', '_').upper()}"))
    table.attrs["summary"] = run.table(tables.PARTEX_SUMMARY)["sentence"].tolist()
    table.attrs["unanswered"] = run.table(tables.PARTEX_LEFT_OUT)["work"].tolist()
    return table
