import pytest
from support.corpora import make_corpus, query_rows

from corpusdb import analysis

DOCUMENTS = [
    {"date": date, "work": "A", "text": "birinci bir kitaplar " * 20} for date in (1930, 2000)
]
STEM_LENGTH, ROOT_LENGTH = (len(terms) / 3 for terms in ("birincibirkitap", "birbirkitap"))


def test_richness_and_lengths_measure_stems_by_default(sqlite_db):
    corpus = make_corpus(sqlite_db, DOCUMENTS)
    for options, type_count, length in (
        ({}, 3, STEM_LENGTH),
        ({"stem_attribute": "root"}, 2, ROOT_LENGTH),
    ):
        assert analysis.richness(corpus, **options)["stem_types"][0] == type_count
        assert analysis.lengths(corpus, **options)["token_stem_length"][0] == pytest.approx(length)


@pytest.mark.parametrize("preset", [None, "paper"])
def test_partex_measures_roots_by_default(sqlite_db, preset):
    corpus = make_corpus(sqlite_db, DOCUMENTS)
    for options, length in (({}, ROOT_LENGTH), ({"stem_attribute": "stem"}, STEM_LENGTH)):
        table = analysis.partex(corpus, show="texts", preset=preset, **options)
        assert table["token_stem_length"][0] == pytest.approx(length)


def test_partex_keeps_its_released_version_only_if_the_roots_are_the_stems(sqlite_db):
    for stemmer in ("none", "ranked"):
        analysis.partex(make_corpus(sqlite_db, DOCUMENTS, corpus=stemmer, stemmer=stemmer))
    assert query_rows(sqlite_db, "SELECT version FROM runs ORDER BY id") == [("1",), ("2",)]
