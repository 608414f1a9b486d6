"""`kwic`: selecting, sorting and paginating the hits of a concordance."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corpusdb.arrays import Integers, compute_bounds, expand_ranges, find_members
from corpusdb.periods import MAX_YEAR
from corpusdb.progress import emit_notice
from corpusdb.query.frames import build_frame
from corpusdb.query.hits import Contexts, Hits, Margin, concatenate_hits, iter_contexts
from corpusdb.query.lines import read_lines
from corpusdb.query.search import DocumentHits, iter_hits, sum_hit_counts
from corpusdb.query.selection import Selection, sum_by_group
from corpusdb.query.spelling import describe_no_match
from corpusdb.query.terms import Term
from corpusdb.store.attributes import read_form_texts
from corpusdb.store.forms import find_unique_ids

_SORT_KEY_WORDS = 3
_HITS_PER_SORT = 200_000
# With more hits than this, they are counted first, and those on the page are then found again.
_MAX_RETAINED_HITS = 4_000_000


@dataclass(frozen=True)
class PageOptions:
    """Applied in this order: `sample`, `sort`, then `offset` and `limit`."""

    sort: str
    sample: int
    seed: int
    offset: int
    limit: int

    def get_slice(self, total: int) -> slice:
        return slice(min(self.offset, total), min(self.offset + (self.limit or total), total))


@dataclass(frozen=True)
class _HitDocuments:
    """Documents by ascending id. Hits are numbered by date, document name and position."""

    ids: Integers
    years: Integers
    first_hits: Integers
    hit_counts: Integers
    labels: pa.Table
    label_rows: Integers


def build_concordance(
    selection: Selection, term: Term, window: int, page: PageOptions, keys: Sequence[str]
) -> pd.DataFrame:
    """Return the lines of `page`, with the metadata `keys` as further columns."""
    fields = {key: selection.get_field(key) for key in keys}
    matches, batches = _count_hits(selection.require_text(), term)
    total = int(matches.counts.sum())
    if not total:
        emit_notice(describe_no_match(term))
    selected, span = _select_hits(total, page)
    sources = _number_documents(selection, matches, selected)
    numbered = _number_hits(batches or iter_hits(selection, term, sources.ids), sources, selected)
    if span is None:
        pairs = list(numbered)
        order = np.argsort(np.concatenate([sources.ids[:0], *(numbers for _, numbers in pairs)]))
        hits = concatenate_hits([hits for hits, _ in pairs]).select_rows(order)
    else:
        hits = _sort_hits(selection, numbered, page.sort, span)
    rows = np.searchsorted(sources.ids, hits.document_ids)
    labels = sources.labels.take(sources.label_rows[rows])
    columns = {
        "document": labels["name"],
        "year": sources.years[rows],
        **read_lines(selection, hits, window),
        "date": labels["date"],
        "position": hits.positions.astype(np.int64),
        "length": hits.lengths.astype(np.int64),
    }
    for key, field in fields.items():
        values = field.join_values(hits.document_ids)
        if key not in columns or values.to_pylist() != list(map(str, np.asarray(columns[key]))):
            columns[f"metadata_{key}" if key in columns else key] = values
    table = build_frame(columns)
    table.attrs.update(total=total, documents=len(matches.counts))
    return table


def _count_hits(selection: Selection, term: Term) -> tuple[DocumentHits, list[Hits]]:
    """Return the counts by document and, unless there are too many, the hits."""
    counts, batches, total = [], [], 0
    for hits in iter_hits(selection, term):
        counts.append(hits.count_by_document())
        batches.append(hits)
        if (total := total + len(hits.positions)) > _MAX_RETAINED_HITS:
            batches.clear()
    return sum_hit_counts(selection, counts), batches


def _select_hits(total: int, page: PageOptions) -> tuple[Integers | None, slice | None]:
    """Return the hit numbers to read (None for all) and the slice to take after sorting, if any."""
    sample = None
    if 0 < page.sample < total:
        sample = np.sort(np.random.default_rng(page.seed).choice(total, page.sample, replace=False))
    span = page.get_slice(total if sample is None else len(sample))
    if page.sort != "date":
        return sample, span
    return np.arange(span.start, span.stop) if sample is None else sample[span], None


def _number_documents(
    selection: Selection, matches: DocumentHits, selected: Integers | None
) -> _HitDocuments:
    """Return the documents that have `selected` hits; only those of their years are sorted."""
    documents, counts = matches
    year_rows = documents.years - documents.years.min(initial=MAX_YEAR)
    year_counts = sum_by_group(year_rows, counts, 0)
    is_needed = np.full(len(year_counts), selected is None)
    if selected is not None:
        is_needed[np.searchsorted(compute_bounds(year_counts), selected, "right") - 1] = True
    labels = selection.read_labels(documents.ids[is_needed[year_rows]])
    rows = np.searchsorted(documents.ids, labels["id"].to_numpy())
    skipped_hits = compute_bounds(year_counts * ~is_needed)[year_rows[rows]]
    first_hits = compute_bounds(counts[rows])[:-1] + skipped_hits
    order = np.argsort(rows)
    if selected is not None:
        before, after = np.searchsorted(selected, [first_hits, first_hits + counts[rows]])
        order = order[(after > before)[order]]
    rows = rows[order]
    ids, years = documents.ids[rows], documents.years[rows]
    return _HitDocuments(ids, years, first_hits[order], counts[rows], labels, order)


def _number_hits(
    batches: Iterable[Hits], sources: _HitDocuments, selected: Integers | None
) -> Iterator[tuple[Hits, Integers]]:
    """Yield the `selected` hits among `batches`, with their numbers."""
    for hits in batches:
        rows = slice(*np.searchsorted(sources.ids, hits.document_ids[[0, -1]] + [0, 1]))
        counts = sources.hit_counts[rows]
        indexes = expand_ranges(np.searchsorted(hits.document_ids, sources.ids[rows]), counts)
        numbers = expand_ranges(sources.first_hits[rows], counts)
        if selected is not None:
            mask = find_members(numbers, selected)
            indexes, numbers = indexes[mask], numbers[mask]
        yield hits.select_rows(indexes), numbers


def _sort_hits(
    selection: Selection, batches: Iterable[tuple[Hits, Integers]], sort: str, span: slice
) -> Hits:
    """Return the hits in `span` of the order `sort`, in memory that depends on `span` alone."""
    pending: list[pa.Table] = []
    new_row_count, margin = 0, Margin.from_words(_SORT_KEY_WORDS, _SORT_KEY_WORDS)
    for hits, numbers in batches:
        for contexts in iter_contexts(selection, hits, margin):
            batch_numbers, numbers = np.split(numbers, [len(contexts.rows)])
            keys = _build_sort_keys(selection, contexts, sort)
            pending.append(
                pa.table(
                    {
                        **keys,
                        "number": batch_numbers,
                        **{
                            name: column.astype(np.int64)
                            for name, column in contexts.hits._asdict().items()
                        },
                    }
                )
            )
            if (new_row_count := new_row_count + len(batch_numbers)) > max(
                _HITS_PER_SORT, span.stop
            ):
                pending, new_row_count = [_merge_sorted(pending, span.stop)], 0
    if not pending:
        return concatenate_hits([])
    table = _merge_sorted(pending, span.stop)[span]
    return Hits(*(table[name].to_numpy() for name in Hits._fields))


def _build_sort_keys(selection: Selection, contexts: Contexts, sort: str) -> dict[str, pa.Array]:
    """Return the words to sort by, nearest first; accented letters follow their base."""
    sign = -1 if sort == "left" else 1
    neighbours = contexts.get_neighbours(range(sign, sign * (1 + _SORT_KEY_WORDS), sign))
    matched = expand_ranges(contexts.starts, contexts.hits.lengths * (sort == "match"))
    # No form has the id 0, which therefore stands for a missing word.
    neighbours = np.maximum(neighbours, 0)
    form_ids = find_unique_ids(
        np.concatenate([[0], *neighbours, contexts.tokens.form_ids[matched]])
    )
    words = ["", *read_form_texts(selection.connection, form_ids[1:], "word")]
    texts = pc.utf8_normalize(pa.array(words, pa.large_string()), "NFD")
    texts = pc.replace_substring(texts, "ı", "h\U0010ffff")  # sorts between h and i in Turkish
    form_to_index = np.zeros(form_ids[-1] + 1, np.int32)
    form_to_index[form_ids] = np.arange(len(form_ids))
    keys = [contexts.join_values(texts, form_to_index)] if sort == "match" else []
    keys += [texts.take(form_to_index[row]) for row in neighbours]
    return {f"key_{index}": key for index, key in enumerate(keys)}


def _merge_sorted(batches: list[pa.Table], count: int) -> pa.Table:
    """Return the first `count` rows of `batches` by their keys and numbers."""
    table = pa.concat_tables(batches)
    keys = [(name, "ascending") for name in table.column_names if name not in Hits._fields]
    if 0 < count * 10 < len(table):
        table = table.take(pc.select_k_unstable(table, count, keys))
    return table.sort_by(keys)[:count]
