"""Frequency series by decade."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corpusdb.arrays import Floats, Integers
from corpusdb.query.selection import Selection
from corpusdb.query.series import read_term_counts


def read_decade_rates(selection: Selection, terms: Sequence[str], unit: str) -> pd.DataFrame:
    """Return the relative frequency of each of `terms` in each decade that has text."""
    tokens = selection.get_period_sizes(10)[2]
    counts = read_term_counts(selection, list(dict.fromkeys(terms)), unit).loc[list(terms)]
    return counts.loc[:, tokens > 0] / tokens[tokens > 0]


def find_crossover_decade(old: Floats, new: Floats, decades: Integers) -> int | None:
    """Return the decade from which `new` stays above `old`, or None if they never cross."""
    old_leads = np.flatnonzero((old >= new) & (old > 0))
    if not len(old_leads):
        return None
    new_leads = np.flatnonzero(new > old)
    new_leads = new_leads[new_leads > old_leads[-1]]
    return int(decades[new_leads[0]]) if len(new_leads) else None
