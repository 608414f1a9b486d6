"""Vectors from the database beside SciPy and gensim on prepared text; synonym query latency."""

import tempfile
from pathlib import Path
from typing import get_args

import numpy as np
from gensim.models import Word2Vec
from scipy import sparse
from scipy.sparse.linalg import svds

import corpusdb
from benchmarks.harness import (
    DATA_DIRECTORY,
    delete_all_runs,
    measure_best_time,
    open_ingested_corpus,
    print_table,
)
from corpusdb import analysis
from corpusdb.analysis.embeddings.settings import EmbeddingConfig
from corpusdb.analysis.embeddings.terms import select_frequent_terms
from corpusdb.analysis.embeddings.vectors import Vectors, load_vectors
from corpusdb.analysis.synonyms.alignment import align_vectors
from corpusdb.analysis.synonyms.commands import Method
from corpusdb.analysis.synonyms.pairs import FoldedTerms, read_queries
from corpusdb.readers import read_columns

NEW, OLD = "2000-2029", "1920-1959"


def encode_documents(selection):
    """Return the terms of `selection`, and each document as an array of term rows."""
    terms = select_frequent_terms(selection, "stem")
    form_to_row = terms.map_forms_to_rows(selection, "stem")
    batches = (np.split(form_to_row[b.form_ids], b.bounds[1:-1]) for b in selection.iter_tokens())
    return terms, [document for batch in batches for document in batch]


def train_scipy_vectors(terms, documents, window=2):
    tokens = np.concatenate([np.append(document, [-1] * window) for document in documents])
    counts = sparse.csr_array((len(terms), len(terms)), dtype=np.float32)
    for distance in range(1, window + 1):
        left, right = tokens[:-distance], tokens[distance:]
        known = (left >= 0) & (right >= 0)
        ones = np.ones(known.sum(), np.float32)
        counts += sparse.csr_array((ones, (left[known], right[known])), shape=counts.shape)
    counts = (counts + counts.T).tocoo()
    totals = counts.sum(axis=1)
    contexts = totals**0.75 / (totals**0.75).sum()
    counts.data = np.maximum(np.log(counts.data / totals[counts.row] / contexts[counts.col]), 0)
    counts.eliminate_zeros()
    left, values, _ = svds(counts.tocsr(), 300, rng=0)
    return Vectors(terms, left * np.sqrt(values))


def compute_recall_at_10(base, target, queries):
    scores = align_vectors(base, target, orthogonal=True).compute_scores(
        base.terms.find_rows(list(queries))
    )
    hits = []
    for query_scores, (query, golds) in zip(scores, queries.items(), strict=True):
        ranked = [
            term for term in target.terms.texts[np.argsort(-query_scores)[:11]] if term != query
        ]
        hits.append(bool(set(golds) & set(ranked[:10])))
    return float(np.mean(hits))


def time_queries(db):
    rows = []
    for method in get_args(Method.__value__):
        delete_all_runs(db)
        with corpusdb.connect(db.store.name) as fresh:
            words = iter(["belge", "tanık", "süre", "yetki", "sözleşme", "görev"])

            def run_query(corpus=fresh.corpus(), words=words, method=method):  # noqa: B008
                analysis.synonyms(corpus, next(words), base=NEW, target=OLD, method=method)

            first, later = (
                measure_best_time(run_query, 1),
                [measure_best_time(run_query, 1) for _ in range(5)],
            )
        rows.append([method, first, 1000 * float(np.median(later))])
    print_table(["method", "first answer, s", "later answers, ms"], rows)


def main():
    with (
        open_ingested_corpus("tr-laws") as (db, corpus),
        tempfile.TemporaryDirectory() as directory,
    ):
        time_queries(db)

        def time_embed(**settings):
            return measure_best_time(
                lambda: analysis.embed(corpus, **settings), 2, lambda: delete_all_runs(db)
            )

        with corpus.read() as selection:
            periods = selection.with_period(NEW), selection.with_period(OLD)
            texts = [encode_documents(period) for period in periods]
            base, target = map(FoldedTerms, periods, (terms for terms, _ in texts), strict=False)
            pairs = read_columns(
                DATA_DIRECTORY / "tr-pairs/pairs.csv", ("old", "new"), corpus.language
            )
            queries, _ = read_queries(pairs, base, [target], "stem", 10)
            recall = compute_recall_at_10(
                *(load_vectors(p, EmbeddingConfig()) for p in periods), queries
            )
            settings = EmbeddingConfig("cbow").resolve_hyperparameters(
                periods[1].token_count, len(target.terms)
            )

        peer_vectors = []
        peer = measure_best_time(
            lambda: peer_vectors.extend(train_scipy_vectors(*text) for text in texts), 1
        )
        seconds = time_embed(period=[NEW, OLD])
        recalls = recall, compute_recall_at_10(*peer_vectors, queries)
        rows = [
            ["SVD, two periods", seconds, "SciPy PPMI and svds", peer, peer / seconds, *recalls]
        ]

        path, (terms, documents) = Path(directory, "text.txt"), texts[1]
        lines = (
            " ".join(terms.texts[document[document >= 0][start : start + 5000]])
            for document in documents
            for start in range(0, len(document), 5000)
        )
        path.write_text("\n".join(lines), encoding="utf-8")
        options = {"window": settings.window, "sample": settings.sample, "epochs": settings.epochs}
        peer = measure_best_time(
            lambda: Word2Vec(
                corpus_file=str(path), vector_size=settings.dimensions, workers=1, **options
            ),
            2,
        )
        seconds = time_embed(period=OLD, model="cbow")
        rows.append(
            ["CBOW, one thread", seconds, "gensim corpus_file", peer, peer / seconds, None, None]
        )
    header = "vectors", "ours, s", "peer", "peer, s", "times faster", "OP Recall@10", "the peer's"
    print_table(header, rows)


if __name__ == "__main__":
    main()
