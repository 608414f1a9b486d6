"""Resolves form keys to stored forms, looking up or stemming only keys that are not cached."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers
from corpusdb.languages.stemmer import Stem
from corpusdb.stemming.configuration import Stemming
from corpusdb.stemming.form_keys import is_full_key, parse_full_key
from corpusdb.stemming.spellings import Spellings
from corpusdb.stemming.storing import Analyses, build_forms, store_forms
from corpusdb.store import bulk
from corpusdb.store.corpora import CorpusRecord
from corpusdb.store.forms import FORM_COLUMNS, Forms
from corpusdb.store.schema import forms
from corpusdb.store.terms import store_terms
from corpusdb.text import interning
from corpusdb.workers import Workers

_MAX_CACHED_KEY_COUNT = 7_000_000


class NewKeys(NamedTuple):
    indexes: Integers  # of all the keys, in the cache
    spellings: Spellings  # of the keys that were not cached
    stems: Sequence[Stem]  # of those, if they are full keys


class FormResolver:
    """Use within writing transactions, and discard it if one of them fails."""

    _rows: Integers

    def __init__(self, stemming: Stemming, workers: Workers) -> None:
        self._stemming, self._workers = stemming, workers
        self._clear_cache(None)

    def find_new_keys(self, corpus: CorpusRecord, keys: bytes) -> NewKeys:
        """Look up the distinct, joined `keys` in the cache. This needs no database."""
        if self._revision != corpus.forms_revision or len(self._rows) > _MAX_CACHED_KEY_COUNT:
            self._clear_cache(corpus.forms_revision)
        indexes = self._keys.add_spans(keys, *interning.find_spans(keys))
        texts: Sequence[str] = interning.split_strings(self._keys.join_distinct(len(self._rows)))
        stems: Sequence[Stem] = ()
        if texts and is_full_key(texts[0]):
            texts, stems = zip(*map(parse_full_key, texts), strict=True)
        return NewKeys(indexes, Spellings.from_texts(texts, self._stemming.language), stems)

    @contextmanager
    def resolve_keys(
        self, connection: sa.Connection, corpus: CorpusRecord, keys: NewKeys
    ) -> Iterator[Forms]:
        """Yield the form of each key of the last `find_new_keys`, and then store the new ones.

        New words are stemmed in a thread meanwhile, so the yielded arrays get their stems, tags
        and `analysed` flags only when the block ends.
        """
        with ExitStack() as stack:
            if keys.spellings.texts:
                stack.enter_context(
                    self._store_keys(connection, corpus.id, keys.spellings, keys.stems)
                )
            columns = self._rows[keys.indexes].T.copy()
            yield Forms(*columns)
        columns[:] = self._rows[keys.indexes].T

    def _clear_cache(self, forms_revision: int | None) -> None:
        self._revision = forms_revision
        self._keys = interning.Interner()
        self._rows = np.empty((0, len(FORM_COLUMNS)), np.int32)

    @contextmanager
    def _store_keys(
        self, connection: sa.Connection, corpus_id: int, spellings: Spellings, stems: Sequence[Stem]
    ) -> Iterator[None]:
        """Append a row per key to the cache, and complete those of new forms after the block."""
        texts = spellings.texts
        term_ids, first_new_term_id = store_terms(connection, spellings.words)
        word_ids = term_ids[spellings.word_indexes]
        annotated = (
            build_forms(
                connection, Analyses.from_stems(spellings, np.arange(len(texts)), stems), word_ids
            )
            if stems
            else None
        )

        self._rows = np.vstack([self._rows, np.zeros((len(texts), len(FORM_COLUMNS)), np.int32)])
        rows = self._rows[-len(texts) :]
        candidates = np.flatnonzero(word_ids < first_new_term_id)
        if stored := _read_stored_forms(connection, corpus_id, word_ids[candidates], bool(stems)):
            lookups = candidates, word_ids[candidates], spellings.word_indexes[candidates]
            for index, word_id, word_index in zip(*(c.tolist() for c in lookups), strict=True):
                spelling = None if texts[index] == spellings.words[word_index] else texts[index]
                if row := stored.get(
                    (word_id, spelling, *(annotated.get_analysis(index) if annotated else ()))
                ):
                    rows[index] = row

        # Forms of similar words get neighbouring ids, and so share buckets of the index.
        new, columns = np.flatnonzero(rows[:, 0] == 0), Forms(*rows.T)
        new = new[np.argsort(word_ids[new], kind="stable")]
        columns.ids[new] = np.arange(len(new)) + bulk.get_next_id(connection, forms)
        columns.word_ids[new], columns.kinds[new] = word_ids[new], spellings.kinds[new]
        if annotated:
            yield
            added = annotated.select_rows(new)
        else:
            with ThreadPoolExecutor(1) as executor:
                future = executor.submit(self._analyse_spellings, spellings, new)
                yield
            added = build_forms(connection, future.result(), word_ids[new])
        added.forms.ids[:] = columns.ids[new]
        store_forms(connection, corpus_id, added)
        rows[new] = np.column_stack(added.forms)

    def _analyse_spellings(self, spellings: Spellings, indexes: Integers) -> Analyses:
        stems = self._stemming.stem_spellings(spellings, indexes, self._workers)
        return Analyses.from_stems(spellings, indexes, stems)


def _read_stored_forms(
    connection: sa.Connection, corpus_id: int, word_ids: Integers, with_analysis: bool
) -> dict[tuple[object, ...], Sequence[int]]:
    """Map the word id and spelling of forms, and optionally their analysis, to their rows."""
    key_names = ["word_id", "spelling", *["stem_id", "analysed", "tag_id", "root"] * with_analysis]
    query = sa.select(*forms.c[FORM_COLUMNS], *(forms.c[name].label(None) for name in key_names))
    query = query.where(bulk.build_in_clause(forms.c.word_id, np.unique(word_ids)))
    rows = bulk.fetch_tuples(connection, query.where(forms.c.corpus_id == corpus_id))
    return {tuple(row[len(FORM_COLUMNS) :]): row[: len(FORM_COLUMNS)] for row in rows}
