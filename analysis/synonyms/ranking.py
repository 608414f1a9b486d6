"""The four methods behind one interface: a base term's counterparts, best first."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np
import pandas as pd

from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.embeddings.terms import Terms, rank_candidates
from corpusdb.analysis.embeddings.vectors import VERSION as VECTOR_VERSION
from corpusdb.analysis.embeddings.vectors import load_vectors
from corpusdb.analysis.frequency.statistics import compute_spearman_rho
from corpusdb.analysis.synonyms.alignment import Alignment, align_vectors
from corpusdb.analysis.synonyms.profile import ProfileModel, get_profile_model
from corpusdb.analysis.synonyms.series import read_decade_rates
from corpusdb.analysis.synonyms.spelling import find_standard_spellings
from corpusdb.arrays import Floats, Integers
from corpusdb.progress import emit_notice
from corpusdb.query.selection import Selection

VERSION = 100 * VECTOR_VERSION + 2
_VARIANT_POOL_SIZE = 30
_MIN_DECADES = 3
_VARIANT_DEMOTION = 0.5


@dataclass(frozen=True)
class Ranking:
    rows: Integers
    scores: Floats
    cosines: Floats | None = None
    variants: dict[int, list[int]] = field(default_factory=dict)


def compute_pool_size(limit: int) -> int:
    """Return how many neighbours op+sc re-ranks: the paper's 5, 15, 150 for 1, 10 (or 0), 100."""
    return max(5, ceil(1.5 * (limit or 10)))


def demote_variants(scores: Floats, terms: Terms) -> dict[int, list[int]]:
    """Give each top candidate's standard spelling the best score of its variants, in place.

    Returns the rows of the variants, keyed by the row of their standard spelling.
    """
    pool = rank_candidates(scores, _VARIANT_POOL_SIZE)
    variants: dict[int, list[int]] = {}
    if len(pool):
        standard_rows = pool[find_standard_spellings(terms.texts[pool], terms.counts[pool])]
        for row, standard_row in zip(pool.tolist(), standard_rows.tolist(), strict=True):
            if row != standard_row:
                variants.setdefault(standard_row, []).append(row)
                scores[standard_row] = max(scores[standard_row], scores[row])
                scores[row] *= _VARIANT_DEMOTION
    return variants


@dataclass(frozen=True)
class Ranker:
    method: str
    model: ProfileModel | Alignment
    selection: Selection
    unit: str
    rates: pd.DataFrame | None = None

    @classmethod
    def from_method(
        cls, method: str, base: Selection, target: Selection, config: EmbeddingConfig
    ) -> Ranker:
        """Return a ranker from `base` to `target`, fitting the model of `method` if not cached."""

        def build_alignment() -> Alignment:
            vectors = load_vectors(base, config), load_vectors(target, config)
            # CBOW vectors share a large mean component, which would dominate the fit.
            centre = config.model == "cbow" and config.preset is None
            return align_vectors(*vectors, orthogonal=method != "lt", centre=centre)

        model = (
            get_profile_model(base, target, config.unit, config.min_count)
            if method == "profile"
            else base.get_cached(
                ("alignment", target.period, method == "lt", config), build_alignment
            )
        )
        selection = base.with_period(None)
        if method == "op+sc" and np.count_nonzero(selection.get_period_sizes(10)[2]) < _MIN_DECADES:
            emit_notice(
                f"A correlation needs text from {_MIN_DECADES} decades, so op+sc ranks as op."
            )
        return cls(method, model, selection, config.unit)

    def preload_rates(self, terms: Iterable[str]) -> Ranker:
        """Return a ranker that has read, in one query, all rates needed to rank `terms`."""
        if self.method != "op+sc":
            return self
        texts = list(dict.fromkeys([*terms, *self.model.target.texts]))
        return replace(self, rates=read_decade_rates(self.selection, texts, self.unit))

    def rank_term(self, term: str, limit: int) -> Ranking:
        """Return the top `limit` candidates for `term` (all if 0), excluding `term` itself."""
        target = self.model.target
        scores = self.model.compute_scores(self.model.base.find_rows([term]))[0]
        if term in target.rows:
            scores[target.rows[term]] = -np.inf
        if self.method == "profile":
            scores[scores <= 0] = -np.inf  # no context in common
            variants = demote_variants(scores, target)
            rows = rank_candidates(scores, limit)
            return Ranking(rows, scores[rows], variants=variants)
        if self.method != "op+sc":
            rows = rank_candidates(scores, limit)
            return Ranking(rows, scores[rows], scores[rows])
        pool_size = compute_pool_size(limit)
        rows = rank_candidates(scores, pool_size if limit else 0)
        negated_rho = np.full(len(rows), np.nan)
        negated_rho[:pool_size] = 0 - self.compute_correlations(term, rows[:pool_size])
        order = np.argsort(-negated_rho, kind="stable")[: limit or None]  # NaN sorts last
        return Ranking(rows[order], negated_rho[order], scores[rows[order]])

    def compute_correlations(self, term: str, rows: Integers) -> Floats:
        """Return Spearman's rho between the decade rates of `term` and of each of `rows`."""
        terms = [term, *self.model.target.texts[rows]]
        if self.rates is None:
            rates = read_decade_rates(self.selection, terms, self.unit)
        else:
            rates = self.rates.loc[terms]
        if len(rates.columns) < _MIN_DECADES:
            return np.full(len(rows), np.nan)
        series = rates.to_numpy()
        # Rounded so that equal correlations tie.
        return compute_spearman_rho(series[1:], series[0]).round(12)
