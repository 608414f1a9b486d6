"""The main paths in a real browser, against the real command."""

import os
import re
import shutil
import socket
import subprocess
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright
from support.commands import CORPUSDB

TIMEOUT_MILLISECONDS = 90_000


@pytest.fixture(scope="module")
def printed_url(replacement_db_path):
    command = [*CORPUSDB, "serve", "--port", "0", "--db", replacement_db_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+\S*", server.stderr.readline())[0]
        finally:
            server.terminate()
        assert "Traceback" not in server.communicate(timeout=60)[1]


@pytest.fixture
def url(printed_url):
    return printed_url.partition("/?")[0]


@pytest.fixture(scope="module")
def chromium():
    if (executable := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=TIMEOUT_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(chromium, url, printed_url):
    """Fails on a script's error, a breach of the page's policy, or a request to another host."""
    with chromium.new_context(base_url=url) as context:
        page, errors, requests = context.new_page(), [], []
        page.set_default_timeout(TIMEOUT_MILLISECONDS)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(printed_url)
        yield page
    assert not errors
    assert all(url.startswith((url, "data:")) for url in requests)


def test_only_the_printed_address_opens_the_explorer(chromium, url, printed_url):
    with chromium.new_context(base_url=url) as context:
        page = context.new_page()
        for path in ("/", "/sql?q=SELECT+1", "/runs/1", "/absent", "/?token=", "/?token=ç"):
            assert page.goto(path).status == 403
            assert "kala" not in page.content()
        page.goto(printed_url.replace("/?", "/lines?q=kala&"))
        assert page.url == f"{url}/lines?q=kala"
        assert page.goto("/runs/1").status == 200
        assert page.evaluate("document.cookie") == ""


def test_no_token_admits_every_request(replacement_db_path):
    command = [*CORPUSDB, "serve", "--port", "0", "--no-token", "--db", replacement_db_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            with urlopen(url) as response:
                assert (response.status, "token" in url) == (200, False)
        finally:
            server.terminate()


def test_pointer_navigation_from_terms_to_a_document(page):
    page.goto("/")
    page.get_by_role("searchbox").fill("kala, belge")
    page.get_by_role("button", name="Draw").click()
    page.wait_for_url(re.compile("q=kala"))
    expect(page.locator(".curve")).to_have_count(2)
    box = page.get_by_role("link", name="belge, 1970s").bounding_box()
    page.mouse.move(box["x"] - 8, box["y"] - 8)
    expect(page.locator(".tip")).to_contain_text("belge, 1970s")
    hits = re.search(r"\d+ hits in \d+ documents", page.locator(".tip").inner_text())[0]
    page.mouse.click(box["x"] - 8, box["y"] - 8)
    expect(page.get_by_role("heading", level=2)).to_contain_text(hits)
    page.locator(".lines a").last.click()
    expect(page.locator("#hit")).to_have_text("belge")
    expect(page.locator("#hit")).to_be_in_viewport()


def test_keyboard_navigation_from_terms_to_a_document(page):
    page.goto("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("kala, belge\n")
    page.wait_for_url(re.compile("q=kala"))
    page.locator(".total").last.focus()
    for key in ("Tab", "ArrowRight", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".tip")).to_contain_text("belge, 1970s")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="See the curve").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#hit")).to_have_text("belge")


def test_a_comparison_leads_to_a_word_and_to_a_glossed_text(page):
    page.goto("/compare")
    page.locator("#glossary").get_by_role("link", name="kala").click()
    expect(page.locator("#counterparts td .term").first).to_have_text("belge")
    expect(page.locator("#collocates dt")).to_have_text(["1930s", "1950s"])
    expect(page.locator("#neighbours dt")).to_have_text(["1930s", "1950s"])
    page.get_by_role("link", name="Gloss").click()
    page.get_by_label("Text").fill("Kala <i>mula</i>.")
    page.get_by_role("button", name="Gloss").click()
    expect(page.locator("rt")).to_have_text(["belge"])
    expect(page.locator("article")).to_contain_text("<i>mula</i>")


def test_run_page_and_sql_console_work(page):
    page.goto("/runs")
    page.locator(".runs a").click()
    expect(page.locator(".result img")).to_be_visible()
    page.get_by_role("link", name="SQL").click()
    page.get_by_label("Query").fill("SELECT count(*) AS n FROM documents")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".answer td")).to_have_text(["32"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_text("utf-8-sig").split() == ["n", "32"]


def test_every_page_fits_a_narrow_screen(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in (
        "/?q=kala,belge",
        "/lines?q=kala",
        "/document?name=1930-00",
        "/word?q=kala",
        "/compare",
        "/gloss?text=kala",
        "/runs",
        "/runs/1",
        "/sql?q=SELECT+*+FROM+documents",
        "/corpus",
    ):
        page.goto(path)
        expect(page.locator(".working")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_serve_reports_startup_errors(cli, replacement_db_path, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = cli("serve", "--port", listener.getsockname()[1], "--db", replacement_db_path)
    assert (result.exit_code, "Choose another with --port" in result.stderr) == (1, True)
    assert "at most 65535" in cli("serve", "--port", 70000, "--db", replacement_db_path).stderr
    assert "corpusdb ingest" in cli("serve", "--port", 0, "--db", tmp_path / "none.db").stderr
    assert not list(tmp_path.iterdir())
