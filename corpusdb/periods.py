"""Periods of whole years, and the steps that series are grouped by."""

import re
from dataclasses import dataclass
from typing import Self

from corpusdb.errors import UsageError

MAX_YEAR = 9999
_YEAR_OR_DECADE = r"([0-9]{1,4})(['’]?(?:s|l[ae]r|l[ıiuü](?: yıllar)?))?"
_PERIOD = re.compile(rf"{_YEAR_OR_DECADE}(?:\s*[-–—−]\s*{_YEAR_OR_DECADE})?")
_NAMED_STEPS = {"year": 1, "decade": 10}


@dataclass(frozen=True, order=True)
class Period:
    """The years from `first` to `last`, inclusive."""

    first: int
    last: int

    @classmethod
    def from_value(cls, value: str | int | Period) -> Self:
        """Parse `value`: `1930s`, `1950`, `1920-1959`, `1930'lar`, `1920-59` or `1920s-1950s`."""
        match = _PERIOD.fullmatch(str(value).strip().lower())
        if match is None:
            raise UsageError(f"{value!r} is not a period: write 1930s, 1950 or 1920-1959.")
        start = match.groups()[:2]
        end = match.groups()[2:] if match[3] else start
        if any(decade and (int(year) % 10 or int(year) < 100) for year, decade in (start, end)):
            raise UsageError(f"{value!r} is not a decade: write its first year in full, as 1930s.")
        first, last = int(start[0]), int(end[0]) + 9 * bool(end[1])
        # Expand 1930-39, but not 2005-06 or 1995-05, which may denote a month.
        if (len(start[0]), len(end[0])) == (4, 2) and last > 12:
            last += first // 100 * 100
        if last < first:
            raise UsageError(
                f"The period {value!r} ends before it starts: write both years in full, "
                "the earlier first, as 1920-1959."
            )
        return cls(first, last)

    @classmethod
    def get_decade(cls, year: int) -> Self:
        first = int(year) // 10 * 10
        return cls(first, first + 9)

    def overlaps_period(self, other: Period) -> bool:
        return self.first <= other.last and other.first <= self.last

    def __str__(self) -> str:
        if self.first == self.last:
            return str(self.first)
        if self == Period.get_decade(self.first) and self.first >= 100:
            return f"{self.first}s"
        return f"{self.first}-{self.last}"


ALL_YEARS = Period(0, MAX_YEAR)
type PeriodLike = str | int | Period


def looks_like_period(text: str) -> bool:
    return _PERIOD.fullmatch(text.strip().lower()) is not None


def parse_step_years(by: str | int) -> int:
    """Return the period length in years for `by`: "decade", "year" or a number of years."""
    text = str(by).strip().lower()
    if text in _NAMED_STEPS:
        return _NAMED_STEPS[text]
    if re.fullmatch(r"[0-9]{1,4}", text) and int(text) > 0:
        return int(text)
    raise UsageError(f"Cannot group by {by!r}: choose decade, year or a number of years.")
