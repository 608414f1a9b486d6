"""Stems a corpus again from its stored tokens, in one transaction."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from corpusdb.errors import CorpusError, UsageError
from corpusdb.languages.ngrams import NgramModel
from corpusdb.progress import show_progress
from corpusdb.query.selection import Selection
from corpusdb.runs.query_stems import update_query_stem_flags
from corpusdb.stemming.configuration import (
    GIVEN_METHOD,
    Stemming,
    create_stemming,
    load_stemming,
    save_model,
)
from corpusdb.stemming.morphology import Sentences
from corpusdb.stemming.rewriting import rewrite_stems
from corpusdb.store import stem_models
from corpusdb.store.connection import Store
from corpusdb.store.corpora import find_corpus, generate_revision, get_corpus, mark_changed
from corpusdb.store.tokens import stream_tokens
from corpusdb.workers import Workers

# The paper trains on 18 million. A larger corpus is sampled, which bounds memory and the model.
_MAX_TRAINING_TOKEN_COUNT = 40_000_000
_NO_WORD_RULES = 0  # no release has this version


@dataclass(frozen=True)
class RestemRequest:
    method: str | None = None  # None keeps the corpus's method, and its model if it has one
    train_on: str | None = None
    overrides: Mapping[str, str] | None = None
    clear_overrides: bool = False
    discard_lemmas: bool = False
    override_file: str | None = None  # the resolved path that `overrides` were read from
    sync_overrides: bool = False


def restem_corpus(store: Store, corpus_name: str, request: RestemRequest, workers: Workers) -> int:
    """Return the number of tokens whose stem changed."""
    with store.begin_write() as connection:

        def select_corpus() -> Selection:
            return Selection(store, connection, get_corpus(connection, corpus_name))

        changed_count = restem_selection(selection := select_corpus(), request, workers)
        if selection.corpus.stemmer == GIVEN_METHOD:
            # The files' tokens go with their lemmas, and a model is trained again on the new ones.
            mark_changed(connection, selection.corpus.id, word_rules_version=_NO_WORD_RULES)
            store.rebuild_outdated(connection)
            restem_selection(select_corpus(), request, workers)
    return changed_count


def restem_selection(selection: Selection, request: RestemRequest, workers: Workers) -> int:
    """Like `restem_corpus`, for a whole corpus in a writing transaction."""
    connection, corpus = selection.connection, selection.corpus
    stemming = resolve_stemming(selection, request)
    if stemming.needs_training:
        training = select_training_corpus(selection, request.train_on)
        stemming = replace(stemming, model=train_stem_model(training, stemming.method))
    sources = dict.fromkeys(request.overrides or (), request.override_file)
    stem_models.replace_overrides(connection, corpus.id, stemming.overrides, sources)
    save_model(connection, corpus.id, stemming)  # also if it is equal, which repairs damage
    if stemming.digest == corpus.stem_digest:
        return 0
    changed_count = rewrite_stems(selection, stemming, workers)
    columns = stemming.build_corpus_columns()
    mark_changed(connection, corpus.id, forms_revision=generate_revision(), **columns)
    update_query_stem_flags(selection.store, connection, corpus.name)
    return changed_count


def train_new_corpus(store: Store, corpus_name: str, workers: Workers) -> None:
    """Train and apply the statistical model of a corpus, after its first ingest."""
    with store.begin_read() as connection:
        corpus = find_corpus(connection, corpus_name)
        if corpus is None or not Selection(store, connection, corpus).token_count:
            return
    restem_corpus(store, corpus_name, RestemRequest(), workers)


def select_training_corpus(selection: Selection, name: str | None) -> Selection:
    """Select the corpus `name`, by default that of `selection`, and check its language."""
    other = selection if name is None else selection.select_corpus(name)
    if other.corpus.language != selection.corpus.language:
        raise CorpusError(
            f"Cannot train on {name}: its language is {other.corpus.language.code}, "
            f"not {selection.corpus.language.code}."
        )
    return other


def train_stem_model(selection: Selection, method: str) -> NgramModel:
    """Train the n-gram model of the statistical `method` on `selection`."""
    stemming = create_stemming(method, selection.require_text().corpus.language)
    lattice = stemming.morphology.build_lattice(method, selection.vocabulary("word").terms.tolist())
    return lattice.train_model(_iter_training_sentences(selection))


def resolve_stemming(selection: Selection, request: RestemRequest) -> Stemming:
    """Validate `request`, and return the resulting configuration, possibly untrained."""
    corpus = selection.corpus
    method = request.method or corpus.stemmer
    if method == GIVEN_METHOD:
        raise UsageError(
            "Lemmas that come with the files are read at ingest (--stemmer given); `stem` can "
            "neither restore nor override them. Correct the files, or choose another --method."
        )
    stemming = create_stemming(method, corpus.language)
    if corpus.stemmer == GIVEN_METHOD and not request.discard_lemmas:
        raise CorpusError(
            f"The stems of {corpus.name} are the lemmas that came with its files, and only a new "
            "ingest could restore them. To replace them anyway, add --discard-lemmas."
        )
    if request.train_on is not None and stemming.model is None:
        raise UsageError(f"--train-on is for the statistical methods, not for {method}.")
    if request.overrides and method == "none":
        raise UsageError("With the method `none` stems are the words: overrides need a --method.")
    keeps_model = request.method is None and request.train_on is None
    if keeps_model:
        stemming = load_stemming(selection.connection, corpus)
    overrides = stem_models.read_overrides(selection.connection, corpus.id)
    if request.clear_overrides:
        overrides = {}
    elif request.sync_overrides and request.override_file:
        sources = stem_models.read_override_sources(selection.connection, corpus.id)
        file = request.override_file
        overrides = {word: stem for word, stem in overrides.items() if sources[word] != file}
    return replace(stemming, overrides={**overrides, **(request.overrides or {})})


def _iter_training_sentences(selection: Selection) -> Iterator[Sentences]:
    """Every document, or every nth by date and name."""
    step = -(-selection.token_count // _MAX_TRAINING_TOKEN_COUNT)
    documents = selection.documents.query("token_count > 0").iloc[::step]
    ids, sizes = documents["id"].to_numpy(), documents["token_count"].to_numpy()
    form_to_word = selection.vocabulary("word").form_to_index
    with show_progress("Training", int(sizes.sum())) as advance:
        for batch in stream_tokens(selection.connection, ids, sizes):
            yield form_to_word[batch.form_ids], batch.sentence_starts
            advance(len(batch.form_ids))
