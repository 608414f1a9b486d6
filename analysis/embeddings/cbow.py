"""CBOW vectors, trained by gensim."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from corpusdb.analysis.embeddings.contexts import CONTEXT_SMOOTHING, normalise_rows
from corpusdb.analysis.embeddings.settings import Hyperparameters
from corpusdb.arrays import Bytes, Floats, Integers
from corpusdb.errors import CorpusError
from corpusdb.progress import show_progress
from corpusdb.store.tokens import TokenBatch

NEGATIVE_SAMPLES = 5
_COLLAPSED_COSINE = 0.9
# gensim ignores whatever follows the 10,000th token of a line.
_LINE_TOKENS = 5_000


def train_cbow(
    batches: Iterable[TokenBatch], form_to_row: Integers, counts: Integers, options: Hyperparameters
) -> Floats:
    """Return a vector per term; single-threaded, since gensim's threads are nondeterministic."""
    try:
        from gensim.models import Word2Vec
        from gensim.models.callbacks import CallbackAny2Vec
    except ModuleNotFoundError:
        raise CorpusError(
            "CBOW needs gensim, which is not installed. Install it with "
            f"`{shlex.quote(sys.executable)} -m corpusdb.install_gensim`, or use --model svd."
        ) from None

    codes = _build_term_codes(len(counts))
    keys = codes.tobytes().decode().split()
    model = Word2Vec(
        vector_size=options.dimensions,
        window=options.window,
        min_count=1,
        sample=options.sample,
        negative=NEGATIVE_SAMPLES,
        ns_exponent=CONTEXT_SMOOTHING,
        workers=1,
        seed=0,
    )
    model.build_vocab_from_freq(dict(zip(keys, counts.tolist(), strict=True)))
    with TemporaryDirectory() as directory:
        path = Path(directory, "tokens.txt")
        with path.open("wb") as file:
            for batch in batches:
                rows = form_to_row[batch.form_ids]
                file.write(_encode_lines(rows, batch.bounds, codes).tobytes())
        with show_progress("Training CBOW", options.epochs) as advance:
            reporter = CallbackAny2Vec()
            reporter.on_epoch_end = lambda _: advance(1)
            model.train(
                corpus_file=str(path),
                total_words=int(counts.sum()),
                epochs=options.epochs,
                callbacks=[reporter],
            )
    vectors: Floats = model.wv[keys]
    return vectors


def diagnose_training(vectors: Floats) -> str | None:
    """Return how training failed, as it silently does if subsampling leaves too few tokens."""
    if (cosine := compute_mean_cosine(vectors)) > _COLLAPSED_COSINE:
        return f"collapsed (mean cosine between words {cosine:.2f})"
    # gensim initialises each component uniformly within 1 / dimensions of zero.
    if np.linalg.norm(vectors, axis=1).max() < 2 / np.sqrt(3 * vectors.shape[1]):
        return "learned nothing"
    return None


def compute_mean_cosine(vectors: Floats) -> float:
    """Return the mean cosine over all pairs of distinct rows of `vectors`."""
    total, size = normalise_rows(vectors).sum(axis=0, dtype=np.float64), len(vectors)
    return float((total @ total - size) / (size * (size - 1)))


def _build_term_codes(size: int) -> Bytes:
    """Return `size` fixed-width ASCII codes ending in a space, which parse faster than words."""
    width = len(np.base_repr(size, 26))
    letters = np.arange(size)[:, None] // 26 ** np.arange(width) % 26 + ord("a")
    return np.column_stack([letters, np.full(size, ord(" "))]).astype(np.uint8)


def _encode_lines(rows: Integers, bounds: Integers, codes: Bytes) -> Bytes:
    positions = np.flatnonzero(rows >= 0)
    text: Bytes = codes[rows[positions]]
    ends = np.searchsorted(positions, bounds)
    text[ends[ends > 0] - 1, -1] = ord("\n")
    for document in np.flatnonzero(np.diff(ends) > _LINE_TOKENS):
        text[ends[document] + _LINE_TOKENS - 1 : ends[document + 1] : _LINE_TOKENS, -1] = ord("\n")
    return text
