import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import corpusdb
from corpusdb import demo
from corpusdb.demo import study

USER_DOCUMENTS = pd.DataFrame({"id": ["mine"], "date": [1950], "text": ["my own words"]})


@pytest.fixture(autouse=True)
def _use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def addresses():
    return study.load_addresses()


@pytest.fixture
def _brief_demo(monkeypatch, addresses):
    """Three addresses and no analyses, for tests of where the demo writes."""
    monkeypatch.setattr(study, "load_addresses", lambda: addresses[:3])
    monkeypatch.setattr(study, "_run_analyses", lambda corpus: [])


def test_the_demo_prints_findings_and_working_commands(cli):
    result = cli("demo")
    assert result.exit_code == 0
    with corpusdb.connect(create=False) as db:
        runs = db.runs()
        for run_id in runs["id"][runs["analysis"] == "neighbours"]:
            assert ", ".join(db.runs(run_id)["neighbour"][:3]) in result.stdout
    assert Path("report.html").read_text("utf-8").count("<img") > 10
    steps = [shlex.split(step) for step in re.findall(r"^  corpusdb (.*)", result.stdout, re.M)]
    assert len(steps) > 3
    for step in steps:
        assert cli(*step, *["--help"] * (step == ["serve"])).exit_code == 0, step


def test_transcript_annotations_are_removed(addresses):
    text = "\n".join(addresses["text"])
    assert not re.search(r"\[(applause|laughter)|^audience members?\.", text, re.I | re.M)
    assert "Liar, liar" not in text
    assert "the last best hope of earth" in text
    assert addresses["id"].is_unique
    assert addresses["text"].is_unique
    assert {"John Adams", "John Quincy Adams"} <= set(addresses["president"])


@pytest.mark.usefixtures("_brief_demo")
def test_a_second_demo_changes_nothing(db, location):
    db.ingest(USER_DOCUMENTS, corpus="mine", language="en")
    demo.demo(location)
    documents = db.sql("SELECT * FROM documents ORDER BY id")
    again = demo.demo(location)
    pd.testing.assert_frame_equal(db.sql("SELECT * FROM documents ORDER BY id"), documents)
    assert documents["corpus"].tolist() == ["mine", "sotu", "sotu", "sotu"]
    assert [path.name for path in Path().glob("*.html")] == ["report.html"]
    assert "--corpus sotu --db" in again.next_steps[0]


@pytest.mark.usefixtures("_brief_demo")
def test_an_existing_database_and_report_are_unchanged(cli):
    with corpusdb.connect() as db:
        db.ingest(USER_DOCUMENTS, corpus="mine", language="en")
    cli("report", "report.html")
    user_report = Path("report.html").read_bytes()
    for _ in range(2):
        result = demo.demo()
    assert result.report == Path("report-2.html")
    assert all(step.endswith("--db demo.db") for step in result.next_steps)
    assert Path("report.html").read_bytes() == user_report
    with corpusdb.connect() as db:
        assert db.corpora() == ["mine"]


@pytest.mark.usefixtures("_brief_demo")
def test_another_corpus_named_sotu_is_refused(db, location, cli):
    db.ingest(USER_DOCUMENTS, corpus="sotu", language="en")
    result = cli("demo", "--db", location)
    assert (result.exit_code, "--db demo.db" in result.stderr) == (1, True)
    assert db.sql("SELECT name FROM documents")["name"].tolist() == ["mine"]
