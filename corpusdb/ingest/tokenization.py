"""The part of an ingest that needs no database, and so can run on any worker."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.arrays import Flags, Integers, compute_bounds
from corpusdb.stemming.configuration import Stemming
from corpusdb.stemming.form_keys import format_full_key
from corpusdb.stemming.given import apply_annotations
from corpusdb.stemming.spellings import Spellings
from corpusdb.store import packing
from corpusdb.store.forms import count_by_row, find_unique_ids
from corpusdb.text import interning
from corpusdb.text.kinds import find_words_in_joined
from corpusdb.text.tags import Annotation
from corpusdb.text.tokenizer import Tokens, tokenize_texts
from corpusdb.workers import Workers

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class TextBatch(NamedTuple):
    texts: list[bytes]
    annotations: list[list[Annotation]] | None


@dataclass(frozen=True)
class TokenizedBatch:
    """Documents whose tokens are indexes into the batch's `keys`."""

    keys: bytes
    key_indexes: Integers
    sentence_starts: Flags
    bounds: Integers
    counts: csr_array
    skipped_counts: Integers
    marks: list[bytes]
    frames: list[bytes]
    word_flags: list[bytes]

    def get_text(self, document_index: int) -> bytes:
        """The text of one document, decompressed from its passages."""
        start, stop = np.searchsorted(self._passage_documents, [document_index, document_index + 1])
        return b"".join(packing.decompress_frames(self.frames[start:stop]))

    @cached_property
    def _passage_documents(self) -> Integers:
        return packing.SegmentLayout.from_bounds(self.bounds).documents

    def select_documents(self, mask: Flags) -> TokenizedBatch:
        if mask.all():
            return self
        token_counts = np.diff(self.bounds)
        token_mask, passage_mask = np.repeat(mask, token_counts), mask[self._passage_documents]
        return replace(
            self,
            key_indexes=self.key_indexes[token_mask],
            sentence_starts=self.sentence_starts[token_mask],
            bounds=compute_bounds(token_counts[mask]),
            counts=self.counts[np.flatnonzero(mask)],
            skipped_counts=self.skipped_counts[mask],
            marks=list(compress(self.marks, passage_mask)),
            frames=list(compress(self.frames, passage_mask)),
            word_flags=list(compress(self.word_flags, passage_mask)),
        )


def tokenize_batch(stemming: Stemming, batch: TextBatch) -> TokenizedBatch:
    tokens = tokenize_texts(batch.texts, stemming.language)
    keys, indexes = tokens.forms, tokens.form_indexes
    if batch.annotations is not None:
        tokens, stems = apply_annotations(tokens, batch.annotations, stemming.language)
        spellings, indexes = interning.split_strings(tokens.forms), tokens.form_indexes
        keys = interning.join_strings(list(map(format_full_key, spellings, stems, strict=True)))
    elif stemming.model is not None:
        keys, indexes = _build_contextual_keys(stemming, tokens)
    bounds = tokens.bounds
    layout = packing.SegmentLayout.from_bounds(bounds)
    is_word = find_words_in_joined(tokens.forms)
    return TokenizedBatch(
        keys,
        indexes,
        tokens.sentence_starts,
        bounds,
        count_by_row(indexes, bounds, keys.count(0)),
        tokens.skipped_counts,
        *packing.pack_passages(tokens.text, tokens.text_bounds, tokens.starts, tokens.ends, layout),
        packing.pack_word_flags(is_word.take(tokens.form_indexes), layout),
    )


def _build_contextual_keys(stemming: Stemming, tokens: Tokens) -> tuple[bytes, Integers]:
    """Return the full keys that the n-gram model chooses, and each token's index into them."""
    spellings = Spellings.from_texts(interning.split_strings(tokens.forms), stemming.language)
    options = stemming.build_form_options(spellings, Workers())
    chosen = options.choose_options(tokens.form_indexes, tokens.sentence_starts)
    used = find_unique_ids(chosen)
    rows = zip(options.word_indexes[used].tolist(), used.tolist(), strict=True)
    keys = [format_full_key(spellings.texts[row], options.stems[option]) for row, option in rows]
    option_to_key = np.zeros(len(options.stems), np.int32)
    option_to_key[used] = np.arange(len(used))
    return interning.join_strings(keys), option_to_key[chosen]
