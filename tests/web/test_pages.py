import csv
import io
import shlex
from urllib.parse import parse_qs, urlsplit

import pytest
from support.corpora import make_corpus
from support.states import read_state

import corpusdb
from corpusdb import CorpusError, analysis
from corpusdb.progress import emit_notice
from corpusdb.web import request_context
from corpusdb.web.pages import compare, lines

PAGES = "/", "/lines", "/word", "/compare", "/gloss", "/runs", "/sql", "/corpus"
DOCUMENTS = [
    {"id": "a", "date": 1931, "text": "Vesika ve vesikalar. Bu vesika eski.", "kind": "law"},
    {"id": "b", "date": 1938, "text": "Bir vesika daha geldi.", "kind": "speech"},
    {"id": "c", "date": 1995, "text": "Belge ve belgeler. Bu belge yeni vesika.", "kind": "law"},
]
HOSTILE = "\"'><script>alert(1)</script><img src=x onerror=alert(1)>{{7*7}}&amp;"


def get_points(page):
    return {point.get("aria-label").split("\n")[0]: point for point in page.find_class("point")}


def test_a_point_leads_to_its_lines_and_a_line_to_its_document(db, location, open_explorer):
    make_corpus(db, DOCUMENTS, corpus="laws")
    make_corpus(db, [(1931, "vesika " * 9)], corpus="another")
    before, browser = read_state(db), open_explorer(location)
    for arguments, name, hits in [
        ({}, "vesika, 1930s", 3),
        ({"unit": "stem"}, "vesika, 1930s", 4),
        ({"by": "year"}, "vesika, 1938", 1),
        ({"where": "kind=law"}, "vesika, 1930s", 2),
        ({"period": "1935-1999"}, "vesika, 1935-1939", 1),
        ({"q": r"vesika\w{0,3}, belge", "regex": 1}, r"vesika\w{0,3}, 1930s", 4),
        ({"q": "belge, bu vesika", "show": "share"}, "bu vesika, 1930s", 1),
        ({"corpus": "another", "show": "smooth"}, "vesika, 1931", 9),
    ]:
        point = get_points(browser.get_page("/", **{"corpus": "laws", "q": "vesika"} | arguments))[
            name
        ]
        assert f"\n{hits} hit" in point.get("aria-label")
        links = browser.get_page(point.get("href")).xpath("//ol[@class='lines']//a")
        assert len(links) == hits
        document = browser.get_page(links[-1].get("href").removesuffix("#hit"))
        assert document.get_element_by_id("hit").text == links[-1].find(".//mark").text
    assert read_state(db) == before


def test_point_heights_match_rates_and_empty_periods_are_gaps(sqlite_db, open_explorer):
    make_corpus(sqlite_db, DOCUMENTS)
    page = open_explorer(sqlite_db.store.name).get_page("/", q="vesika")
    assert list(get_points(page)) == ["vesika, 1930s", "vesika, 1990s"]
    top = float(page.find_class("y")[-1].text.replace(",", ""))
    heights = [1 - float(point[0].get("cy")[:-1]) / 100 for point in get_points(page).values()]
    assert [top * height for height in heights] == pytest.approx([3e6 / 10, 1e6 / 7], rel=1e-3)
    assert page.find_class("line")[0][0].get("d").count("M") == 2


def test_the_download_and_the_command_give_the_same_table(sqlite_db, open_explorer, cli):
    make_corpus(sqlite_db, [*DOCUMENTS, DOCUMENTS[0] | {"id": "d", "text": "-vesikalar"}])
    browser = open_explorer(sqlite_db.store.name)
    page = browser.get_page("/", q="-vesika, bu belge", unit="stem", where="kind=law", show="share")
    name, *words = shlex.split(page.find_class("command")[0].text_content())[1:]
    download = browser.client.get(page.xpath("//a[.='Download CSV']/@href")[0])
    rows = list(csv.reader(io.StringIO(download.data.decode("utf-8-sig"))))
    assert rows == list(csv.reader(io.StringIO(cli(name, "--format", "csv", *words).stdout)))
    assert rows[1][:3] == ["'-vesika", "1930", "1"]


def test_pagination_covers_all_lines_and_the_whole_document(sqlite_db, open_explorer, monkeypatch):
    monkeypatch.setattr(lines, "CHARACTERS_PER_PAGE", 100)
    text = "su akar, ırmak şırıl şırıl.\n" * 60
    make_corpus(sqlite_db, [("long", 1930, text.strip())])
    browser = open_explorer(sqlite_db.store.name)

    def iter_pages(url):
        while url:
            yield (page := browser.get_page(url))
            url = next(iter(page.xpath("//a[@rel='next']/@href")), None)

    links = [link for page in iter_pages("/lines?q=su") for link in page.xpath("//ol//a/@href")]
    positions = [int(parse_qs(urlsplit(link).query)["position"][0]) for link in links]
    assert positions == list(range(0, 420, 7))
    parts = [page.find(".//article").text_content() for page in iter_pages("/document?name=long")]
    assert len(parts) > 10
    assert "".join(parts) == text.strip()
    assert browser.get_page(links[-1].removesuffix("#hit")).get_element_by_id("hit").text == "su"


def test_pages_reflect_added_and_removed_documents(db, location, open_explorer):
    browser = open_explorer(location)
    for page in PAGES:
        assert "corpusdb ingest DIRECTORY" in browser.get_text(page)
    make_corpus(db, DOCUMENTS[:1])
    for page in PAGES:
        browser.get_page(
            page,
            q="vesika" * (page != "/sql"),
            text="vesika",
            status=200 + 200 * (page == "/gloss"),
        )
    assert "2 hits in 1 document" in browser.get_text("/lines", q="vesika")
    make_corpus(db, DOCUMENTS[1:])
    assert "4 hits in 3 documents" in browser.get_text("/lines", q="vesika")
    db.remove("a", "b", "c")
    for page in PAGES:
        browser.get_page(page)


def test_untrusted_text_is_escaped(db, location, open_explorer):
    hostile = {"id": HOSTILE, "title": HOSTILE, "text": f"su {HOSTILE} ev", HOSTILE: HOSTILE}
    corpus = make_corpus(db, [hostile | {"date": 1930}, hostile | {"id": "b", "date": 1990}])
    run = analysis.keywords(corpus, target=1990, where={"title": HOSTILE}).attrs["run_id"]
    browser = open_explorer(location)
    fields = dict.fromkeys(["where", "period", "base", "by", "sort", "text", "name"], HOSTILE)
    requests = [
        ("/document", {"name": HOSTILE, "position": 0}),
        ("/lines", {"q": "su"}),
        ("/", {"q": HOSTILE}),
        ("/word", {"q": HOSTILE}),
        ("/corpus", {}),
        ("/runs", {}),
        (f"/runs/{run}", {}),
        ("/sql", {"q": "SELECT * FROM documents"}),
        ("/", {"corpus": HOSTILE}),
        *[(page, {"q": HOSTILE, **fields}) for page in ("/lines", "/word", "/gloss", "/sql")],
    ]
    for url, arguments in requests:
        response = browser.client.get(url, query_string=arguments)
        page = browser.get_page(url, response.status_code, **arguments)
        assert response.status_code in (200, 400)
        assert page.xpath("//script/@src | //script[not(@src)]") == ["/static/explorer.js"]
        assert not page.xpath("//*[@onerror or @style or @src='x']")
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    document = browser.get_page("/document", name=HOSTILE)
    assert document.find(".//h1").text == HOSTILE
    assert document.find(".//article").text_content() == hostile["text"]


def test_bad_input_gets_a_message(db, location, open_explorer):
    make_corpus(db, DOCUMENTS)
    browser = open_explorer(location)
    for url, message in {
        "/?q=su&period=soon": "not a period",
        "/?q=su&period=1700s": "span 1931-1995",
        "/?q=su&by=0": "Cannot group",
        "/?q=su&unit=letter": "choose from word, stem",
        "/?q=su&show=all": "choose from rate",
        "/?q=su&show=share": "at least two terms",
        "/?q=su&where=colour=red": "choose from kind",
        "/?q=su&corpus=none": "none",
        "/?q=su&corpus=%00": "Cannot show this",
        "/?q=(&regex=1": "Cannot use",
        "/?q=%00": "not text",
        "/?q=a,b,c,d,e,f,g,h,i": "at most 8 curves",
        "/curves.csv": "at least one term",
        "/lines?q=su&offset=-1": "whole number",
        "/lines?q=su&sort=up": "Unknown sort",
        "/word?q=su|": "Query error",
        "/document?name=z%00": "no document",
        "/document?name=a&position=999999999999": "no token",
        "/compare?base=1930s&target=1930s": "two different",
        "/gloss?text=su&base=1930s&target=1935": "overlap",
        "/gloss?text=" + "a" * 20_001: "20,000 characters",
        "/runs/" + "9" * 30: "no run",
        f"/runs/{'9' * 30}.csv": "no run",
    }.items():
        assert message in browser.get_text(url, 400)
    assert "no such page" in browser.get_text("/nowhere", 404)
    assert "does not occur" in browser.get_text("/?q=yok&self=1&path=2")
    assert "0 hits" in browser.get_text("/lines?q=yok&offset=999999999999")
    assert "eski" in browser.get_text("/document?name=a&page=99")
    assert "Collocates" in browser.get_text("/word?q=bu+vesika*")
    assert browser.client.post("/sql").status_code == 405


def test_errors_name_options_by_their_field_labels(sqlite_db, open_explorer):
    make_corpus(sqlite_db, DOCUMENTS)
    browser = open_explorer(sqlite_db.store.name)
    labels = [label.text_content().split()[0] for label in browser.get_page("/").iter("label")]
    assert labels == ["Count", "By", "Show", "Years", "Where", "Regex"]
    for path in PAGES:
        assert not browser.get_page(path).xpath("//label[contains(., 'None')]")
    for path in ("/", "/lines", "/curves.csv"):  # the download raises outside a job
        assert "Write “Where” as key=value" in browser.get_text(path, 400, q="su", where="law")
        assert "add “Regex” or" in browser.get_text(path, 400, q=r"su\w+")


def test_a_query_error_keeps_its_caret_under_the_position(sqlite_db, open_explorer):
    make_corpus(sqlite_db, DOCUMENTS)
    browser, query = open_explorer(sqlite_db.store.name), "<b>  `su` --regex (ev|)"
    for path, text, status in (
        ("/lines", query, 400),
        ("/word", query, 400),
        ("/", f"su,{query}", 200),
    ):
        excerpt = browser.get_page(path, status, q=text).find_class("excerpt")[0]
        assert excerpt.text_content().splitlines() == [f"  {query}", "^".rjust(len(query) + 2)]


def test_terms_with_commas_numbers_and_alternatives(sqlite_db, open_explorer):
    make_corpus(
        sqlite_db, [(1950, "« Efendim, ben 3,5 yıl. Bu sene, bu güzel yıl")], stemmer="none"
    )
    browser = open_explorer(sqlite_db.store.name)
    for query, matches in {
        "efendim, ben": ["Efendim, ben"],
        "3,5 yıl": ["3,5 yıl"],
        "ben|bu *{0,1} (sene|yıl)": ["ben", "Bu sene", "bu güzel yıl"],
    }.items():
        page = browser.get_page("/lines", q=query)
        urls = [url.removesuffix("#hit") for url in page.xpath("//ol//a/@href")]
        assert [browser.get_page(url).get_element_by_id("hit").text for url in urls] == matches
        curve = browser.get_page(page.xpath("//a[.='See the curve']/@href")[0])
        (point,) = get_points(curve).values()
        assert len(browser.get_page(point.get("href")).xpath("//ol//a")) == len(matches)


def test_notices_use_the_labels_of_their_page(sqlite_db, open_explorer, monkeypatch):
    def compute_glossary(*_):
        raise CorpusError("Try --by year or `corpusdb embed --by year`, or a lower --min-count.")

    def compute_keywords(*arguments):
        emit_notice("Swap --base and --target, use --unit word, or lower --min-count.")
        return original(*arguments)

    original = compare._compute_keywords
    monkeypatch.setattr(compare, "_compute_keywords", compute_keywords)
    monkeypatch.setattr(compare, "_compute_glossary", compute_glossary)
    make_corpus(sqlite_db, DOCUMENTS)
    text = open_explorer(sqlite_db.store.name).get_text("/compare")
    assert "Swap “Compare” and “with”, use “Count: words”, or lower --min-count." in text
    assert "Try “By: year” or corpusdb embed --by year, or a lower --min-count." in text


def test_every_displayed_command_runs(replacement_db_path, open_explorer, cli, tmp_path):
    with corpusdb.connect(replacement_db_path) as db:
        db.copy(tmp_path / "copy.db")
    browser = open_explorer(tmp_path / "copy.db")
    for url in ("/?q=kala,belge&show=smooth", "/lines?q=kal.&regex=1&offset=50", "/compare"):
        commands = browser.get_page(url).find_class("command")
        assert commands
        for command in commands:
            result = cli(*shlex.split(command.text_content())[1:])
            assert result.exit_code == 0, result.stderr


def test_untrusted_hosts_and_cross_site_fetches_are_rejected(replacement_db_path, open_explorer):
    client = open_explorer(replacement_db_path).client
    for url in ("/", "/sql?q=SELECT+1", "/static/explorer.css", "/nowhere"):
        for host in ("example.test", "localhost.example.test:8000", "127.0.0.1.example.test"):
            response = client.get(url, headers={"Host": host})
            assert (response.status_code, response.mimetype) == (400, "text/plain")
    for host in ("localhost:8000", "127.0.0.1:9"):
        assert client.get("/sql", headers={"Host": host}).status_code == 200
    for destination, status in (("document", 200), ("image", 403)):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        assert client.get("/sql", headers=headers).status_code == status


def test_expensive_jobs_on_a_large_corpus_run_only_on_request(
    replacement_db_path, open_explorer, cli, monkeypatch, tmp_path
):
    monkeypatch.setattr(request_context, "SMALL_CORPUS_TOKENS", 0)
    with corpusdb.connect(replacement_db_path) as db:
        db.copy(tmp_path / "large corpus.db")
    browser = open_explorer(tmp_path / "large corpus.db")
    urls = "/word?q=belge", "/gloss?text=kala+%3Cb%3E", "/compare"
    missing = [panel for url in urls for panel in browser.get_page(url).find_class("missing")]
    assert len(missing) == 4
    computed = browser.get_page(missing[2].find("a").get("href").partition("#")[0])
    assert computed.find(".//article").text_content() == "kala [belge] <b>"
    for panel in missing:
        assert cli(*shlex.split(panel.find("pre").text_content())[1:]).exit_code == 0
    for url in urls:
        page = browser.get_page(url)
        assert not page.find_class("missing")
        assert page.xpath("//td/a[@class='term']")[0].text == "kala"


def test_a_run_is_marked_once_it_is_stale(sqlite_db, open_explorer):
    corpus = make_corpus(sqlite_db, DOCUMENTS)
    browser = open_explorer(sqlite_db.store.name)
    assert "corpusdb trends --corpus c" in browser.get_text("/runs")
    analysis.keywords(corpus, target="1990s")
    (url,) = browser.get_page("/runs").xpath("//ol//a/@href")
    assert "Stale" not in browser.get_text(url)
    assert "belge,0,2" in browser.client.get(f"{url}.csv").text
    make_corpus(sqlite_db, [("d", 1999, "su")])
    assert "stale" in browser.get_text("/runs")
    assert "Stale" in browser.get_text(url)
