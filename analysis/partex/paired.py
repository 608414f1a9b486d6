"""Paired tests of each marker between versions, with the work as the sampling unit."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from corpusdb.arrays import Floats

# Markers that are independent of text size, with their labels in the summary.
SIZE_FREE_MARKERS = {
    "word_ttr_equal_size": "word type-token ratio",
    "stem_ttr_equal_size": "stem type-token ratio",
    "token_length": "word length over tokens",
    "token_stem_length": "stem length over tokens",
    "token_suffix_length": "suffix length over tokens",
    "type_length_equal_size": "word length over types",
    "type_stem_length_equal_size": "stem length over types",
    "type_suffix_length_equal_size": "suffix length over types",
}
RAW_MARKERS = (
    *("word_tokens", "word_types", "stem_types", "word_ttr", "stem_ttr"),
    *("type_length", "type_stem_length", "type_suffix_length"),
)
_TOLERANCE = 1e-9


def compare_markers(texts: pd.DataFrame) -> pd.DataFrame:
    """Test each marker of `texts`. Raw and size-free markers are separate Holm families."""
    old, new = (texts[texts["version"] == name].sort_values("work") for name in ("old", "new"))
    tests = pd.DataFrame(
        {"marker": marker, "moves_with_size": marker in RAW_MARKERS}
        | _compare_versions(old[marker].to_numpy(float), new[marker].to_numpy(float))
        for marker in (*SIZE_FREE_MARKERS, *RAW_MARKERS)
        if marker in texts
    )
    tested = tests.dropna(subset="p_value").groupby("moves_with_size")["p_value"]
    return tests.assign(holm_p_value=tested.transform(_adjust_holm))


def _adjust_holm(p_values: pd.Series) -> Floats:
    return np.asarray(multipletests(p_values, method="holm")[1])


def _compare_versions(old: Floats, new: Floats) -> dict[str, float]:
    """Return the paired t-test with 95% interval and Cohen's d_z, and the paper's ANOVA."""
    changes = new - old
    row: dict[str, Any] = {
        "works": len(changes),
        "old_mean": old.mean(),
        "new_mean": new.mean(),
        "difference": changes.mean(),
        "works_rising": int((changes > _TOLERANCE).sum()),
        "works_falling": int((changes < -_TOLERANCE).sum()),
        "p_value": np.nan,
    }
    if np.ptp(changes) > _TOLERANCE:
        paired = stats.ttest_rel(new, old)
        row["low"], row["high"] = paired.confidence_interval()
        row["t"], row["p_value"] = paired.statistic, paired.pvalue
        row["effect_size"] = changes.mean() / changes.std(ddof=1)
    if max(np.ptp(old), np.ptp(new)) > _TOLERANCE:
        row["anova_f"], row["anova_p_value"] = stats.f_oneway(old, new)
    return row
