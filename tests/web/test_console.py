import csv
import io
import re

import pytest
from support.corpora import make_corpus
from support.states import execute_statements, read_state

import corpusdb
from corpusdb.store import sql_sandbox
from corpusdb.store.sql_sandbox import QueryLimits
from corpusdb.web.pages import console

INFINITE_CTE = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
DOCUMENTS = [{"id": "=1+1", "date": 1930, "title": "<b>ş</b>", "text": "su ev cumhuriyetçi"}]


def create_reader_role(location, open_explorer):
    """Run the statements that the console shows a superuser; return the role's URL and name."""
    instructions = open_explorer(location).get_text("/sql")
    name = f"reader_{location.rpartition('/')[2]}"
    lines = re.findall(r"(?:CREATE ROLE|GRANT) [^;]*", instructions)
    with corpusdb.connect(location) as db:
        execute_statements(db, *(line.replace("corpusdb_reader", name) for line in lines))
    return location.replace("//postgres@", f"//{name}@"), name


@pytest.fixture
def browser(db, location, open_explorer):
    """On PostgreSQL, with an account that could write, so that it is the console that refuses."""
    make_corpus(db, DOCUMENTS)
    if "://" in location:
        location, name = create_reader_role(location, open_explorer)
        execute_statements(db, f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {name}")
    return open_explorer(location)


def test_examples_relations_and_downloads_work(browser):
    links = browser.get_page("/sql").xpath("//aside//a/@href")
    assert len(links) > 20
    for link in links[:16]:
        assert browser.get_page(link).find_class("answer")
    query = 'SELECT name, title, -3 AS "=x", NULL AS n, random() < 2 OR true AS n FROM documents;'
    cells = [cell.text for cell in browser.get_page("/sql", q=query).iter("td")]
    assert cells[:4] == ["=1+1", "<b>ş</b>", "-3", None]
    download = browser.client.get("/sql.csv", query_string={"q": query}).data.decode("utf-8-sig")
    assert [row[:4] for row in csv.reader(io.StringIO(download))] == [
        ["name", "title", "'=x", "n"],
        ["'=1+1", "<b>ş</b>", "-3", ""],
    ]


def test_writes_and_file_access_are_rejected(browser, db, tmp_path):
    (tmp_path / "note").write_text("private words")
    before = read_state(db)
    for query in (
        "DELETE FROM year_counts",
        "WITH gone AS (DELETE FROM year_counts RETURNING 1) SELECT * FROM gone",
        "SELECT 1; DELETE FROM year_counts",
        "SELECT 1) q; DELETE FROM year_counts; COMMIT; SELECT FROM (SELECT 1",
        "CREATE TEMP TABLE mine AS SELECT 1",
        "PRAGMA journal_mode = DELETE",
        f"ATTACH '{tmp_path}/other.db' AS other",
        f"VACUUM INTO '{tmp_path}/other.db'",
        f"COPY (SELECT 1) TO '{tmp_path}/other.db'",
        f"SELECT load_extension('{tmp_path}/note')",
        f"SELECT pg_read_file('{tmp_path}/note')",
        "SELECT set_config('statement_timeout', '0', false)",
        "SELECT * FROM (SELECT 1 WHERE EXISTS (SELECT pg_try_advisory_lock(1))) AS hidden",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
        "SELECT * FROM pg_authid",
        "SELECT * FROM pragma_database_list",
        "SELEC 1",
        "-- nothing",
        "SELECT '\0'",
    ):
        for url in ("/sql", "/sql.csv"):
            assert "private words" not in browser.get_text(url, 400, q=query)
    assert read_state(db) == before
    assert [path.name for path in tmp_path.iterdir()] == ["note"]


def test_time_and_rows_are_limited(browser, monkeypatch):
    page = browser.get_page("/sql", q=INFINITE_CTE + "SELECT i FROM n")
    assert [cell.text for cell in page.iter("td")] == list(map(str, range(1, 501)))
    assert "There are more" in page.text_content()
    monkeypatch.setattr(console, "DOWNLOAD_LIMITS", QueryLimits(seconds=30, rows=1000))
    assert "over 1,000 rows" in browser.get_text(
        "/sql.csv", 400, q=INFINITE_CTE + "SELECT i FROM n"
    )
    monkeypatch.setattr(sql_sandbox, "MAX_CHARACTER_COUNT", 99)
    assert "over 99 characters" in browser.get_text("/sql", 400, q=INFINITE_CTE + "SELECT i FROM n")
    monkeypatch.setattr(console, "PAGE_LIMITS", QueryLimits(seconds=0.3, rows=5))
    assert "stopped after 0.3" in browser.get_text(
        "/sql", 400, q=INFINITE_CTE + "SELECT max(i) FROM n"
    )


def test_a_privileged_account_gets_no_console(postgres, open_explorer):
    with postgres.scratch_databases() as create, corpusdb.connect(location := create()) as db:
        make_corpus(db, DOCUMENTS)
        assert "console is off" in open_explorer(location).get_text("/sql", 400, q="SELECT 1")
        url, name = create_reader_role(location, open_explorer)
        browser = open_explorer(url)
        assert "1 row" in browser.get_text("/sql", q="SELECT 1")
        for role in ("postgres", "pg_read_server_files"):
            postgres.execute_sql(f"GRANT {role} TO {name}")
            assert "console is off" in browser.get_text("/sql.csv", 400, q="SELECT 1")
            postgres.execute_sql(f"REVOKE {role} FROM {name}")
