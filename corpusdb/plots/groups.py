"""Choosing and styling the groups that a figure of a `--group-by` table shows."""

from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from corpusdb.plots.style import COLOURS, MARKERS, shorten_label

_MAX_INTERVAL_GROUP_COUNT = 3


class PlottedGroups(NamedTuple):
    """`values` are in table order; `total_count` includes the groups that are not drawn."""

    values: list[str]
    total_count: int

    @classmethod
    def from_sizes(
        cls, groups: pd.Series, token_counts: pd.Series, limit: int = len(COLOURS)
    ) -> PlottedGroups:
        """Choose the `limit` groups with the highest sums of `token_counts`."""
        sizes = token_counts.groupby(groups, sort=False).sum()
        return cls(sizes.index[sizes.index.isin(sizes.nlargest(limit).index)].tolist(), len(sizes))

    def select_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return these groups' rows; without intervals, if too many would overlap."""
        rows = table[table["group"].isin(self.values)]
        if len(self.values) <= _MAX_INTERVAL_GROUP_COUNT:
            return rows
        return rows.drop(columns=rows.filter(regex="(^|_)(low|high)$").columns)

    def describe_omission(self) -> str:
        if len(self.values) == self.total_count:
            return ""
        return f"The {len(self.values)} largest\nof {self.total_count:,} groups"

    def get_style(self, value: str) -> dict[str, Any]:
        index = self.values.index(value)
        return {"color": COLOURS[index], "marker": MARKERS[index]}

    def add_legend(self, figure: Figure) -> None:
        handles = [Line2D([], [], **self.get_style(value)) for value in self.values]
        labels = list(map(shorten_label, self.values))
        figure.legend(handles, labels, loc="outside right upper", title=self.describe_omission())


def has_groups(table: pd.DataFrame) -> bool:
    """A stored table has the column `group` even if its run had no `--group-by`."""
    return "group" in table and bool(table["group"].notna().any())
