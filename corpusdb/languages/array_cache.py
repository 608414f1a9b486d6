"""An on-disk cache of compiled tables, stored as NumPy arrays."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs.unix import Unix

from corpusdb.progress import log_status

type Arrays = dict[str, NDArray[Any]]
_MAX_CACHED_VERSIONS = 4


def hash_files(files: Iterable[Path]) -> str:
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(files))
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]


def load_or_build_arrays(name: str, key: str, build: Callable[[], Arrays]) -> Arrays:
    """Load the arrays cached under `name` and `key`, or call `build` and try to cache them."""
    try:
        # The Unix rules give the documented directory on every platform.
        directory = Unix("corpusdb").user_cache_path
    except RuntimeError:  # no home directory and no XDG_CACHE_HOME
        return build()
    path = directory / f"{name}-{key}.npz"
    # Reading a corrupt archive can raise any type.
    with suppress(Exception), path.open("rb") as file:
        return dict(np.load(file, allow_pickle=False))
    log_status(f"Compiling the {name} analyser, once; it is cached in {directory}.")
    arrays = build()
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory) as temporary:
            np.savez(Path(temporary, path.name), **arrays)  # type: ignore[arg-type]
            Path(temporary, path.name).replace(path)
        versions = sorted(directory.glob(f"{name}-*.npz"), key=lambda file: -file.stat().st_mtime)
        for outdated in versions[_MAX_CACHED_VERSIONS:]:
            outdated.unlink()
    return arrays
