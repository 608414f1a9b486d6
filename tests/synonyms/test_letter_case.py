"""A word has a form per letter case, which only the detection of names may depend on."""

import numpy as np
from support.corpora import make_corpus

from corpusdb.analysis.embeddings.names import detect_names
from corpusdb.analysis.synonyms.endings import map_forms_to_endings


def test_endings_are_ranked_by_counts_regardless_of_letter_case(sqlite_db):
    corpus = make_corpus(sqlite_db, [(1950, "kitaplar Kitaplar KİTAPLAR " + "okulda " * 4 + "ev")])
    with corpus.read() as selection:
        ids, words = selection.forms.ids, selection.vocabulary("word")
        ranks = map_forms_to_endings([selection])[ids]
    pairs = zip(words.terms[words.form_to_index[ids]], ranks, strict=True)
    assert set(pairs) == {("ev", 0), ("okulda", 1), ("kitaplar", 2)}


def test_names_are_the_terms_that_are_always_capitalised(sqlite_db):
    corpus = make_corpus(sqlite_db, [(1950, "Ev, 12 ev ve «İzmir» ve su; İZMİR'de bir su")])
    with corpus.read() as selection:
        names = detect_names(selection, "stem", np.array(["ev", "izmir", "su"], object))
    assert names.tolist() == [False, True, False]
