import os
import signal
import subprocess
import sys

import pandas as pd
import pytest
from support.children import start_command
from support.corpora import generate_documents, ingest_literals, query_rows, write_json_lines

import corpusdb
from corpusdb import analysis, plans

KEYWORDS = """
command = "keywords"
base = "1930s"
target = ["1940s", "1950s", "1960s"]
output = "out/{target}.csv"
"""
STEMS = 'command = "keywords"\nbase = "1930s"\ntarget = "1970s"\nunit = "stem"'
REPORT = 'command = "report"\npath = "out/report.html"'
NEW = {"id": "new", "date": "1955", "text": "yeni belge"}


def read_modification_times(study_directory):
    return {path: path.stat().st_mtime_ns for path in study_directory.rglob("*") if path.is_file()}


def read_run_ids(location):
    with corpusdb.connect(location) as db:
        return query_rows(db, "SELECT id FROM runs ORDER BY id")


def list_repeated_steps(path, location):
    """The rows that a run does, after checking that a dry run predicted them and wrote nothing."""
    before = read_modification_times(path.parent), read_run_ids(location)
    predicted = plans.run(path, db=location, dry_run=True)
    assert (read_modification_times(path.parent), read_run_ids(location)) == before
    table = plans.run(path, db=location)
    assert predicted["status"].replace("would run", "done").tolist() == table["status"].tolist()
    return table.index[table["status"] != "fresh"].tolist()


def test_results_are_those_of_the_commands(plan, study_directory, sqlite_db):
    plans.run(plan(KEYWORDS + "min_count = 3"), db=sqlite_db.store.name)
    expected = analysis.keywords(sqlite_db.corpus(), base="1930s", target="1950s", min_count=3)
    written = pd.read_csv(study_directory / "out/1950s.csv")
    assert written["term"].tolist() == expected["term"].tolist() != []
    assert len(sqlite_db.runs()) == 3


def test_only_what_read_a_decade_is_repeated(plan, study_directory, location):
    path = plan(KEYWORDS, STEMS, 'command = "info"\noutput = "out/info.csv"')
    assert list_repeated_steps(path, location) == [0, 1, 2, 3, 4, 5]
    assert list_repeated_steps(path, location) == []
    write_json_lines(study_directory / "texts/second.jsonl", [NEW])
    assert list_repeated_steps(path, location) == [0, 2, 5]
    assert len(read_run_ids(location)) == 5
    write_json_lines(study_directory / "texts/second.jsonl", [NEW | {"date": "1965"}])
    assert list_repeated_steps(path, location) == [0, 2, 3, 5]
    with corpusdb.connect(location) as db:
        ingest_literals(db, [("by hand", "1975", "ev")])
    assert list_repeated_steps(path, location) == [4, 5]
    assert list_repeated_steps(path, location) == []


def test_deleted_outputs_and_runs_are_recreated(plan, study_directory, location):
    path = plan(KEYWORDS)
    plans.run(path, db=location)
    (study_directory / "out/1940s.csv").unlink()
    with corpusdb.connect(location) as db:
        db.runs(3, delete=True)
    assert list_repeated_steps(path, location) == [1, 3]
    with corpusdb.connect(location) as db:
        db.remove("d1")
    assert plans.run(path, db=location)["status"].tolist() == ["done", "fresh", "fresh", "fresh"]


def test_a_change_that_keeps_size_and_time_is_noticed(plan, study_directory):
    source = write_json_lines(study_directory / "texts/second.jsonl", [NEW])
    plans.run(plan())
    before = source.stat()
    write_json_lines(source, [NEW | {"date": "1956"}])
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert list_repeated_steps(plan(), "corpus.db") == [0]


@pytest.mark.parametrize("journal", ["", "[]", '{"digest": "", "steps": {"a": 1}}'])
def test_runs_are_reused_without_the_journal(plan, study_directory, journal):
    path = plan(STEMS)
    plans.run(path)
    (study_directory / ".study.toml.done").write_text(journal)
    assert list_repeated_steps(path, "corpus.db") == [0]


def test_another_database_repeats_every_step(plan):
    plans.run(plan(STEMS), db="one.db")
    assert list_repeated_steps(plan(STEMS), "two.db") == [0, 1]


def test_restemming_repeats_what_read_stems(plan, study_directory):
    (study_directory / "fixes.csv").write_text("word,stem\nevde,evde\n")
    path = plan('command = "stem"\noverrides = "fixes.csv"', KEYWORDS, STEMS)
    plans.run(path)
    write_json_lines(study_directory / "texts/second.jsonl", [NEW])
    assert list_repeated_steps(path, "corpus.db") == [0, 3]
    (study_directory / "fixes.csv").write_text("word,stem\nsuda,suda\n")
    assert list_repeated_steps(path, "corpus.db") == [1, 5]


def test_a_statistical_stemmer_is_trained_on_added_texts(plan, study_directory):
    path = plan('command = "stem"\nmethod = "bigram"', STEMS)
    plans.run(path)
    assert list_repeated_steps(path, "corpus.db") == []
    write_json_lines(study_directory / "texts/second.jsonl", [NEW])
    assert list_repeated_steps(path, "corpus.db") == [0, 1, 2]


def test_a_new_decade_gets_its_vectors(plan, study_directory):
    path = plan('command = "embed"\nmin-count = 2\ndimensions = 4')
    plans.run(path)
    later = [item | {"date": "1999"} for item in generate_documents(8, prefix="later")]
    write_json_lines(study_directory / "texts/second.jsonl", later)
    assert list_repeated_steps(path, "corpus.db") == [0, 1]
    assert len(read_run_ids("corpus.db")) == 6


def test_a_dry_run_creates_nothing(plan, study_directory, cli):
    path, before = plan(KEYWORDS, REPORT), read_modification_times(study_directory.parent)
    result = cli("run", path, "--dry-run", "--format", "json")
    assert [row["status"] for row in result.rows()] == ["would run"] * 5
    assert read_modification_times(study_directory.parent).keys() == before.keys()


def test_a_killed_plan_resumes(plan, location):
    path = plan(KEYWORDS)

    def die_in_the_second_analysis():
        from corpusdb.runs import storage

        def save_plan(connection, record, *rest, save_plan=storage.save_run):
            run_id = save_plan(connection, record, *rest)
            return run_id if run_id == 1 else os.kill(os.getpid(), signal.SIGKILL)

        storage.save_run = save_plan

    child = start_command("run", path, "--db", location, before=die_in_the_second_analysis)
    assert child.wait_for_exit().status == -signal.SIGKILL
    assert list_repeated_steps(path, location) == [2, 3]


def test_a_failed_analysis_does_not_stop_the_others(plan, cli):
    result = cli("run", plan(KEYWORDS.replace("1950s", "1850s")), "--format", "json")
    assert [row["status"] for row in result.rows()] == ["done", "done", "failed", "done"]
    assert result.exit_code == 1
    assert "1850s" in result.rows()[2]["reason"]


def test_a_failed_ingest_stops_the_plan(plan, study_directory):
    (study_directory / "texts/undated.txt").write_text("su")
    assert plans.run(plan(STEMS))["status"].tolist() == ["failed", "not run"]
    assert plans.run(plan(STEMS), dry_run=True)["status"].tolist() == ["would fail", "not run"]


def test_a_file_may_pass_from_step_to_step(plan, study_directory):
    query = "SELECT 'evde' AS word, :stem AS stem"
    path = plan(
        f'command = "sql"\nquery = "{query}"\nparam = {{stem = "e"}}\noutput = "fixes.csv"',
        'command = "stem"\noverrides = "fixes.csv"',
        'command = "export"\nrelation = "stems"\noutput = "stems.csv"',
    )
    plans.run(path)
    assert "e" in pd.read_csv(study_directory / "stems.csv")["stem"].tolist()


def test_a_rerun_loads_no_heavy_library(plan):
    path = plan(STEMS + '\nplot = "a.svg"\nlimit = 1', REPORT)
    script = (
        "import sys; from corpusdb import plans; table = plans.run(sys.argv[1]);"
        "print(*set(table['status']), *{'numba', 'scipy', 'matplotlib'} & sys.modules.keys())"
    )
    plans.run(path)
    rerun = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert rerun.stdout.split() == ["fresh"], rerun.stderr


def test_no_password_is_shown_or_kept(plan, study_directory, postgres, cli):
    with postgres.scratch_databases() as create:
        address = create().replace("postgres@", "postgres:hunter2@")
        header = f'db = "{address}"\n' + plan().read_text()
        path = plan(STEMS.replace("1970s", "1870s"), REPORT, header=header)
        output = cli("run", path, "--dry-run").output + cli("run", path).output
        output += cli("run", plan(f'command = "trends"\nperiod = "{address}"')).output
    assert "1 failed" in output
    stored = (study_directory / ".study.toml.done").read_text() + (
        study_directory / "out/report.html"
    ).read_text()
    assert "hunter2" not in output + stored
