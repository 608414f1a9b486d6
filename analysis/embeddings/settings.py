"""Embedding options, and the default hyperparameters for a period's size."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

_MAX_CONTEXT_COUNT = 30_000
_MAX_CELL_COUNT = 100_000_000


class Hyperparameters(NamedTuple):
    dimensions: int
    window: int
    context_count: int  # SVD: the number of most frequent terms used as contexts
    max_cells: float  # SVD: the maximum number of nonzero co-occurrence counts
    epochs: int  # CBOW
    sample: float  # CBOW


@dataclass(frozen=True)
class EmbeddingConfig:
    """The requested options. None selects the preset's value, or the default for the size."""

    model: str = "svd"
    unit: str = "stem"
    preset: str | None = None
    min_count: int | None = None
    dimensions: int | None = None
    window: int | None = None

    def resolve_hyperparameters(self, token_count: int, term_count: int) -> Hyperparameters:
        """Return the hyperparameters for a period with `token_count` and `term_count`."""
        if self.preset == "paper":
            defaults = Hyperparameters(300, 2, term_count, inf, 5, 1e-5)
        else:
            defaults = Hyperparameters(
                dimensions=300 if self.model == "svd" or token_count > 10_000_000 else 100,
                window=2,
                context_count=min(term_count, _MAX_CONTEXT_COUNT),
                max_cells=_MAX_CELL_COUNT,
                epochs=min(max(30_000_000 // token_count, 5), 50),
                # Equals the paper's 1e-5 at 80M tokens; 1e-5 would discard most of a small corpus.
                sample=min(max(800 / token_count, 1e-5), 1e-3),
            )
        return defaults._replace(
            dimensions=self.dimensions or defaults.dimensions, window=self.window or defaults.window
        )
