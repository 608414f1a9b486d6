"""Numba's on-disk cache, with corrupt entries treated as misses."""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core import caching, serialize


class _ChecksummedEntry(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Adds a CRC: corrupt machine code can unpickle, then crash or give wrong results."""

    def reduce(self, compile_result: Any) -> tuple[int, bytes]:
        payload = serialize.dumps(super().reduce(compile_result))
        return zlib.crc32(payload), payload

    def rebuild(self, target_context: Any, entry: tuple[int, bytes]) -> Any:
        checksum, payload = entry
        if zlib.crc32(payload) != checksum:
            raise ValueError("checksum mismatch in a Numba cache entry")
        return super().rebuild(target_context, pickle.loads(payload))


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Recompiles instead of raising when the cache is corrupt or unwritable."""

    _impl_class = _ChecksummedEntry

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception:  # unpickling corrupt bytes can raise any type
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compile_result: Any) -> None:
        # Saving reads the index, which is still corrupt if `flush` could not replace it.
        with suppress(Exception):
            super().save_overload(signature, compile_result)
