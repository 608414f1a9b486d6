"""A file of known old and new words, as queries that every target period can score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corpusdb.analysis.embeddings.terms import Terms
from corpusdb.errors import UsageError
from corpusdb.query.selection import Selection
from corpusdb.query.terms import resolve_term
from corpusdb.text.folding import fold_circumflexes

# Each line's number, and its old and new word.
type Pairs = Sequence[tuple[int, Sequence[str]]]


class FoldedTerms:
    """A period's terms, indexed by their spelling without circumflexes."""

    def __init__(self, selection: Selection, terms: Terms) -> None:
        self.selection, self.terms = selection, terms
        self.spellings: dict[str, list[int]] = {}
        for row, text in enumerate(terms.texts):
            self.spellings.setdefault(fold_circumflexes(text), []).append(row)

    def find_spellings(self, term: str) -> list[int]:
        """Return the rows of all spellings of `term`, most frequent first."""
        return self.spellings.get(fold_circumflexes(term), [])

    def get_skip_reason(self, term: str, min_count: int) -> str | None:
        """Return a message if all spellings of `term` total fewer than `min_count`, else None."""
        if np.sum(self.terms.counts[self.find_spellings(term)]) >= min_count:
            return None
        threshold = max(min_count, self.terms.min_count)
        return f"{term} occurs fewer than {threshold} times in {self.selection.period}"


def read_queries(
    pairs: Pairs, base: FoldedTerms, targets: Sequence[FoldedTerms], unit: str, min_count: int
) -> tuple[dict[str, list[str]], pd.DataFrame]:
    """Return each query's gold counterparts, and a table of the skipped `pairs` with reasons."""
    base_is_old = base.selection.period < targets[0].selection.period
    queries: dict[str, list[str]] = {}
    skipped = []
    for line, (old, new) in pairs:
        words = (old, new) if base_is_old else (new, old)
        try:
            query, gold = (resolve_term(base.selection, word, unit) for word in words)
        except UsageError:
            skipped.append((line, old, new, "each side must be one word"))
            continue
        reasons = [base.get_skip_reason(query, min_count)]
        reasons += [target.get_skip_reason(gold, min_count) for target in targets]
        if fold_circumflexes(query) == fold_circumflexes(gold):
            reasons.insert(0, f"both sides are the {unit} {query}")
        if reason := next(filter(None, reasons), None):
            skipped.append((line, old, new, reason))
        else:
            if query not in base.terms.rows:
                query = base.terms.texts[base.find_spellings(query)[0]]
            queries.setdefault(query, []).append(gold)
    table = pd.DataFrame(skipped, columns=["line", "old", "new", "reason"])
    return dict(sorted(queries.items())), table
