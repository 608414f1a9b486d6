"""Fits the ranker's weights: `python -m corpusdb.languages.tr.training trmor2016.txt`."""

import hashlib
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import optimize, sparse

from corpusdb.arrays import Flags, Floats, Integers, find_run_bounds
from corpusdb.languages.tr import LANGUAGE
from corpusdb.languages.tr.automaton import Paths
from corpusdb.languages.tr.features import extract_features, list_feature_labels
from corpusdb.languages.tr.lexicon import PARTS_OF_SPEECH
from corpusdb.languages.tr.ranker import WEIGHTS_FILE, StemRanker, Weights, load_ranker
from corpusdb.progress import track_progress
from corpusdb.text.folding import fold_circumflexes

type LabelledToken = tuple[str, str, str]  # word, stem without circumflexes, part of speech

# The precision of each weight's Gaussian prior; 1 where none is given.
_PENALTIES = {"hint": 0.1, "stem": 0.5, "hint and suffix": 30.0}
# The training data, a 1990s newspaper, has no old spellings from which to fit their weight.
_PRIOR_MEANS = {("old spelling", "count"): -1.0}
# These suffixes are too rare in it to fit: Adana-lı, not ada-n-alı.
_PRIOR_MEANS |= {("suffix", name): -2.0 for name in ("SinceDoingSo", "FeelLike", "Repeat", "Stay")}
# The weight of the part-of-speech loss relative to the stem loss.
_TAG_LOSS_WEIGHT = 0.2
_MIN_WEIGHT = 0.02
_FOLD_COUNT = 10
_TOKENS_PER_ARTICLE = 500
# Added after fitting: outside TrMor, a word that equals a root is more often that bare root.
_WEIGHT_OFFSETS = {
    ("first suffix", f"{tag} none"): 0.7 for tag in PARTS_OF_SPEECH if tag not in ("Verb", "Adj")
}
# An unreliable name with a suffix is more often an old spelling: zaman-iyle.
_WEIGHT_OFFSETS["source", "found name inflected no"] = -0.4


def train_weights(ranker: StemRanker, tokens: Sequence[LabelledToken]) -> Weights:
    """Fit a conditional logit to `tokens`; every analysis with the gold stem counts as correct."""
    counts = _compute_damped_counts(tokens)
    examples = sorted(counts)
    words = [word for word, _, _ in examples]
    analyser = ranker.analyser
    paths = analyser.analyse_words(words)
    matrix, names = _build_design_matrix(ranker, words, paths)

    texts = np.array([fold_circumflexes(stem) for stem in analyser.stem_texts], object)
    _, stems, tags = np.array(examples, object)[paths.words].T
    correct_stem = texts[analyser.tables.stems[paths.allomorphs]] == stems
    path_tags = np.array(PARTS_OF_SPEECH)[analyser.tables.parts_of_speech[paths.allomorphs]]
    correct_tag = correct_stem & (path_tags == tags)
    starts = find_run_bounds(paths.words)[:-1]
    # The square root prevents the most frequent words from dominating every weight.
    importance = np.sqrt([counts[example] for example in examples])[paths.words[starts]]
    penalties = np.array([_PENALTIES.get(name, 1.0) for name, _ in names])
    means = np.array([_PRIOR_MEANS.get(name, 0.0) for name in names])

    def compute_objective(weights: Floats) -> tuple[float, Floats]:
        loss, gradient = penalties @ (weights - means) ** 2 / 2, penalties * (weights - means)
        for correct, share in ((correct_stem, 1.0), (correct_tag, _TAG_LOSS_WEIGHT)):
            term, slope = _compute_log_loss(matrix @ weights, correct, starts, share * importance)
            loss, gradient = loss + term, gradient + matrix.T @ slope
        return loss, gradient

    fitted = optimize.minimize(compute_objective, means, jac=True, method="L-BFGS-B", tol=1e-11).x
    fitted += [_WEIGHT_OFFSETS.get(name, 0.0) for name in names]
    weights: Weights = {}
    for (name, label), weight in zip(names, fitted.tolist(), strict=True):
        if abs(weight) >= _MIN_WEIGHT:
            weights.setdefault(name, {})[label] = round(weight, 2)
    return weights


def _compute_damped_counts(tokens: Sequence[LabelledToken]) -> dict[LabelledToken, float]:
    """Count `tokens`, each weighted by the inverse frequency of its stem in its article."""
    counts: dict[LabelledToken, float] = defaultdict(float)
    for start in range(0, len(tokens), _TOKENS_PER_ARTICLE):
        article = tokens[start : start + _TOKENS_PER_ARTICLE]
        stem_counts = Counter(stem for _, stem, _ in article)
        for word, stem, tag in article:
            counts[word, stem, tag] += 1 / stem_counts[stem]
    return counts


def _compute_log_loss(
    scores: Floats, correct: Flags, starts: Integers, importance: Floats
) -> tuple[float, Floats]:
    """Return -log P(a correct analysis) over the words that have one, and its gradient."""
    sizes = np.diff(starts, append=len(scores))
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
    odds_sum, correct_sum = np.add.reduceat(odds, starts), np.add.reduceat(odds * correct, starts)
    importance = importance * (correct_sum > 0)
    correct_sum = np.where(correct_sum > 0, correct_sum, 1)
    slope = odds / np.repeat(odds_sum, sizes) - odds * correct / np.repeat(correct_sum, sizes)
    return float(importance @ np.log(odds_sum / correct_sum)), slope * np.repeat(importance, sizes)


def _build_design_matrix(
    ranker: StemRanker, words: list[str], paths: Paths
) -> tuple[sparse.csr_array, list[tuple[str, str]]]:
    """Return a matrix of analyses by the weights that occur, and its column names."""
    labels = list_feature_labels(ranker.analyser)
    analyses = np.arange(len(paths.words))
    blocks, names = [], []
    for name, feature in extract_features(ranker.analyser, ranker.evidence, words, paths).items():
        rows = np.repeat(analyses, np.diff(paths.bounds)) if feature.by_arc else analyses
        codes, columns = np.unique(feature.codes, return_inverse=True)
        values = np.broadcast_to(feature.values, rows.shape)
        blocks.append(sparse.csr_array((values, (rows, columns)), (len(analyses), len(codes))))
        names += [(name, labels[name][code]) for code in codes]
    return sparse.hstack(blocks, "csr"), names


def tag_held_out(tokens: Sequence[LabelledToken]) -> list[tuple[str, str]]:
    """Return the stem and part of speech of each of `tokens` by cross-validation.

    Folds are contiguous, so that an article's names and topic words do not leak between them.
    """
    base, tagged = load_ranker(), []
    edges = [len(tokens) * fold // _FOLD_COUNT for fold in range(_FOLD_COUNT + 1)]
    for start, stop in track_progress(pairwise(edges), "Cross-validating", _FOLD_COUNT):
        ranker = base.with_weights(train_weights(base, [*tokens[:start], *tokens[stop:]]))
        tagged += ranker.tag_words([word for word, _, _ in tokens[start:stop]])
    return tagged


def is_training_set(tokens: Sequence[LabelledToken]) -> bool:
    return bool(json.loads(WEIGHTS_FILE.read_bytes())["trained on"] == _hash_tokens(tokens))


def _hash_tokens(tokens: Sequence[LabelledToken]) -> str:
    return hashlib.sha256(json.dumps(tokens).encode()).hexdigest()[:16]


def main(path: Path) -> None:
    # Imported here, so that only this entry point depends on a higher layer.
    from corpusdb.stemming.gold import read_gold

    sentences = read_gold(path, path.read_text("utf-8"), LANGUAGE)
    tokens = [token for sentence in sentences for token in sentence]
    model = {"trained on": _hash_tokens(tokens), "weights": train_weights(load_ranker(), tokens)}
    WEIGHTS_FILE.write_text(json.dumps(model, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
