"""The result tables of `drift`."""

from corpusdb.store.result_schema import result_table

DRIFT = result_table(
    "drift",
    ["term"],
    term=str,
    score=float,
    change_point=int,
    observed=float,
    shuffled=float,
    p_value=float,
    q_value=float,
    document_count=int,
    before=str,
    after=str,
)
DRIFT_PATHS = result_table(
    "drift_paths",
    ["period"],
    term=str,
    period=int,
    count=int,
    score=float,
    observed=float,
    shuffled=float,
    change_point=int,
    p_value=float,
    neighbours=str,
)
