"""Viterbi decoding: finds the most probable sequence of candidates under an n-gram model."""

import numpy as np

from corpusdb.arrays import Flags, Floats, Integers
from corpusdb.compiled import Kernel
from corpusdb.languages.ngrams import BOUNDARY, NgramModel, SmoothedNgrams

_MIN_SIZE_TO_COMPILE = 3_000


def decode_labels(
    model: NgramModel, bounds: Integers, labels: Integers, words: Integers, starts: Flags
) -> Integers:
    """Return an index into `labels` per token, where word `w` has `bounds[w]:bounds[w + 1]`.

    `starts` marks sentence starts in `words`. Ties go to the path with the earlier candidates.
    """
    unigram, bigram, trigram = model.smoothed
    # Concatenate the sentences, with an extra boundary word between them.
    boundaries = np.append(np.flatnonzero(starts), len(words))
    stream = np.insert(words.astype(np.int32, copy=False), boundaries, len(bounds) - 1)
    search = _run_viterbi.interpreted if len(words) < _MIN_SIZE_TO_COMPILE else _run_viterbi
    stream_bounds = np.append(bounds, bounds[-1] + 1).astype(np.int32)
    stream_labels = np.append(labels.clip(max=len(unigram) - 1), BOUNDARY).astype(np.int32)
    chosen = search(stream, stream_bounds, stream_labels, model.order, unigram, bigram, trigram)
    return chosen[chosen < len(labels)]


@Kernel
def _run_viterbi(
    stream: Integers,
    bounds: Integers,
    labels: Integers,
    order: int,
    unigram: Floats,
    bigram: SmoothedNgrams,
    trigram: SmoothedNgrams,
) -> Integers:
    pair_bounds, pair_labels, pair_discounted, pair_backoff = bigram
    triple_bounds, triple_labels, triple_discounted, triple_backoff = trigram

    def find_ngram(edges: Integers, values: Integers, context: int, label: int) -> int:
        low, high = edges[context], edges[context + 1]
        while low < high:
            middle = (low + high) >> 1
            if values[middle] < label:
                low = middle + 1
            else:
                high = middle
        return int(low) if low < edges[context + 1] and values[low] == label else -1

    def get_probability(first: int, second: int, third: int) -> float:
        result = float(unigram[third])
        if order >= 2:
            pair = find_ngram(pair_bounds, pair_labels, second, third)
            result = result * pair_backoff[second] + (pair_discounted[pair] if pair >= 0 else 0.0)
        if order >= 3 and second != BOUNDARY:
            context = find_ngram(pair_bounds, pair_labels, first, second)
            if context >= 0:
                triple = find_ngram(triple_bounds, triple_labels, context, third)
                discounted = triple_discounted[triple] if triple >= 0 else 0.0
                result = result * triple_backoff[context] + discounted
        return result

    chosen = np.empty(len(stream), np.int32)
    sizes = np.empty(len(stream), np.int32)
    max_size = 1
    for index in range(len(stream)):
        chosen[index] = bounds[stream[index]]
        sizes[index] = bounds[stream[index] + 1] - chosen[index]
        max_size = max(max_size, int(sizes[index]))
    # A state is a pair of the previous and the current candidate; `back` holds the backpointers.
    scores, next_scores = np.ones((max_size, max_size)), np.ones((max_size, max_size))
    back = np.zeros((64, max_size, max_size), np.uint8)
    index = 1
    while index < len(stream):
        if sizes[index] == 1:
            index += 1
            continue
        # Paths diverge here, and converge after `order - 1` consecutive unambiguous tokens.
        begin, unambiguous = index, 0
        scores[0, 0] = 1.0
        while True:
            if index - begin == len(back):
                back = np.concatenate((back, back))
            max_score = 0.0
            before_count = sizes[index - 2] if index - 2 >= begin else 1
            for last in range(sizes[index - 1] if index > begin else 1):
                second = labels[chosen[index - 1] + last]
                for current in range(sizes[index]):
                    third = labels[chosen[index] + current]
                    best, step = -1.0, 0.0
                    for before in range(before_count):
                        if order >= 3 or before == 0:
                            first = labels[chosen[index - 2] + before]
                            step = get_probability(first, second, third)
                        if scores[before, last] * step > best:
                            best = scores[before, last] * step
                            back[index - begin, last, current] = before
                    next_scores[last, current] = best
                    max_score = max(max_score, best)
            for last in range(sizes[index - 1] if index > begin else 1):
                for current in range(sizes[index]):
                    scores[last, current] = next_scores[last, current] / max_score
            unambiguous = unambiguous + 1 if sizes[index] == 1 else 0
            if unambiguous >= max(order - 1, 1) or labels[chosen[index]] == BOUNDARY:
                break
            index += 1
        last, current = int(np.argmax(scores[: sizes[index - 1], 0])), 0
        for position in range(index, begin - 1, -1):
            chosen[position] += current
            last, current = int(back[position - begin, last, current]), last
        index += 1
    return chosen
