"""`partex`: read the works of a corpus and compute the result tables."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from corpusdb.analysis.lexical.analyses import warn_if_unstemmed
from corpusdb.analysis.partex.markers import Terms
from corpusdb.analysis.partex.tables import PARTEX_LEFT_OUT
from corpusdb.analysis.partex.works import Periods, Work, find_works
from corpusdb.analysis.runs import Results
from corpusdb.arrays import Integers
from corpusdb.errors import CorpusError
from corpusdb.progress import emit_notice, track_progress
from corpusdb.query.selection import Selection
from corpusdb.store.digests import compute_integer_digest
from corpusdb.store.tokens import TokenBatch, read_tokens

_VERSION = 1
# Version 1 measured stems by default, so its runs are valid only where the roots are the stems.
_ROOT_VERSION = 2
_PAPER_STEMMER = "bigram"
# A function from tokens to word or stem ids, and the length of the term with each id.
type Encoder = tuple[Callable[[TokenBatch], Integers], Integers]


def compute_partex(
    selection: Selection,
    periods: Periods | None,
    block_size: int,
    as_paper: bool,
    stem_attribute: str,
) -> Results:
    from corpusdb.analysis.partex.result_frames import build_result_frames

    works, skipped = find_works(selection.require_text().documents, periods)
    for reason in skipped.values():
        emit_notice(f"{reason} It is skipped.")
    if not as_paper:
        warn_if_unstemmed(selection)
    get_stem_encoder = _train_paper_encoder if as_paper else _get_encoder
    encoders = {
        "word": _get_encoder(selection, "word"),
        "stem": get_stem_encoder(selection, stem_attribute),
    }
    tables = build_result_frames(_read_works(selection, works, encoders), block_size)
    tables[PARTEX_LEFT_OUT] = pd.DataFrame(skipped.items(), columns=["work", "reason"])
    return tables


def _read_works(
    selection: Selection, works: list[Work], encoders: dict[str, Encoder]
) -> Iterator[tuple[Work, dict[str, Terms]]]:
    for work in track_progress(works, "Comparing works", len(works)):
        ids = (version["id"].to_numpy() for version in work.versions)
        batches = [read_tokens(selection.connection, version_ids) for version_ids in ids]
        terms = {
            measure: Terms(list(map(encode, batches)), lengths)
            for measure, (encode, lengths) in encoders.items()
        }
        yield work, terms


def _get_encoder(selection: Selection, unit: str) -> Encoder:
    vocabulary = selection.vocabulary(unit)
    return lambda batch: vocabulary.form_to_index[batch.form_ids], vocabulary.lengths


def get_version(selection: Selection, as_paper: bool, stem_attribute: str) -> int:
    """Return the run version, which with `as_paper` includes the paper's stemmer version."""
    if not as_paper:
        return _ROOT_VERSION if stem_attribute == "root" and _has_roots(selection) else _VERSION
    from corpusdb.languages.stemmers import create_stemmer, list_stemming_methods

    language = selection.corpus.language
    if _PAPER_STEMMER not in list_stemming_methods(language):
        raise CorpusError(
            f"--preset paper stems Turkish, but the language of {selection.corpus.name} is "
            f"{language.code!r}. Omit it: all other defaults already match the paper."
        )
    return compute_integer_digest(_ROOT_VERSION, create_stemmer(_PAPER_STEMMER, language).version)


def _has_roots(selection: Selection) -> bool:
    """Return whether the root of some word differs from its stem."""
    roots, stems = selection.vocabulary("root"), selection.vocabulary("stem")
    return not (
        np.array_equal(roots.terms, stems.terms)
        and np.array_equal(roots.form_to_index, stems.form_to_index)
    )


def _train_paper_encoder(selection: Selection, stem_attribute: str) -> Encoder:
    from corpusdb.stemming.configuration import create_stemming
    from corpusdb.stemming.restemming import train_stem_model

    words = selection.vocabulary("word")
    stemming = replace(
        create_stemming(_PAPER_STEMMER, selection.corpus.language),
        model=train_stem_model(selection.select_corpus(selection.corpus.name), _PAPER_STEMMER),
    )
    options = stemming.build_options(words.terms.tolist())
    texts = [
        stem.root or stem.text if stem_attribute == "root" else stem.text for stem in options.stems
    ]
    stem_ids, stems = pd.factorize(np.array(texts, object))
    return (
        lambda batch: stem_ids[
            options.choose_options(words.form_to_index[batch.form_ids], batch.sentence_starts)
        ],
        np.array([len(stem) for stem in stems]),
    )
