"""The `profile` method: terms of two periods compared by their contexts and their endings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corpusdb.analysis.embeddings.terms import Terms, count_terms, select_frequent_terms
from corpusdb.analysis.embeddings.threads import limit_blas_threads
from corpusdb.analysis.synonyms.endings import map_forms_to_endings
from corpusdb.analysis.synonyms.features import VIEWS, Profiles, build_profiles, score_profiles
from corpusdb.analysis.synonyms.frames import find_shared_frames
from corpusdb.analysis.synonyms.usage import Usage, read_usage
from corpusdb.arrays import Floats, Integers, Strings
from corpusdb.errors import CorpusError
from corpusdb.progress import track_progress
from corpusdb.query.selection import Selection
from corpusdb.ranking import rank_top
from corpusdb.workers import Workers

MAX_STABLE_LOG_RATIO = 1.5  # of a term's rates in the two periods
HUB_NEIGHBOURS = 10
DECLINE_WEIGHT = 0.04
COUNT_SHRINKAGE = 3
LEARNING_ROUNDS = 1
_MAX_LOG_RATIO = 3  # at which the decline prior saturates
_REFERENCE_SIZE = 5_000  # the most frequent terms, used for hubness and learned contexts
_BLOCK_CELLS = 2_000_000
_MAX_LISTED_CONTEXTS = 5


@dataclass(frozen=True)
class Side:
    """The part of the model that describes one period."""

    terms: Terms
    profiles: Profiles
    contexts: Strings  # this period's term for each shared context
    hubness: Floats
    other_counts: Integers  # in the other period
    log_ratios: Floats  # log(rate in this period / rate in the other period)

    @cached_property
    def prior(self) -> Floats:
        """Each term's prior as a candidate; lower for rare terms, whose profiles are noisy."""
        reliability = self.terms.counts / (self.terms.counts + COUNT_SHRINKAGE)
        return compute_decline_prior(self.log_ratios) * reliability.astype(np.float32)


@dataclass(frozen=True)
class ProfileModel:
    base_side: Side
    target_side: Side

    @property
    def base(self) -> Terms:
        return self.base_side.terms

    @property
    def target(self) -> Terms:
        return self.target_side.terms

    def swap_periods(self) -> ProfileModel:
        return ProfileModel(self.target_side, self.base_side)

    def compute_scores(self, rows: Integers) -> Floats:
        """Return the score of each of the base `rows` with every target term."""
        raw = score_profiles(self.base_side.profiles[rows], self.target_side.profiles)
        scores = scale_by_hubness(raw, self.base_side.hubness[rows], self.target_side.hubness)
        scores *= self.target_side.prior
        return scores

    def describe_shared_contexts(self, row: int, candidates: Integers) -> list[str]:
        """List the top contexts of `row` and each candidate; learned pairs read `base/target`."""
        size, descriptions = len(self.base_side.contexts), []
        width = len(VIEWS) * size  # excludes the frame columns
        weights = self.base_side.profiles.features[[row]][:, :width].toarray()[0]
        others = self.target_side.profiles.features[candidates][:, :width]
        for start, stop in zip(others.indptr[:-1], others.indptr[1:], strict=True):
            features = others.indices[start:stop]
            shares = np.bincount(features % size, others.data[start:stop] * weights[features])
            best = rank_top(shares, _MAX_LISTED_CONTEXTS)
            best = best[shares[best] > 0]
            pairs = zip(self.base_side.contexts[best], self.target_side.contexts[best], strict=True)
            descriptions.append(", ".join(a if a == b else f"{a}/{b}" for a, b in pairs))
        return descriptions


def scale_by_hubness(raw: Floats, row_hubness: Floats, column_hubness: Floats) -> Floats:
    """Return CSLS as a ratio: 1 is the mean similarity of both terms' nearest neighbours."""
    scaled: Floats = raw / np.sqrt(row_hubness)[:, None]
    scaled /= np.sqrt(column_hubness)
    return scaled


def compute_hubness(raw: Floats) -> Floats:
    """Return the mean similarity of each row of `raw` to its nearest neighbours."""
    nearest = min(HUB_NEIGHBOURS, raw.shape[1])
    means: Floats = np.partition(raw, -nearest, axis=1)[:, -nearest:].mean(axis=1)
    return np.maximum(means, 1e-6)


def compute_decline_prior(log_ratios: Floats) -> Floats:
    """Return a weight that favours terms whose `log_ratios` show them rare in the other period."""
    prior: Floats = np.exp(DECLINE_WEIGHT * log_ratios.clip(0, _MAX_LOG_RATIO), dtype=np.float32)
    return prior


def map_blocks[Result](
    function: Callable[[Integers], Result], rows: Integers, width: int, description: str
) -> list[Result]:
    """Apply `function`, which allocates `width` values per row, to blocks of `rows` in parallel."""
    blocks = np.array_split(rows, len(rows) * width // _BLOCK_CELLS + 1)
    with limit_blas_threads():
        return list(track_progress(Workers().map_tasks(function, blocks), description, len(blocks)))


def get_profile_model(
    base: Selection, target: Selection, unit: str, min_count: int | None
) -> ProfileModel:
    """Return the cached model from `base` to `target`; both directions share one fit."""
    if target.period < base.period:
        return get_profile_model(target, base, unit, min_count).swap_periods()
    key = "profile", target.period, unit, min_count
    return base.get_cached(key, lambda: _fit_model((base, target), unit, min_count))


def _fit_model(periods: Sequence[Selection], unit: str, min_count: int | None) -> ProfileModel:
    terms = [select_frequent_terms(period, unit, min_count) for period in periods]
    form_to_ending = map_forms_to_endings(periods)
    usages, other_counts, log_ratios = [], [], []
    for period, other, period_terms in zip(periods, periods[::-1], terms, strict=True):
        usages.append(read_usage(period, unit, period_terms, form_to_ending))
        counts = count_terms(other, period_terms.texts, unit)
        other_counts.append(counts)
        ratios = period_terms.counts / period.token_count / ((counts + 0.5) / other.token_count)
        log_ratios.append(np.log(ratios))

    contexts = _find_stable_contexts(usages, log_ratios[0])
    if not contexts.size:
        raise CorpusError(
            f"{periods[0]} and {periods[1]} have no common {unit}s that they use at a similar "
            "rate, so nothing links them: choose longer periods or a lower --min-count."
        )
    for _ in range(LEARNING_ROUNDS):
        learned = _find_mutual_neighbours(usages, contexts, log_ratios)
        contexts = np.hstack([contexts, learned])
        # Deduplicate the pairs, keeping the learned ones last.
        contexts = contexts[:, np.sort(np.unique(contexts, axis=1, return_index=True)[1])]
    profiles = [
        build_profiles(usages.pop(0), contexts[side], len(terms[side]), frames)
        for side, frames in enumerate(find_shared_frames(usages, contexts))
    ]
    sides = []
    for i in (0, 1):
        hubness = _compare_all(profiles[i], profiles[1 - i][:_REFERENCE_SIZE], compute_hubness)
        texts = terms[i].texts[contexts[i]]
        sides.append(Side(terms[i], profiles[i], texts, hubness, other_counts[i], log_ratios[i]))
    return ProfileModel(*sides)


def _find_stable_contexts(usages: Sequence[Usage], log_ratios: Floats) -> Integers:
    """Return the rows, in the first and in the second period, of contexts with stable rates."""
    first, second = usages
    target_rows = second.terms.find_rows(first.terms.texts[: first.context_count])
    stable = np.abs(log_ratios[: first.context_count]) < MAX_STABLE_LOG_RATIO
    rows = np.flatnonzero(stable & (target_rows >= 0) & (target_rows < second.context_count))
    return np.stack([rows, target_rows[rows]])


def _find_mutual_neighbours(
    usages: Sequence[Usage], contexts: Integers, log_ratios: Sequence[Floats]
) -> Integers:
    first, second = (
        build_profiles(usage, rows, min(usage.context_count, _REFERENCE_SIZE))
        for usage, rows in zip(usages, contexts, strict=True)
    )
    raw = _compare_all(first, second, lambda block: block)
    scores = scale_by_hubness(raw, compute_hubness(raw), compute_hubness(raw.T))
    scores *= compute_decline_prior(log_ratios[0][: len(first)])[:, None]
    scores *= compute_decline_prior(log_ratios[1][: len(second)])
    rows, best = np.arange(len(first)), scores.argmax(axis=1)
    mutual = (scores.argmax(axis=0)[best] == rows) & (scores[rows, best] > 0)
    return np.stack([rows[mutual], best[mutual]])


def _compare_all(left: Profiles, right: Profiles, reduce: Callable[[Floats], Floats]) -> Floats:
    def compare_block(rows: Integers) -> Floats:
        return reduce(score_profiles(left[rows], right))

    blocks = map_blocks(compare_block, np.arange(len(left)), len(right), "Comparing periods")
    return np.concatenate(blocks)
