import pandas as pd
import pytest
from support.analyses import read_stale_flags
from support.corpora import generate_documents, ingest_literals
from support.states import assert_consistent, read_state

import corpusdb
from corpusdb import CorpusError, analysis
from corpusdb.store.tables import complete_metadata


def read_all_rows(db):
    with db.store.begin_read() as connection:
        return {
            name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in complete_metadata().tables.items()
        }


def run_analyses(corpus):
    return [
        analysis.correlate(corpus, "belge", "vesika"),
        analysis.richness(corpus, by="document"),
        analysis.divergence(corpus, base="1930-1949", target="1950-1979"),
    ]


@pytest.mark.parametrize("indexed", [False, True])
def test_round_trip_through_postgresql(sqlite_db, postgres, tmp_path, cli, indexed):
    corpus = ingest_literals(sqlite_db, generate_documents(20), stemmer="bigram").corpus
    analysis.lengths(corpus)
    edge_case = {
        "id": "ş",
        "date": 1930,
        "text": "",
        "odd": {"large": 1e22, "list": [0.1, None, "\\"]},
    }
    ingest_literals(sqlite_db, [edge_case])
    ingest_literals(sqlite_db, [(2000, "laws")], corpus="english", language="en")
    results = run_analyses(corpus)
    sqlite_db.index(drop=not indexed)

    with postgres.scratch_databases() as create:
        source = sqlite_db.store.name
        for target in (create(), tmp_path / "back.db"):
            assert cli("copy", target, "--db", source).exit_code == 0
            with corpusdb.connect(source := target) as copy:
                assert_consistent(copy)
                assert read_state(copy)["tokens"] == read_state(sqlite_db)["tokens"]
                assert list(map(bool, read_stale_flags(copy).values())).count(True) == 1
                for original, copied in zip(results, run_analyses(copy.corpus("c")), strict=True):
                    pd.testing.assert_frame_equal(original, copied, check_exact=True)
                source_rows, copied_rows = read_all_rows(sqlite_db), read_all_rows(copy)
                assert [
                    name for name in source_rows if source_rows[name] != copied_rows[name]
                ] == []

    with corpusdb.connect(tmp_path / "back.db") as back:
        for db in (sqlite_db, back):
            ingest_literals(db, generate_documents(3, seed=1, prefix="later"))
        assert read_state(back) == read_state(sqlite_db)


def test_a_copy_never_overwrites(sqlite_db, db, location):
    ingest_literals(sqlite_db, [(1930, "su")])
    ingest_literals(db, [(1930, "ev")], corpus="other")
    before = read_state(db)
    for source in (sqlite_db, db):
        with pytest.raises(CorpusError, match="already holds a corpus"):
            source.copy(location)
    assert read_state(db) == before
