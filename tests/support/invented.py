"""A synthetic language in which every word has distinct contexts."""

from itertools import product

import numpy as np

WORDS = ["".join(letters) for letters in product("kmrs", "aeu", "lnz", "ao")]


def generate_markov_documents(year, renamed=None, documents=12, seed=None, length=1000):
    """Yield (id, year, text) triples from one Markov chain; `renamed` substitutes words."""
    successors = np.random.default_rng(0).integers(0, len(WORDS), (len(WORDS), 6))
    successors[:, 0] = np.roll(np.arange(len(WORDS)), 1)  # so that every word is reached
    rng = np.random.default_rng(year if seed is None else seed)
    names = [(renamed or {}).get(word, word) for word in WORDS]
    for number in range(documents):
        state, words = number, []
        for choice in rng.integers(0, 6, length):
            state = successors[state, choice]
            words.append(names[state])
        yield f"{year}-{number:02}", year, " ".join(words)
