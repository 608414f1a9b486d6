import shlex
import subprocess
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from pkgutil import resolve_name

import lxml.etree
import lxml.html
import pandas as pd
import pytest
import sqlalchemy as sa
from support.analyses import run_count_analysis
from support.invented import WORDS, generate_markov_documents

import corpusdb
from corpusdb import CorpusError, analysis
from corpusdb.report import report
from corpusdb.report.page import STYLESHEET_PATH, render_run_section
from corpusdb.report.sections import format_run_command
from corpusdb.report.tables import Table
from corpusdb.store.tables import complete_metadata

HOSTILE = "</title><script>x()</script> $\\frac{a$ ' \" & `id` {0} {{7*7}} -->"
OLD, NEW = WORDS[0], "belge"
PERIODS = {"base": "1930s", "target": "2010s"}


def ingest_documents(db, name="c", years=(1930, 1970, 2010), documents=6):
    rows = [
        (*document, HOSTILE + "\x01" * (number % 2) + str(number % 2), "x y")
        for year in years
        for number, document in enumerate(
            generate_markov_documents(year, {OLD: NEW} if year > 2000 else None, documents)
        )
    ]
    frame = pd.DataFrame(rows, columns=["id", "date", "text", "work", "kind"])
    return db.ingest(frame, corpus=name, language="en", stemmer="none").corpus


def run_all_analyses(corpus, directory):
    (directory / "my pairs.csv").write_text(f"old,new\n{OLD},{NEW}\n")
    (directory / "old.txt").write_text(f"{OLD} {WORDS[1]}")
    analysis.keywords(corpus, **PERIODS, where={"kind": "x y"}, fdr=0.05, limit=0)
    analysis.divergence(corpus, by=20, shuffles=0)
    analysis.divergence(corpus, **PERIODS)
    analysis.correlate(corpus, OLD, "-?bel.*|\\$a\\$", regex=True)
    analysis.correlate(corpus, OLD, limit=1)
    analysis.trends(corpus, change="rises", limit=2)
    analysis.richness(corpus, by="document", window=50)
    analysis.lengths(corpus, period="1900-1999")
    analysis.neighbours(corpus, OLD, period="1930s")
    analysis.synonyms(corpus, OLD, WORDS[1], "<b>absent</b>", **PERIODS, method="op", limit=3)
    analysis.evaluate(corpus, directory / "my pairs.csv", **PERIODS, method=["profile", "lt"])
    analysis.glossary(corpus, **PERIODS)
    analysis.gloss(corpus, text=f"{OLD}\n{HOSTILE}", **PERIODS)
    analysis.gloss(corpus, directory / "old.txt", **PERIODS)
    analysis.drift(corpus, shuffles=9, limit=3)
    analysis.drift(corpus, WORDS[1], by=20, shuffles=9)
    analysis.partex(corpus, old="1930s", new="2010s")


def write_report(db, directory, **settings):
    return lxml.html.fromstring(report(db, directory / "out.html", **settings).read_text("utf-8"))


def extract_svg_text(image):
    svg = lxml.etree.fromstring(b64decode(image.get("src").split(",")[1]))
    assert not svg.findall(".//{*}script")
    return [element.text for element in svg.iterfind(".//{*}text")]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def study(request, tmp_path_factory):
    """A database with every analysis, its location, and its report."""
    directory = tmp_path_factory.mktemp("study")
    with corpusdb.connect(directory / "corpus.db") as db:
        run_all_analyses(ingest_documents(db, "-it's <b>$1$"), directory)
        if request.param == "sqlite":
            yield (
                db,
                directory / "corpus.db",
                write_report(db, directory, title=HOSTILE, note=HOSTILE),
            )
            return
        with request.getfixturevalue("postgres").scratch_databases() as create:
            db.copy(location := create())
            with corpusdb.connect(location) as copy:
                yield copy, location, write_report(copy, directory, title=HOSTILE, note=HOSTILE)


def test_every_analysis_has_a_view_and_every_key_a_column():
    for name, package in analysis.ANALYSES.items():
        assert callable(resolve_name(f"corpusdb.analysis.{package}.views:build_{name}_view"))
    for table in complete_metadata().tables.values():
        assert set(table.info.get("row_key", ())) <= set(table.c.keys())


def test_each_section_has_a_figure_a_table_and_a_description(study):
    _, _, page = study
    sections = page.xpath("//section[starts-with(@id, 'run-')]")
    assert {s.find_class("scope")[0].text.split()[0] for s in sections} == set(analysis.ANALYSES)
    for section in sections:
        assert extract_svg_text(section.find(".//img"))
        assert 0 < len(section.find(".//tbody")) <= 50
        assert section.find_class("reading")[0].text
    assert "the first 50 of" in page.text_content()
    assert any("absent" in note.text for note in page.find_class("note"))


def test_each_command_reuses_its_run(study, cli):
    db, location, page = study
    before = db.runs()["id"].tolist()
    commands = [element.text_content() for element in page.find_class("command")]
    assert len(commands) > len(analysis.ANALYSES)
    for command in commands:
        split = subprocess.run(["sh", "-c", f"printf '%s\\0' {command}"], capture_output=True)
        program, name, *rest = split.stdout.decode().split("\0")[:-1]
        result = cli(name, "--db", location, *rest)
        assert (program, result.exit_code) == ("corpusdb", int("absent" in command)), result.stderr
        assert db.runs()["id"].tolist() == before, command


def test_untrusted_text_is_escaped_and_the_page_is_self_contained(study):
    _, _, page = study
    assert page.findtext(".//title") == page.findtext(".//h1") == HOSTILE
    assert page.find_class("about")[0].text == HOSTILE
    assert not page.xpath("//script | //b | //link | //@style")
    assert all(link.startswith(("#", "data:")) for link in page.xpath("//@src | //@href"))
    assert {link[1:] for link in page.xpath("//@href")} == set(page.xpath("//section/@id"))
    assert HOSTILE in page.find(".//blockquote").text_content()
    labels = [text for image in page.iter("img") for text in extract_svg_text(image)]
    assert "-?bel.*|\\$a\\$" in labels
    assert any(text.startswith(HOSTILE[:34]) for text in labels)


def test_sections_are_drawn_from_threads_on_a_read_only_database(study):
    _, location, page = study
    with corpusdb.connect(location, read_only=True) as db, ThreadPoolExecutor(3) as pool:
        sections = list(pool.map(lambda run_id: render_run_section(db, run_id), (1, 3, 4)))
        with pytest.raises(CorpusError, match="no run 999"):
            render_run_section(db, 999)
    for section in map(lxml.html.fromstring, sections):
        expected = page.get_element_by_id(section.get("id"))
        assert section.text_content().split() == expected.text_content().split()
        assert extract_svg_text(section.find(".//img")) == extract_svg_text(expected.find(".//img"))
    assert ".result" in STYLESHEET_PATH.read_text()


def test_stale_runs_are_marked_and_come_last(db, tmp_path):
    corpus = ingest_documents(db, documents=1)
    for period in ("1930s", "1970s"):
        run_count_analysis(corpus, period)
    assert "Stale" not in render_run_section(db, 1)
    db.remove("1930-00")
    page = write_report(db, tmp_path)
    assert page.xpath("//section/@id") == ["corpus-1", "run-2", "run-1"]
    assert [element.get("id") for element in page.find_class("stale")] == ["run-1"]
    assert "Stale" in render_run_section(db, 1)
    assert write_report(db, tmp_path, run=2).xpath("//section/@id") == ["corpus-1", "run-2"]


def test_stored_notices_keep_the_terminal_spelling(sqlite_db, tmp_path):
    analysis.keywords(ingest_documents(sqlite_db, documents=1), **PERIODS, min_count=10**6)
    notices = [note.text for note in write_report(sqlite_db, tmp_path).find_class("note")]
    assert any("--min-count" in notice for notice in notices)


def test_an_empty_report_suggests_commands(db, tmp_path):
    assert "corpusdb ingest" in write_report(db, tmp_path).text_content()
    corpus = ingest_documents(db, years=(1930, 1970), documents=2)
    assert "No analysis" in write_report(db, tmp_path).text_content()
    analysis.glossary(corpus, base="1930s", target="1970s")
    db.remove(*db.sql("SELECT name FROM documents")["name"])
    assert "found nothing" in write_report(db, tmp_path).text_content()


def test_the_report_omits_the_database_location(postgres, tmp_path, cli):
    with postgres.scratch_databases() as create:
        url = sa.make_url(create())
        url = url.set(password=url.password or "hunter2")
        location = url.render_as_string(hide_password=False)
        with corpusdb.connect(location) as db:
            analysis.keywords(ingest_documents(db, documents=1), **PERIODS, limit=1)
        result = cli("report", tmp_path / "out.html", "--db", location)
    text = (tmp_path / "out.html").read_text("utf-8") + result.output
    assert url.password not in text
    assert "postgres" not in text.replace(str(tmp_path), "")


def test_commands_omit_defaults_and_escape_leading_dashes():
    parameters = {"a": "-ler", "b": "şu an", "unit": "word", "regex": False, "where": [], "by": 5}
    assert shlex.split(format_run_command("correlate", "c", parameters)) == [
        *("corpusdb", "correlate", "--by", "5", "--corpus", "c", "--", "-ler", "şu an")
    ]


def test_rounding_keeps_small_values_nonzero():
    columns = {
        "period": [1930, 1940, 1950],
        "count": [1930, 0, 5],
        "rate": [2500.04, 300.0, 0.004],
        "p_value": [1e-9, 0.0496, None],
        "unused": [None] * 3,
    }
    assert Table.from_frame("t", pd.DataFrame(columns), 3).rows == [
        ("1930", "1,930", "2,500.0", "<0.001"),
        ("1940", "0", "300.0", "0.0496"),
        ("1950", "5", "0.004", ""),
    ]


def test_a_command_does_not_reveal_the_home_directory(monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    parameters = {"pairs": "/home/someone/study/pairs.csv", "base": "1930s"}
    assert format_run_command("evaluate", "c", parameters).startswith(
        "corpusdb evaluate '~/study/pairs.csv' --"
    )
