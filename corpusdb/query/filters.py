"""`--where`: filtering documents by their metadata."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property, partial
from typing import Any
from unicodedata import normalize

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from corpusdb.arrays import Flags, Integers, compute_bounds, expand_ranges
from corpusdb.errors import CorpusError, UsageError, suggest_similar
from corpusdb.progress import emit_notice
from corpusdb.query.comparisons import Comparison, DistinctValues, ValueMatches
from corpusdb.query.document_list import iter_column_batches
from corpusdb.store.cache import Cache
from corpusdb.store.schema import corpora
from corpusdb.store.schema import document_records as records
from corpusdb.text.sanitizing import sanitize_text

type Where = Mapping[str, object] | Iterable[str] | str | None
# A key and its allowed values. Run fingerprints serialise this form, so it must not change.
type Equality = tuple[str, tuple[str, ...]]
type Conditions = tuple[Equality | Comparison, ...]

_BUILTIN_FIELDS = {
    **{name: records.c[name] for name in ("name", "title", "date", "year")},
    "decade": records.c.year // 10 * 10,
}
_MAX_SUGGESTION_CANDIDATES = 20_000
# A backslash makes an operator's character part of the key.
_OPERATOR = re.compile(r"(?<!\\)(?:[!<>]=|[<>=~])")
_NEEDS_ESCAPE = re.compile(r"[<>=~]|!$")
_ESCAPED = re.compile(r"\\([<>=~!])")


def parse_where(where: Where) -> Conditions:
    """Parse `where`: a condition such as `key=value`, a list of those, or a mapping for `=`."""
    allowed, comparisons = defaultdict[str, set[str]](set), set[Comparison]()
    if isinstance(where, Mapping):
        for key, value in where.items():
            values = value if isinstance(value, Iterable) else [value]
            texts = {str(value)} if isinstance(value, str) else set(map(format_field_value, values))
            if not texts:
                raise UsageError(f"where gives no value for {key!r}.")
            allowed[key.strip()] |= texts
    else:
        for text in [where] if isinstance(where, str) else where or ():
            key, operator, operand = _split_condition(text)
            if operator == "=":
                allowed[key].add(operand)
            else:
                comparisons.add(comparison := Comparison(key, operator, operand))
                comparison.validate_operand()
    equalities = ((key, tuple(sorted(allowed[key]))) for key in sorted(allowed))
    return *equalities, *sorted(comparisons, key=astuple)


def where_options(conditions: Conditions) -> list[str]:
    """Format `conditions` as strings that `parse_where` accepts, for a run's parameters."""
    return [
        _NEEDS_ESCAPE.sub(r"\\\g<0>", key) + operator + operand
        for key, operator, operands in map(_unpack_condition, conditions)
        for operand in operands
    ]


def format_conditions(conditions: Conditions) -> str:
    """Format `conditions` for a message."""
    parts = map(_unpack_condition, conditions)
    return ", ".join(key + operator + "|".join(operands) for key, operator, operands in parts)


def match_conditions(
    conditions: Conditions, ids: Integers, get_field: Callable[[str], Field]
) -> Flags:
    """Return a mask of the documents `ids` that satisfy all `conditions`."""
    mask = np.ones(len(ids), bool)
    for key, operator, operands in map(_unpack_condition, conditions):
        field = get_field(key)
        if operator in ("=", "!="):
            matches = field.find_documents(key, operands)
        else:
            matches = field.select_documents(
                field.match_comparison(Comparison(key, operator, *operands)).is_match
            )
        mask &= np.isin(ids, matches, invert=operator == "!=", kind="table")
    return mask


def emit_condition_notices(conditions: Conditions, get_field: Callable[[str], Field]) -> None:
    """Report the documents that a comparison excludes only because it cannot be evaluated."""
    for comparison in conditions:
        if not isinstance(comparison, Comparison) or comparison.operator == "!=":
            continue
        field = get_field(comparison.key)
        is_match, is_undecided = field.match_comparison(comparison)
        if field.distinct.has_ascii_only_escape(comparison):
            emit_notice(
                rf"In `{comparison}`, \w and \b know only ASCII letters, but the values of "
                rf"{comparison.key} have others. Write \pL for a letter of any script."
            )
        if is_undecided.any():
            ids = np.setdiff1d(
                field.select_documents(is_undecided), field.select_documents(is_match)
            )
            if len(ids):
                example = field.distinct.texts[int(is_undecided.argmax())].as_py()
                emit_notice(
                    f"Documents that {str(comparison)!r} excludes because their {comparison.key} "
                    f"is too imprecise or of another type, such as {example!r}: {len(ids):,}."
                )


def format_field_value(value: object) -> str:
    """Format `value` as it is written in `--where`."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Field:
    """The values of one key: one entry per document, or several if the value is a list.

    A document without a value has the entry "".
    """

    document_ids: Integers
    values: pa.ChunkedArray
    language_code: str
    is_date_column: bool = False

    @cached_property
    def distinct(self) -> DistinctValues:
        """The distinct `values`, in code-point order."""
        return DistinctValues(self.values.unique().sort(), self.language_code, self.is_date_column)

    @cached_property
    def value_indexes(self) -> Integers:
        """The index in `distinct` of each entry."""
        return np.asarray(pc.index_in(self.values, self.distinct.texts), np.int32)

    def select_documents(self, value_mask: Flags) -> Integers:
        """Return the document id of each entry whose value is set in `value_mask`."""
        return self.document_ids[value_mask[self.value_indexes]]

    def join_values(self, document_ids: Integers) -> pa.Array:
        """Return the value of each of `document_ids`; those of a list are separated by "; "."""
        order = np.argsort(self.document_ids, kind="stable")
        starts, stops = np.searchsorted(self.document_ids[order], [document_ids, document_ids + 1])
        values = self.values.take(order[expand_ranges(starts, stops - starts)]).combine_chunks()
        return pc.binary_join(
            pa.LargeListArray.from_arrays(compute_bounds(stops - starts), values), "; "
        )

    def find_documents(self, key: str, allowed: Sequence[str]) -> Integers:
        """Return the ids of the documents with an `allowed` value; raise if one is unused."""
        texts = self.distinct.texts
        indexes = pc.index_in(texts, pa.array(list(map(sanitize_text, allowed)), pa.string()))
        for index in np.setdiff1d(range(len(allowed)), indexes.drop_null()):
            value, choices = allowed[index], texts.to_pylist()
            examples = ", ".join([choice for choice in choices[:9] if choice][:8])
            hint = suggest_similar(value, choices[:_MAX_SUGGESTION_CANDIDATES])
            if variants := [choice for choice in choices if choice.casefold() == value.casefold()]:
                hint = f" Did you mean {variants[0]!r}?"
            raise CorpusError(f"No document has {key}={value}. Values include {examples}.{hint}")
        return self.select_documents(np.asarray(indexes.is_valid(), bool))

    def match_comparison(self, comparison: Comparison) -> ValueMatches:
        """Evaluate `comparison` on `distinct`; cached, since every group repeats it."""
        match = partial(self.distinct.match_comparison, comparison)
        return self._matches.get_or_build(comparison, None, match)

    @cached_property
    def _matches(self) -> Cache:
        return Cache()


def read_field(connection: sa.Connection, corpus_id: int, key: str) -> Field:
    """Read the values of `key`, ignoring case and separators; metadata shadows built-in fields."""
    keys: set[str] = set()
    normalized, names = _normalize_key(key), set[str]()

    def parse_values(text: str) -> list[str]:
        fields = orjson.loads(text)
        if not keys.issuperset(fields):
            keys.update(fields)
            names.update(name for name in fields if _normalize_key(name) == normalized)
        values: list[str] = []
        for name in names.intersection(fields):
            value = fields[name]
            values += (
                map(format_field_value, value)
                if isinstance(value, list)
                else [format_field_value(value)]
            )
        return values or [""]

    language_code = str(connection.scalar(sa.select(corpora.c.language).filter_by(id=corpus_id)))
    metadata = sa.cast(records.c.metadata, sa.Text)
    entries = _read_values(connection, corpus_id, metadata, parse_values)
    if names:
        return Field(*entries, language_code)
    if normalized in _BUILTIN_FIELDS:
        column = _BUILTIN_FIELDS[normalized]
        entries = _read_values(
            connection, corpus_id, column, lambda value: [format_field_value(value)]
        )
        return Field(*entries, language_code, is_date_column=normalized == "date")
    choices = [*sorted(keys), *_BUILTIN_FIELDS]
    raise CorpusError(
        f"No document has metadata {key!r}; choose from {', '.join(choices)}."
        + suggest_similar(key, choices)
    )


def _read_values(
    connection: sa.Connection,
    corpus_id: int,
    column: sa.ColumnElement[Any],
    parse_values: Callable[[Any], list[str]],
) -> tuple[Integers, pa.ChunkedArray]:
    query = sa.select(records.c.id, column).where(records.c.corpus_id == corpus_id)
    ids, values = [np.zeros(0, np.int64)], []
    for batch_ids, raw_values in iter_column_batches(connection, query):
        parsed = {raw: parse_values(raw) for raw in set(raw_values)}
        lists = pa.array([parsed[raw] for raw in raw_values], pa.list_(pa.string()))
        ids.append(np.array(batch_ids)[lists.value_parent_indices().to_numpy()])
        values.append(lists.flatten())
    return np.concatenate(ids), pa.chunked_array(values, pa.string())


def _split_condition(text: object) -> tuple[str, str, str]:
    """Split `text` at its first unescaped operator into the key, the operator and the operand."""
    match = _OPERATOR.search(str(text))
    if not (match and (key := match.string[: match.start()].strip())):
        raise UsageError(
            f"Write --where as key=value, or with one of != < <= > >= ~, not {text!r}."
        )
    return _ESCAPED.sub(r"\1", key), match[0], match.string[match.end() :].strip()


def _unpack_condition(condition: Equality | Comparison) -> tuple[str, str, tuple[str, ...]]:
    if isinstance(condition, Comparison):
        return condition.key, condition.operator, (condition.operand,)
    return condition[0], "=", condition[1]


def _normalize_key(key: str) -> str:
    """Remove case and separators from `key`; dotted and dotless i are equivalent."""
    return re.sub(r"[\s_.\-\u0307]", "", normalize("NFC", key).casefold()).replace("ı", "i")
