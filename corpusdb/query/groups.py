"""`--group-by`: splitting a selection by the values of a metadata key."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice, record_notices, track_progress
from corpusdb.query.selection import Selection

MAX_GROUP_COUNT = 2_000
_MAX_NOTICE_COUNT = 5


def iter_groups(selection: Selection, key: str) -> Iterator[tuple[str, Selection]]:
    """Yield each value of `key` in `selection`, and the selection that `key=value` narrows it to.

    Values are in numeric order if all are numbers, and else in code-point order. A document with a
    list of values is in the group of each. Documents without a value, and groups without words,
    are omitted. Each of these cases emits a notice.
    """
    key = key.strip()
    for value in _list_group_values(selection, key):
        yield value, replace(selection, conditions=(*selection.conditions, (key, (value,))))


def compute_by_group(
    selection: Selection, key: str | None, function: Callable[[Selection], pd.DataFrame]
) -> pd.DataFrame:
    """Concatenate `function`'s table for each group of `key`, with a leading column `group`.

    If `key` is None, return `function(selection)`. The result has the `attrs` of the first table.
    A notice that several groups emit is emitted once, and at most _MAX_NOTICE_COUNT of those that
    only one emits.
    """
    if key is None:
        return function(selection)
    groups = list(iter_groups(selection, key))
    with record_notices() as notices:
        tables = [function(group) for _, group in track_progress(groups, "Groups", len(groups))]
    _emit_group_notices(notices)
    # An empty table may have other dtypes, which would change those of the result.
    result = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    values = np.array([value for value, _ in groups], object)
    result.insert(0, "group", pd.array(values.repeat(list(map(len, tables))), "str"))
    result.attrs = tables[0].attrs
    return result


def _list_group_values(selection: Selection, key: str) -> list[str]:
    field, documents = selection.require_text().get_field(key), selection.document_index
    distinct = field.distinct
    is_selected = np.isin(field.document_ids, documents.ids, kind="table")
    is_selected &= distinct.is_present[field.value_indexes]
    value_indexes = field.value_indexes[is_selected]
    rows = np.searchsorted(documents.ids, field.document_ids[is_selected])
    indexes = np.unique(value_indexes[documents.token_counts[rows] > 0])
    if not len(indexes):
        raise CorpusError(f"No document with words in {selection} has a value of {key!r}.")
    if len(indexes) > MAX_GROUP_COUNT:
        raise CorpusError(
            f"{key!r} has {len(indexes):,} values in {selection}, and --group-by allows "
            f"{MAX_GROUP_COUNT:,}. Select fewer with --where, or group by another key."
        )

    # A list may repeat a value.
    memberships = np.unique(rows * len(distinct.texts) + value_indexes)
    group_counts = np.bincount(memberships // len(distinct.texts), minlength=len(documents.ids))
    if missing_count := np.count_nonzero(group_counts == 0):
        emit_notice(
            f"Documents in no group for having no {key}: {missing_count:,} of "
            f"{len(documents.ids):,}. The condition `{key}=` selects them."
        )
    if shared_count := np.count_nonzero(group_counts > 1):
        emit_notice(
            f"Documents with several values of {key}, counted in the group of each: "
            f"{shared_count:,} of {len(documents.ids):,}."
        )
    if empty_count := len(np.unique(value_indexes)) - len(indexes):
        emit_notice(f"Groups omitted for having no words: {empty_count:,}.")

    if not np.isnan(numbers := distinct.numbers[indexes]).any():
        indexes = indexes[np.argsort(numbers, kind="stable")]
    values: list[str] = distinct.texts.take(indexes).to_pylist()
    return values


def _emit_group_notices(notices: Sequence[str]) -> None:
    counts = Counter(notices)
    omitted = [notice for notice, count in counts.items() if count == 1][_MAX_NOTICE_COUNT:]
    for notice in omitted:
        del counts[notice]
    for notice in counts:
        emit_notice(notice)
    if omitted:
        emit_notice(f"Further notices about single groups: {len(omitted):,}.")
