from contextlib import ExitStack

import lxml.html
import pytest
from support.corpora import make_corpus
from support.invented import generate_markov_documents

import corpusdb
from corpusdb.web.app import create_app


class Browser:
    """Flask's test client, with pages parsed as a browser would parse them."""

    def __init__(self, app):
        self.client = app.test_client()

    def get_page(self, url, /, status=200, **arguments):
        response = self.client.get(url, query_string=arguments or None)
        assert response.status_code == status, response.text
        return lxml.html.document_fromstring(response.text)

    def get_text(self, url, /, status=200, **arguments):
        return " ".join(
            self.get_page(url, status, **arguments).find(".//main").text_content().split()
        )


@pytest.fixture
def open_explorer():
    """`open_explorer(location)` returns a Browser whose pages wait for all their jobs."""
    with ExitStack() as databases:

        def open_browser(location, render_timeout=120):
            database = databases.enter_context(corpusdb.connect(location, read_only=True))
            app = create_app(database, render_timeout=render_timeout)
            app.testing = True
            return Browser(app)

        yield open_browser


@pytest.fixture(scope="session")
def replacement_db_path(tmp_path_factory):
    """A SQLite file, not to be changed, in which `kala` becomes `belge` in the 1970s."""
    from corpusdb import analysis

    path = tmp_path_factory.mktemp("reformed") / "corpus.db"
    documents = [
        document
        for year in (1930, 1950, 1970, 1990)
        for document in generate_markov_documents(
            year, {"kala": "belge"} if year >= 1970 else None, 8
        )
    ]
    with corpusdb.connect(path) as db:
        analysis.keywords(make_corpus(db, documents, stemmer="none"), base=1930, target=1990)
    return path
