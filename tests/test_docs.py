"""Runs the examples in the manual, page by page and in order.

A `console` block's `$` lines, and `python` and `sql` blocks, run in one new directory per page.
Lines below a command are its expected standard output. HTML comments are directives:
`examples: NAME` prepares the directory, `file: NAME` saves the next block, and `not run: REASON`
skips it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import corpusdb

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^(?:<!-- (file|not run): ([^\n]*?) -->\n+)?```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$].*\n)*)", re.MULTILINE)
CORPUS_NAMES = {"tr-laws": "laws", "tr-codes": "codes", "en-bible": "bible", "en-un": "un"}


@pytest.fixture(scope="module")
def starting_database(request, tmp_path_factory):
    paths = {}

    def get_database(name):
        if name not in paths:
            paths[name] = tmp_path_factory.mktemp(name) / "corpus.db"
            if name == "demo":
                run_shell("corpusdb demo", paths[name].parent)
            else:
                directory = request.getfixturevalue("data_directory") / name
                sheet = next(directory.glob("metadata.csv"), None)
                with corpusdb.connect(paths[name]) as db:
                    db.ingest(
                        directory, corpus=CORPUS_NAMES[name], language=name[:2], metadata=sheet
                    )
        return paths[name]

    return get_database


def run_shell(command, directory):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    process = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=directory,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, f"{command}\n{process.stderr}"
    return process.stdout


def copy_checkout(directory):
    """A checkout that the examples may change; returns the PYTHONPATH that imports it."""
    package = directory / "site" / "corpusdb"
    shutil.copytree(ROOT / "corpusdb", package)
    (directory / "corpusdb").symlink_to(package)
    for name in ("analysis", "migrations"):
        (directory / name).symlink_to(shutil.copytree(ROOT / name, package / name))
    shutil.copy(ROOT / "alembic.ini", directory)
    return str(package.parent)


def list_examples(text):
    return [block for block in BLOCK.findall(text) if block[0] == "file" or is_executed(*block)]


def is_executed(directive, _, language, __):
    return not directive and language in ("console", "python", "sql")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if list_examples(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch, request, starting_database):
    text = page.read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("docs").symlink_to(ROOT / "docs")
    start = re.search(r"<!-- examples: (\S+) -->", text)
    if start and start[1] == "checkout":
        monkeypatch.setenv("PYTHONPATH", copy_checkout(tmp_path))
        monkeypatch.setenv("PYTHONSAFEPATH", "1")
    elif start:
        if start[1] != "demo":
            Path("data").symlink_to(request.getfixturevalue("data_directory"))
        if start[1] != "data":
            shutil.copy(starting_database(start[1]), "corpus.db")
    namespace = {"__name__": "example"}
    for directive, file_name, language, code in list_examples(text):
        if directive:
            Path(file_name).parent.mkdir(parents=True, exist_ok=True)
            Path(file_name).write_text(code, "utf-8")
        elif language == "console":
            for command, expected in COMMAND.findall(code):
                output = run_shell(command, tmp_path)
                assert not expected or output.splitlines() == expected.splitlines(), command
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            with corpusdb.connect("corpus.db", read_only=True) as db:
                for statement in filter(str.strip, re.split(r";[ \t]*\n", code)):
                    db.sql(statement)


def read_prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_their_anchors_exist(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)", re.sub(r"`.*?`", "", read_prose(page))):
        file_name, _, anchor = target.partition("#")
        path = page.parent / file_name if file_name else page
        assert path.exists(), target
        assert not anchor or anchor in list_anchors(path), target


def test_the_architecture_page_lists_every_package():
    table = (ROOT / "docs/architecture.md").read_text("utf-8").split("## ")[1]
    listed = set(re.findall(r"`(corpusdb/[\w./]+)`", table))
    packages = {f"corpusdb/{path.parent.name}/" for path in ROOT.glob("corpusdb/*/__init__.py")}
    assert packages <= listed
    assert [name for name in listed if not (ROOT / name).exists()] == []
