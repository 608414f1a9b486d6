import numpy as np
import platformdirs.unix
import pytest

from corpusdb.languages.array_cache import load_or_build_arrays


@pytest.fixture
def load_build_number(tmp_path, monkeypatch):
    """Return a loader whose result is the ordinal of the build that produced the arrays."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    builds = iter(range(1, 10))
    return lambda key: int(
        load_or_build_arrays("x", key, lambda: {"a": np.array(next(builds))})["a"]
    )


def test_arrays_are_built_once_per_key(load_build_number):
    assert [
        load_build_number("a"),
        load_build_number("a"),
        load_build_number("b"),
        load_build_number("a"),
    ] == [1, 1, 2, 1]


@pytest.mark.parametrize("truncated_size", [0, 10, 150])
def test_a_corrupt_cache_is_rebuilt(load_build_number, tmp_path, truncated_size):
    load_build_number("a")
    (path,) = tmp_path.glob("cache/corpusdb/*")
    path.write_bytes(path.read_bytes()[:truncated_size])
    assert [load_build_number("a"), load_build_number("a")] == [2, 2]


def test_arrays_are_built_without_a_home_directory(load_build_number, monkeypatch):
    def raise_no_home(_):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(platformdirs.unix.Unix, "user_cache_dir", property(raise_no_home))
    assert [load_build_number("a"), load_build_number("a")] == [1, 2]


def test_an_unwritable_cache_rebuilds_on_every_load(load_build_number, tmp_path):
    (tmp_path / "cache").write_text("a file where the directory should be")
    assert [load_build_number("a"), load_build_number("a")] == [1, 2]
