"""Installed as users install it, but with this environment's dependencies."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = {"corpusdb": "", "analysis": "analysis", "migrations": "migrations"}
PIP = sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"


def run_program(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE).stdout


@pytest.fixture
def source(tmp_path):
    """A copy, since building leaves files behind."""
    directory = tmp_path / "source"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, directory)
    return directory


def build_wheel(source):
    run_program(*PIP, "wheel", "--no-deps", ".", cwd=source)
    return next(source.glob("*.whl"))


def create_git_url(source):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "All"]):
        run_program("git", *identity, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("requirement", [build_wheel, create_git_url])
def test_the_command_works_in_another_directory(requirement, source, tmp_path):
    environment, work = tmp_path / "100% environment", tmp_path / "work"
    venv.create(environment, symlinks=True)
    python = environment / "bin/python"
    run_program(
        *PIP,
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-compile",
        requirement(source),
        cwd=tmp_path,
    )
    (site,) = environment.glob("lib/*/site-packages")
    # A directory named in a .pth file has its own .pth files, like the editable one, ignored.
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    assert [path.name for path in site.glob("*/") if "." not in path.name] == ["corpusdb"]
    assert not [
        path
        for name, subpackage in PACKAGES.items()
        for path in (source / name).rglob("*")
        if path.is_file()
        and not (site / "corpusdb" / subpackage / path.relative_to(source / name)).exists()
    ]

    work.mkdir()
    (work / "analysis.py").write_text("raise SystemExit('a researcher has such a file')")
    (work / "1930.txt").write_text("IRMAK ırmak su su", "utf-8")
    command, db = environment / "bin/corpusdb", ("--db", "100% özel.db")
    settings = "--corpus", "c", "--language", "tr", "--stemmer", "none"
    run_program(command, "ingest", "1930.txt", *settings, *db, cwd=work)
    (row,) = json.loads(run_program(command, "lengths", *db, "--format", "json", cwd=work))
    assert row["token_length"] == 3.5
    imported = run_program(python, "-c", "from corpusdb import analysis; print(analysis)", cwd=work)
    assert str(site) in imported.decode()
