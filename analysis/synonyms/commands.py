"""The declarations of `synonyms`, `evaluate`, `glossary` and `gloss`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from corpusdb.analysis.embeddings.commands import Dimensions, MinCount, Model, Preset, Window
from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.synonyms import presenters
from corpusdb.commands.annotations import (
    SELECTS_RESULT,
    Count,
    InputFile,
    PositiveCount,
    Unit,
    Where,
    Years,
)
from corpusdb.commands.declaration import declare_command
from corpusdb.commands.frontend_options import TABLE_SUFFIXES, build_file_option
from corpusdb.commands.parameters import Arguments, Option, Parameter, as_list
from corpusdb.corpus import Corpus
from corpusdb.errors import UsageError
from corpusdb.periods import Period

if TYPE_CHECKING:
    import pandas as pd

type Method = Literal["profile", "op", "op+sc", "lt"]

_GLOSS_OPTIONS = (
    Parameter(
        name="format",
        help="Print the annotated text, or a row per glossed word.",
        choices=("text", "html", "table", "csv", "json"),
        default="text",
    ),
    build_file_option("output", (*presenters.TEXT_FORMATS, *TABLE_SUFFIXES)),
)
_FOR_FILE = Option(in_fingerprint=lambda arguments: arguments["file"] is not None)


def _parse_periods(base: Years, target: Years) -> tuple[Period, Period]:
    periods = Period.from_value(base), Period.from_value(target)
    if periods[0].overlaps_period(periods[1]):
        raise UsageError(
            f"The base {periods[0]} and the target {periods[1]} overlap: choose periods with no "
            "year in common, or use `neighbours` within one period."
        )
    return periods


def _check_periods(arguments: Arguments) -> None:
    pairs = [_parse_periods(arguments["base"], target) for target in as_list(arguments["target"])]
    if len({base < target for base, target in pairs}) > 1:
        raise UsageError("The targets must all be earlier than the base, or all later.")


def _check_synonyms(arguments: Arguments) -> None:
    if not arguments["words"] or not all(isinstance(word, str) for word in arguments["words"]):
        raise UsageError("Give one or more words, each as a string of its own.")
    has_vector_options = any(arguments[name] for name in ("preset", "dimensions", "window"))
    if arguments["method"] == "profile" and (has_vector_options or arguments["model"] != "svd"):
        raise UsageError(
            "The method profile uses no vectors, so --model, --preset, --dimensions and --window "
            "do not apply: leave them out, or choose --method op, op+sc or lt."
        )
    _check_periods(arguments)


def _check_evaluation(arguments: Arguments) -> None:
    if not all(as_list(arguments[name]) for name in ("target", "method", "model")):
        raise UsageError("Give at least one target, one method and one model.")
    _check_periods(arguments)


def _check_gloss(arguments: Arguments) -> None:
    if (arguments["file"] is None) == (arguments["text"] is None):
        raise UsageError("Give either a file or --text.")
    _check_periods(arguments)


def _sanitize_text(text: str) -> str:
    """Return `text` without NULs and lone surrogates, preserving character offsets."""
    return text.replace("\0", " ").encode(errors="replace").decode()


@declare_command(check=_check_synonyms, present=presenters.present_synonyms, plot=True)
def synonyms(
    corpus: Corpus,
    *words: str,
    base: Years,
    target: Years,
    method: Method = "profile",
    model: Model = "svd",
    unit: Unit = "stem",
    where: Where = None,
    preset: Preset = None,
    min_count: MinCount = None,
    dimensions: Dimensions = None,
    window: Window = None,
    limit: Count = 10,
) -> pd.DataFrame:
    """Find a word's counterparts in another period, earlier or later.

    Args:
        corpus: The corpus to analyse.
        *words: The query words.
        base: The period that the words are from: 1930s, 1950 or 1920-1959.
        target: The period in which to find counterparts.
        method: corpusdb's own method, profile, or one of the paper's.
        model: The kind of vectors: PPMI with SVD, or CBOW.
        unit: Count words or stems.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        preset: Use the synonyms paper's settings, which suit 80M tokens a period.
        min_count: Omit terms with fewer occurrences; the default depends on the period's size.
        dimensions: The number of embedding dimensions; the default depends on the period's size.
        window: The number of context words on either side; by default 2.
        limit: The number of candidates per word; 0 means all.

    Returns:
        A row per word and candidate, with its evidence. `attrs["unanswered"]` lists the words that
        have none.

    Example:
        corpusdb synonyms müruruzaman vesika --base 1920-1959 --target 2000-2029
    """
    from corpusdb.analysis.runs import run_analysis
    from corpusdb.analysis.synonyms.ranking import VERSION
    from corpusdb.analysis.synonyms.search import CORRELATING_METHODS, compute_synonyms
    from corpusdb.analysis.synonyms.tables import SYNONYMS

    config = EmbeddingConfig(model, unit, preset, min_count, dimensions, window)
    queries = list(dict.fromkeys(words))
    with corpus.read(None, where) as selection:
        periods = (
            selection.with_period(base).require_text(),
            selection.with_period(target).require_text(),
        )
        run = run_analysis(
            "synonyms",
            version=VERSION,
            reads=[selection] if method in CORRELATING_METHODS else periods,
            stems=unit == "stem" or method == "profile",
            words=queries,
            compute=lambda: compute_synonyms(queries, *periods, method, config, limit),
        )
    table = run.table(SYNONYMS)
    answered = set(table["word"])
    table.attrs["unanswered"] = [word for word in queries if word not in answered]
    return table


@declare_command(check=_check_evaluation, present=presenters.present_evaluation, plot=True)
def evaluate(
    corpus: Corpus,
    pairs: InputFile,
    *,
    base: Years,
    target: Years | Iterable[Years],
    method: Method | Iterable[Method] = ("profile", "op", "op+sc", "lt"),
    model: Model | Iterable[Model] = ("svd",),
    unit: Unit = "stem",
    where: Where = None,
    preset: Preset = None,
    min_count: PositiveCount = 10,
    dimensions: Dimensions = None,
    window: Window = None,
    seed: Count = 0,
    show: Annotated[Literal["scores", "ranks", "skipped"], SELECTS_RESULT] = "scores",
) -> pd.DataFrame:
    """Score the synonym methods on a table of known pairs.

    Args:
        corpus: The corpus to analyse.
        pairs: A table with the columns old, for the earlier period, and new.
        base: The period of the queries: 1930s, 1950 or 1920-1959.
        target: The periods of the answers.
        method: The methods to score.
        model: The vector models to score the paper's methods with.
        unit: Count words or stems.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        preset: Use the synonyms paper's settings, which suit 80M tokens a period.
        min_count: Skip pairs with fewer occurrences in the base or in any target.
        dimensions: The number of embedding dimensions; the default depends on the period's size.
        window: The number of context words on either side; by default 2.
        seed: The random seed of the bootstrap intervals.
        show: Return the scores, each query's rank, or the pairs that cannot be scored.

    Returns:
        By default a row per method, model and target, with recall and MRR and their intervals.

    Example:
        corpusdb evaluate pairs.csv --base 2000-2029 --target 1920-1959 --model svd --model cbow
    """
    from corpusdb.analysis.runs import run_analysis
    from corpusdb.analysis.synonyms import tables
    from corpusdb.analysis.synonyms.evaluation import compute_evaluation
    from corpusdb.analysis.synonyms.ranking import VERSION
    from corpusdb.readers import read_columns

    path, methods = Path(pairs).expanduser(), list(dict.fromkeys(as_list(method)))
    configs = [
        EmbeddingConfig(name, unit, preset, min_count, dimensions, window)
        for name in dict.fromkeys(as_list(model))
    ]
    with corpus.read(None, where) as selection:
        years = dict.fromkeys(map(Period.from_value, [base, *as_list(target)]))
        periods = list(map(selection.with_period, years))
        known_pairs = list(read_columns(path, ("old", "new"), selection.corpus.language))
        run = run_analysis(
            "evaluate",
            version=VERSION,
            reads=[selection] if "op+sc" in methods else periods,
            stems=unit == "stem" or "profile" in methods,
            files=[path],
            words=[word for _, pair in known_pairs for word in pair],
            compute=lambda: compute_evaluation(
                known_pairs, path, periods, methods, configs, min_count, seed
            ),
        )
    return run.table(
        getattr(tables, "EVALUATIONS" if show == "scores" else f"EVALUATION_{show.upper()}")
    )


@declare_command(check=_check_periods, present=presenters.present_glossary, plot=True)
def glossary(
    corpus: Corpus,
    *,
    base: Years,
    target: Years,
    unit: Unit = "stem",
    where: Where = None,
    min_count: PositiveCount | None = None,
    limit: Annotated[Count, SELECTS_RESULT] = 50,
) -> pd.DataFrame:
    """List the words that were replaced between two periods.

    Args:
        corpus: The corpus to analyse.
        base: One period: 1930s, 1950 or 1920-1959.
        target: The other period, earlier or later.
        unit: Count words or stems.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        min_count: Omit terms with fewer occurrences; the default depends on the period's size.
        limit: The number of rows; 0 means all.

    Returns:
        A row per pair, by score. `old` is of the earlier period, whichever is the base.

    Example:
        corpusdb glossary --base 1920-1959 --target 2000-2029 --limit 100
    """
    from corpusdb.analysis.synonyms.replacements import run_glossary
    from corpusdb.analysis.synonyms.tables import GLOSSARY

    earlier, later = sorted(_parse_periods(base, target))
    with corpus.read(None, where) as selection:
        run = run_glossary(selection, earlier, later, unit, min_count)
    return run.table(GLOSSARY, limit)


@declare_command(check=_check_gloss, present=presenters.present_glosses, options=_GLOSS_OPTIONS)
def gloss(
    corpus: Corpus,
    file: Annotated[InputFile | None, _FOR_FILE] = None,
    *,
    text: Annotated[str | None, Option(parse=_sanitize_text, omit_if_none=True)] = None,
    base: Years,
    target: Years,
    unit: Unit = "stem",
    where: Where = None,
    min_count: PositiveCount | None = None,
    encoding: Annotated[str | None, _FOR_FILE] = None,
) -> pd.DataFrame:
    """Annotate a text with another period's word for each one that it does not use.

    Args:
        corpus: The corpus to analyse.
        file: The file to annotate.
        text: The text itself, in place of a file.
        base: The period of the text: 1930s, 1950 or 1920-1959.
        target: The period whose words explain it.
        unit: Count words or stems.
        where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
        min_count: Omit terms with fewer occurrences; the default depends on the period's size.
        encoding: The file's encoding, if it is not recognised.

    Returns:
        A row per glossed word, with its character offsets in `attrs["text"]`.

    Example:
        corpusdb gloss law-1927.txt --base 1920-1959 --target 2000-2029 --output law.html
    """
    from corpusdb.analysis.runs import run_analysis
    from corpusdb.analysis.synonyms.glossing import compute_glosses
    from corpusdb.analysis.synonyms.ranking import VERSION
    from corpusdb.analysis.synonyms.tables import GLOSSES
    from corpusdb.readers import read_text

    periods = _parse_periods(base, target)
    files = [] if file is None else [Path(file).expanduser()]
    content = read_text(files[0], corpus.language, encoding) if files else str(text)
    with corpus.read(None, where) as selection:
        run = run_analysis(
            "gloss",
            version=VERSION,
            reads=[selection],
            stems=True,
            files=files,
            compute=lambda: compute_glosses(selection, content, periods, unit, min_count),
        )
    table = run.table(GLOSSES)
    table.attrs["text"] = content
    return table
