"""`gloss`: another period's word beside each word of a text that it does not use."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from corpusdb.analysis.runs import Results
from corpusdb.analysis.synonyms.profile import MAX_STABLE_LOG_RATIO
from corpusdb.analysis.synonyms.replacements import run_glossary
from corpusdb.analysis.synonyms.tables import GLOSSARY, GLOSSES
from corpusdb.periods import Period
from corpusdb.query.selection import Selection
from corpusdb.query.terms import resolve_stem
from corpusdb.text.folding import fold_circumflexes
from corpusdb.text.tokenizer import find_words

# Higher than the glossary's threshold, since glosses are displayed without their scores.
MIN_SCORE = 1.3


def compute_glosses(
    selection: Selection, content: str, periods: Sequence[Period], unit: str, min_count: int | None
) -> Results:
    """Gloss the words of `content`; `periods` holds the text's period, then the glosses'."""
    entries = run_glossary(selection, min(periods), max(periods), unit, min_count).table(GLOSSARY)
    entries = entries[entries["score"] >= MIN_SCORE]
    old, new = (entries[side].map(fold_circumflexes) for side in ("old", "new"))
    entries = entries[old != new]
    if periods[0] < periods[1]:
        entries = entries.rename(columns={"old": "term", "new": "gloss"})
    else:
        later, earlier = (selection.with_period(period).token_count for period in periods)
        rise = entries["new_after"] / later / ((entries["new_before"] + 0.5) / earlier)
        entries = entries[np.log(rise) > MAX_STABLE_LOG_RATIO].drop_duplicates("new")
        entries = entries.rename(columns={"new": "term", "old": "gloss"})
    words = find_words(content, selection.corpus.language)
    distinct = {word.text for word in words}
    terms = _find_stems(selection, distinct) if unit == "stem" else {w: w for w in distinct}
    tokens = pd.DataFrame(
        [(w.start, w.end, content[w.start : w.end], terms[w.text]) for w in words],
        columns=["start", "end", "word", "term"],
    )
    glossed = tokens.merge(entries[["term", "gloss", "score"]], on="term")
    return {GLOSSES: glossed.sort_values("start")}


def _find_stems(selection: Selection, texts: Collection[str]) -> dict[str, str]:
    """Map each of `texts` to its stem; only unknown or ambiguous words need a query."""
    words, stems = selection.vocabulary("word"), selection.vocabulary("stem")
    indexes = [index for word in texts if (index := words.find_index(word)) is not None]
    ids = selection.forms.ids[np.isin(words.form_to_index[selection.forms.ids], indexes)]
    pairs = pd.DataFrame(
        {
            "word": words.terms[words.form_to_index[ids]],
            "stem": stems.terms[stems.form_to_index[ids]],
        }
    ).drop_duplicates()  # a pair has a form per letter case and tag
    unambiguous = pairs.drop_duplicates("word", keep=False).set_index("word")["stem"].to_dict()
    return {word: unambiguous.get(word) or resolve_stem(selection, word) for word in texts}
