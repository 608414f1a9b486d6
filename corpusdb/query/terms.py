"""Resolving a query to the terms and forms of a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from corpusdb.arrays import Integers, Strings
from corpusdb.errors import UsageError
from corpusdb.progress import emit_notice
from corpusdb.query import tree
from corpusdb.query.form_sets import filter_known_texts, find_forms
from corpusdb.query.selection import Selection
from corpusdb.store import bulk
from corpusdb.store.attributes import read_form_texts
from corpusdb.store.schema import forms, terms
from corpusdb.text.kinds import WORD, classify_forms
from corpusdb.text.tokenizer import find_words

if TYPE_CHECKING:
    from corpusdb.query.automaton import Automaton

_IS_STEM = bulk.PreparedQuery(
    sa.select(forms.c.id)
    .join_from(terms, forms, forms.c.stem_id == terms.c.id)
    .where(terms.c.text == sa.bindparam("word"), forms.c.corpus_id == sa.bindparam("corpus_id"))
    .limit(1)
)


class QueryOptions(NamedTuple):
    unit: str = "word"
    regex: bool = False
    cql: bool = False
    strategy: str = "shortest"
    label: str | None = None  # the label whose token each hit reports


@dataclass(frozen=True)
class Term:
    """A parsed query, valid for any selection of one corpus."""

    query: str
    options: QueryOptions
    parsed: tree.Query
    selection: Selection
    _forms: dict[tree.Test, Integers] = field(default_factory=dict, init=False)

    @classmethod
    def from_query(cls, selection: Selection, query: str, options: QueryOptions) -> Term:
        from corpusdb.query.syntax import parse_query

        if not isinstance(query, str):
            raise UsageError(f"A term is a string, not {query!r}.")
        unit, regex, cql, *_ = options
        is_given = selection.corpus.stemmer == "given"
        filter_known = partial(filter_known_texts, selection) if is_given else None
        parsed = parse_query(
            query, selection.corpus.language, unit, regex=regex, cql=cql, filter_known=filter_known
        )
        if unit == "stem" and not (regex or cql):
            parsed = _stem_values(selection, parsed)
        term = cls(query, options, parsed, selection)
        for attribute in sorted(term.attributes - {"word", "form", "stem", "root", "kind"}):
            selection.get_attribute(attribute)
        # Compiling checks the limits and the label, also of a query that the index alone answers.
        if not isinstance(parsed.pattern, tree.Token) or options.label is not None:
            term.automaton  # noqa: B018
        return term

    @property
    def unit(self) -> str:
        return self.options.unit

    @cached_property
    def word(self) -> str | None:
        """The one value of `unit` that the query matches, if it matches only words; else None."""
        match self.parsed:
            case tree.Query(tree.Token(tree.Equals(self.unit, (value,), ignores_case)), None):
                is_exact = ignores_case == (self.unit in tree.CASELESS_ATTRIBUTES)
                is_word = self.unit != "pos" and classify_forms([value])[0] == WORD
                return value if is_exact and is_word else None
            case tree.Query(
                tree.Token(tree.And((tree.Equals("pos", (value,)), tree.ANY_WORD))), None
            ) if self.unit == "pos":
                return value
        return None

    @cached_property
    def attributes(self) -> set[str]:
        """The attributes that the query reads."""
        nodes = iter_nodes(self.parsed)
        return {node.attribute for node in nodes if hasattr(node, "attribute")}

    @property
    def reads_stems(self) -> bool:
        return not self.attributes <= {"word", "form", "kind"}

    @cached_property
    def automaton(self) -> Automaton:
        from corpusdb.query.automaton import compile_query

        return compile_query(self.parsed, self.options.label)

    def find_forms(self, test: tree.Test) -> Integers:
        """Return the ascending ids of the forms that pass `test`."""
        if test not in self._forms:
            self._forms[test] = find_forms(self.selection, test)
        return self._forms[test]


def iter_nodes(node: Any) -> Iterator[Any]:
    """Yield `node`, which is part of a query's tree, and all nodes below it."""
    if is_dataclass(node):
        yield node
        node = tuple(vars(node).values())
    for child in node if isinstance(node, tuple) else ():
        yield from iter_nodes(child)


def resolve_term(selection: Selection, query: str, unit: str) -> str:
    """Normalise the one-word `query` to a word or stem, whether or not the corpus contains it."""
    words = find_words(str(query), selection.corpus.language)
    if len(words) != 1:
        raise UsageError(f"{query!r} is not one word: a word is a run that starts with a letter.")
    return resolve_stem(selection, words[0].text) if unit == "stem" else words[0].text


def resolve_stem(selection: Selection, word: str) -> str:
    """Return `word` if it is a known stem, else its most frequent stem, else the stemmer's."""
    connection = selection.connection
    if _IS_STEM.fetch_tuples(connection, word=word, corpus_id=selection.corpus.id):
        return word
    form_ids = find_forms(selection, tree.Equals("word", (word,), ignores_case=True))
    if not len(form_ids):
        return _stem_unknown_word(selection, word)
    stems, groups = np.unique(read_form_texts(connection, form_ids, "stem"), return_inverse=True)
    counts = np.zeros(len(stems), np.int64)
    for part in selection.index if len(stems) > 1 else ():
        occurrences, _ = part.read_occurrences(connection, form_ids)
        np.add.at(counts, groups[np.searchsorted(form_ids, occurrences)], 1)
    return str(stems[counts.argmax()])


def lookup_terms(selection: Selection, words: Sequence[str]) -> tuple[Integers, Strings]:
    """Return the ids and texts of those `words` that are in the database, unordered."""
    query = terms.select().where(bulk.build_in_clause(terms.c.text, words))
    ids, texts = bulk.fetch_columns(selection.connection, query)
    return ids, texts


def _stem_unknown_word(selection: Selection, word: str) -> str:
    from corpusdb.languages.stemmers import create_stemmer, list_stemming_methods
    from corpusdb.store.stem_models import read_overrides

    corpus = selection.corpus
    if corpus.stemmer == "none":
        return word
    method = (
        list_stemming_methods(corpus.language)[0] if corpus.stemmer == "given" else corpus.stemmer
    )
    override = read_overrides(selection.connection, corpus.id).get(word)
    return override or create_stemmer(method, corpus.language).stem_words([word])[0].text


def _stem_values(selection: Selection, parsed: tree.Query) -> tree.Query:
    """Replace each word that `parsed` looks up as a stem by the stem that it means."""
    stems: dict[str, str] = {}

    def get_stem(value: str) -> str:
        if value not in stems:
            is_word = classify_forms([value])[0] == WORD
            stems[value] = resolve_stem(selection, value) if is_word else value
            if stems[value] != value:
                emit_notice(f"{value!r} is searched for as the stem {stems[value]!r}.")
        return stems[value]

    def map_node(node: Any) -> Any:
        if isinstance(node, tree.Equals) and node.attribute == "stem":
            return replace(node, values=tuple(dict.fromkeys(map(get_stem, node.values))))
        if is_dataclass(node) and not isinstance(node, type):
            return type(node)(*(map_node(getattr(node, item.name)) for item in fields(node)))
        return tuple(map(map_node, node)) if isinstance(node, tuple) else node

    result: tree.Query = map_node(parsed)
    return result
