"""`drift`: a ranking of terms by contextual change, or one term's change by period."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from corpusdb.analysis.drift.change import compute_distances, find_change, generate_permutations
from corpusdb.analysis.drift.settings import MIN_DOCUMENTS, MIN_DOCUMENTS_PER_SIDE
from corpusdb.analysis.drift.tables import DRIFT, DRIFT_PATHS
from corpusdb.analysis.drift.uses import DIMENSIONS, WINDOW, read_uses
from corpusdb.analysis.embeddings.names import detect_names
from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.embeddings.terms import count_terms, describe_rare_term
from corpusdb.analysis.embeddings.threads import limit_blas_threads
from corpusdb.analysis.embeddings.vectors import VERSION as VECTOR_VERSION
from corpusdb.analysis.embeddings.vectors import Vectors, load_vectors
from corpusdb.analysis.frequency.statistics import compute_q_values
from corpusdb.analysis.runs import Results
from corpusdb.arrays import Floats, Integers
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice, track_progress
from corpusdb.query.selection import Selection
from corpusdb.query.terms import resolve_term
from corpusdb.ranking import rank_top

VERSION = 100 * VECTOR_VERSION + 2
MAX_TERM_COUNT = 5_000
_DEFAULT_MIN_DOCUMENTS = 20
_LIST_LENGTH = 6


def compute_drift(
    selection: Selection,
    word: str | None,
    step: int,
    unit: str,
    min_documents: int | None,
    names: bool,
    shuffles: int,
    seed: int,
) -> Results:
    """Rank the vocabulary, or trace `word`."""
    parts = {year: part for year, part in selection.split_by_period(step) if part.token_count}
    if len(parts) < 2:
        selection.require_text()
        raise CorpusError(f"All the text of {selection} is in one period: choose a smaller --by.")
    config = EmbeddingConfig(unit=unit, dimensions=DIMENSIONS, window=WINDOW)
    space = load_vectors(selection, config)
    analysis = _DriftAnalysis(selection, parts, unit, space, shuffles, seed)
    with limit_blas_threads():
        if word is None:
            return {DRIFT: analysis.rank_terms(min_documents, names)}
        return {DRIFT_PATHS: analysis.trace_term(resolve_term(selection, word, unit))}


@dataclass(frozen=True)
class _DriftAnalysis:
    selection: Selection
    parts: dict[int, Selection]
    unit: str
    space: Vectors  # trained on all periods together, so no alignment is needed
    shuffles: int
    seed: int

    def rank_terms(self, min_documents: int | None, names: bool) -> pd.DataFrame:
        """Score the terms that occur in `min_documents` documents; `names` includes names."""
        half = len(self.selection.document_index.ids) // 2
        min_documents = min_documents or max(min(half, _DEFAULT_MIN_DOCUMENTS), MIN_DOCUMENTS)
        terms, years = self.space.terms, list(self.parts)
        indexes = np.searchsorted(self.selection.vocabulary(self.unit).terms, terms.texts)
        documents = self.selection.counts(self.unit).document_counts[indexes]
        rows = np.flatnonzero(documents >= min_documents)
        if not names:
            rows = rows[~detect_names(self.selection, self.unit, terms.texts[rows])]
        if len(rows) > MAX_TERM_COUNT:
            emit_notice(
                f"Tested the {MAX_TERM_COUNT:,} most frequent {self.unit}s; name any other."
            )
            rows = rows[:MAX_TERM_COUNT]
        uses = read_uses(list(self.parts.values()), self.unit, self.space, rows, self.seed)
        get_permutations = lru_cache(1)(self._permute_dates)
        records = []
        by_size = np.argsort(np.diff(uses.bounds), kind="stable")
        for index in track_progress(by_size, "Shuffling dates", len(rows)):
            (vectors, periods), row = uses.get_term_uses(index), rows[index]
            if change := find_change(vectors, periods, get_permutations(len(vectors))):
                split = change.split_index
                shift = vectors[split:].mean(axis=0) - vectors[:split].mean(axis=0)
                before, after = self._describe_shift(shift, row)
                record = {
                    "term": terms.texts[row],
                    "score": change.observed - change.shuffled,
                    "change_point": years[periods[split]],
                    "observed": change.observed,
                    "shuffled": change.shuffled,
                    "p_value": change.p_value,
                    "document_count": documents[row],
                    "before": before,
                    "after": after,
                }
                records.append(record)
        if not records:
            raise CorpusError(
                f"No {self.unit} of {self.selection} occurs in {min_documents} documents "
                f"(--min-documents), {MIN_DOCUMENTS_PER_SIDE} of them on each side of some date. "
                "Dates are shuffled by document, so split long texts into their chapters."
            )
        table = pd.DataFrame(records)
        table["q_value"] = compute_q_values(table["p_value"].to_numpy())
        return table.sort_values(["score", "term"], ascending=[False, True])

    def trace_term(self, term: str) -> pd.DataFrame:
        """Return the distance of the contexts of `term` in each period from those in its first."""
        terms, years = self.space.terms, list(self.parts)
        if term not in terms.rows:
            raise CorpusError(describe_rare_term(term, terms, self.selection, self.unit))
        parts, rows = list(self.parts.values()), terms.find_rows([term])
        uses, periods = read_uses(parts, self.unit, self.space, rows, self.seed).get_term_uses(0)
        change = find_change(uses, periods, self._permute_dates(len(uses)))
        table = pd.DataFrame({"term": term, "period": years})
        table["count"] = [count_terms(part, [term], self.unit)[0] for part in parts]
        table["neighbours"] = [self._list_neighbours(term, part) for part in parts]
        table[["observed", "shuffled"]] = np.nan
        testable = np.flatnonzero(np.bincount(periods) >= MIN_DOCUMENTS_PER_SIDE)
        for period in testable:
            start, later = np.flatnonzero(periods == testable[0]), np.flatnonzero(periods == period)
            permutations = self._permute_dates(len(start) + len(later))
            distances = compute_distances(uses, start, later, permutations).clip(0)
            distances *= period != testable[0]
            table.loc[period, ["observed", "shuffled"]] = distances[0], distances[1:].mean()
        table["score"] = table["observed"] - table["shuffled"]
        if change is None:
            emit_notice(f"Too few documents use {term!r} in different periods to date a change.")
            return table
        return table.assign(change_point=years[periods[change.split_index]], p_value=change.p_value)

    def _permute_dates(self, document_count: int) -> Integers:
        return generate_permutations(document_count, self.shuffles, self.seed)

    def _describe_shift(self, shift: Floats, row: int) -> list[str]:
        """Return the frequent terms, other than `row`, least and most aligned with `shift`."""
        gains = self.space.unit_vectors[:MAX_TERM_COUNT] @ shift
        ends = (rank_top(scores, _LIST_LENGTH + 1) for scores in (-gains, gains))
        return [", ".join(self.space.terms.texts[end[end != row][:_LIST_LENGTH]]) for end in ends]

    def _list_neighbours(self, term: str, part: Selection) -> str | None:
        with suppress(CorpusError):  # a period with too little text for vectors
            vectors = load_vectors(part, EmbeddingConfig(unit=self.unit))
            if term in vectors.terms.rows:
                rows, _ = vectors.find_nearest(vectors.terms.rows[term], _LIST_LENGTH)
                return ", ".join(vectors.terms.texts[rows])
        return None
