"""`glossary`: every word that one period replaced by another, with no query given."""

import numpy as np
import pandas as pd

from corpusdb.analysis.embeddings.names import detect_names
from corpusdb.analysis.runs import Run, run_analysis
from corpusdb.analysis.synonyms.profile import (
    MAX_STABLE_LOG_RATIO,
    ProfileModel,
    get_profile_model,
    map_blocks,
)
from corpusdb.analysis.synonyms.ranking import VERSION
from corpusdb.analysis.synonyms.series import find_crossover_decade, read_decade_rates
from corpusdb.analysis.synonyms.spelling import is_respelling
from corpusdb.analysis.synonyms.tables import GLOSSARY
from corpusdb.arrays import Floats, Integers
from corpusdb.periods import Period
from corpusdb.query.filters import where_options
from corpusdb.query.selection import Selection

MIN_SCORE = 1.0
_COUNT_SHRINKAGE = 5
# A name that replaces another usually denotes a different referent, such as a successor in office.
_NAME_DEMOTION = 0.4


def run_glossary(
    selection: Selection, earlier: Period, later: Period, unit: str, min_count: int | None
) -> Run:
    """Return the `glossary` run of the terms replaced between `earlier` and `later`."""

    def compute_glossary() -> pd.DataFrame:
        periods = selection.with_period(earlier), selection.with_period(later)
        model = get_profile_model(*periods, unit, min_count)
        old, new, scores = find_replacements(model)
        texts = model.base.texts[old], model.target.texts[new]
        is_name = [detect_names(periods[side], unit, texts[side]) for side in (0, 1)]
        is_variant = np.array(list(map(is_respelling, *texts, strict=True)), bool)
        scores[np.any(is_name, axis=0) & ~is_variant] *= _NAME_DEMOTION
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= MIN_SCORE)]
        return _build_table(selection, unit, model, old[order], new[order], scores[order])

    return run_analysis(
        "glossary",
        version=VERSION,
        parameters={
            "base": earlier,
            "target": later,
            "unit": unit,
            "where": where_options(selection.conditions),
            "min_count": min_count,
        },
        reads=[selection],
        stems=True,
        compute=lambda: {GLOSSARY: compute_glossary()},
    )


def find_replacements(model: ProfileModel) -> tuple[Integers, Integers, Floats]:
    """Return the rows of declining terms, the rows of their replacements, and confidences."""
    old = np.flatnonzero(model.base_side.log_ratios > MAX_STABLE_LOG_RATIO)
    new, best, second = _find_top_two(model, old)
    is_rising = model.target_side.log_ratios[new] > 0
    old, new, best, second = old[is_rising], new[is_rising], best[is_rising], second[is_rising]
    unique_new, inverse = np.unique(new, return_inverse=True)
    _, best_reverse, _ = _find_top_two(model.swap_periods(), unique_new)
    reverse = best * model.base_side.prior[old] / model.target_side.prior[new]
    counts = np.minimum(model.base.counts[old], model.target.counts[new])
    mutuality = reverse / np.maximum(best_reverse[inverse], 1e-6)
    return old, new, compute_confidence(best, second, mutuality, counts)


def compute_confidence(best: Floats, second: Floats, mutuality: Floats, counts: Integers) -> Floats:
    """Combine the `best` score, its margin over `second`, the reverse match and the `counts`."""
    reliability = counts / (counts + _COUNT_SHRINKAGE)
    scores: Floats = (2 * best - second) * mutuality * reliability
    return scores


def _find_top_two(model: ProfileModel, rows: Integers) -> tuple[Integers, Floats, Floats]:
    """Return, for each of `rows`, the best other target term, its score and the second score."""
    target_rows = model.target.find_rows(model.base.texts)

    def score_block(block: Integers) -> Floats:
        scores, indexes = model.compute_scores(block), np.arange(len(block))
        in_target = target_rows[block] >= 0
        scores[indexes[in_target], target_rows[block][in_target]] = 0
        matches = scores.argmax(axis=1)
        best = scores[indexes, matches]
        scores[indexes, matches] = 0
        return np.stack([matches, best, scores.max(axis=1)])

    blocks = map_blocks(score_block, rows, len(model.target), "Matching words")
    matches, best, second = np.hstack(blocks)
    return matches.astype(np.int64), best, second


def _build_table(
    corpus: Selection, unit: str, model: ProfileModel, old: Integers, new: Integers, scores: Floats
) -> pd.DataFrame:
    if not len(old):
        return pd.DataFrame()
    old_texts, new_texts = model.base.texts[old], model.target.texts[new]
    rates = read_decade_rates(corpus, [*old_texts, *new_texts], unit)
    series = zip(*np.split(rates.to_numpy(), 2), strict=True)
    contexts = [model.describe_shared_contexts(row, new[[i]])[0] for i, row in enumerate(old)]
    columns = {
        "old": old_texts,
        "new": new_texts,
        "score": scores,
        "spelling": list(map(is_respelling, old_texts, new_texts, strict=True)),
        "overtaken": [find_crossover_decade(a, b, rates.columns) for a, b in series],
        "old_before": model.base.counts[old],
        "old_after": model.base_side.other_counts[old],
        "new_before": model.target_side.other_counts[new],
        "new_after": model.target.counts[new],
        "contexts": contexts,
    }
    return pd.DataFrame(columns)
