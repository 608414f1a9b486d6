"""Reads one attribute of all of a corpus's forms."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from corpusdb.arrays import Integers, Strings
from corpusdb.languages import Language
from corpusdb.store import bulk
from corpusdb.store.corpora import CorpusRecord
from corpusdb.store.forms import Forms, find_unique_ids
from corpusdb.store.schema import forms as form_table
from corpusdb.store.schema import terms
from corpusdb.store.tags import read_tags
from corpusdb.text.kinds import KINDS

# The attributes that are stored only where they differ from another: their column, and that other.
DERIVED_ATTRIBUTES = {"form": ("spelling", "word"), "root": ("root", "stem")}


class AttributeValues(NamedTuple):
    """`texts` are distinct and unordered, and may include some that no form has."""

    texts: pa.Array
    indexes: Integers  # per form, into `texts`
    is_absent: bool = False  # no form has the attribute


def read_attribute(connection: sa.Connection, forms: Forms, attribute: str) -> AttributeValues:
    """Read `attribute`, which is not a derived one, of `forms`. A missing value is ""."""
    if attribute == "kind":
        return AttributeValues(pa.array(KINDS, pa.large_string()), forms.kinds)
    if attribute in ("word", "stem"):
        return _read_terms(connection, forms.get_term_ids(attribute))
    tag_ids, rows = np.unique(forms.tag_ids, return_inverse=True)
    tags = read_tags(connection, tag_ids)
    values = [getattr(tags[tag_id], attribute) for tag_id in tag_ids.tolist()]
    texts, indexes, _ = _encode_texts(
        pa.array([value or "" for value in values], pa.large_string())
    )
    return AttributeValues(
        texts, indexes[rows], bool(values) and all(value is None for value in values)
    )


def read_derived_attribute(
    connection: sa.Connection, corpus_id: int, forms: Forms, attribute: str, base: AttributeValues
) -> AttributeValues:
    """Read `attribute` of all the corpus's `forms`; `base` has the values that it defaults to."""
    column = form_table.c[DERIVED_ATTRIBUTES[attribute][0]]
    query = sa.select(form_table.c.id, column).filter_by(corpus_id=corpus_id)
    ids, values = bulk.fetch_columns(connection, query.where(column.is_not(None)))
    if not len(ids):
        return base
    texts, codes, _ = _encode_texts(
        pa.concat_arrays([base.texts, pa.array(values, base.texts.type)])
    )
    indexes = codes[base.indexes]
    indexes[np.searchsorted(forms.ids, ids)] = codes[len(base.texts) :]
    return AttributeValues(texts, indexes)


def lower_values(values: AttributeValues, language: Language) -> AttributeValues:
    """Return `values` in the lower case of `language`, in which several may be equal."""
    return values._replace(texts=lower_texts(values.texts, language))


def lower_texts(texts: pa.Array, language: Language) -> pa.Array:
    mask = pc.not_equal(pc.utf8_lower(texts), texts)
    lowered = pa.array(map(language.lower_text, texts.filter(mask).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, mask, lowered)


def describe_missing_attribute(corpus: CorpusRecord, attribute: str) -> str:
    remedies = []
    if corpus.language.code == "tr" and attribute != "xpos":
        remedies.append("stem it with `corpusdb stem --method ranked`")
    if attribute != "suffixes":
        remedies.append("ingest CoNLL-U, vertical or TEI files that have it with --stemmer given")
    remedy = ", or ".join(remedies) or "only the Turkish analyser gives it"
    return f"{corpus.name} has no attribute {attribute}: {remedy}."


def read_term_texts(connection: sa.Connection, term_ids: Integers) -> Strings:
    """Read the text of each of `term_ids`, without loading the vocabulary."""
    query = terms.select().where(bulk.build_in_clause(terms.c.id, term_ids))
    return _reorder_texts(term_ids, *bulk.fetch_columns(connection, query))


def read_form_texts(connection: sa.Connection, form_ids: Integers, unit: str) -> Strings:
    """Read the word or stem of each of `form_ids`, without loading the vocabulary."""
    query = (
        sa.select(form_table.c.id, terms.c.text)
        .join_from(form_table, terms, form_table.c[f"{unit}_id"] == terms.c.id)
        .where(bulk.build_in_clause(form_table.c.id, form_ids))
    )
    return _reorder_texts(form_ids, *bulk.fetch_columns(connection, query))


def _reorder_texts(requested_ids: Integers, ids: Integers, texts: Strings) -> Strings:
    order = np.argsort(ids)
    return texts[order[np.searchsorted(ids, requested_ids, sorter=order)]]


def _read_terms(connection: sa.Connection, term_ids: Integers) -> AttributeValues:
    distinct_ids = find_unique_ids(term_ids)
    # A full scan is faster than a lookup by id unless the corpus has a small share of the terms.
    query, id_count = terms.select(), bulk.get_next_id(connection, terms)
    if len(distinct_ids) * 4 < id_count:
        query = query.where(bulk.build_in_clause(terms.c.id, distinct_ids))
    ids, texts = bulk.fetch_columns(connection, query)
    is_used = np.isin(ids, distinct_ids)
    id_to_index = np.zeros(id_count, np.int32)
    id_to_index[ids[is_used]] = np.arange(is_used.sum())
    return AttributeValues(pa.array(texts[is_used], pa.large_string()), id_to_index[term_ids])


def _encode_texts(texts: pa.Array) -> AttributeValues:
    encoded = texts.dictionary_encode()
    return AttributeValues(encoded.dictionary, encoded.indices.to_numpy())
