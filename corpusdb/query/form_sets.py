"""Evaluates a query's tests on the vocabulary, giving the forms that pass."""

import time
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from corpusdb.arrays import Flags, Integers, Strings
from corpusdb.errors import CorpusError
from corpusdb.query.selection import Selection
from corpusdb.query.syntax import match_whole_words
from corpusdb.query.tree import ANY_WORD, And, Equals, Matches, Not, Or, Test
from corpusdb.store import bulk
from corpusdb.store.attributes import lower_texts
from corpusdb.store.schema import UNIT_CODES, forms, terms
from corpusdb.text.kinds import WORD, classify_forms

MATCH_TIMEOUT = 20  # seconds
_VALUES_PER_BATCH = 20_000
_MAX_CASED_PREFIX_LENGTH = 8
# A key is a form's id times four, plus its kind.
_KEY = sa.cast(forms.c.id, sa.BigInteger) * 4 + forms.c.kind
_IN_CORPUS = forms.c.corpus_id == sa.bindparam("corpus_id")
_SELECT_BY_TEXT = {
    unit: bulk.PreparedQuery(
        sa.select(sa.func.aggregate_strings(sa.cast(_KEY, sa.Text), " "))
        .join_from(terms, forms, forms.c[f"{unit}_id"] == terms.c.id)
        .where(bulk.build_in_clause(terms.c.text, sa.bindparam("texts")), _IN_CORPUS)
    )
    for unit in UNIT_CODES
}
_SELECT_KNOWN = bulk.PreparedQuery(
    sa.select(terms.c.text).where(
        bulk.build_in_clause(terms.c.text, sa.bindparam("texts")),
        sa.or_(
            *(
                sa.exists().where(forms.c[f"{unit}_id"] == terms.c.id, _IN_CORPUS)
                for unit in UNIT_CODES
            )
        ),
    )
)


def find_forms(selection: Selection, test: Test) -> Integers:
    """Return the ascending ids of the forms that pass `test`."""
    return _find_keys(selection, test) >> 2


def filter_known_texts(selection: Selection, texts: list[str]) -> set[str]:
    """Return those of `texts` that are a form's word or stem, as they are or in lower case."""
    lowered = list(map(selection.corpus.language.lower_text, texts))
    parameters = {"texts": bulk.encode_values(texts + lowered), "corpus_id": selection.corpus.id}
    known = {row[0] for row in _SELECT_KNOWN.fetch_tuples(selection.connection, **parameters)}
    return {text for text, word in zip(texts, lowered, strict=True) if known & {text, word}}


def _find_keys(selection: Selection, test: Test, words_suffice: bool = False) -> Integers:
    """If `words_suffice`, the result may lack forms that are not words."""
    match test:
        case And(operands):
            return _find_common_keys(selection, operands)
        case Not():
            return _find_common_keys(selection, (test,))
        case Or(operands):
            return reduce(np.union1d, (_find_keys(selection, operand) for operand in operands))
        case Equals(attribute, values, True) if attribute in UNIT_CODES and _is_stored_as_is(
            values
        ):
            return _look_up_keys(selection, attribute, values)
        case Matches(attribute, _, True, prefix) if attribute in UNIT_CODES and prefix:
            prefixes = [prefix] if words_suffice else _list_cased_prefixes(prefix)
            texts = _read_prefixed_terms(selection, prefixes)
            lowered = pa.array(texts, pa.large_string())
            if not words_suffice:
                lowered = lower_texts(lowered, selection.corpus.language)
            return _look_up_keys(selection, attribute, tuple(texts[_match_values(lowered, test)]))
    return _scan_forms(selection, test)


def _find_common_keys(selection: Selection, operands: tuple[Test, ...]) -> Integers:
    """Negations and ANY_WORD only filter, so that a lookup need not load all forms."""
    sets = [
        _find_keys(selection, operand, words_suffice=ANY_WORD in operands)
        for operand in operands
        if operand != ANY_WORD and not isinstance(operand, Not)
    ]
    keys = sets.pop() if sets else _get_all_keys(selection)
    for other in sets:
        keys = keys[np.isin(keys, other, assume_unique=True)]
    for operand in operands:
        if isinstance(operand, Not):
            keys = keys[~np.isin(keys, _find_keys(selection, operand.operand), assume_unique=True)]
    return keys[keys & 3 == WORD] if ANY_WORD in operands else keys


def _is_stored_as_is(values: tuple[str, ...]) -> bool:
    """Only words are stored in lower case: `1990'lı` must also find `1990'LI`."""
    pairs = zip(values, classify_forms(values).tolist(), strict=True)
    return all(kind == WORD or value == value.upper() for value, kind in pairs)


def _list_cased_prefixes(prefix: str) -> list[str]:
    """Return prefixes that cover the terms whose lower case starts with `prefix`.

    A number or URL keeps its case, so it either starts with `prefix` or has a first capital in it.
    """
    prefix = prefix[:_MAX_CASED_PREFIX_LENGTH]
    return [prefix] + [
        prefix[:index] + capital
        for index, letter in enumerate(prefix)
        for capital in ("Iİ" if letter == "i" else letter.upper()[0])
        if capital != letter
    ]


def _read_prefixed_terms(selection: Selection, prefixes: list[str]) -> Strings:
    ranges = (
        (terms.c.text >= prefix) & (terms.c.text < prefix + "\U0010ffff") for prefix in prefixes
    )
    (texts,) = bulk.fetch_columns(
        selection.connection, sa.select(terms.c.text).where(sa.or_(*ranges))
    )
    return texts


def _look_up_keys(selection: Selection, unit: str, texts: tuple[str, ...]) -> Integers:
    parameters = {"texts": bulk.encode_values(texts), "corpus_id": selection.corpus.id}
    ((joined,),) = _SELECT_BY_TEXT[unit].fetch_tuples(selection.connection, **parameters)
    return np.sort(np.fromstring(joined or "", np.int64, sep=" "))


def _get_all_keys(selection: Selection) -> Integers:
    return selection.all_forms.ids * 4 + selection.all_forms.kinds


def _scan_forms(selection: Selection, test: Equals | Matches) -> Integers:
    values = selection.get_attribute(test.attribute, lower_case=test.ignores_case)
    if test.attribute == "suffix":
        chains = pc.split_pattern(values.texts, "+")
        is_match = _match_values(chains.flatten(), test)
        is_match &= pc.binary_length(chains.flatten()).to_numpy() > 0
        mask = np.zeros(len(chains), bool)
        mask[chains.value_parent_indices().to_numpy()[is_match]] = True
    else:
        mask = _match_values(values.texts, test)
    rows, all_forms = np.flatnonzero(mask.take(values.indexes)), selection.all_forms
    keys: Integers = all_forms.ids[rows] * 4 + all_forms.kinds[rows]
    return keys


def _match_values(texts: pa.Array, test: Equals | Matches) -> Flags:
    if isinstance(test, Equals):
        return np.array(pc.is_in(texts, pa.array(test.values, texts.type)), bool)
    rows: Integers = np.arange(len(texts))
    for has_affix, affix in ((pc.ends_with, test.suffix), (pc.starts_with, test.prefix)):
        if affix:
            subset = texts if len(rows) == len(texts) else texts.take(rows)
            rows = rows[pc.indices_nonzero(has_affix(subset, affix)).to_numpy()]
    mask, deadline = np.zeros(len(texts), bool), time.monotonic() + MATCH_TIMEOUT
    for start in range(0, len(rows), _VALUES_PER_BATCH):
        if time.monotonic() > deadline:
            raise CorpusError(f"Matching took over {MATCH_TIMEOUT} seconds: simplify the pattern.")
        batch = rows[start : start + _VALUES_PER_BATCH]
        mask[batch] = match_whole_words(texts.take(batch), (test.pattern,))
    return mask
