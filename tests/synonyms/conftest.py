import pytest
from support.corpora import make_corpus
from support.invented import generate_markov_documents

RENAMED = {"kala": "belge", "muzo": "tanık", "reno": "şûra", "sula": "sulla"}


def _build_corpus(db):
    documents = [
        document
        for year in (1930, 1950, 1970, 1990)
        for document in generate_markov_documents(
            year, RENAMED if year >= 1970 else None, documents=8
        )
    ]
    return make_corpus(db, documents, stemmer="none")


@pytest.fixture
def renamed():
    return RENAMED


@pytest.fixture
def corpus(sqlite_db):
    """A corpus in which four words are replaced in the 1970s."""
    return _build_corpus(sqlite_db)


@pytest.fixture
def stored_corpus(db):
    """The same corpus, on both backends."""
    return _build_corpus(db)
