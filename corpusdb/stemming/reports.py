"""The read-only modes of `stem`: the methods' scores, and a word's analyses."""

from collections.abc import Sequence
from os import PathLike

import numpy as np
import pandas as pd

from corpusdb.errors import CorpusError, UsageError
from corpusdb.languages import Language
from corpusdb.languages.stemmer import Stem
from corpusdb.languages.stemmers import NGRAM_ORDERS, list_stemming_methods, require_method
from corpusdb.progress import emit_notice, track_progress
from corpusdb.query.selection import Selection
from corpusdb.readers.errors import describe_error
from corpusdb.readers.formats import Context
from corpusdb.readers.sources.directories import build_file, require_path
from corpusdb.stemming.configuration import GIVEN_METHOD, Stemming
from corpusdb.stemming.evaluation import Score, score_method
from corpusdb.stemming.gold import GoldToken, read_gold
from corpusdb.stemming.morphology import get_morphology
from corpusdb.stemming.restemming import train_stem_model
from corpusdb.text.tokenizer import find_words
from corpusdb.workers import Workers

type PathName = str | PathLike[str]
_EXPLANATION_DTYPES = {
    **dict.fromkeys(("word", "stem", "part_of_speech", "morphemes", "suffixes"), "str"),
    "probability": "float64",
    "chosen": "bool",
}


def evaluate_methods(
    paths: Sequence[PathName], language: Language, method: str | None, training: Selection | None
) -> pd.DataFrame:
    """A row per gold file and method. Statistical methods learn from `training`, if given."""
    if method is not None:
        require_method(method, language)
    methods = [method] if method else list_stemming_methods(language)
    gold_sets = {str(path): _read_gold_file(path, language) for path in paths}
    if NGRAM_ORDERS.keys() & methods:
        source = training or "each gold file's own words, as there is no corpus"
        emit_notice(f"The statistical methods are trained on {source}.")
    scores: dict[tuple[str, str], Score] = {}
    for name in track_progress(methods, "Scoring methods", len(methods)):
        model = train_stem_model(training, name) if training and name in NGRAM_ORDERS else None
        scores |= {
            (path, name): score_method(name, language, gold, model)
            for path, gold in gold_sets.items()
        }
    table = pd.DataFrame(
        [
            {"gold": path, "method": name, **scores[path, name]._asdict()}
            for path in gold_sets
            for name in methods
        ]
    ).astype({"stem_and_pos_correct": "Int64"})
    for kind in ("stem_and_pos", "stem"):
        table[f"{kind}_percent"] = 100 * table[f"{kind}_correct"].astype(float) / table["tokens"]
    return table


def explain_words(text: str, language: Language, stemming: Stemming) -> pd.DataFrame:
    """A row per analysis, the most probable by `ranked` first; `chosen` marks the method's stem."""
    words = [word.text for word in find_words(str(text), language)]
    if not words:
        raise UsageError(f"{text!r} holds no word: a word is a run that starts with a letter.")
    if stemming.method == GIVEN_METHOD:
        raise UsageError("This corpus's stems came with its files: name a --method to explain.")
    morphology = get_morphology(language)
    rows: list[tuple[object, ...]] = []
    for word, stem in zip(words, _stem_sentence(words, stemming), strict=True):
        analyses = morphology.list_analyses(word) if morphology else []
        if word in stemming.overrides and stemming.method != "none":
            emit_notice(f"The stem of {word} is set by an override.")
        elif not stem.analysed:
            emit_notice(f"{word} is unknown to {stemming.method}, so its stem is its spelling.")
        chosen = next((analysis for analysis in analyses if analysis.stem == stem.text), None)
        if chosen is None:
            rows.append((word, stem.text, None, None, None, np.nan, True))
        rows += [(word, *analysis, analysis is chosen) for analysis in analyses]
    return pd.DataFrame(rows, columns=list(_EXPLANATION_DTYPES)).astype(_EXPLANATION_DTYPES)


def _stem_sentence(words: list[str], stemming: Stemming) -> list[Stem]:
    if stemming.model is None:
        return stemming.stem_words(words, Workers())
    options, indexes = stemming.build_options(words), np.arange(len(words))
    return [options.stems[index] for index in options.choose_options(indexes, indexes == 0)]


def _read_gold_file(path_name: PathName, language: Language) -> list[list[GoldToken]]:
    path = require_path(path_name)
    try:
        with build_file(path).open() as file:
            text = Context.from_language(language, None).decoder.decode_bytes(file.read())
    except Exception as error:
        raise CorpusError(f"{path}: {describe_error(error)}.") from None
    return read_gold(path, text, language)
