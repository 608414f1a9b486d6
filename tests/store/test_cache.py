import weakref

import pytest

from corpusdb.store.cache import Cache


def test_entry_is_valid_for_one_state():
    cache = Cache()
    assert cache.get_or_build("key", 1, lambda: "first") == "first"
    assert cache.get_or_build("key", 1, pytest.fail) == "first"
    assert cache.get_or_build("key", 2, lambda: "second") == "second"
    assert cache.get_or_build("key", 1, lambda: "third") == "third"


def test_least_recently_used_entry_is_evicted():
    cache = Cache(2)
    for key in "abac":
        cache.get_or_build(key, 0, lambda: "cached")
    assert [cache.get_or_build(key, 0, lambda: "rebuilt") for key in "ab"] == ["cached", "rebuilt"]


def test_old_value_is_freed_before_the_build():
    cache = Cache()
    old_value = weakref.ref(cache.get_or_build("key", 1, set))
    assert old_value() is not None
    assert cache.get_or_build("key", 2, old_value) is None


def test_build_can_use_the_cache():
    cache = Cache()
    assert cache.get_or_build("outer", 0, lambda: cache.get_or_build("inner", 0, lambda: 1)) == 1
