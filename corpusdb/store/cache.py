"""Caches values that are expensive to rebuild, such as a corpus's vocabulary."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import cast

from cachetools import LRUCache


class Cache:
    """A thread-safe LRU cache of `size` entries, each valid for one state of its inputs."""

    def __init__(self, size: int = 32) -> None:
        self._entries: LRUCache[Hashable, tuple[Hashable, object]] = LRUCache(size)
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._entries

    def get_or_build[Value](
        self, key: Hashable, state: Hashable, build: Callable[[], Value]
    ) -> Value:
        """Return the value of `key` if it was cached in `state`; else call `build`, unlocked."""
        with self._lock:
            if key in self._entries and self._entries[key][0] == state:
                return cast("Value", self._entries[key][1])
            self._entries.pop(key, None)  # free the old value before building the new one
        value = build()
        with self._lock:
            self._entries[key] = state, value
        return value
