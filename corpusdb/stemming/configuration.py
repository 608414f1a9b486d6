"""The stemming configuration of one corpus: method, model and overrides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Flags, Integers, compute_bounds, expand_ranges
from corpusdb.languages import Language
from corpusdb.languages.ngrams import NgramModel, count_ngrams
from corpusdb.languages.stemmer import Stem, WordStemmer
from corpusdb.languages.stemmers import (
    NGRAM_ORDERS,
    create_stemmer,
    list_stemming_methods,
    require_method,
)
from corpusdb.progress import emit_notice
from corpusdb.stemming.morphology import Morphology, get_morphology
from corpusdb.stemming.spellings import Spellings
from corpusdb.store.corpora import CorpusRecord
from corpusdb.store.schema import UNIT_CODES
from corpusdb.store.stem_models import (
    compute_stem_digest,
    delete_model,
    read_model_labels,
    read_overrides,
    read_verified_model,
    write_model,
)
from corpusdb.store.tokens import find_first_words
from corpusdb.text.kinds import NUMBER, PUNCTUATION, URL
from corpusdb.text.tags import NO_TAG, Tag
from corpusdb.workers import Workers

# The "method" of a corpus whose source files include lemmas.
GIVEN_METHOD = "given"
_UNTAGGED_METHODS = "none", "simplemma"
_WORDS_PER_TASK = 20_000
# Starting processes, each of which loads a dictionary, takes about as long as this many words.
_PROCESS_POOL_MIN_WORD_COUNT = 200_000


# The part of speech of each kind of token, if the stemmer tags words.
_NONWORD_TAGS = {
    kind: Tag(pos, None, "", "")
    for kind, pos in ((NUMBER, "NUM"), (PUNCTUATION, "PUNCT"), (URL, "X"))
}


class StemOptions(NamedTuple):
    """The candidate analyses of a list of words, ordered by word."""

    word_indexes: Integers  # per option, the index of its word
    stems: list[Stem]
    # Maps tokens, as word indexes and sentence start flags, to option indexes.
    choose_options: Callable[[Integers, Flags], Integers]


@dataclass(frozen=True)
class Stemming:
    """Sent to workers with each batch."""

    method: str
    language: Language
    stemmer: WordStemmer
    model: NgramModel | None = None  # set only if stems depend on context
    overrides: Mapping[str, str] = field(default_factory=dict)

    @property
    def needs_training(self) -> bool:
        return self.model is not None and not len(self.model.unigrams.keys)

    @property
    def morphology(self) -> Morphology:
        """For statistical methods only."""
        morphology = get_morphology(self.language)
        assert morphology is not None
        return morphology

    def stem_spellings(
        self, spellings: Spellings, indexes: Integers, workers: Workers
    ) -> list[Stem]:
        """The context-free analysis of each of the `spellings` at `indexes`."""
        is_word = spellings.is_word[indexes]
        words, rows = spellings.select_words(indexes[is_word])
        stems = self.stem_words(words, workers) + self._stem_nonwords(spellings, indexes[~is_word])
        order = np.empty(len(indexes), np.int64)
        order[is_word], order[~is_word] = rows, np.arange(len(words), len(stems))
        return list(map(stems.__getitem__, order.tolist()))

    def build_form_options(self, spellings: Spellings, workers: Workers) -> StemOptions:
        """The options of `spellings`, not of words, with which tokens of any kind can be mapped."""
        indexes = np.arange(len(spellings.texts))
        if self.model is None:
            stems = self.stem_spellings(spellings, indexes, workers)
            return StemOptions(indexes, stems, lambda tokens, _: tokens)
        is_word = spellings.is_word
        words, rows = spellings.select_words(indexes[is_word])
        options = self.build_options(words)
        stems = options.stems + self._stem_nonwords(spellings, indexes[~is_word])
        # Each spelling's range in `stems`.
        bounds = np.searchsorted(options.word_indexes, np.arange(len(words) + 1))
        starts, sizes, word_rows = np.ones((3, len(indexes)), np.int64)
        starts[is_word], sizes[is_word], word_rows[is_word] = (
            bounds[rows],
            np.diff(bounds)[rows],
            rows,
        )
        starts[~is_word] = np.arange(len(options.stems), len(stems))
        first_options = compute_bounds(sizes)[:-1].astype(np.int32)

        def choose_options(tokens: Integers, sentence_starts: Flags) -> Integers:
            positions = np.flatnonzero(is_word[tokens])
            first_words = find_first_words(sentence_starts, positions)
            word_tokens = tokens[positions]
            chosen = options.choose_options(word_rows[word_tokens].astype(np.int32), first_words)
            result = first_options[tokens]
            result[positions] += chosen - starts[word_tokens]
            return result

        expanded = list(map(stems.__getitem__, expand_ranges(starts, sizes).tolist()))
        return StemOptions(np.repeat(indexes, sizes), expanded, choose_options)

    def _stem_nonwords(self, spellings: Spellings, indexes: Integers) -> list[Stem]:
        has_tags = self.method not in _UNTAGGED_METHODS
        return [
            Stem(spellings.texts[index], True, None, _NONWORD_TAGS[kind] if has_tags else NO_TAG)
            for index, kind in zip(indexes.tolist(), spellings.kinds[indexes].tolist(), strict=True)
        ]

    def build_options(self, words: Sequence[str]) -> StemOptions:
        """The options of `words` under a statistical method."""
        lattice = self.morphology.build_lattice(self.method, words)
        model, bounds = self.model, lattice.bounds
        assert model is not None
        stems = lattice.get_stems(words, np.arange(len(lattice.word_indexes)))
        for index, word in enumerate(words):
            if word in self.overrides:
                start, stop = bounds[index : index + 2].tolist()
                stems[start:stop] = [self._apply_override(word, stems[start:stop])] * (stop - start)
        # A word's candidates with the same analysis are one form.
        numbers: dict[Stem, int] = {}
        keys = lattice.word_indexes << 32 | np.array(
            [numbers.setdefault(stem, len(numbers)) for stem in stems], np.int64
        )
        _, first_indexes, inverse = np.unique(keys, return_index=True, return_inverse=True)
        to_option = inverse.astype(np.int32)
        return StemOptions(
            lattice.word_indexes[first_indexes],
            [stems[index] for index in first_indexes.tolist()],
            lambda indexes, starts: to_option[lattice.choose_candidates(model, indexes, starts)],
        )

    def stem_words(self, words: Sequence[str], workers: Workers) -> list[Stem]:
        """The context-free stem of each of `words`, with overrides applied."""
        use_processes = self.stemmer.is_pure_python
        if len(words) <= (_PROCESS_POOL_MIN_WORD_COUNT if use_processes else _WORDS_PER_TASK):
            stems = self.stemmer.stem_words(words)
        else:
            starts = range(0, len(words), _WORDS_PER_TASK)
            tasks = (words[start : start + _WORDS_PER_TASK] for start in starts)
            results = workers.map_tasks(self.stemmer.stem_words, tasks, processes=use_processes)
            stems = [stem for result in results for stem in result]
        if overrides := self._effective_overrides:
            for index, word in enumerate(words):
                if word in overrides:
                    stems[index] = self._apply_override(word, [stems[index]])
        return stems

    def _apply_override(self, word: str, candidates: Sequence[Stem]) -> Stem:
        """Take the root and tag of an analysis with the new stem; failing that, keep the tag."""
        text, morphology = self.overrides[word], get_morphology(self.language)
        if morphology and self.method not in _UNTAGGED_METHODS:
            candidates = [*candidates, *morphology.list_candidate_stems(word)]
        matches = (stem._replace(analysed=True) for stem in candidates if stem.text == text)
        return next(matches, Stem(text, True, None, candidates[0].tag))

    def build_corpus_columns(self) -> dict[str, object]:
        """The values that record this configuration in the `corpora` table."""
        return {
            "stemmer": self.method,
            "stemmer_version": self.stemmer.version,
            "stem_unit": UNIT_CODES["word" if self.method == "none" else "stem"],
            "stem_digest": self.digest,
        }

    @cached_property
    def digest(self) -> int:
        version, overrides = self.stemmer.version, self._effective_overrides
        return compute_stem_digest(self.method, version, self.model, overrides)

    @property
    def _effective_overrides(self) -> Mapping[str, str]:
        return {} if self.method == "none" else self.overrides


def create_stemming(method: str | None, language: Language) -> Stemming:
    """The stemming of a corpus that is about to be created; a statistical method is untrained."""
    if method is None:
        method = list_stemming_methods(language)[0]
        if method == "none":
            emit_notice(f"There is no stemmer for {language.code!r}, so stems will be the words.")
    if method == GIVEN_METHOD:
        return Stemming(method, language, create_stemmer("none", language))
    require_method(method, language)
    model = count_ngrams([], NGRAM_ORDERS[method]) if method in NGRAM_ORDERS else None
    return Stemming(method, language, create_stemmer(method, language), model)


def load_stemming(connection: sa.Connection, corpus: CorpusRecord) -> Stemming:
    """The corpus's method, model and overrides, under the installed version of its stemmer."""
    stemming = create_stemming(corpus.stemmer, corpus.language)
    model = stemming.model and read_verified_model(connection, corpus)
    if model and stemming.stemmer.version != corpus.stemmer_version:
        labels = read_model_labels(connection, corpus.id)
        model = stemming.morphology.relabel_model(stemming.method, model, labels)
    return replace(stemming, model=model, overrides=read_overrides(connection, corpus.id))


def save_model(connection: sa.Connection, corpus_id: int, stemming: Stemming) -> None:
    """Replace the corpus's n-gram model with that of `stemming`, which may have none."""
    delete_model(connection, corpus_id)
    if stemming.model is not None:
        stems = stemming.morphology.format_labels(stemming.method, stemming.model.unigrams.keys)
        write_model(connection, corpus_id, stemming.model, stems)
