"""Frequency statistics as pure functions. Arrays have one row or element per term."""

import numpy as np
import pandas as pd
from scipy.special import erfc, gammaln, stdtr, xlogy

from corpusdb.arrays import Floats, Integers, divide_or_nan

type Numbers = Integers | Floats


def _rank_rows(rows: Numbers) -> Floats:
    """Return the ranks within each of `rows`; ties get their mean rank."""
    # Not scipy.stats.rankdata: importing scipy.stats makes `trends` a third slower.
    return np.asarray(pd.DataFrame(rows.T).rank()).T


def compute_pearson_r(rows: Floats, series: Floats) -> Floats:
    """Return Pearson's r of each of `rows` with `series`; NaN if either is constant."""
    x, y = (values - values.mean(axis=-1, keepdims=True) for values in (rows, series))
    norm = np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1))
    return divide_or_nan((x * y).sum(axis=-1), norm).clip(-1, 1)


def compute_spearman_rho(rows: Floats, series: Numbers) -> Floats:
    """Return Spearman's rho of each of `rows` with `series`."""
    return compute_pearson_r(_rank_rows(rows), _rank_rows(series[None]))


def compute_rho_p_value(rho: Floats, period_count: int) -> Floats:
    """Return two-sided t-test p-values, at least 2 / n!, the probability of a perfect ranking."""
    df = period_count - 2 if period_count > 2 else np.nan
    t = np.abs(rho) * np.sqrt(df / np.maximum(1 - rho * rho, 1e-300))
    p_values: Floats = np.maximum(2 * stdtr(df, -t), 2 * np.exp(-gammaln(period_count + 1)))
    return p_values


def compute_trend_z(counts: Integers, tokens: Integers) -> Floats:
    """Return each row's z for a linear trend in `counts / tokens` (Armitage, 1955)."""
    scores = np.arange(len(tokens)) - np.average(np.arange(len(tokens)), weights=tokens)
    share = counts.sum(axis=1) / tokens.sum()
    standard_error = np.sqrt(share * (1 - share) * (tokens * scores**2).sum())
    return divide_or_nan((counts * scores).sum(axis=1), standard_error)


def estimate_slope(rows: Floats, times: Numbers) -> Floats:
    """Return each row's median pairwise slope over `times` (Theil, 1950; Sen, 1968)."""
    earlier, later = np.triu_indices(len(times), 1)
    slopes = (rows[:, later] - rows[:, earlier]) / (times[later] - times[earlier])
    return np.asarray(np.median(slopes, axis=1))


def compute_q_values(p_values: Floats) -> Floats:
    """Return the q-values of `p_values` (Benjamini and Hochberg, 1995)."""
    # Not scipy.stats.false_discovery_control: importing it makes `keywords` 40% slower.
    order = np.argsort(p_values)[::-1]
    adjusted = np.empty(len(order))
    scaled = p_values[order] * len(order) / np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum.accumulate(scaled)
    return adjusted


def compute_g_squared(base: Integers, target: Integers, base_size: int, target_size: int) -> Floats:
    """Return G² = 2 Σ O ln(O / E) of the two counts (Rayson and Garside, 2000)."""
    rate = (base + target) / (base_size + target_size)
    total = xlogy(base, base / (rate * base_size)) + xlogy(target, target / (rate * target_size))
    return np.asarray(2 * total).clip(0)


def compute_burstiness(counts: Integers, document_counts: Integers, documents: int) -> Floats:
    """Return the variance inflation of `counts` relative to independent tokens, at least 1.

    In the Pólya-Aeppli model, documents contain Poisson-many bursts of geometric size with mean b.
    The share of documents without the term estimates the burst count; the factor is 2b - 1.
    """
    bursts = -(documents + 1) * np.log1p(-document_counts / (documents + 1))
    return np.asarray(2 * counts / bursts.clip(1) - 1).clip(1)


def compute_chi2_p_value(statistic: Floats) -> Floats:
    """Return the upper-tail probability of `statistic` with one degree of freedom."""
    return np.asarray(erfc(np.sqrt(statistic / 2)))


def compute_log_ratio(base: Integers, target: Integers, base_size: int, target_size: int) -> Floats:
    """Return log2 of the target rate over the base rate; a zero count is 0.5 (Hardie, 2014)."""
    rates = np.maximum(target, 0.5) / target_size, np.maximum(base, 0.5) / base_size
    return np.asarray(np.log2(rates[0] / rates[1]))


def compute_js_contributions(base: Numbers, target: Numbers) -> Floats:
    """Return each term's contribution in bits to (KL(P || M) + KL(Q || M)) / 2, M = (P + Q) / 2.

    `base` and `target` are counts, and their sum is positive for every term.
    """
    p, q = base / base.sum(), target / target.sum()
    mean = (p + q) / 2
    return np.asarray((xlogy(p, p / mean) + xlogy(q, q / mean)) / (2 * np.log(2))).clip(0)
