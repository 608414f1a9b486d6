"""Detection of proper names, whose turnover is not language change."""

import numpy as np

from corpusdb.arrays import Flags, Strings
from corpusdb.query.selection import Selection
from corpusdb.store.tokens import stream_tokens

_SAMPLE_TOKENS = 3_000_000
_MIN_CAPITALISED_SHARE = 0.98
_NOUN_CAPITALISING_LANGUAGES = "de", "lb"


def detect_names(selection: Selection, unit: str, terms: Strings) -> Flags:
    """Return whether each of `terms` is almost always capitalised in a sample of `selection`."""
    vocabulary, spellings = selection.vocabulary(unit), selection.vocabulary("form")
    is_capitalised = np.strings.isupper(spellings.terms.astype("U1"))
    totals, capitalised = np.zeros((2, len(vocabulary)), np.int64)
    ids, sizes = selection.sorted_index.ids, selection.sorted_index.token_counts
    sample = np.flatnonzero(sizes)[:: selection.token_count // _SAMPLE_TOKENS + 1]
    for batch in stream_tokens(selection.connection, ids[sample], sizes[sample]):
        indexes = vocabulary.form_to_index[batch.form_ids]
        capitals = is_capitalised[spellings.form_to_index[batch.form_ids]]
        totals += np.bincount(indexes, minlength=len(vocabulary))
        capitalised += np.bincount(indexes[capitals], minlength=len(vocabulary))
    capitalises_nouns = selection.corpus.language.code in _NOUN_CAPITALISING_LANGUAGES
    if capitalises_nouns or 2 * capitalised.sum() > totals.sum():
        return np.zeros(len(terms), bool)
    term_indexes = np.searchsorted(vocabulary.terms, terms)
    names: Flags = capitalised[term_indexes] > _MIN_CAPITALISED_SHARE * totals[term_indexes]
    return names
