"""A damaged cache of compiled kernels is rebuilt."""

import os
import subprocess
import sys

import pytest

MODULE = """
from corpusdb.compiled import Kernel

@Kernel
def add_one(value):
    return value + 1

print(add_one(1), sum(add_one._compiled.stats.cache_hits.values()))
"""
DAMAGES = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "zeroed machine code": lambda content: content[:300] + bytes(400) + content[700:],
}


@pytest.mark.parametrize(
    ("suffix", "damage"), [("nbi", "truncated"), *(("nbc", damage) for damage in DAMAGES)]
)
def test_a_damaged_entry_is_rebuilt(tmp_path, suffix, damage):
    (tmp_path / "kernels.py").write_text(MODULE)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run_kernel():
        """The result, and the number of cache hits."""
        command = [sys.executable, tmp_path / "kernels.py"]
        return subprocess.check_output(command, env=environment, text=True).split()

    assert run_kernel() == ["2", "0"]
    (path,) = (tmp_path / "cache").rglob(f"*.{suffix}")
    path.write_bytes(DAMAGES[damage](path.read_bytes()))
    assert run_kernel() == ["2", "0"]
    assert run_kernel() == ["2", "1"]
