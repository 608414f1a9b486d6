"""Groups documents into works with an old and a new version."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from corpusdb.errors import CorpusError
from corpusdb.periods import Period
from corpusdb.progress import emit_notice
from corpusdb.query.filters import format_field_value

VERSIONS = "old", "new"
type Periods = tuple[Period, Period]  # old, new


@dataclass(frozen=True)
class Work:
    name: str
    author: str | None
    versions: tuple[pd.DataFrame, ...]  # old, then new: their documents in reading order


def find_works(
    documents: pd.DataFrame, periods: Periods | None
) -> tuple[list[Work], dict[str, str]]:
    """Return the comparable works, and the reason for skipping each other work by name."""
    labelled = documents.assign(
        work=_read_labels(documents, "work"), author=_read_labels(documents, "author")
    )
    unlabelled = int((labelled["work"] == "").sum())
    if unlabelled == len(documents):
        raise CorpusError(
            "PARTEX-M compares an old and a new version of each work, but no document has the "
            "metadata `work`. Ingest them again with a --metadata sheet that has the columns "
            "file, date, work and, optionally, author."
        )
    if unlabelled:
        emit_notice(
            f"Documents skipped for having no `work`: {unlabelled:,} of {len(documents):,}."
        )
    works, skipped = [], {}
    for name, group in labelled[labelled["work"] != ""].groupby("work"):
        try:
            versions = _split_versions(group, periods)
            works.append(Work(name, _get_author(pd.concat(versions)), versions))
        except CorpusError as error:
            skipped[name] = f"The work {name!r} {error}"
    if not works:
        raise CorpusError(" ".join(["No work can be compared.", *list(skipped.values())[:5]]))
    return works, skipped


def _split_versions(documents: pd.DataFrame, periods: Periods | None) -> tuple[pd.DataFrame, ...]:
    dates = sorted(set(documents["date"]))
    if periods:
        dates = [_find_date(documents, period) for period in periods]
    elif len(dates) == 1 or (len(dates) == 2 and dates[1].startswith(dates[0])):
        raise CorpusError(
            f"has one date, {dates[0]}: it needs an old and a new version with the same `work`."
        )
    elif len(dates) > 2:
        raise CorpusError(
            f"has {len(dates)} dates ({_format_list(dates)}): choose two with --old and --new, "
            "or give the chapters of a version one date."
        )
    versions = tuple(
        documents[documents["date"] == date].sort_values("name", key=_pad_numbers, kind="stable")
        for date in dates
    )
    for date, version in zip(dates, versions, strict=True):
        if not version["token_count"].sum():
            raise CorpusError(f"has no words in its version of {date}.")
    return versions


def _find_date(documents: pd.DataFrame, period: Period) -> str:
    in_period = documents["year"].between(period.first, period.last)
    dates: list[str] = sorted(set(documents["date"][in_period]))
    if not dates:
        all_dates = _format_list(sorted(set(documents["date"])))
        raise CorpusError(f"has no version in {period}; its dates are {all_dates}.")
    if len(dates) > 1:
        raise CorpusError(
            f"has {len(dates)} dates in {period} ({_format_list(dates)}): narrow the period, or "
            "give the chapters of a version one date."
        )
    return dates[0]


def _get_author(documents: pd.DataFrame) -> str | None:
    authors: list[str] = sorted(set(documents["author"]) - {""})
    if len(authors) > 1:
        raise CorpusError(
            f"has several authors ({_format_list(authors)}): `author` names the original's author "
            "in both versions, not the translator."
        )
    return authors[0] if authors else None


def _read_labels(documents: pd.DataFrame, key: str) -> list[str]:
    """Return each document's `key`; case and spacing variants get the first spelling."""

    def get_label(metadata: Mapping[str, object]) -> str:
        value = next((metadata[name] for name in sorted(metadata) if name.lower() == key), None)
        parts = value if isinstance(value, list) else [value]
        return unicodedata.normalize(
            "NFC", " ".join(", ".join(map(format_field_value, parts)).split())
        )

    spellings: dict[str, str] = {}
    return [
        spellings.setdefault(re.sub("[İı]", "i", label).casefold(), label)
        for label in map(get_label, documents["metadata"])
    ]


def _pad_numbers(names: pd.Series) -> pd.Series:
    """Zero-pad the numbers in `names`, so that "chapter 2" sorts before "chapter 10"."""
    return names.map(lambda name: re.sub("[0-9]+", lambda number: number[0].zfill(20), name))


def _format_list(values: list[str]) -> str:
    return ", ".join(values[:6]) + ", ..." * (len(values) > 6)
