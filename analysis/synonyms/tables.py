"""The result tables of `synonyms`, `evaluate`, `glossary` and `gloss`."""

from corpusdb.store.result_schema import result_table

METRICS = "recall_1", "recall_10", "recall_100", "mrr"
_TRIAL_COLUMNS = {"method": str, "model": str, "target": str}

SYNONYMS = result_table(
    "synonyms",
    ["word", "candidate"],
    word=str,
    rank=int,
    candidate=str,
    score=float,
    word_base_count=int,
    word_target_count=int,
    candidate_base_count=int,
    candidate_target_count=int,
    rho=float,
    cosine=float,
    spelling=bool,
    variants=str,
    contexts=str,
    term=str,
)
EVALUATIONS = result_table(
    "evaluations",
    ["method", "model", "target"],
    **_TRIAL_COLUMNS,
    scored=int,
    skipped=int,
    **dict.fromkeys(METRICS, float),
    **{f"{metric}_{end}": float for metric in METRICS for end in ("low", "high")},
)
EVALUATION_RANKS = result_table(
    "evaluation_ranks",
    ["method", "model", "target", "word"],
    **_TRIAL_COLUMNS,
    word=str,
    gold=str,
    rank=int,
    first=str,
)
EVALUATION_SKIPPED = result_table(
    "evaluation_skipped", ["old", "new"], line=int, old=str, new=str, reason=str
)
GLOSSARY = result_table(
    "glossary",
    ["old"],
    old=str,
    new=str,
    score=float,
    spelling=bool,
    overtaken=int,
    old_before=int,
    old_after=int,
    new_before=int,
    new_after=int,
    contexts=str,
)
GLOSSES = result_table(
    "glosses", ["start", "word"], start=int, end=int, word=str, term=str, gloss=str, score=float
)
