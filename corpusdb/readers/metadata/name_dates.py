"""Extraction of dates from file and directory names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from corpusdb.languages.reading import fold_accents
from corpusdb.readers.errors import ReadError, quote_value
from corpusdb.readers.file_names import FOUR_DIGITS, PLAUSIBLE_YEARS
from corpusdb.readers.metadata.dates import DateParser

_YEAR_DIRECTORY = re.compile(r"\d{4}s?")
_DATE_PATTERNS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)")
    for pattern in (
        r"(?P<year>\d{4})([-_. ])\d\d?\2\d\d?",
        r"\d\d?([-_. ])\d\d?\1(?P<year>\d{4})",
        r"(?P<year>\d{4})[01]\d[0-3]\d",
        r"\d\d?[-_. ]*[^\W\d_]{3,}[-_. ]*(?P<year>\d{4})",
        r"(?<![^\W\d_])[^\W\d_]{3,}[-_. ]+(?:\d\d?[-_., ]+)?(?P<year>\d{4})",
        r"(?P<year>\d{4})-[01]\d",
    )
]
_SHORT_RANGE = re.compile(r"(?<!\d)(\d\d)(\d\d)[-–](1[3-9]|[2-9]\d)(?![-_.]?\d)")
DATE_OPTIONS_HINT = "give one with --date, or in a sheet with --metadata"


class NameDateParser:
    def __init__(self, parser: DateParser) -> None:
        self._parser = parser
        self._parse_cached = lru_cache(maxsize=1024)(self._parse_name)

    def find_date(self, names: Sequence[str]) -> str | None:
        """Return the first date in `names`: a file name, then its parent directories' names."""
        calendar = self._parser.historical_calendar
        for index, name in enumerate(names):
            directory = names[index + 1] if index + 1 < len(names) else ""
            directory_year = int(directory[:4]) if _YEAR_DIRECTORY.fullmatch(directory) else 0
            has_year = directory_year in PLAUSIBLE_YEARS
            if date := self._parse_cached(name, PLAUSIBLE_YEARS):
                # 1930/1580.txt is more likely law 1580 than a text of that year.
                if len(date) == 4 and has_year and abs(int(date) - directory_year) > 50:
                    raise ReadError(
                        f"its name says {date} and its directory {directory_year}: "
                        f"{DATE_OPTIONS_HINT}"
                    )
                return date
            if calendar and not has_year and (date := self._parse_cached(name, calendar.years)):
                return date
        return None

    def _parse_name(self, name: str, year_range: range) -> str | None:
        text = name.lower() if name.isascii() else fold_accents(name)
        years = [year for year in FOUR_DIGITS.findall(text) if int(year) in year_range]
        if (span := _SHORT_RANGE.search(text)) and years and span[3] > span[2]:
            years.append(span[1] + span[3])
        dates = [
            date
            for pattern in _DATE_PATTERNS
            for match in pattern.finditer(text)
            if int(match["year"]) in year_range and (date := self._parse_match(match))
        ]
        years += [date[:4] for date in dates if year_range is PLAUSIBLE_YEARS]
        if len(set(years)) > 1:
            raise ReadError(
                f"the name {quote_value(name)} contains more than one year, "
                f"{' and '.join(dict.fromkeys(years))}: {DATE_OPTIONS_HINT}"
            )
        if dates:
            return max(dates, key=len)
        return self._parser.parse_date(years[0]) if years else None

    def _parse_match(self, match: re.Match[str]) -> str | None:
        word = re.search(r"[^\W\d_]+", match[0])
        if word and word[0] not in self._parser.months:
            return None
        try:
            return self._parser.parse_date(match[0])
        except ReadError:
            return None  # numbers next to a year may not be a day and a month
