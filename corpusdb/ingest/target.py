"""The target corpus of an ingest: validated if it exists, otherwise created."""

from dataclasses import dataclass

import sqlalchemy as sa

from corpusdb.errors import CorpusError, UsageError, suggest_similar
from corpusdb.languages import Language, get_language
from corpusdb.stemming.configuration import Stemming, create_stemming, load_stemming
from corpusdb.store import bulk
from corpusdb.store.corpora import (
    CorpusRecord,
    find_corpus,
    generate_revision,
    get_corpus,
    list_corpus_names,
)
from corpusdb.store.schema import corpora
from corpusdb.text.tokenizer import WORD_RULES_VERSION

# Well below the key size limit of a PostgreSQL index.
_MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class IngestTarget:
    name: str
    language: Language
    stemming: Stemming
    is_outdated: bool = False  # the corpus has another version of the word rules or stemmer

    @classmethod
    def from_options(
        cls, connection: sa.Connection, name: str | None, language: str | None, stemmer: str | None
    ) -> IngestTarget:
        """Nothing is written: a corpus is created with its first document."""
        existing_names = list_corpus_names(connection)
        if name in existing_names or (name is None and existing_names):
            corpus = get_corpus(connection, name)
            _check_compatibility(corpus, language and get_language(language).code, stemmer)
            stemming = load_stemming(connection, corpus)
            versions = corpus.word_rules_version, corpus.stemmer_version
            is_outdated = versions != (WORD_RULES_VERSION, stemming.stemmer.version)
            return cls(corpus.name, corpus.language, stemming, is_outdated)
        if name is None or not name.strip() or not name.isprintable():
            raise UsageError("Name the new corpus with --corpus, in printable characters.")
        if len(name) > _MAX_NAME_LENGTH:
            raise UsageError(
                f"A corpus name has at most {_MAX_NAME_LENGTH} characters: shorten it."
            )
        if language is None:
            raise UsageError(
                f"{name!r} would be a new corpus: give its language with --language, such as tr "
                f"or en.{suggest_similar(name, existing_names)}"
            )
        corpus_language = get_language(language)
        return cls(name, corpus_language, create_stemming(stemmer, corpus_language))

    def open_corpus(self, connection: sa.Connection) -> CorpusRecord:
        """Validate or create the corpus. Call at the start of each writing transaction."""
        stem_columns = self.stemming.build_corpus_columns()
        corpus = find_corpus(connection, self.name)
        if corpus is None:
            connection.execute(
                corpora.insert().values(
                    id=bulk.get_next_id(connection, corpora),
                    name=self.name,
                    language=self.language.code,
                    word_rules_version=WORD_RULES_VERSION,
                    revision=generate_revision(),
                    forms_revision=generate_revision(),
                    **stem_columns,
                )
            )
            return get_corpus(connection, self.name)
        if (corpus.language, corpus.stem_digest) != (self.language, stem_columns["stem_digest"]):
            raise self.build_conflict_error("changed the language or stemmer")
        if corpus.word_rules_version != WORD_RULES_VERSION:
            raise self.build_conflict_error("changed the word rules")
        return corpus

    def build_conflict_error(self, change: str) -> CorpusError:
        return CorpusError(
            f"Another program {change} of {self.name} meanwhile. "
            "The stored documents are consistent: run the ingest again for the rest."
        )


def _check_compatibility(corpus: CorpusRecord, language: str | None, stemmer: str | None) -> None:
    if language not in (None, corpus.language.code):
        raise CorpusError(
            f"The language of {corpus.name} is {corpus.language.code}, not {language}: "
            "name another corpus with --corpus."
        )
    if stemmer not in (None, corpus.stemmer):
        raise CorpusError(
            f"{corpus.name} is stemmed with {corpus.stemmer}, not {stemmer}: leave --stemmer out, "
            "or change the whole corpus with `corpusdb stem --method`."
        )
