"""The textual summary of the results."""

from typing import Any

import numpy as np
import pandas as pd

from corpusdb.analysis.partex.paired import SIZE_FREE_MARKERS

ALPHA = 0.05


def summarise_results(tests: pd.DataFrame, discriminants: pd.DataFrame) -> list[str]:
    """Return sentences on the size-free markers, judged by Holm-adjusted p-values."""
    markers = tests[~tests["moves_with_size"]]
    works = markers["works"].iloc[0]
    changed = markers[markers["holm_p_value"] < ALPHA].sort_values("p_value")
    differs = markers["works_rising"] + markers["works_falling"] > 0
    untested = markers[markers["p_value"].isna() & differs]
    insignificant = markers.drop([*changed.index, *untested.index])
    sentences = [
        f"Compared the old and new versions of {works} work{'s' * int(works > 1)}; statistics "
        "over types are at equal size."
    ]
    sentences += [_describe_change(row) for row in changed.itertuples()]
    if len(untested):
        cause = "it takes two works" if works == 1 else "every work changed by just as much"
        descriptions = "; ".join(map(_describe_means, untested.itertuples()))
        sentences.append(f"Not tested, because {cause}: {descriptions}.")
    if len(insignificant) == len(markers):
        sentences.append("No marker shows a change beyond chance.")
    elif len(insignificant):
        names = ", ".join(insignificant["marker"].map(SIZE_FREE_MARKERS))
        sentences.append(f"No change beyond chance was shown in {names}.")
    if len(insignificant) and 1 < works < 5:
        sentences.append(f"With only {works} works, even a large change can go undetected.")
    if len(discriminants):
        sentences.append(_describe_accuracy(discriminants))
    return sentences


def _describe_change(row: Any) -> str:
    precision = _get_precision(row)
    change, low, high = (f"{value:+.{precision}f}" for value in (row.difference, row.low, row.high))
    agreeing = row.works_rising if row.difference > 0 else row.works_falling
    return (
        f"{_describe_means(row).capitalize()} ({change}, 95% interval {low} to {high}), in "
        f"{agreeing} of {row.works} works; p = {row.holm_p_value:.2g} after Holm's correction."
    )


def _describe_means(row: Any) -> str:
    old, new = (f"{mean:.{_get_precision(row)}f}" for mean in (row.old_mean, row.new_mean))
    span = f"{old}% to {new}%" if "ttr" in row.marker else f"{old} to {new} letters"
    return f"{SIZE_FREE_MARKERS[row.marker]} {'rose' if row.difference > 0 else 'fell'} from {span}"


def _get_precision(row: Any) -> int:
    return 2 if abs(row.difference) >= 0.1 else 3


def _describe_accuracy(discriminants: pd.DataFrame) -> str:
    rows = discriminants.query("measure == 'word' and unit == 'token'")
    fitted, held_out = np.average(rows[["rate", "cross_validated_rate"]], 0, rows["blocks"])
    return (
        f"Word lengths tell old blocks from new in {held_out:.0%} of {rows['blocks'].sum():,} "
        f"cases under cross-validation, where chance is 50% ({fitted:.0%} by the paper's "
        "optimistic count)."
    )
