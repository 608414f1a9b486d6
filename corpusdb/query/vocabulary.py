"""A corpus's vocabulary in memory, indexed alphabetically so that results do not depend on ids."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpusdb.arrays import Integers, Strings, compute_bounds
from corpusdb.store.attributes import AttributeValues
from corpusdb.store.forms import Forms, count_by_row, find_unique_ids
from corpusdb.store.tags import split_suffixes
from corpusdb.store.tokens import TokenBatch

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Vocabulary:
    """The values of one attribute in a whole corpus's words. Any other id maps to -1."""

    terms: Strings  # in code-point order
    lengths: Integers
    form_to_index: Integers  # the index in `terms` of each form id
    id_to_index: Integers  # the index in `terms` of each term id, for words and stems

    def __len__(self) -> int:
        return len(self.terms)

    def find_index(self, term: str) -> int | None:
        index = int(np.searchsorted(self.terms, term))
        return index if index < len(self.terms) and self.terms[index] == term else None

    def count_terms(self, batch: TokenBatch) -> csr_array:
        """Return the count of each term (column) in each document of `batch` (row)."""
        return count_by_row(self.form_to_index[batch.form_ids], batch.bounds, len(self))


@dataclass(frozen=True)
class SuffixVocabulary(Vocabulary):
    """A word has any number of suffixes, so `form_to_index` is empty."""

    chains: Vocabulary
    chain_to_suffixes: csr_array

    def count_terms(self, batch: TokenBatch) -> csr_array:
        return self.chains.count_terms(batch) @ self.chain_to_suffixes


def build_vocabulary(forms: Forms, values: AttributeValues, unit: str) -> Vocabulary:
    """`values` are those of `unit` in `forms`, which need not all be words."""
    words, indexes = forms.select_rows(forms.is_word), values.indexes[forms.is_word]
    used = find_unique_ids(indexes)
    texts = values.texts.take(used)
    order = pc.sort_indices(texts).to_numpy()
    ranks = np.zeros(len(values.texts), np.int32)
    ranks[used[order]] = np.arange(len(used))
    term_ids = words.get_term_ids(unit) if unit in ("word", "stem") else words.ids[:0]
    id_to_index = np.full(int(term_ids.max(initial=0)) + 1, -1, np.int32)
    id_to_index[term_ids] = ranks[indexes[: len(term_ids)]]
    terms, lengths = texts.to_numpy(zero_copy_only=False), pc.utf8_length(texts).to_numpy()
    return Vocabulary(terms[order], lengths[order], words.map_ids(ranks[indexes]), id_to_index)


def build_suffix_vocabulary(chains: Vocabulary) -> SuffixVocabulary:
    """`chains` is the vocabulary of the attribute `suffixes`."""
    from scipy.sparse import csr_array

    names = list(map(split_suffixes, chains.terms))
    flat = np.array([name for chain in names for name in chain], object)
    terms, columns = np.unique(flat, return_inverse=True)
    entries = np.ones(len(columns), np.int32), columns, compute_bounds(list(map(len, names)))
    matrix = csr_array(entries, shape=(len(chains), len(terms)))
    lengths, empty = pc.utf8_length(pa.array(terms, pa.string())).to_numpy(), np.zeros(0, np.int32)
    return SuffixVocabulary(terms, lengths, empty, empty, chains, matrix)
