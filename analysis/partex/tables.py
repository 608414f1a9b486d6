"""PARTEX-M. `measure` is word or stem, `unit` token or type, `version` old or new."""

from corpusdb.analysis.lexical.tables import LENGTH_COLUMNS, TYPE_COLUMNS
from corpusdb.store.result_schema import result_table

_SERIES_COLUMNS = {"measure": str, "unit": str}
_F_TEST_COLUMNS = {"df": int, "residual_df": int, "f": float, "p_value": float}

PARTEX_TESTS = result_table(
    "partex_tests",
    ["marker"],
    marker=str,
    moves_with_size=bool,
    works=int,
    old_mean=float,
    new_mean=float,
    difference=float,
    low=float,
    high=float,
    effect_size=float,
    works_rising=int,
    works_falling=int,
    t=float,
    p_value=float,
    holm_p_value=float,
    anova_f=float,
    anova_p_value=float,
)
PARTEX_TEXTS = result_table(
    "partex_texts",
    ["work", "version"],
    work=str,
    author=str,
    version=str,
    date=str,
    document_count=int,
    blocks=int,
    word_tokens=int,
    **TYPE_COLUMNS,
    **dict.fromkeys(LENGTH_COLUMNS, float),
)
PARTEX_BLOCKS = result_table(
    "partex_blocks",
    ["work", "version", "measure", "unit", "block", "length"],
    work=str,
    version=str,
    **_SERIES_COLUMNS,
    block=int,
    length=int,
    count=int,
)
PARTEX_DISCRIMINANTS = result_table(
    "partex_discriminants",
    ["work", "measure", "unit"],
    work=str,
    **_SERIES_COLUMNS,
    blocks=int,
    lengths=str,
    wilks_lambda=float,
    rate=float,
    cross_validated_rate=float,
)
PARTEX_STEPS = result_table(
    "partex_steps",
    ["work", "measure", "unit", "step"],
    work=str,
    **_SERIES_COLUMNS,
    step=int,
    length=int,
    entered=bool,
    f=float,
    p_value=float,
    wilks_lambda=float,
)
PARTEX_ODDS_RATIOS = result_table(
    "partex_odds_ratios",
    ["work", "measure", "unit", "length"],
    work=str,
    author=str,
    **_SERIES_COLUMNS,
    length=int,
    old_mean=float,
    new_mean=float,
    odds_ratio=float,
    low=float,
    high=float,
    p_value=float,
    penalised=bool,
)
PARTEX_ANOVA = result_table(
    "partex_anova", ["measure", "unit", "effect"], **_SERIES_COLUMNS, effect=str, **_F_TEST_COLUMNS
)
PARTEX_REGRESSIONS = result_table(
    "partex_regressions",
    ["measure", "unit", "author"],
    **_SERIES_COLUMNS,
    author=str,
    longest=int,
    intercept=float,
    slope=float,
    quadratic=float,
    slope_p_value=float,
    quadratic_p_value=float,
    **_F_TEST_COLUMNS,
    r_squared=float,
)
PARTEX_LEFT_OUT = result_table("partex_left_out", ["work"], work=str, reason=str)
PARTEX_SUMMARY = result_table("partex_summary", sentence=str)
