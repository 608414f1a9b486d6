"""Training, loading and nearest-neighbour search of one period's vectors."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from corpusdb.analysis.embeddings import contexts
from corpusdb.analysis.embeddings.cbow import diagnose_training, train_cbow
from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.embeddings.svd import compute_svd_vectors
from corpusdb.analysis.embeddings.tables import EMBEDDING_MODELS, EMBEDDINGS, NEIGHBOURS
from corpusdb.analysis.embeddings.terms import (
    Terms,
    describe_rare_term,
    rank_candidates,
    select_frequent_terms,
)
from corpusdb.analysis.embeddings.threads import limit_blas_threads
from corpusdb.analysis.runs import Results, Run, run_analysis
from corpusdb.arrays import Floats, Integers
from corpusdb.errors import CorpusError
from corpusdb.periods import ALL_YEARS
from corpusdb.query.filters import where_options
from corpusdb.query.selection import Selection
from corpusdb.query.terms import resolve_term

# Part of the version of every analysis that is built on vectors.
VERSION = 1


@dataclass(frozen=True)
class Vectors:
    terms: Terms
    matrix: Floats

    @cached_property
    def unit_vectors(self) -> Floats:
        return contexts.normalise_rows(self.matrix)

    def find_nearest(self, row: int, limit: int) -> tuple[Integers, Floats]:
        """Return the `limit` other rows that are nearest to `row`, and their cosines."""
        cosines = np.clip(self.unit_vectors @ self.unit_vectors[row], -1, 1)
        cosines[row] = -np.inf
        rows = rank_candidates(cosines, limit)
        return rows, cosines[rows]


def run_embedding(selection: Selection, config: EmbeddingConfig) -> Run:
    """Return the `embed` run for `selection` and `config`, training only if none is fresh."""
    period = None if selection.period == ALL_YEARS else selection.period
    where = where_options(selection.conditions)
    return run_analysis(
        "embed",
        version=VERSION,
        parameters={"period": period, "where": where, **asdict(config)},
        reads=[selection],
        stems=config.unit == "stem",
        compute=lambda: _train_vectors(selection, config),
    )


def load_vectors(selection: Selection, config: EmbeddingConfig) -> Vectors:
    """Return the vectors of `run_embedding(selection, config)`, cached in memory."""

    def read_vectors() -> Vectors:
        run = run_embedding(selection, config)
        table, model = run.table(EMBEDDINGS), run.table(EMBEDDING_MODELS).iloc[0]
        matrix = np.frombuffer(b"".join(table["vector"]), "<f4").reshape(len(table), -1)
        texts, counts = table["term"].to_numpy(object), table["count"].to_numpy()
        return Vectors(Terms(texts, counts, int(model["min_count"])), matrix)

    return selection.get_cached(("vectors", config), read_vectors)


def compute_neighbours(
    selection: Selection, word: str, config: EmbeddingConfig, limit: int
) -> Results:
    """Return the table of the `limit` terms of `selection` that are nearest to `word`."""
    term, vectors = resolve_term(selection, word, config.unit), load_vectors(selection, config)
    terms = vectors.terms
    if term not in terms.rows:
        raise CorpusError(describe_rare_term(term, terms, selection, config.unit))
    rows, cosines = vectors.find_nearest(terms.rows[term], limit)
    columns = {"neighbour": terms.texts[rows], "score": cosines, "count": terms.counts[rows]}
    return {NEIGHBOURS: pd.DataFrame({"rank": np.arange(len(rows)) + 1, **columns})}


def _train_vectors(selection: Selection, config: EmbeddingConfig) -> Results:
    terms = select_frequent_terms(selection, config.unit, config.min_count)
    parameters = config.resolve_hyperparameters(selection.token_count, len(terms))
    form_to_row = terms.map_forms_to_rows(selection, config.unit)
    batches = selection.iter_tokens(f"Reading {selection}", contexts.BATCH_TOKENS)
    if config.model == "svd":
        shape = len(terms), parameters.context_count
        window, max_cells = parameters.window, parameters.max_cells
        weights = contexts.count_cooccurrences(batches, form_to_row, shape, window, max_cells)
        weights = contexts.compute_ppmi(weights)
        if not weights.nnz:
            raise CorpusError(f"There is too little running text in {selection} for vectors.")
        with limit_blas_threads():
            matrix, details = compute_svd_vectors(weights, parameters.dimensions), {}
    else:
        matrix = train_cbow(batches, form_to_row, terms.counts, parameters)
        details = {"epochs": parameters.epochs, "sample": parameters.sample}
        if failure := diagnose_training(matrix):
            raise CorpusError(
                f"CBOW {failure} on the {selection.token_count:,} tokens of {selection}, "
                "so its vectors were not stored: use "
                f"--model svd or a longer period{', or leave out --preset' * bool(config.preset)}."
            )
    is_all_years = selection.period == ALL_YEARS
    model = {
        "period": selection.years[0] if is_all_years else selection.period.first,
        "last_year": selection.years[-1] if is_all_years else selection.period.last,
        "model": config.model,
        "terms": len(terms),
        "dimensions": matrix.shape[1],
        "window": parameters.window,
        "min_count": terms.min_count,
        "token_count": selection.token_count,
    }
    vectors = [row.tobytes() for row in matrix.astype("<f4", copy=False)]
    return {
        EMBEDDINGS: pd.DataFrame({"term": terms.texts, "count": terms.counts, "vector": vectors}),
        EMBEDDING_MODELS: pd.DataFrame([model | details]),
    }
