"""Lazily compiled Numba kernels."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import cast


class Kernel[**Arguments, Result]:
    """Decorator that compiles `function` on first call, caches it on disk and releases the GIL.

    Importing Numba takes a third of a second, so callers with small inputs use `interpreted`.
    A kernel cannot call another kernel.
    """

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        self.interpreted = function

    @cached_property
    def _compiled(self) -> Callable[Arguments, Result]:
        import numba

        from corpusdb.kernel_cache import KernelCache

        compiled = numba.njit(self.interpreted, nogil=True)
        # Raised if neither the installation nor the home directory is writable.
        with suppress(RuntimeError):
            compiled._cache = KernelCache(self.interpreted)  # as `enable_caching` does
        return cast("Callable[Arguments, Result]", compiled)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self._compiled(*args, **kwargs)
