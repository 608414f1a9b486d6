"""`richness` and `lengths`: read a corpus by period or by document, and store the run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import sqlalchemy as sa

from corpusdb.analysis.lexical.measures import Columns, RichnessAccumulator, build_length_columns
from corpusdb.analysis.lexical.tables import LENGTHS, RICHNESS
from corpusdb.analysis.lexical.texts import Texts, choose_equal_size
from corpusdb.analysis.lexical.windows import WindowAccumulator
from corpusdb.analysis.runs import run_analysis
from corpusdb.arrays import Integers, compute_bounds, find_run_bounds, iter_batch_slices
from corpusdb.commands.annotations import parse_text_step
from corpusdb.periods import parse_step_years
from corpusdb.progress import emit_notice, show_progress
from corpusdb.query.groups import iter_groups
from corpusdb.query.selection import DocumentIndex, Selection
from corpusdb.query.vocabulary import Vocabulary
from corpusdb.store.tokens import BATCH_TOKENS, read_tokens
from corpusdb.workers import Workers

_TEXTS_PER_BATCH = 50_000
type _Measure = Callable[[_TextBatch, int], Columns]  # of a batch and the equal size


@dataclass(frozen=True)
class _TextLayout:
    """The texts of one group: text `i` is the documents `bounds[i]:bounds[i + 1]`."""

    documents: DocumentIndex
    bounds: Integers

    @classmethod
    def from_documents(cls, documents: DocumentIndex, step: int | None) -> _TextLayout:
        """A text is a period of `step` years or, if `step` is None, a document."""
        keys = documents.years // step if step else documents.ids
        return cls(documents, find_run_bounds(keys))

    @property
    def token_counts(self) -> Integers:
        return np.diff(compute_bounds(self.documents.token_counts)[self.bounds])


@dataclass(frozen=True)
class _TextBatch:
    """Consecutive texts of a selection that are measured together."""

    selection: Selection
    vocabularies: list[Vocabulary]  # of words, then of stems or roots
    documents: DocumentIndex
    texts: Texts
    advance: Callable[[float], None]

    def stream_terms(self, consumers: list[Callable[[Integers], None]], direction: int = 1) -> None:
        """Pass the words to `consumers[0]` and the stems to `consumers[1]`; -1 reverses them."""
        ids, sizes = self.documents.ids, self.documents.token_counts
        lookups = [vocabulary.form_to_index for vocabulary in self.vocabularies]
        for part in list(iter_batch_slices(sizes, BATCH_TOKENS))[::direction]:
            forms = read_tokens(self.selection.connection, ids[part]).form_ids[::direction]

            def consume_unit(unit: int, forms: Integers = forms) -> None:
                consumers[unit](lookups[unit][forms])

            list(Workers().map_tasks(consume_unit, range(len(lookups))))
            self.advance(len(forms) * (direction == 1))


def measure_richness(
    selection: Selection,
    by: str | int,
    size: int | None,
    window: int,
    group_by: str | None = None,
    stem_attribute: str = "stem",
) -> pd.DataFrame:
    def measure_batch(batch: _TextBatch, equal_size: int) -> Columns:
        words, stems = (
            RichnessAccumulator(batch.texts, vocabulary.lengths, equal_size, window)
            for vocabulary in batch.vocabularies
        )
        batch.stream_terms([words.add_terms, stems.add_terms])
        batch.stream_terms([words.add_reversed, stems.add_reversed], -1)
        return words.compute_columns("word") | stems.compute_columns("stem")

    return _run_measure(selection, RICHNESS, measure_batch, by, size, group_by, stem_attribute)


def measure_lengths(
    selection: Selection,
    by: str | int,
    size: int | None,
    group_by: str | None = None,
    stem_attribute: str = "stem",
) -> pd.DataFrame:
    def measure_batch(batch: _TextBatch, equal_size: int) -> Columns:
        words, stems = (
            WindowAccumulator(batch.texts, vocabulary.lengths, batch.texts.sizes, equal_size)
            for vocabulary in batch.vocabularies
        )
        batch.stream_terms([words.add_terms, stems.add_terms])
        mean, margin = words.means[0].token_length, words.means[0].token_length_margin
        interval = {"token_length_low": (mean - margin).clip(1), "token_length_high": mean + margin}
        return build_length_columns(words.means, stems.means) | interval

    return _run_measure(selection, LENGTHS, measure_batch, by, size, group_by, stem_attribute)


def warn_if_unstemmed(selection: Selection) -> None:
    if "stem" not in selection.corpus.counted_units:
        emit_notice("This corpus is not stemmed, so its stem measures equal its word measures.")


def _run_measure(
    selection: Selection,
    table: sa.Table,
    measure: _Measure,
    by: str | int,
    size: int | None,
    group_by: str | None,
    stem_attribute: str,
) -> pd.DataFrame:
    step = None if parse_text_step(by) == "document" else parse_step_years(by)
    if not selection.document_count:
        selection.require_text()
    run = run_analysis(
        table.name,
        version=1,
        reads=[selection],
        stems=True,
        compute=lambda: {
            table: _measure_texts(selection, measure, step, size, group_by, stem_attribute)
        },
    )
    unused_columns = ["document", "year"] if step else ["period", "document_count"]
    return run.table(table).drop(columns=unused_columns + ["group"] * (group_by is None))


def _measure_texts(
    selection: Selection,
    measure: _Measure,
    step: int | None,
    size: int | None,
    group_by: str | None,
    stem_attribute: str,
) -> pd.DataFrame:
    warn_if_unstemmed(selection)
    groups = [(None, selection)] if group_by is None else iter_groups(selection, group_by)
    layouts = {
        value: _TextLayout.from_documents(group.sorted_index, step) for value, group in groups
    }
    table = _label_texts(selection, layouts, step)
    tokens = table["tokens"].to_numpy()
    # One size for all groups, so that they are comparable.
    size = size or max(1, choose_equal_size(tokens))
    if short_count := int((tokens < size).sum()):
        texts = "documents" if not step else "periods" if group_by is None else "groups' periods"
        emit_notice(
            f"Equal size is {size:,} tokens. {short_count:,} of {len(tokens):,} {texts} "
            "are shorter and have no equal-size values; change it with --size."
        )
    vocabularies = [selection.vocabulary(unit) for unit in ("word", stem_attribute)]
    columns: Columns = {}
    rows = slice(0, 0)
    with show_progress("Measuring", int(tokens.sum())) as advance:
        for documents, batch_texts in chain.from_iterable(map(_iter_batches, layouts.values())):
            rows = slice(rows.stop, rows.stop + len(batch_texts.sizes))
            batch = _TextBatch(selection, vocabularies, documents, batch_texts, advance)
            for name, values in measure(batch, size).items():
                columns.setdefault(name, np.empty(len(tokens)))[rows] = values
    return pd.DataFrame({**table, "equal_size": size, **columns}, copy=False)


def _label_texts(
    selection: Selection, layouts: dict[str | None, _TextLayout], step: int | None
) -> pd.DataFrame:
    """Return a row per text with its group, its period or document, and its token count."""
    frames = []
    for group, layout in layouts.items():
        years = layout.documents.years[layout.bounds[:-1]]
        if step:
            labels = {"period": years // step * step, "document_count": np.diff(layout.bounds)}
        else:
            labels = {"document": layout.documents.ids, "year": years}
        frames.append(pd.DataFrame({"group": group, **labels, "tokens": layout.token_counts}))
    table = pd.concat(frames, ignore_index=True)
    if not step:
        rows = pd.Index(selection.sorted_index.ids).get_indexer(table["document"])
        table["document"] = pd.array(selection.read_names().take(rows), "str")
    return table


def _iter_batches(layout: _TextLayout) -> Iterator[tuple[DocumentIndex, Texts]]:
    for first in range(0, len(layout.bounds) - 1, _TEXTS_PER_BATCH):
        bounds = layout.bounds[first : first + _TEXTS_PER_BATCH + 1]
        documents = layout.documents.select_rows(slice(bounds[0], bounds[-1]))
        yield documents, Texts.from_documents(documents.token_counts, np.diff(bounds))
