"""Per-stem statistics from simplemma's lemmas and Zemberek's frequency list."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpusdb.arrays import Floats, Integers
from corpusdb.languages.tr import LANGUAGE
from corpusdb.languages.tr.analyser import Analyser
from corpusdb.languages.tr.automaton import encode_to_array
from corpusdb.languages.tr.lexicon import read_zemberek_file
from corpusdb.text.folding import fold_circumflexes

_MAX_FORM_LENGTH = 16  # longer forms in simplemma are mostly generated paradigms
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Evidence(NamedTuple):
    # The ambiguous words for which simplemma names one of the candidates, by hash, and that stem.
    hinted_words: NDArray[np.bytes_]
    hinted_hashes: Integers
    hints: Integers
    # By lexeme (see `Tables.get_lexemes`):
    votes: Integers  # the number of forms that simplemma maps to its stem
    candidate_counts: Integers  # the number of forms for which it is a candidate
    frequencies: Floats
    candidate_frequencies: Floats  # summed over the words for which it is a candidate

    def get_hints(self, words: Sequence[str]) -> Integers:
        """Return the id of simplemma's stem for each of `words` up to its apostrophe, or -1."""
        prefixes = [word[: word.index("'")] if "'" in word else word for word in words]
        # The dtype is one letter longer than any hinted word, so a truncated word cannot match.
        keys = encode_to_array(prefixes).astype(self.hinted_words.dtype)
        # Searching sorted integers is several times as fast as searching strings.
        hashes = _hash_words(keys)
        order, indexes = np.argsort(hashes), np.empty(len(keys), np.int64)
        indexes[order] = np.searchsorted(self.hinted_hashes[:-1], hashes[order])
        return np.where(self.hinted_words[indexes] == keys, self.hints[indexes], -1)


def _hash_words(words: NDArray[np.bytes_]) -> Integers:
    columns = words.astype("S24").view("<u8").reshape(-1, 3)
    hashes = np.zeros(len(words), np.uint64)
    for column in columns.T:
        hashes = (hashes ^ hashes >> 29 ^ column) * _HASH_MULTIPLIER
    return hashes


def read_lemmas() -> dict[str, str]:
    """Return simplemma's lemma by form; words frequent only when capitalised are names (Obama)."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    dictionary = DefaultDictionaryFactory(cache_max_size=0).get_dictionary("tr")
    lemmas = {
        form: dictionary[form]
        for form in dictionary
        if len(form) <= _MAX_FORM_LENGTH and form.islower() and form.isalpha()
    }
    frequent = set(read_zemberek_file("first-10K").split())
    listed = set(read_zemberek_file("proper-from-corpus.dict").split())
    names = sorted({LANGUAGE.lower_text(word) for word in frequent & listed} - frequent)
    return lemmas | {name: name for name in names if not _is_possessed_noun(name, lemmas)}


def _is_possessed_noun(word: str, lemmas: dict[str, str]) -> bool:
    """Detect a common noun with a possessive, capitalised only as part of a name: Fatih Camii."""
    lemma = lemmas.get(word, word)
    return bool(re.fullmatch(r"(l[ae]r|s)?[ıiuü]", word[len(lemma) :])) and len(lemma) > 3


def gather_evidence(analyser: Analyser, lemmas: dict[str, str]) -> Evidence:
    size = 2 * len(analyser.stem_texts)
    stem_ids = {stem: index for index, stem in enumerate(analyser.stem_texts)}
    lemma_ids = {
        lemma: stem_ids.get(fold_circumflexes(LANGUAGE.lower_text(lemma)), -1)
        for lemma in set(lemmas.values())
    }
    forms = list(lemmas)
    hints = np.array([lemma_ids[lemma] for lemma in lemmas.values()], np.int32)
    words, lexemes = _find_lexemes(analyser, forms)
    agrees = hints[words] == lexemes // 2
    is_ambiguous = np.bincount(words, minlength=len(forms)) > 1
    hinted = words[agrees & is_ambiguous[words]]
    keys = encode_to_array([forms[index] for index in hinted.tolist()])
    keys, first_indexes = np.unique(keys.astype(f"S{_MAX_FORM_LENGTH + 1}"), return_index=True)
    votes = np.bincount(lexemes[agrees], minlength=size).astype(np.int32)
    counts = np.bincount(lexemes, minlength=size).astype(np.int32)
    hashes, order = np.unique(_hash_words(keys), return_index=True)
    assert len(hashes) == len(keys), "two hinted words have the same hash"
    hints = hints[hinted][first_indexes][order]
    evidence = Evidence(keys[order], hashes, hints, votes, counts, *np.zeros((2, size)))
    return _add_frequencies(analyser, evidence)


def read_word_frequencies() -> tuple[list[str], Floats]:
    """Return the most frequent words, with their letter case, and frequencies by Zipf's law."""
    words = read_zemberek_file("first-10K").split()
    return words, len(words) / np.arange(1, len(words) + 1)


def _add_frequencies(analyser: Analyser, evidence: Evidence) -> Evidence:
    """Estimate lexeme frequencies; a word counts for its hint, else equally for all."""
    spellings, frequencies = read_word_frequencies()
    ranked = list(map(LANGUAGE.lower_text, spellings))
    words, lexemes = _find_lexemes(analyser, ranked)
    hints = evidence.get_hints(ranked)[words]
    shares = np.where(hints < 0, 1 / np.bincount(words)[words], hints == lexemes // 2)
    counts = frequencies[words]
    size = len(evidence.votes)
    return evidence._replace(
        frequencies=np.bincount(lexemes, shares * counts, size).astype(np.float64),
        candidate_frequencies=np.bincount(lexemes, counts, size).astype(np.float64),
    )


def _find_lexemes(analyser: Analyser, words: list[str]) -> tuple[Integers, Integers]:
    """Return the distinct pairs of an index into `words` and a candidate lexeme."""
    paths = analyser.analyse_words(words)
    lexemes = analyser.tables.get_lexemes(paths.allomorphs)
    pairs = np.sort(paths.words.astype(np.int64) << 32 | lexemes)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs >> 32, pairs & 0xFFFFFFFF
