"""`python -m corpusdb.install_gensim`: installs gensim, which CBOW needs, into this environment.

gensim 4.4.0 publishes no wheel for Python 3.14, and the C files in its source distribution were
generated for older interpreters. They are regenerated here with the current Cython.
"""

import subprocess
import sys
import tarfile
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

GENSIM_VERSION = "4.4.0"
_SOURCE_SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"
_PIP = sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"
# The distribution lacks fastss.pyx, so that extension and its one user are left out.
_REMOVED_LINES = {"setup.py": b"fastss", "gensim/similarities/__init__.py": b".levenshtein"}


def install_gensim() -> None:
    """Install a published wheel if there is one for this Python, or else build the source.

    Raises:
        subprocess.CalledProcessError: pip could not download or compile gensim.
    """
    if find_spec("pip") is None:
        subprocess.run([sys.executable, "-m", "ensurepip"], check=True, capture_output=True)
    install_wheel = [*_PIP, "install", "--only-binary=gensim", f"gensim>={GENSIM_VERSION}"]
    if subprocess.run(install_wheel, capture_output=True).returncode == 0:
        return
    print(f"Compiling gensim {GENSIM_VERSION}; this takes a minute or two.", file=sys.stderr)
    with TemporaryDirectory() as build_directory:
        source_directory = _download_source(Path(build_directory))
        _patch_source(source_directory)
        subprocess.run([*_PIP, "install", source_directory], check=True)


def _download_source(build_directory: Path) -> Path:
    requirements = build_directory / "requirements.txt"
    requirements.write_text(f"gensim=={GENSIM_VERSION} --hash=sha256:{_SOURCE_SHA256}\n")
    options = "--no-deps", "--no-binary=gensim", "--dest", build_directory
    subprocess.run([*_PIP, "download", *options, "--requirement", requirements], check=True)
    with tarfile.open(build_directory / f"gensim-{GENSIM_VERSION}.tar.gz") as archive:
        archive.extractall(build_directory)
    return build_directory / f"gensim-{GENSIM_VERSION}"


def _patch_source(source_directory: Path) -> None:
    # gensim's setup.py runs Cython when a generated file is missing.
    for pattern in ("*.c", "*.cpp"):
        for generated_file in list(source_directory.rglob(pattern)):
            generated_file.unlink()
    for name, marker in _REMOVED_LINES.items():
        path = source_directory / name
        lines = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(line for line in lines if marker not in line))


if __name__ == "__main__":
    try:
        install_gensim()
    except subprocess.CalledProcessError:
        sys.exit(
            "gensim was not installed. Building it needs access to the package index, C and C++ "
            "compilers, and Python's headers. Only --model cbow needs it."
        )
    print("gensim is installed.", file=sys.stderr)
