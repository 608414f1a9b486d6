"""The annotations that several commands share, so that an option means the same everywhere."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

from corpusdb.commands.parameters import Option
from corpusdb.errors import UsageError
from corpusdb.periods import MAX_YEAR, Period, PeriodLike, parse_step_years

MAX_SHUFFLE_COUNT = 9_999
_STEP_NAMES = {1: "year", 10: "decade"}


def _parse_period(value: PeriodLike) -> str:
    return str(Period.from_value(value))


def _parse_step(value: str | int) -> str | int:
    step = parse_step_years(value)
    return _STEP_NAMES.get(step, step)


def parse_text_step(value: str | int) -> str | int:
    """Like a step in years, but "document" is valid too."""
    if str(value).strip().lower() == "document":
        return "document"
    try:
        return _parse_step(value)
    except UsageError:
        raise UsageError(
            f"Cannot group by {value!r}: choose decade, year, document or a number of years "
            f"up to {MAX_YEAR}."
        ) from None


def omit_at_default(name: str, default: object) -> Option:
    """Keep the parameter `name` out of a run's fingerprint while it equals `default`."""
    return Option(in_fingerprint=lambda arguments: arguments[name] != default)


def _parse_where(value: Where) -> list[str]:
    from corpusdb.query.filters import parse_where, where_options

    return where_options(parse_where(value))


def _parse_path(value: PathName) -> str:
    return str(Path(os.path.expanduser(value)))  # noqa: PTH111 (Path's raises for an unknown user)


type PathName = str | os.PathLike[str]
type InputFile = Annotated[PathName, Option(is_input=True, metavar="FILE", parse=_parse_path)]
type DatabaseLocation = Annotated[PathName | None, Option(flag="db", metavar="PATH_OR_URL")]
type Unit = Literal["word", "stem"]
type CountUnit = Literal["word", "stem", "root", "pos", "suffix"]
type StemAttribute = Literal["stem", "root"]
type Strategy = Literal["shortest", "longest"]
type NgramSize = Annotated[int, Option(minimum=1, maximum=5)]
type GroupKey = Annotated[str | None, Option(metavar="KEY", omit_if_none=True)]
type Years = Annotated[PeriodLike, Option(parse=_parse_period, metavar="PERIOD")]
type Step = Annotated[str | int, Option(parse=_parse_step, metavar="decade|year|N")]
type TextStep = Annotated[
    str | int, Option(parse=parse_text_step, metavar="decade|year|document|N")
]
type Where = Annotated[
    Mapping[str, object] | Iterable[str] | str | None,
    Option(parse=_parse_where, parses_whole=True, metavar="KEY=VALUE"),
]
type Count = Annotated[int, Option(minimum=0)]
type PositiveCount = Annotated[int, Option(minimum=1)]
type Scheduler = Annotated[str | None, Option(metavar="ADDRESS", in_fingerprint=False)]
# Marks a parameter that only selects from a run's stored tables.
SELECTS_RESULT = Option(in_fingerprint=False)
