import pytest

from corpusdb.languages import get_language
from corpusdb.readers import Document, Failure, ReadOptions, Skipped, read_documents
from corpusdb.workers import Workers


class ReadResults:
    def __init__(self, items):
        self.items = list(items)
        self.documents = [item for item in self.items if isinstance(item, Document)]
        self.failures = [item for item in self.items if isinstance(item, Failure)]
        self.skipped = [item for item in self.items if isinstance(item, Skipped)]

    def get_column(self, name):
        return [getattr(document, name) for document in self.documents]

    @property
    def document(self):
        assert not self.failures
        (document,) = self.documents
        return document

    @property
    def cause(self):
        (failure,) = self.failures
        return failure.cause


@pytest.fixture
def read():
    def read(*sources, language="tr", **options):
        return ReadResults(
            read_documents(sources, get_language(language), ReadOptions(**options), Workers())
        )

    return read


@pytest.fixture
def write(tmp_path):
    def write(name, content=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
