"""Reads and updates the `corpora` table."""

import secrets
from dataclasses import dataclass
from functools import cache

import sqlalchemy as sa

from corpusdb.errors import CorpusError, suggest_similar
from corpusdb.languages import Language, get_language
from corpusdb.store import bulk
from corpusdb.store.schema import UNIT_CODES, corpora

_SELECT = bulk.PreparedQuery(corpora.select().where(corpora.c.name == sa.bindparam("name")))
_get_language = cache(get_language)


@dataclass(frozen=True)
class CorpusRecord:
    id: int
    name: str
    language: Language
    word_rules_version: int
    stemmer: str
    stemmer_version: str
    stem_unit: int
    stem_digest: int
    revision: int
    forms_revision: int

    def get_unit_code(self, unit: str) -> int:
        """Return the code of `unit` in the count tables."""
        return self.stem_unit if unit == "stem" else UNIT_CODES[unit]

    @property
    def counted_units(self) -> list[str]:
        """The units that have their own rows in the count tables."""
        return [unit for unit, code in UNIT_CODES.items() if self.get_unit_code(unit) == code]


def list_corpus_names(connection: sa.Connection) -> list[str]:
    return sorted(connection.scalars(sa.select(corpora.c.name)))


def find_corpus(connection: sa.Connection, name: str) -> CorpusRecord | None:
    for corpus_id, stored_name, code, *others in _SELECT.fetch_tuples(connection, name=name):
        return CorpusRecord(corpus_id, stored_name, _get_language(code), *others)
    return None


def get_corpus(connection: sa.Connection, name: str | None) -> CorpusRecord:
    """Return the corpus `name`, or the only corpus if `name` is None."""
    if name is not None and (record := find_corpus(connection, name)):
        return record
    names = list_corpus_names(connection)
    if not names:
        raise CorpusError(
            "The database holds no corpus yet: add one with "
            "`corpusdb ingest PATH --corpus NAME --language CODE`."
        )
    if name is not None:
        raise CorpusError(
            f"There is no corpus {name!r}; the database holds {', '.join(names)}."
            + suggest_similar(name, names)
        )
    if len(names) > 1:
        raise CorpusError(f"Choose a corpus with --corpus: {', '.join(names)}.")
    return get_corpus(connection, names[0])


def generate_revision() -> int:
    return secrets.randbits(62)


def mark_changed(connection: sa.Connection, corpus_id: int, **changes: object) -> None:
    """Set a new revision and `changes`. Call it in every transaction that changes a corpus."""
    connection.execute(
        corpora.update()
        .where(corpora.c.id == corpus_id)
        .values(revision=generate_revision(), **changes)
    )
