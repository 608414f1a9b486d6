"""Scores stemming methods against gold stems, as the PARTEX-M paper's Tables 2 and 4 do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Flags
from corpusdb.languages.ngrams import NgramModel
from corpusdb.languages.stemmers import LENGTH_METHODS, NGRAM_ORDERS, create_stemmer
from corpusdb.progress import emit_notice
from corpusdb.stemming.gold import GoldToken
from corpusdb.text.folding import fold_circumflexes
from corpusdb.text.language import Language

type Sentences = Sequence[Sequence[GoldToken]]
# Stems, and parts of speech if the method chooses them.
type TaggedStems = Sequence[tuple[str, str | None]]


class Score(NamedTuple):
    tokens: int
    stem_and_pos_correct: int | None
    stem_correct: int


def score_method(
    method: str, language: Language, gold: Sentences, model: NgramModel | None = None
) -> Score:
    """Count the tokens of `gold` that `method` stems, and tags, correctly.

    Without a `model`, an n-gram method trains on the words of `gold`, not on its stems.
    """
    tokens = [token for sentence in gold for token in sentence]
    words = [token.word for token in tokens]
    tagged: TaggedStems
    if method == "ranked":
        tagged = _tag_ranked(tokens)
    elif method in (*LENGTH_METHODS, *NGRAM_ORDERS):
        starts = np.array([index == 0 for sentence in gold for index in range(len(sentence))])
        tagged = _tag_by_length_or_ngrams(method, words, starts, model)
    else:
        tagged = [(stem.text, None) for stem in create_stemmer(method, language).stem_words(words)]
    tag_matches = [
        tag == token.part_of_speech
        for token, (stem, tag) in zip(tokens, tagged, strict=True)
        if fold_circumflexes(stem) == token.stem
    ]
    has_tags = tagged[0][1] is not None
    return Score(len(tokens), sum(tag_matches) if has_tags else None, len(tag_matches))


def _tag_by_length_or_ngrams(
    method: str, words: Sequence[str], starts: Flags, model: NgramModel | None
) -> TaggedStems:
    from corpusdb.languages.tr.candidates import find_candidates
    from corpusdb.languages.tr.lexicon import PARTS_OF_SPEECH
    from corpusdb.languages.tr.ranker import load_ranker
    from corpusdb.languages.tr.statistical import Lattice
    from corpusdb.languages.tr.stemmer import choose_by_length

    if method in LENGTH_METHODS:
        candidates = find_candidates(load_ranker(), words)
        chosen = choose_by_length(candidates, method)
    else:
        lattice, indexes = Lattice.from_words(method, words), np.arange(len(words))
        model = model or lattice.train_model([(indexes, starts)])
        candidates, chosen = lattice.candidates, lattice.choose_candidates(model, indexes, starts)
    has_tags = method in LENGTH_METHODS or method.endswith("-pos")
    stems, tags = candidates.get_stems(words, chosen), candidates.parts_of_speech[chosen]
    return [
        (stem.text, PARTS_OF_SPEECH[tag] if has_tags else None)
        for stem, tag in zip(stems, tags, strict=True)
    ]


def _tag_ranked(tokens: Sequence[GoldToken]) -> TaggedStems:
    from corpusdb.languages.tr import training
    from corpusdb.languages.tr.ranker import load_ranker

    if training.is_training_set(tokens):
        emit_notice("`ranked` was trained on this gold set, so its score is cross-validated.")
        return training.tag_held_out(tokens)
    return load_ranker().tag_words([token.word for token in tokens])
