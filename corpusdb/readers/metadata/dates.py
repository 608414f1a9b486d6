"""Parsing of free-form dates to ISO 8601 text of the same precision."""

import datetime
import re
from functools import cached_property, lru_cache

from corpusdb.errors import UsageError, require_choice
from corpusdb.languages.reading import ENGLISH, Conventions, DateParts, fold_accents, fold_name
from corpusdb.readers.errors import ReadError, quote_value

_MAX_YEAR = 2099
_MAX_LENGTH = 100
# Missing-value markers of statistics packages and catalogues.
_MISSING_VALUES = {"", "na", "nan", "nat", "null", "none", "nd", "unknown", "undated"}
_TIME_PATTERN = re.compile(
    r"(?:t|(?<![\d:]))\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r"(?: ?[ap]\.?m\b\.?)?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sd]t|[cew]et|trt)\b)?"
    r"(?: ?[+-]\d\d(?::?\d\d)?\b)?"
)
_ROMAN_MONTHS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_EPOCH = datetime.datetime(1970, 1, 1)
_INVALID_CAUSE = "is not a date: write it as 1926, 1926-02 or 1926-02-17"
_NUMBER_CAUSE = _INVALID_CAUSE.replace(":", " (possibly a spreadsheet day number):")


class DateParser:
    def __init__(self, conventions: Conventions, calendar: str | None = None) -> None:
        self.historical_calendar = conventions.historical_calendar
        self.calendar = calendar.strip().lower() if isinstance(calendar, str) else calendar
        if self.calendar is not None:
            require_choice("calendar", self.calendar, ("rumi", "gregorian"))
            if self.calendar != "gregorian" and not self.historical_calendar:
                raise UsageError(f"The {calendar} calendar is for corpora in Turkish (tr, ota).")
        self._conventions = conventions
        ignored_words = f"{ENGLISH.ignored_date_words} {conventions.ignored_date_words}"
        self._ignored_words = set(fold_accents(ignored_words).split())
        self._parse_cached = lru_cache(maxsize=1 << 16)(self._parse_text)

    @cached_property
    def months(self) -> dict[str, int]:
        """Month numbers by folded name. Babel is imported on first access."""
        return _load_month_numbers(ENGLISH) | _load_month_numbers(self._conventions)

    def parse_date(self, value: object) -> str | None:
        """Return `value` in ISO 8601, or None if empty; raise ReadError if invalid or ambiguous."""
        if type(value) is not str:
            if value is None or value != value:  # true for NaN and NaT
                return None
            value = str(value)
        if len(value) > 13 and value[13] == ":" and value[4] == "-" and value[10] in "T ":
            value = value[:10]  # drop the time, to avoid a cache key per second
        if len(value) > _MAX_LENGTH:
            raise ReadError(f"{quote_value(value)} {_INVALID_CAUSE}")
        return self._parse_cached(value)

    def _parse_text(self, raw_date: str) -> str | None:
        if fold_name(raw_date) in _MISSING_VALUES:
            return None
        try:
            parts = self._parse_parts(_TIME_PATTERN.sub(" ", fold_accents(raw_date)).strip())
            if len(parts) > 1 and not 1 <= parts[1] <= 12:
                raise ValueError
            parts = self._convert_to_gregorian(parts)
            datetime.date(*(*parts, 1, 1)[:3])
            if parts[0] > _MAX_YEAR:
                raise ReadError(_NUMBER_CAUSE)
        except ReadError as error:
            raise ReadError(f"{quote_value(raw_date.strip())} {error}") from None
        except ValueError, OverflowError:
            raise ReadError(f"{quote_value(raw_date.strip())} {_INVALID_CAUSE}") from None
        return "-".join([f"{parts[0]:04}", *(f"{part:02}" for part in parts[1:])])

    def _parse_parts(self, text: str) -> DateParts:
        if number := re.fullmatch(r"(-?\d{4,})(?:[.,]0)?", text):
            return _parse_number(number[1])
        if re.fullmatch(r"\d[,. ]\d{3}", text):  # a year formatted as a quantity
            return (int(text[0] + text[2:]),)
        numbers = re.findall(r"\d+", text)
        words = [word for word in re.findall(r"[^\W\d_]+", text) if word not in self._ignored_words]
        years = [number for number in numbers if len(number) == 4]
        day_month = [int(number) for number in numbers if len(number) <= 2]
        if len(set(years)) > 1:
            raise ReadError(f"contains more than one year, {' and '.join(years)}: give one")
        if not years and len(day_month) == len(numbers) and 2 <= len(day_month) + bool(words) <= 3:
            raise ReadError("is ambiguous: write the year with four digits")
        if len(years) != 1 or len(day_month) + 1 != len(numbers) or text.startswith("-"):
            raise ValueError
        year = int(years[0])
        if words:
            name = "".join(words)
            month = self.months.get(name) or _ROMAN_MONTHS.index(name) + 1
            if len(day_month) > 1:
                raise ValueError
            return (year, month, *day_month)
        if len(day_month) > 2 or years[0] not in (numbers[0], numbers[-1]):
            raise ValueError
        if years[0] == numbers[0]:
            while day_month and day_month[-1] == 0:  # catalogues write 1926-00-00
                day_month.pop()
            return (year, *day_month)
        return (year, *day_month) if len(day_month) == 1 else _resolve_order(text, year, *day_month)

    def _convert_to_gregorian(self, parts: DateParts) -> DateParts:
        calendar = self.historical_calendar
        if not calendar or parts[0] not in calendar.years or self.calendar == "gregorian":
            return parts
        if self.calendar is None:
            raise ReadError(
                f"is probably a {calendar.name.title()} date ({calendar.to_gregorian(parts)[0]}): "
                f"give --calendar {calendar.name}, or --calendar gregorian to keep {parts[0]}"
            )
        return calendar.to_gregorian(parts)


def _load_month_numbers(conventions: Conventions) -> dict[str, int]:
    """Map each month name, and each unambiguous prefix of three letters or more, to its number."""
    from babel import Locale

    names = [(month, name) for month, text in conventions.extra_months for name in text.split()]
    for locale in map(Locale.parse, conventions.locales.split()):
        for grammatical_context in ("format", "stand-alone"):
            names += locale.months[grammatical_context]["wide"].items()
    months_by_prefix: dict[str, set[int]] = {}
    for month, name in names:
        for length in range(3, len(fold_name(name)) + 1):
            months_by_prefix.setdefault(fold_name(name)[:length], set()).add(month)
    return {prefix: min(months) for prefix, months in months_by_prefix.items() if len(months) == 1}


def _resolve_order(text: str, year: int, first: int, second: int) -> DateParts:
    if first <= 12 < second:
        return year, first, second
    # Dot-separated dates are always day-first; with slashes or hyphens the order is ambiguous.
    if first > 12 or first == second or re.search(r"\d\. ?\d+\.", text):
        return (year, second, first) if second or first else (year,)
    return (year,)


def _parse_number(digits: str) -> DateParts:
    """Parse a year, a date without separators, or Unix time in seconds or milliseconds."""
    number, length = int(digits), len(digits.lstrip("-"))
    if number >= 0 and length == 4:
        return (number,)
    if number >= 0 and length in (8, 14):
        return int(digits[:4]), int(digits[4:6]), int(digits[6:8])
    if re.fullmatch(r"(1[89]|20)\d\d(0[1-9]|1[0-2])", digits):
        return int(digits[:4]), int(digits[4:])
    could_be_date = re.match(r"(1[89]|20)\d\d(0[1-9]|1[0-2])[0-3]\d", digits)
    could_be_milliseconds = length < 11 and number % 86_400_000 == 0
    if 9 <= length <= 13 and not could_be_date and not could_be_milliseconds:
        timestamp = _EPOCH + datetime.timedelta(seconds=number if length < 11 else number // 1000)
        return timestamp.year, timestamp.month, timestamp.day
    raise ReadError(_NUMBER_CAUSE)
