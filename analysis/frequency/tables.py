"""Result tables of the frequency analyses."""

from corpusdb.store.result_schema import result_table

_SERIES = {"term": str, "period": int, "per_million": float}

CORRELATIONS = result_table(
    "correlations", ["a", "b"], a=str, b=str, rho=float, p_value=float, periods=int
)
CORRELATION_SERIES = result_table("correlation_series", ["term", "period"], **_SERIES)

KEYWORDS = result_table(
    "keywords",
    ["term"],
    term=str,
    base_count=int,
    target_count=int,
    log_likelihood=float,
    log_ratio=float,
    base_per_million=float,
    target_per_million=float,
    base_dispersion=float,
    target_dispersion=float,
    p_value=float,
    q_value=float,
)

TRENDS = result_table(
    "trends",
    ["term"],
    term=str,
    change=str,
    rho=float,
    p_value=float,
    count_p_value=float,
    q_value=float,
    slope=float,
    per_million=float,
    count=int,
    document_count=int,
    first_period=int,
    last_period=int,
)
TREND_SERIES = result_table("trend_series", ["term", "period"], **_SERIES)

DIVERGENCE = result_table(
    "divergence",
    ["term"],
    term=str,
    contribution=float,
    rises=bool,
    base_per_million=float,
    target_per_million=float,
)
DIVERGENCE_MATRIX = result_table(
    "divergence_matrix",
    ["base", "target"],
    base=str,
    target=str,
    divergence=float,
    baseline=float,
    excess=float,
    p_value=float,
    shuffled=str,
)
