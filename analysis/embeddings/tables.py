"""The result tables of `embed` and `neighbours`."""

from corpusdb.store.result_schema import result_table

EMBEDDING_MODELS = result_table(
    "embedding_models",
    [],
    period=int,
    last_year=int,
    model=str,
    terms=int,
    dimensions=int,
    window=int,
    min_count=int,
    token_count=int,
    epochs=int,
    sample=float,
)
EMBEDDINGS = result_table("embeddings", ["term"], term=str, count=int, vector=bytes)
NEIGHBOURS = result_table(
    "neighbours", ["neighbour"], rank=int, neighbour=str, score=float, count=int
)
