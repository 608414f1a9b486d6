"""The three modes of `stem`: restemming a corpus, scoring the methods, explaining a word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import pandas as pd
import sqlalchemy as sa

from corpusdb.errors import CorpusError, UsageError
from corpusdb.languages import Language
from corpusdb.query.selection import Selection
from corpusdb.stemming.configuration import create_stemming, load_stemming
from corpusdb.stemming.overrides import read_override_file
from corpusdb.stemming.reports import PathName, evaluate_methods, explain_words
from corpusdb.stemming.restemming import (
    RestemRequest,
    restem_corpus,
    select_training_corpus,
    train_stem_model,
)
from corpusdb.store.connection import Store
from corpusdb.store.corpora import get_corpus
from corpusdb.store.schema import decade_sizes, forms, runs_view
from corpusdb.store.stem_models import read_overrides
from corpusdb.text.kinds import WORD
from corpusdb.text.sanitizing import sanitize_text
from corpusdb.workers import Workers


@dataclass(frozen=True)
class StemCommand:
    """The arguments of `Corpus.stem`."""

    method: str | None
    train_on: str | None
    overrides: PathName | None
    clear_overrides: bool
    discard_lemmas: bool
    evaluate: PathName | Sequence[PathName] | None
    explain: str | None
    sync_overrides: bool

    def __post_init__(self) -> None:
        changes = self.overrides is not None or self.clear_overrides or self.discard_lemmas
        if bool(self.evaluate) + (self.explain is not None) + changes > 1:
            raise UsageError(
                "Do one thing at a time: --evaluate, --explain, or restem (with any overrides)."
            )

    def run(self, store: Store, name: str, language: Language) -> pd.DataFrame:
        if not self.evaluate and self.explain is None:
            return self._restem_corpus(store, name, language)
        with store.begin_read() as connection:
            selection = Selection(store, connection, get_corpus(connection, name))
            training = select_training_corpus(selection, self.train_on)
            if self.explain is None:
                return evaluate_methods(self._gold_files, language, self.method, training)
            if self.train_on is None and self.method in (None, selection.corpus.stemmer):
                stemming = load_stemming(connection, selection.corpus)
            else:
                stemming = create_stemming(self.method or selection.corpus.stemmer, language)
                model = stemming.model and train_stem_model(training, stemming.method)
                overrides = read_overrides(connection, selection.corpus.id)
                stemming = replace(stemming, model=model, overrides=overrides)
            return explain_words(self.explain, language, stemming)

    def run_without_corpus(self, language: Language) -> pd.DataFrame:
        if self.explain is None:
            return evaluate_methods(self._gold_files, language, self.method, None)
        stemming = create_stemming(self.method, language)
        if stemming.needs_training:
            raise CorpusError(
                f"{self.method} is trained on a corpus: ingest one, or name its --db."
            )
        return explain_words(self.explain, language, stemming)

    @property
    def _gold_files(self) -> Sequence[PathName]:
        return [self.evaluate] if isinstance(self.evaluate, str | PathLike) else self.evaluate or []

    def build_request(self, language: Language) -> RestemRequest:
        overrides = file = None
        if self.overrides is not None:
            overrides = read_override_file(self.overrides, language)
            if not (overrides or self.sync_overrides):
                raise CorpusError(f"{self.overrides} has no rows under the columns word and stem.")
            file = sanitize_text(str(Path(self.overrides).expanduser().resolve()))
        flags = self.clear_overrides, self.discard_lemmas
        return RestemRequest(
            self.method, self.train_on, overrides, *flags, file, self.sync_overrides
        )

    def _restem_corpus(self, store: Store, name: str, language: Language) -> pd.DataFrame:
        changed_count = restem_corpus(store, name, self.build_request(language), Workers())
        with store.begin_read() as connection:
            corpus = get_corpus(connection, name)
            sizes = sa.select(*decade_sizes.c["token_count", "analysed_count"])
            decades = connection.execute(sizes.filter_by(corpus_id=corpus.id)).all()
            stem_count = sa.select(sa.func.count(forms.c.stem_id.distinct()))
            stale = sa.select(sa.func.count()).where(runs_view.c.corpus == name, runs_view.c.stale)
            token_count = sum(decade.token_count for decade in decades)
            analysed_count = sum(decade.analysed_count for decade in decades)
            has_stems = token_count and corpus.stemmer != "none"
            summary = {
                "corpus": name,
                "method": corpus.stemmer,
                "tokens": token_count,
                "changed_tokens": changed_count,
                "stems": connection.scalar(stem_count.filter_by(corpus_id=corpus.id, kind=WORD)),
                "analysed_share": analysed_count / token_count if has_stems else float("nan"),
                "overrides": len(read_overrides(connection, corpus.id)),
                "stale_runs": connection.scalar(stale),
            }
        return pd.DataFrame([summary])
