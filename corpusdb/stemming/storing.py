"""Converts analysed spellings to rows of `forms`, storing their stems and tags."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Flags, Integers, Strings
from corpusdb.languages.stemmer import Stem
from corpusdb.stemming.spellings import Spellings
from corpusdb.store import bulk
from corpusdb.store.backends import Values
from corpusdb.store.forms import FORM_COLUMNS, Forms
from corpusdb.store.schema import forms
from corpusdb.store.tags import store_tags
from corpusdb.store.terms import store_terms
from corpusdb.text.tags import Tag


class FormRows(NamedTuple):
    """Whole rows of `forms`. A spelling is None if it is the word, and a root if it is the stem."""

    forms: Forms
    spellings: Strings
    roots: Strings

    def select_rows(self, rows: Flags | Integers) -> FormRows:
        return FormRows(self.forms.select_rows(rows), self.spellings[rows], self.roots[rows])

    def get_analysis(self, index: int) -> tuple[object, ...]:
        _, _, stem_ids, analysed, _, tag_ids = self.forms
        return int(stem_ids[index]), int(analysed[index]), int(tag_ids[index]), self.roots[index]


class Analyses(NamedTuple):
    """Analysed spellings in columns. Building them needs no database, so any thread can do it."""

    spellings: Strings
    roots: Strings
    kinds: Integers
    analysed: Integers
    stems: list[str]  # distinct; only those that differ from their word
    stem_indexes: Integers  # -1 if the stem is the word
    tags: list[Tag]
    tag_indexes: Integers

    @classmethod
    def from_stems(cls, spellings: Spellings, indexes: Integers, stems: Sequence[Stem]) -> Analyses:
        """`stems` are those of the `spellings` at `indexes`."""
        fields = np.fromiter(chain.from_iterable(stems), object, len(Stem._fields) * len(stems))
        stem_texts, analysed, roots, tags = fields.reshape(-1, len(Stem._fields)).T
        words = np.array(spellings.words, object)[spellings.word_indexes[indexes]]
        texts = np.array(spellings.texts, object)[indexes]
        texts[texts == words] = roots[roots == stem_texts] = None
        stem_indexes, is_other = np.full(len(stems), -1), stem_texts != words
        distinct_stems, stem_indexes[is_other] = _index_values(stem_texts[is_other].tolist())
        # Stemmers share their Tag objects, and hashing a tuple is slow.
        addresses = np.fromiter(map(id, tags), np.int64, len(tags))
        _, first_indexes, tag_indexes = np.unique(addresses, return_index=True, return_inverse=True)
        flags = spellings.kinds[indexes], analysed.astype(bool).view(np.uint8)
        tag_columns = tags[first_indexes].tolist(), tag_indexes
        return cls(texts, roots.copy(), *flags, distinct_stems, stem_indexes, *tag_columns)


def build_forms(connection: sa.Connection, analyses: Analyses, word_ids: Integers) -> FormRows:
    """Return a row, with id 0, for each of `analyses`."""
    stem_ids = np.append(store_terms(connection, analyses.stems)[0], 0)[analyses.stem_indexes]
    columns = (
        np.zeros(len(word_ids)),
        word_ids,
        np.where(analyses.stem_indexes < 0, word_ids, stem_ids),
        analyses.analysed,
        analyses.kinds,
        store_tags(connection, analyses.tags)[analyses.tag_indexes],
    )
    numbers = Forms(*(column.astype(np.int32) for column in columns))
    return FormRows(numbers, analyses.spellings, analyses.roots)


def _index_values(values: list[str]) -> tuple[list[str], Integers]:
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def store_forms(connection: sa.Connection, corpus_id: int, rows: FormRows) -> None:
    values: Values = {
        **dict(zip(FORM_COLUMNS, rows.forms, strict=True)),
        "spelling": rows.spellings.tolist(),
        "root": rows.roots.tolist(),
    }
    bulk.insert_rows(connection, forms, values, {"corpus_id": corpus_id})
