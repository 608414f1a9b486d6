import csv
import io
import json
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support.commands import CORPUSDB
from support.corpora import make_corpus

from corpusdb.cli.group import DeclaredCommand

TITLES = ["=1+1", "<script>", "o'x\"%_,;", "@göç\x1b[2J\nx", "https://example.org", "007"]
QUERY = "SELECT title, -token_count AS number, NULL AS missing FROM documents ORDER BY name"


@pytest.fixture
def sql(sqlite_db, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    documents = [
        {"id": number, "date": 1930, "text": "su", "title": title}
        for number, title in enumerate(TITLES)
    ]
    make_corpus(sqlite_db, documents, stemmer="none")
    return lambda *options, query=QUERY: cli("sql", query, *options)


def test_json(sql, tmp_path):
    expected = [{"title": title, "number": -1, "missing": None} for title in TITLES]
    assert sql("--format", "json").rows() == expected
    assert sql("--output", "a.json").stdout == ""
    assert json.loads((tmp_path / "a.json").read_bytes()) == expected
    assert sql("--format", "json", query=f"{QUERY} LIMIT 0").rows() == []
    assert sql("--format", "json", query="SELECT 9e999 AS x").rows() == [{"x": None}]


def test_csv_holds_no_formula(sql, tmp_path):
    sql("--output", "a.CSV")
    content = (tmp_path / "a.CSV").read_bytes()
    assert sql("--format", "csv").stdout_bytes == content
    header, *rows = csv.reader(io.StringIO(content.decode(), newline=""))
    assert header == ["title", "number", "missing"]
    assert rows == [["'" * (title[0] in "=@") + title, "-1", ""] for title in TITLES]


def test_a_workbook_holds_no_formula_or_link(sql, tmp_path):
    sql("--output", "a.xlsx")
    _, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert {(row[0].data_type, row[0].hyperlink, row[1].value) for row in rows} == {("s", None, -1)}
    assert [row[0].value.replace("_x001B_", "\x1b") for row in rows] == TITLES


def test_parquet(sql):
    sql("--output", "a.parquet")
    assert pd.read_parquet("a.parquet")["title"].tolist() == TITLES


def test_a_table_keeps_a_row_to_a_line_and_sends_no_controls(sql):
    lines = sql().stdout.splitlines()
    assert len(lines) == 2 + len(TITLES)
    assert len({line.index("-1") for line in lines[2:]}) == 1
    assert "\x1b" not in "".join(lines)


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx", "parquet"])
@pytest.mark.parametrize("rows", ["", " LIMIT 0"])
def test_any_column_can_be_written(sql, suffix, rows):
    query = "VALUES (1, x'00ff', 9e999, NULL), ('a', NULL, 2, NULL), (2.5, x'', NULL, NULL)"
    assert sql("--output", f"a.{suffix}", query=f"SELECT * FROM ({query}){rows}").exit_code == 0
    assert Path(f"a.{suffix}").stat().st_size


def test_a_failure_keeps_the_earlier_file(sql, tmp_path):
    (tmp_path / "a.xlsx").write_text("earlier")
    result = sql("--output", "a.xlsx", query="SELECT hex(zeroblob(20000))")
    assert (result.exit_code, (tmp_path / "a.xlsx").read_text()) == (1, "earlier")
    assert not list(tmp_path.glob(".*"))


def test_destinations_that_cannot_be_written(sql, tmp_path):
    (tmp_path / "directory.csv").mkdir()
    for name, status in (
        ("corpus.db", 2),
        ("no/a.csv", 1),
        ("directory.csv", 1),
        ("x" * 300 + ".csv", 1),
    ):
        result = sql("--output", name)
        assert (result.exit_code, "Cannot write" in result.stderr) == (status, True)


def test_a_closed_pipe_ends_quietly(sql):
    query = "SELECT a.number, b.number FROM segment_offsets a, segment_offsets b LIMIT 50000"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*CORPUSDB, "sql", query], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("command_line", "option"),
    [
        ("embed --period 1930s 1940-1959 --unit word", "period"),
        ("evaluate --base 1920s --target 1930s 1940-1959 pairs.csv", "target"),
    ],
)
def test_one_option_takes_several_periods(command_line, option):
    name, *rest = command_line.split()
    parsed = DeclaredCommand(name).make_context(name, rest)
    assert parsed.params[option] == ("1930s", "1940-1959")
