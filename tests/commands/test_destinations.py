"""Outputs replace no input, follow links, and stay as private as they were."""

import os
import stat
from pathlib import Path
from threading import Thread

import pytest
from support.corpora import ingest_literals

import corpusdb
from corpusdb import CorpusError
from corpusdb.report import report

PERIODS = "--base", "1930s", "--target", "1940s"
PLAN = '[[step]]\ncommand = "ingest"\npaths = "t.csv"\n'


@pytest.fixture(autouse=True)
def _working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    Path("t.csv").write_text("date,text,word,stem,old,new,file\n1930,su,su,su,su,ev,t.csv\n")
    Path("texts/link.csv").symlink_to("../t.csv")
    Path("plan.toml").write_text(PLAN)
    with corpusdb.connect("corpus.db") as db:
        ingest_literals(db, [(1930, "su"), (1940, "ev")], stemmer="none")
    previous_umask = os.umask(0o022)
    yield
    os.umask(previous_umask)


def get_mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    "command",
    [
        ("ingest", "t.csv", "--dry-run"),
        ("ingest", "texts"),
        ("ingest", "plan.toml", "--metadata", "t.csv"),
        ("stem", "--method", "ranked", "--overrides", "t.csv"),
        ("stem", "--evaluate", "t.csv"),
        ("evaluate", "t.csv", *PERIODS),
        ("gloss", "t.csv", *PERIODS),
        ("run", "plan.toml"),
    ],
    ids=" ".join,
)
def test_an_output_never_replaces_an_input(cli, command, link):
    content = Path("t.csv").read_bytes()
    if link:
        link("t.csv", "other.csv")
    result = cli(*command, "--output", "other.csv" if link else "texts/../t.csv")
    assert (result.exit_code, "overwrite an input" in result.stderr) == (2, True)
    assert Path("t.csv").read_bytes() == content


@pytest.mark.parametrize(
    "steps", ["{ingest}{output}", "{output}{ingest}", '{ingest}output = "t.csv"']
)
def test_a_plan_never_replaces_its_input(cli, steps):
    content = Path("t.csv").read_bytes()
    output = '[[step]]\ncommand = "top"\noutput = "t.csv"\n'
    Path("plan.toml").write_text(steps.format(ingest=PLAN, output=output))
    assert cli("run", "plan.toml").exit_code != 0
    assert Path("t.csv").read_bytes() == content


@pytest.mark.parametrize(
    "command",
    [
        ("top", "--output", "link.csv"),
        ("top", "--plot", "link.png"),
        ("export", "words", "--output", "link.csv"),
        ("report", "link.html"),
        ("gloss", "--text", "su", *PERIODS, "--output", "link.txt"),
    ],
    ids=lambda command: command[0],
)
def test_an_output_never_replaces_the_database(cli, command):
    database = Path("corpus.db").rename(command[-1])
    assert "database itself" in cli(*command, "--db", database).stderr
    database.rename("corpus.db")
    database.symlink_to("corpus.db")
    assert "database itself" in cli(*command).stderr
    assert cli("check").exit_code == 0


def test_a_new_database_is_not_its_own_output(cli):
    options = "--corpus", "c", "--language", "tr", "--db", "new.csv", "--output", "new.csv"
    assert cli("ingest", "t.csv", *options).exit_code == 2


def test_no_other_database_is_replaced(tmp_path):
    corpusdb.connect("other.html").close()
    with corpusdb.connect() as db, pytest.raises(CorpusError, match="is a SQLite database"):
        report(db, "other.html")


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_written_through(cli, exists):
    if exists:
        Path("texts/target").write_text("old")
    Path("link.csv").symlink_to("texts/target")
    assert cli("top", "--output", "link.csv").exit_code == 0
    assert Path("link.csv").is_symlink()
    assert "su" in Path("texts/target").read_text()


def test_a_pipe_is_written_to(cli):
    os.mkfifo("pipe.csv")
    received = []
    reader = Thread(target=lambda: received.append(Path("pipe.csv").read_text()), daemon=True)
    reader.start()
    assert cli("top", "--output", "pipe.csv").exit_code == 0
    reader.join(30)
    assert "su" in received[0]
    assert Path("pipe.csv").is_fifo()


@pytest.mark.parametrize(
    "command",
    [
        ("top", "--output", "out.parquet"),
        ("top", "--plot", "out.svg"),
        ("export", "words", "--output", "out.csv"),
        ("report", "out.html"),
    ],
    ids=lambda command: command[-1],
)
def test_outputs_stay_private(cli, command):
    output = Path(command[-1])
    cli(*command)
    assert get_mode(output) == 0o644
    output.chmod(0o600)
    cli(*command)
    assert get_mode(output) == 0o600
    output.unlink()
    Path("corpus.db").chmod(0o600)
    cli(*command)
    assert get_mode(output) == 0o600
