"""`keywords`: terms whose rates differ between two selections."""

import operator
from typing import NamedTuple

import numpy as np
import pandas as pd

from corpusdb.analysis.frequency import statistics
from corpusdb.analysis.frequency.counting import count_by_selection
from corpusdb.analysis.frequency.tables import KEYWORDS
from corpusdb.analysis.runs import Results
from corpusdb.arrays import Floats, Integers, Strings
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice
from corpusdb.query.ngrams import Ngrams
from corpusdb.query.selection import Selection
from corpusdb.query.series import MILLION
from corpusdb.ranking import rank_top

# A side with fewer documents is treated as a population, not as a sample.
_MIN_SAMPLE_DOCUMENTS = 5


class SideCounts(NamedTuple):
    counts: Integers
    document_counts: Integers
    tokens: int
    documents: int

    def subtract_part(self, part: SideCounts, source: Selection) -> SideCounts:
        if part.tokens == self.tokens:
            raise CorpusError(f"All the text is in {source}: nothing is left to compare it with.")
        return SideCounts(*map(operator.sub, self, part, strict=True))

    def estimate_burstiness(self, rows: Integers) -> Floats:
        if self.documents < _MIN_SAMPLE_DOCUMENTS:
            emit_notice(
                f"On a side with under {_MIN_SAMPLE_DOCUMENTS} documents, q_value takes "
                "tokens as independent: it applies to those texts, not to their period or genre."
            )
            return np.ones(len(rows))
        counts, document_counts = self.counts[rows], self.document_counts[rows]
        return statistics.compute_burstiness(counts, document_counts, self.documents)


def compute_keywords(
    base_selection: Selection,
    target_selection: Selection,
    superset: Selection,
    unit: str,
    ngram: int,
    direction: str,
    min_count: int,
    min_documents: int,
    fdr: float | None,
    limit: int,
) -> Results:
    """Score the terms of two selections. One that equals `superset` means its complement."""
    terms, base, target = _align_counts(
        base_selection, target_selection, superset, unit, ngram, max(min_count, min_documents)
    )
    tested = np.flatnonzero(
        (base.counts + target.counts >= min_count)
        & (np.maximum(base.document_counts, target.document_counts) >= min_documents)
    )
    old, new, sizes = base.counts[tested], target.counts[tested], (base.tokens, target.tokens)
    scores = statistics.compute_g_squared(old, new, *sizes)
    # Uncorrected, two random halves of a corpus have thousands of significant keywords.
    inflation = np.maximum(base.estimate_burstiness(tested), target.estimate_burstiness(tested))
    q_values = statistics.compute_q_values(statistics.compute_chi2_p_value(scores / inflation))
    is_selected = q_values <= (fdr or 1)
    if direction != "both":
        difference = new / target.tokens - old / base.tokens
        is_selected &= difference > 0 if direction == "rises" else difference < 0
    top = np.flatnonzero(is_selected)
    top = top[rank_top(scores[top], limit)]
    old, new, rows = old[top], new[top], tested[top]
    columns = {
        "term": terms[rows],
        "base_count": old,
        "target_count": new,
        "log_likelihood": scores[top],
        "log_ratio": statistics.compute_log_ratio(old, new, *sizes),
        "base_per_million": old * MILLION / base.tokens,
        "target_per_million": new * MILLION / target.tokens,
        "base_dispersion": base.document_counts[rows] / base.documents,
        "target_dispersion": target.document_counts[rows] / target.documents,
        "p_value": statistics.compute_chi2_p_value(scores[top]),
        "q_value": q_values[top],
    }
    if not len(rows):
        emit_notice("No term passes --min-count, --min-documents, --direction and --fdr.")
    return {KEYWORDS: pd.DataFrame(columns, copy=False)}


def _align_counts(
    base: Selection, target: Selection, superset: Selection, unit: str, ngram: int, min_count: int
) -> tuple[Strings | Ngrams, SideCounts, SideCounts]:
    """Return a common term list, and the counts of `base` and `target` indexed by it."""
    sides = base.require_text(), target.require_text()
    if unit != "word" and base.corpus.stem_digest != target.corpus.stem_digest:
        raise CorpusError(
            f"{base.corpus.name} and {target.corpus.name} are stemmed differently, which would "
            "produce false keywords. Give both the same method, training corpus and overrides "
            "with `corpusdb stem`, or use --unit word."
        )
    terms, side_counts = count_by_selection(sides, unit, ngram, min_count)
    old, new = (
        SideCounts(*counts, side.token_count, side.document_count)
        for side, counts in zip(sides, side_counts, strict=True)
    )
    if base.corpus.id != target.corpus.id:
        return terms, old, new
    if base == superset:
        old = old.subtract_part(new, target)
    elif target == superset:
        new = new.subtract_part(old, base)
    elif base.period.overlaps_period(target.period) and (
        shared_count := np.isin(base.document_index.ids, target.document_index.ids).sum()
    ):
        emit_notice(
            f"The two sides share {shared_count:,} of their documents, which biases the scores."
        )
    return terms, old, new
