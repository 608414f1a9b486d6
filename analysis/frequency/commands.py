"""The declarations of `keywords`, `trends`, `correlate` and `divergence`."""

from typing import TYPE_CHECKING, Annotated, Literal

from corpusdb.commands.annotations import (
    MAX_SHUFFLE_COUNT,
    SELECTS_RESULT,
    Count,
    CountUnit,
    NgramSize,
    PositiveCount,
    Step,
    Strategy,
    Unit,
    Where,
    Years,
    omit_at_default,
)
from corpusdb.commands.declaration import Call, CommandResult, declare_command
from corpusdb.commands.parameters import Arguments, Option
from corpusdb.corpus import Corpus
from corpusdb.errors import UsageError
from corpusdb.periods import parse_step_years

if TYPE_CHECKING:
    import pandas as pd

_CORPUS_NAME = Option(parse=lambda corpus: getattr(corpus, "name", corpus), metavar="CORPUS")
_FOR_ONE_TERM = Option(in_fingerprint=lambda arguments: arguments["b"] is None)
_FOR_MATRIX = Option(in_fingerprint=lambda arguments: arguments["base"] is None)
_FOR_TWO_PERIODS = Option(in_fingerprint=lambda arguments: arguments["base"] is not None)


def _parse_fdr(fdr: object) -> object:
    if not (isinstance(fdr, int | float) and 0 < fdr <= 1):
        raise UsageError(f"--fdr must be a false discovery rate, such as 0.05, not {fdr!r}.")
    return fdr


def _check_ngram(arguments: Arguments) -> None:
    if arguments["ngram"] > 1:
        from corpusdb.query.ngrams import check_ngram_unit

        check_ngram_unit(arguments["unit"], arguments["ngram"])


@declare_command(check=_check_ngram, plot=True)
def keywords(
    corpus: Corpus,
    *,
    base: Years | None = None,
    target: Years | None = None,
    unit: CountUnit = "word",
    ngram: Annotated[NgramSize, omit_at_default("ngram", 1)] = 1,
    where: Where = None,
    base_where: Where = None,
    target_where: Where = None,
    base_corpus: Annotated[str | Corpus | None, _CORPUS_NAME] = None,
    direction: Literal["both", "rises", "falls"] = "both",
    min_count: PositiveCount = 1,
    min_documents: PositiveCount = 1,
    fdr: Annotated[float | None, Option(parse=_parse_fdr)] = None,
    limit: Count = 50,
) -> pd.DataFrame:
    """Rank the terms whose rates differ between two periods, slices or corpora.

    A side that is not specified is the rest of the corpus.

    Args:
        corpus: The corpus to analyse.
        base: The reference period: 1930s, 1950 or 1920-1959.
        target: The period under study.
        unit: Count words, stems, roots, parts of speech or suffixes.
        ngram: The number of adjacent words in a term, from 1 to 5.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        base_where: Like `where`, for the base alone.
        target_where: Like `where`, for the target alone.
        base_corpus: Take the base from this other corpus of the database.
        direction: Keep terms that are more frequent in the target, less frequent, or both.
        min_count: Omit terms with fewer occurrences.
        min_documents: Omit terms that occur in fewer documents.
        fdr: Keep the false discovery rate under this value, such as 0.05.
        limit: The number of rows; 0 means all.

    Returns:
        A row per term by log-likelihood. `log_ratio` is positive if the target's rate is higher.

    Example:
        corpusdb keywords --base 1950s --target 2010s
        corpusdb keywords --target-where country=TUR --min-documents 5
    """
    from corpusdb.analysis.frequency.keyness import compute_keywords
    from corpusdb.analysis.frequency.tables import KEYWORDS
    from corpusdb.analysis.runs import run_analysis

    if isinstance(base_corpus, Corpus):
        if base_corpus.store.url != corpus.store.url:
            raise UsageError(f"The corpus {base_corpus.name} is in another database.")
        base_corpus = base_corpus.name
    with corpus.read(None, where) as scope:
        reference = (
            scope if base_corpus is None else scope.select_corpus(base_corpus).add_conditions(where)
        )
        sides = (
            reference.with_period(base).add_conditions(base_where),
            scope.with_period(target).add_conditions(target_where),
        )
        if sides[0] == sides[1]:
            raise UsageError(
                "Give two different slices to compare: --base and --target periods, "
                "--base-where and --target-where, or --base-corpus."
            )
        filters = direction, min_count, min_documents, fdr, limit
        run = run_analysis(
            "keywords",
            version=2,
            reads=sides[::-1],
            stems=unit != "word",
            compute=lambda: compute_keywords(sides[0], sides[1], scope, unit, ngram, *filters),
        )
    return run.table(KEYWORDS)


@declare_command(check=_check_ngram, plot=True)
def trends(
    corpus: Corpus,
    *,
    unit: CountUnit = "word",
    ngram: Annotated[NgramSize, omit_at_default("ngram", 1)] = 1,
    by: Step = "decade",
    period: Years | None = None,
    where: Where = None,
    change: Literal["all", "rises", "falls", "appears", "vanishes"] = "all",
    min_count: PositiveCount = 5,
    min_documents: PositiveCount = 3,
    min_tokens: PositiveCount | None = None,
    series: Annotated[bool, SELECTS_RESULT] = False,
    limit: Count = 50,
) -> pd.DataFrame:
    """Rank the terms that rise, fall, appear and vanish over time.

    Args:
        corpus: The corpus to analyse.
        unit: Count words, stems, roots, parts of speech or suffixes.
        ngram: The number of adjacent words in a term, from 1 to 5.
        by: The length of a period: decade, year or a number of years.
        period: Only these years: 1930s, 1950 or 1920-1959.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        change: The kind of trend to list.
        min_count: Omit terms with fewer occurrences.
        min_documents: Omit terms that occur in fewer documents.
        min_tokens: Omit periods with fewer tokens; by default 5% of the median period's.
        series: Return the rates per period of the first hundred terms instead.
        limit: The number of rows; 0 means all.

    Returns:
        A row per term with its rank correlation with time and its Theil-Sen slope, by q-value.

    Example:
        corpusdb trends --unit stem --change vanishes
    """
    from corpusdb.analysis.frequency.tables import TREND_SERIES, TRENDS
    from corpusdb.analysis.frequency.trend import compute_trends
    from corpusdb.analysis.runs import run_analysis

    settings = parse_step_years(by), change, min_count, min_documents, min_tokens, limit
    with corpus.read(period, where) as selection:
        run = run_analysis(
            "trends",
            version=2,
            reads=[selection],
            stems=unit != "word",
            compute=lambda: compute_trends(selection, unit, ngram, *settings),
        )
    return run.table(TREND_SERIES if series else TRENDS)


@declare_command(plot=True)
def correlate(
    corpus: Corpus,
    a: str,
    b: str | None = None,
    *,
    unit: CountUnit = "word",
    by: Step = "decade",
    period: Years | None = None,
    where: Where = None,
    regex: bool = False,
    cql: Annotated[bool, omit_at_default("cql", False)] = False,
    strategy: Annotated[Strategy, omit_at_default("strategy", "shortest")] = "shortest",
    min_count: Annotated[PositiveCount, _FOR_ONE_TERM] = 5,
    min_documents: Annotated[PositiveCount, _FOR_ONE_TERM] = 3,
    series: Annotated[bool, SELECTS_RESULT] = False,
    limit: Annotated[Count, _FOR_ONE_TERM] = 10,
) -> pd.DataFrame:
    """Compute the Spearman correlation of terms' frequencies over time.

    Args:
        corpus: The corpus to analyse.
        a: A word, phrase or pattern.
        b: The term to correlate it with; if omitted, the whole vocabulary is searched.
        unit: Count words, stems, roots, parts of speech or suffixes.
        by: The length of a period: decade, year or a number of years.
        period: Only these years: 1930s, 1950 or 1920-1959.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        regex: Read each word of a term as an RE2 expression.
        cql: Read the terms as queries in the Corpus Query Language.
        strategy: Count the shortest or the longest match from each start.
        min_count: Omit terms with fewer occurrences.
        min_documents: Omit terms that occur in fewer documents.
        series: Return the correlated rates per period instead.
        limit: Without `b`, the number of most similar terms, and of most opposite ones.

    Returns:
        A row per pair of terms, with rho and its p-value.

    Example:
        corpusdb correlate belge vesika --unit stem
        corpusdb correlate vesika
    """
    from corpusdb.analysis.frequency.correlation import compute_correlations
    from corpusdb.analysis.frequency.tables import CORRELATION_SERIES, CORRELATIONS
    from corpusdb.analysis.runs import run_analysis
    from corpusdb.query.terms import QueryOptions, Term

    queries = [a] if b is None else [a, b]
    settings = parse_step_years(by), min_count, min_documents, limit
    with corpus.read(period, where) as selection:
        options = QueryOptions(unit, regex, cql, strategy)
        terms = [Term.from_query(selection, query, options) for query in queries]
        run = run_analysis(
            "correlate",
            version=2,
            reads=[selection],
            stems=unit != "word" or any(term.reads_stems for term in terms),
            words=() if cql else queries,
            compute=lambda: compute_correlations(selection, terms, *settings),
        )
    return run.table(CORRELATION_SERIES if series else CORRELATIONS)


def _check_divergence(arguments: Arguments) -> None:
    has_base = arguments["base"] is not None
    if has_base != (arguments["target"] is not None) or (
        has_base and arguments["period"] is not None
    ):
        raise UsageError(
            "Give both --base and --target, or neither for the matrix, which --period may narrow."
        )


def _present_divergence(call: Call, table: pd.DataFrame) -> CommandResult:
    if "term" not in table:
        return CommandResult(table)
    message = "Divergence: {divergence:.4f} bits."
    if call.arguments["shuffles"]:
        message += (
            " Shuffled {shuffled} give {baseline:.4f}; the excess, {excess:.4f}, "
            + ("is" if table.attrs["p_value"] < 0.05 else "is not shown to be")
            + " beyond chance (p = {p_value:.2g})."
        )
    return CommandResult(table, message.format(**table.attrs))


@declare_command(check=_check_divergence, present=_present_divergence, plot=True)
def divergence(
    corpus: Corpus,
    *,
    base: Annotated[Years | None, _FOR_TWO_PERIODS] = None,
    target: Annotated[Years | None, _FOR_TWO_PERIODS] = None,
    unit: Unit = "word",
    by: Annotated[Step, _FOR_MATRIX] = "decade",
    period: Annotated[Years | None, _FOR_MATRIX] = None,
    where: Where = None,
    shuffles: Annotated[Count, Option(maximum=MAX_SHUFFLE_COUNT)] = 20,
    seed: Count = 0,
    limit: Annotated[Count, _FOR_TWO_PERIODS] = 50,
) -> pd.DataFrame:
    """Compute the Jensen-Shannon divergence between periods.

    Without `base` and `target`, every period is compared with every other.

    Args:
        corpus: The corpus to analyse.
        base: The reference period: 1930s, 1950 or 1920-1959.
        target: The period under study.
        unit: Count words or stems.
        by: The length of a period: decade, year or a number of years.
        period: Only these years: 1930s, 1950 or 1920-1959.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        shuffles: The number of date permutations for the baseline; 0 for none.
        seed: The random seed of the permutations.
        limit: The number of rows; 0 means all.

    Returns:
        For two periods, a row per term with its contribution, and the totals in `attrs`.
        Otherwise a row per pair of periods, with the divergence and its baseline.

    Example:
        corpusdb divergence --base 1920-1959 --target 2000-2029
        corpusdb divergence --plot decades.png
    """
    from corpusdb.analysis.frequency.jensen_shannon import compare_all_periods, compare_two_periods
    from corpusdb.analysis.frequency.tables import DIVERGENCE, DIVERGENCE_MATRIX
    from corpusdb.analysis.runs import run_analysis

    with corpus.read(period, where) as selection:
        sides = selection.with_period(base), selection.with_period(target)
        run = run_analysis(
            "divergence",
            version=1,
            reads=[selection] if base is None else sides,
            stems=unit == "stem",
            compute=lambda: (
                compare_all_periods(selection, unit, parse_step_years(by), shuffles, seed)
                if base is None
                else compare_two_periods(sides, unit, shuffles, seed, limit)
            ),
        )
    totals = run.table(DIVERGENCE_MATRIX)
    if base is None:
        return totals
    table = run.table(DIVERGENCE)
    table.attrs.update(totals.to_dict("records")[0])
    return table
