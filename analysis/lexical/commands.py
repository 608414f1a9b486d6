"""The declarations of `richness` and `lengths`."""

from typing import TYPE_CHECKING, Annotated

from corpusdb.commands.annotations import (
    GroupKey,
    StemAttribute,
    TextStep,
    Where,
    Years,
    omit_at_default,
)
from corpusdb.commands.declaration import CommandResult, declare_command
from corpusdb.commands.parameters import Option, Parameter
from corpusdb.corpus import Corpus

if TYPE_CHECKING:
    import pandas as pd

type TokenCount = Annotated[int, Option(minimum=1, maximum=10**12, metavar="TOKENS")]
type _StemAttribute = Annotated[StemAttribute, omit_at_default("stem_attribute", "stem")]

_PLOT_MEASURE = Parameter(
    name="plot_measure",
    help="The measure that `plot` draws; at equal size, if it depends on size.",
    choices=("mattr", "mtld", "hdd", "yule_k", "ttr", "hapax_share", "heaps_beta", "zipf_exponent"),
    default="mattr",
)
_TERMINAL_COLUMNS = (
    *("group", "period", "document", "tokens", "word_ttr", "stem_ttr", "equal_size"),
    *("word_ttr_equal_size", "stem_ttr_equal_size", "mattr", "mtld", "stem_mattr", "stem_mtld"),
)


@declare_command(
    present=lambda _, table: CommandResult(table, brief_table=table.filter(_TERMINAL_COLUMNS)),
    plot=True,
    options=[_PLOT_MEASURE],
)
def richness(
    corpus: Corpus,
    *,
    by: TextStep = "decade",
    size: TokenCount | None = None,
    window: TokenCount = 100,
    period: Years | None = None,
    where: Where = None,
    group_by: GroupKey = None,
    stem_attribute: _StemAttribute = "stem",
) -> pd.DataFrame:
    """Measure vocabulary richness: type-token ratios, and size-independent measures.

    Args:
        corpus: The corpus to analyse.
        by: The text that a row stands for: a period of this length, or a document.
        size: The size for the `_equal_size` columns; by default the smallest text's, except tiny
            ones.
        window: The window of MATTR.
        period: Only these years: 1930s, 1950 or 1920-1959.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        group_by: Measure the texts of each value of this metadata key, all at one equal size.
        stem_attribute: The attribute that the stem columns measure: the stem, or its root.

    Returns:
        A row per text, with each measure for words and for stems.

    Example:
        corpusdb richness --by decade --plot richness.png
    """
    from corpusdb.analysis.lexical.analyses import measure_richness

    with corpus.read(period, where) as selection:
        return measure_richness(selection, by, size, window, group_by, stem_attribute)


@declare_command(plot=True)
def lengths(
    corpus: Corpus,
    *,
    by: TextStep = "decade",
    size: TokenCount | None = None,
    period: Years | None = None,
    where: Where = None,
    group_by: GroupKey = None,
    stem_attribute: _StemAttribute = "stem",
) -> pd.DataFrame:
    """Measure mean word, stem and suffix lengths, over tokens and over types.

    Args:
        corpus: The corpus to analyse.
        by: The text that a row stands for: a period of this length, or a document.
        size: The size for the `_equal_size` columns; by default the smallest text's, except tiny
            ones.
        period: Only these years: 1930s, 1950 or 1920-1959.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        group_by: Measure the texts of each value of this metadata key, all at one equal size.
        stem_attribute: The attribute that the stem columns measure: the stem, or its root.

    Returns:
        A row per text, with lengths in characters.

    Example:
        corpusdb lengths --by decade --plot lengths.png
    """
    from corpusdb.analysis.lexical.analyses import measure_lengths

    with corpus.read(period, where) as selection:
        return measure_lengths(selection, by, size, group_by, stem_attribute)
