"""`synonyms`: a word's counterparts in another period, each with its evidence."""

import numpy as np
import pandas as pd

from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.embeddings.terms import count_terms, describe_rare_term
from corpusdb.analysis.runs import Results
from corpusdb.analysis.synonyms.profile import ProfileModel
from corpusdb.analysis.synonyms.ranking import Ranker
from corpusdb.analysis.synonyms.spelling import is_respelling
from corpusdb.analysis.synonyms.tables import SYNONYMS
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice
from corpusdb.query.selection import Selection
from corpusdb.query.terms import resolve_term

CORRELATING_METHODS = "profile", "op+sc"


def compute_synonyms(
    words: list[str],
    base: Selection,
    target: Selection,
    method: str,
    config: EmbeddingConfig,
    limit: int,
) -> Results:
    """Return `limit` candidates in `target` for each of `words`; raise only if all words fail."""
    ranker, tables, failures = Ranker.from_method(method, base, target, config), [], []
    for word in words:
        try:
            tables.append(_build_candidate_table(word, ranker, base, target, limit))
        except CorpusError as error:
            failures.append(error)
    if not tables:
        raise CorpusError("\n".join(map(str, failures))) if failures[1:] else failures[0]
    for failure in failures:
        emit_notice(str(failure))
    return {SYNONYMS: pd.concat(tables, ignore_index=True)}


def _build_candidate_table(
    word: str, ranker: Ranker, base: Selection, target: Selection, limit: int
) -> pd.DataFrame:
    model, unit = ranker.model, ranker.unit
    term = resolve_term(base, word, unit)
    if term not in model.base.rows:
        reason = describe_rare_term(term, model.base, base, unit)
        if term in model.target.rows:
            reason += f" It is used in {target.period}: swap --base and --target?"
        raise CorpusError(reason)
    ranking = ranker.rank_term(term, limit)
    rows, texts = ranking.rows, model.target.texts
    if not len(rows):
        raise CorpusError(f"No {unit} of {target} shares a context with {term!r}.")
    in_base, in_target = (count_terms(p, [term, *texts[rows]], unit) for p in (base, target))
    columns = {
        "word": word,
        "rank": np.arange(len(rows)) + 1,
        "candidate": texts[rows],
        "score": ranking.scores,
        "word_base_count": in_base[0],
        "word_target_count": in_target[0],
        "candidate_base_count": in_base[1:],
        "candidate_target_count": in_target[1:],
        "spelling": [is_respelling(term, text) for text in texts[rows]],
        "term": term,
    }
    if ranker.method in CORRELATING_METHODS:
        columns["rho"] = ranker.compute_correlations(term, rows)
    if isinstance(model, ProfileModel):
        columns["contexts"] = model.describe_shared_contexts(model.base.rows[term], rows)
        columns["variants"] = [", ".join(texts[ranking.variants.get(row, [])]) for row in rows]
    else:
        columns["cosine"] = ranking.cosines
    return pd.DataFrame(columns)
