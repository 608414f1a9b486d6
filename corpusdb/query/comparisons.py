"""Evaluating the `--where` operators `<`, `<=`, `>`, `>=` and `~` on a key's distinct values."""

import calendar
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpusdb.arrays import Flags, Floats, Integers
from corpusdb.errors import CorpusError, UsageError
from corpusdb.periods import Period
from corpusdb.text.sanitizing import sanitize_text

if TYPE_CHECKING:
    from corpusdb.readers.metadata.dates import DateParser

ORDER_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_MAX_OPERAND_LENGTH = 5_000
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_ISO_DAY = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_ASCII_ONLY_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*(\\[wWbB])")

# The first and last day of a date, each as the integer YYYYMMDD.
type DayRange = tuple[int, int]


@dataclass(frozen=True)
class Comparison:
    """A condition with any operator but `=`."""

    key: str
    operator: str
    operand: str

    def __str__(self) -> str:
        return f"{self.key}{self.operator}{self.operand}"

    def validate_operand(self) -> None:
        """Raise UsageError if `operand` is invalid in every corpus."""
        if self.operator == "!=":
            return
        if len(self.operand) > _MAX_OPERAND_LENGTH:
            raise UsageError(
                f"The operand of {self.key}{self.operator} may have {_MAX_OPERAND_LENGTH:,} "
                f"characters, not {len(self.operand):,}."
            )
        if self.operator != "~":
            if not re.search("[0-9]", self.operand):
                raise _build_operand_error(self)
        elif not self.operand:
            raise UsageError(f"Write a regular expression after {str(self)!r}.")
        else:
            _search_values(pa.array([""]), self)


class ValueMatches(NamedTuple):
    """One flag per distinct value."""

    is_match: Flags
    # Non-empty values that can be shown neither to satisfy the comparison nor to fail it.
    is_undecided: Flags


@dataclass(frozen=True)
class DistinctValues:
    """The distinct `texts` of a key, where "" is a missing value, and their typed readings."""

    texts: pa.Array
    language_code: str
    is_date_column: bool

    @cached_property
    def is_present(self) -> Flags:
        return np.asarray(pc.not_equal(self.texts, ""), bool)

    @cached_property
    def numbers(self) -> Floats:
        """NaN for a text that is not a number."""
        texts = pc.utf8_trim_whitespace(self.texts)
        texts = pc.if_else(pc.match_substring_regex(texts, f"^{_NUMBER}$"), texts, None)
        return np.asarray(texts.cast(pa.float64()).to_numpy(zero_copy_only=False))

    def match_comparison(self, comparison: Comparison) -> ValueMatches:
        """Evaluate an order comparison or `~`; a missing value satisfies neither."""
        if comparison.operator == "~":
            is_match = _search_values(self.texts, comparison) & self.is_present
            return ValueMatches(is_match, np.zeros_like(is_match))
        is_number = not self.is_date_column and re.fullmatch(_NUMBER, comparison.operand)
        # A year is also a number: the values decide how it is compared.
        if is_number and not (re.fullmatch("[0-9]{4,}", comparison.operand) and self._has_dates):
            return self._compare_numbers(comparison)
        return self._compare_dates(comparison)

    def has_ascii_only_escape(self, comparison: Comparison) -> bool:
        """Return whether the pattern has an escape that ignores some letters of `texts`."""
        return bool(
            comparison.operator == "~"
            and _ASCII_ONLY_ESCAPE.search(comparison.operand)
            and pc.any(pc.match_substring_regex(self.texts, r"[^\PL[:ascii:]]")).as_py()
        )

    def _compare_numbers(self, comparison: Comparison) -> ValueMatches:
        compare, bound = ORDER_OPERATORS[comparison.operator], float(comparison.operand)
        is_number = ~np.isnan(self.numbers)
        self._require_any(is_number, "numbers", comparison)
        is_match = compare(self.numbers, bound)
        # Different integers above 2**53 can round to the same float.
        for index in np.flatnonzero(self.numbers == bound).tolist():
            text = self.texts[index].as_py()
            is_match[index] = compare(Decimal(text), Decimal(comparison.operand))
        return ValueMatches(is_match, self.is_present & ~is_number)

    def _compare_dates(self, comparison: Comparison) -> ValueMatches:
        """A year or month matches if all of its days do, and is undecided if only some do."""
        bounds = self._parse_days(comparison.operand, is_operand=True)
        if bounds is None:
            raise _build_operand_error(comparison)
        is_date = self._days[:, 0] > 0
        self._require_any(is_date, "dates", comparison)
        bound = bounds[comparison.operator in ("<=", ">")]
        first, last = ORDER_OPERATORS[comparison.operator](self._days, bound).T
        return ValueMatches(is_date & first & last, self.is_present & (~is_date | (first != last)))

    def _require_any(self, mask: Flags, type_name: str, comparison: Comparison) -> None:
        if not mask.any():
            examples = ", ".join(map(repr, self.texts.filter(self.is_present)[:3].to_pylist()))
            raise CorpusError(
                f"Cannot evaluate {str(comparison)!r}: the values of {comparison.key} are not "
                f"{type_name}, but {examples or 'empty'}. Use =, != or ~ for text."
            )

    @cached_property
    def _has_dates(self) -> bool:
        """Whether more values can be only dates than can be only numbers."""
        is_number = ~np.isnan(self.numbers)
        is_date_like = np.asarray(pc.match_substring_regex(self.texts, "^([0-9]{4}){1,2}$"), bool)
        date_count = np.count_nonzero(self._parse_column(self.texts.filter(~is_number))[:, 0])
        return bool(date_count > np.count_nonzero(is_number & ~is_date_like))

    @cached_property
    def _days(self) -> Integers:
        return self._parse_column(self.texts)

    def _parse_column(self, texts: pa.Array) -> Integers:
        """Return the DayRange of each of `texts`, or zeros if it is not a date."""
        # Without their times, a million timestamps are a few thousand distinct days.
        texts = pc.replace_substring_regex(texts, rf"^({_ISO_DAY.pattern})[T ][0-9]+:.*", r"\1")
        texts = pc.if_else(pc.match_substring_regex(texts, "[0-9]{4}"), texts, "")
        encoded = texts.dictionary_encode()
        days = [self._parse_days(text) or (0, 0) for text in encoded.dictionary.to_pylist()]
        return np.array(days, np.int64).reshape(-1, 2)[np.asarray(encoded.indices, np.int32)]

    @cached_property
    def _date_parser(self) -> DateParser:
        from corpusdb.languages.reading import get_conventions
        from corpusdb.readers.metadata.dates import DateParser

        return DateParser(get_conventions(self.language_code), "gregorian")

    def _parse_days(self, text: str, *, is_operand: bool = False) -> DayRange | None:
        """Parse a date or a period. An operand must not leave the order of day and month open."""
        if match := _ISO_DAY.fullmatch(text):
            year, month, day = map(int, match.groups())
            if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]:
                return _get_day_range(year, month, day)
        if re.match("[0-9]{4}", text):
            with suppress(UsageError):
                period = Period.from_value(text)
                return _get_day_range(period.first)[0], _get_day_range(period.last)[1]
        try:
            date = self._date_parser.parse_date(text)
        except CorpusError:
            return None
        if date is None or (is_operand and "-" not in date and len(re.findall(r"\d+", text)) > 1):
            return None
        return _get_day_range(*map(int, date.split("-")))


def _get_day_range(year: int, month: int | None = None, day: int | None = None) -> DayRange:
    last_day = day or calendar.monthrange(year, month or 12)[1]
    offset = year * 10_000
    return offset + (month or 1) * 100 + (day or 1), offset + (month or 12) * 100 + last_day


def _search_values(texts: pa.Array, comparison: Comparison) -> Flags:
    pattern = normalize("NFC", sanitize_text(comparison.operand))
    try:
        return np.asarray(pc.match_substring_regex(texts, pattern), bool)
    except pa.ArrowInvalid as error:
        raise UsageError(
            f"Cannot use {str(comparison)!r}. {error}. After ~ comes an RE2 expression, "
            "without look-around or back-references."
        ) from None


def _build_operand_error(comparison: Comparison) -> UsageError:
    return UsageError(
        f"Cannot evaluate {str(comparison)!r}: write a number such as 2.5, or a date such as "
        f"1950, 1950-06 or 1950-06-30, after {comparison.operator}."
    )
