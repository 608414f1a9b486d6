"""Vocabulary richness and word lengths, a row per period or per document."""

from corpusdb.store.result_schema import result_table

_TEXT_COLUMNS = {
    "group": str,
    "period": int,
    "document": str,
    "year": int,
    "document_count": int,
    "tokens": int,
}
_RICHNESS_MEASURES = (
    *("mattr", "mattr_low", "mattr_high", "mtld", "hdd", "yule_k"),
    *("hapax_share", "hapax_share_equal_size"),
    *("heaps_k", "heaps_beta", "heaps_beta_equal_size"),
    *("zipf_exponent", "zipf_exponent_equal_size"),
)
LENGTH_COLUMNS = (
    *("token_length", "token_stem_length", "token_suffix_length"),
    *("type_length", "type_stem_length", "type_suffix_length"),
    *("type_length_equal_size", "type_stem_length_equal_size", "type_suffix_length_equal_size"),
)
TYPE_COLUMNS = {
    "word_types": int,
    "word_ttr": float,
    "stem_types": int,
    "stem_ttr": float,
    "equal_size": int,
    "word_types_equal_size": float,
    "word_ttr_equal_size": float,
    "stem_types_equal_size": float,
    "stem_ttr_equal_size": float,
}

RICHNESS = result_table(
    "richness",
    ["group", "period", "document"],
    **_TEXT_COLUMNS,
    **TYPE_COLUMNS,
    **{prefix + measure: float for prefix in ("", "stem_") for measure in _RICHNESS_MEASURES},
)
LENGTHS = result_table(
    "lengths",
    ["group", "period", "document"],
    **_TEXT_COLUMNS,
    **dict.fromkeys(LENGTH_COLUMNS, float),
    equal_size=int,
    token_length_low=float,
    token_length_high=float,
)
