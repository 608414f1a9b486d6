"""The names of the views that the migrations create."""

PUBLIC_VIEWS = (
    *("documents", "tokens", "all_tokens", "words", "stems", "decades", "years", "runs"),
    "suffix_frequencies",
    *(f"{unit}_frequencies{by}" for by in ("", "_by_year") for unit in ("word", "stem")),
)
# `all_tokens` selects from one of the two internal views.
PRODUCT_VIEWS = (*PUBLIC_VIEWS, "packed_tokens", "indexed_tokens")
