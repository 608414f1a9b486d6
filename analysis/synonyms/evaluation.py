"""`evaluate`: how well each method finds known counterparts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.embeddings.terms import MIN_TERM_COUNT, select_frequent_terms
from corpusdb.analysis.runs import Results
from corpusdb.analysis.synonyms import metrics
from corpusdb.analysis.synonyms.pairs import FoldedTerms, Pairs, read_queries
from corpusdb.analysis.synonyms.ranking import Ranker, Ranking
from corpusdb.analysis.synonyms.tables import EVALUATION_RANKS, EVALUATION_SKIPPED, EVALUATIONS
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice, track_progress
from corpusdb.query.selection import Selection

_MAX_EXAMPLE_COUNT = 2


def compute_evaluation(
    known_pairs: Pairs,
    path: Path,
    periods: Sequence[Selection],
    methods: Sequence[str],
    configs: Sequence[EmbeddingConfig],
    min_count: int,
    seed: int,
) -> Results:
    """Score `methods` on `known_pairs`; `periods` holds the base, then the targets."""
    # Raising the threshold for pairs must not also remove other candidates from the vocabulary.
    threshold, unit = min_count if min_count < MIN_TERM_COUNT else None, configs[0].unit
    configs = [replace(config, min_count=threshold) for config in configs]
    base, *targets = (FoldedTerms(p, select_frequent_terms(p, unit, threshold)) for p in periods)
    queries, skipped = read_queries(known_pairs, base, targets, unit, min_count)
    _report_skipped(skipped, path, bool(queries))
    scores, ranks = [], []
    sizes = {"scored": len(queries), "skipped": len(skipped)}
    for target, method in product(targets, methods):
        for config in configs[: 1 if method == "profile" else None]:
            ranker = Ranker.from_method(method, base.selection, target.selection, config)
            model = "none" if method == "profile" else config.model
            labels = {"method": method, "model": model, "target": str(target.selection.period)}
            estimates, table = _score_queries(ranker.preload_rates(queries), queries, target, seed)
            scores.append(labels | sizes | estimates)
            ranks.append(table.assign(**labels))
    return {
        EVALUATIONS: pd.DataFrame(scores),
        EVALUATION_RANKS: pd.concat(ranks, ignore_index=True),
        EVALUATION_SKIPPED: skipped,
    }


def _score_queries(
    ranker: Ranker, queries: Mapping[str, Sequence[str]], target: FoldedTerms, seed: int
) -> tuple[dict[str, float], pd.DataFrame]:
    """Return the metrics and the rank of each query's best-ranked gold counterpart."""
    ranks, top_terms = [], []
    for term, golds in track_progress(queries.items(), f"Scoring {ranker.method}", len(queries)):
        gold_rows = [row for gold in golds for row in target.find_spellings(gold)]
        rankings = [ranker.rank_term(term, 0)]
        for k in metrics.CUTOFFS:  # only the order of op+sc depends on the limit
            rankings.append(ranker.rank_term(term, k) if ranker.method == "op+sc" else rankings[0])
        ranks.append([_find_best_rank(ranking, gold_rows) for ranking in rankings])
        top_terms.append(target.terms.texts[rankings[0].rows[0]] if len(rankings[0].rows) else None)
    full_ranks, *ranks_by_cutoff = np.array(ranks).T
    estimates = metrics.bootstrap_mean("mrr", metrics.compute_reciprocal_ranks(full_ranks), seed)
    for cutoff, cutoff_ranks in zip(metrics.CUTOFFS, ranks_by_cutoff, strict=True):
        recalled = metrics.compute_recall(cutoff_ranks, cutoff)
        estimates |= metrics.bootstrap_mean(f"recall_{cutoff}", recalled, seed)
    columns = {
        "word": list(queries),
        "gold": [", ".join(sorted(set(golds))) for golds in queries.values()],
        "rank": np.where(np.isfinite(full_ranks), full_ranks, np.nan),
        "first": top_terms,
    }
    return estimates, pd.DataFrame(columns)


def _find_best_rank(ranking: Ranking, gold_rows: Sequence[int]) -> float:
    hits = np.flatnonzero(np.isin(ranking.rows, gold_rows))
    return float(hits[0] + 1) if len(hits) else np.inf


def _report_skipped(skipped: pd.DataFrame, path: Path, any_scored: bool) -> None:
    examples = "; ".join(
        f"{row.old},{row.new} ({row.reason})" for row in skipped[:_MAX_EXAMPLE_COUNT].itertuples()
    )
    if not any_scored:
        raise CorpusError(
            f"No pair of {path} can be scored: {examples or 'it has none'}. The column old "
            "belongs to the earlier period; a lower --min-count admits rarer words."
        )
    if len(skipped):
        emit_notice(
            f"Pairs that cannot be scored: {len(skipped)} (--show skipped), such as {examples}."
        )
