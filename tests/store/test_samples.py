"""A database written by any release opens with its contents intact."""

import gzip
from collections import Counter

import pytest
from support.corpora import ingest_literals, query_rows, read_word_counts
from support.naive import tokenize_naively
from support.sample import DOCUMENTS, SAMPLE_DIRECTORY
from support.states import assert_consistent

import corpusdb
from corpusdb.store.tables import complete_metadata
from corpusdb.store.versions import list_revisions


@pytest.mark.parametrize("revision", list_revisions())
def test_sample_database_is_intact(revision, tmp_path):
    path = tmp_path / "sample.db"
    path.write_bytes(
        gzip.decompress((SAMPLE_DIRECTORY / f"format-{revision}.sqlite.gz").read_bytes())
    )
    with corpusdb.connect(path, create=False) as db:
        assert_consistent(db)
        with db.store.begin_read() as connection:
            for table in complete_metadata().tables.values():
                connection.execute(table.select().limit(1))
        corpus = db.corpus("sample")
        query = "SELECT name, date, metadata ->> 'kind' FROM documents ORDER BY name"
        assert query_rows(db, query) == list(map(tuple, DOCUMENTS[["id", "date", "kind"]].values))
        assert [corpus.text(name).text for name in DOCUMENTS["id"]] == DOCUMENTS["text"].tolist()
        assert read_word_counts(db) == Counter(tokenize_naively(" ".join(DOCUMENTS["text"]), "tr"))
        assert corpus.freq("vesika", unit="stem")["count"].tolist()[:4] == [3, 1, 1, 1]
        assert corpus.kwic("meclis")["match"].tolist() == ["mec- lis"]

        runs = query_rows(db, "SELECT analysis, stale FROM runs ORDER BY id")
        assert runs == [("lengths", True), ("richness", False), ("correlate", False)]
        assert query_rows(db, "SELECT word_ttr FROM richness WHERE document = 'd'") == [(50.0,)]
        assert query_rows(db, "SELECT a, b, periods FROM correlations") == [("vesika", "belge", 4)]

        corpus.remove("c")
        assert ingest_literals(db, [("f", 1980, "belge")], corpus="sample").added == 1
        assert_consistent(db)
