import numpy as np
import pytest
from support.corpora import make_corpus, query_rows
from support.states import read_state

import corpusdb
from corpusdb import CorpusError


def test_parameters_stay_values(db):
    make_corpus(db, [(1930, "o'x su su")])
    query = "SELECT count FROM word_frequencies WHERE word = :w AND decade = :d AND ':w' LIKE '%w'"
    assert query_rows(db, query, w="o'x", d=np.int64(1930)) == [(1,)]
    assert query_rows(db, query, w="' OR '1'='1", d=1930) == []
    with pytest.raises(CorpusError, match=r"failed|needs a value"):
        db.sql(query)


def test_typed_parameters_compare_as_numbers_or_as_text(db, cli, location):
    make_corpus(db, [("007", 1930, "su su"), ("7", 1930, "su"), ("8", 1930, "ev")])

    def run_query(query, value):
        result = cli("sql", query, "--param", "p", value, "--db", location, "--format", "csv")
        return result.stdout.split()[1:]

    assert run_query("SELECT name FROM documents WHERE name = :p", "007") == ["007"]
    assert run_query("SELECT name FROM documents WHERE name = :p", "7") == ["7"]
    assert run_query("SELECT word FROM tokens GROUP BY word HAVING count(*) > :p", "2") == ["su"]


def test_nothing_can_be_changed(db, tmp_path):
    make_corpus(db, [(1930, "su")])
    before = read_state(db)
    for statement in (
        "DELETE FROM terms",
        "DELETE FROM terms RETURNING id",
        "DROP VIEW tokens",
        "CREATE TABLE mine AS SELECT 1",
        "WITH gone AS (DELETE FROM terms RETURNING id) SELECT * FROM gone",
        "SELECT 1; DELETE FROM terms",
        "COMMIT; DELETE FROM terms",
        "SET TRANSACTION READ WRITE",
        "PRAGMA journal_mode = DELETE",
        f"ATTACH '{tmp_path}/other.db' AS other",
        f"VACUUM INTO '{tmp_path}/other.db'",
    ):
        with pytest.raises(CorpusError):
            db.sql(statement)
    assert read_state(db) == before
    assert not list(tmp_path.iterdir())


def test_mistakes_get_a_message(db, cli, location):
    for query in ("SELEC 1", "SELECT * FROM nowhere", "", "-- nothing", "SELECT '\udcff'"):
        result = cli("sql", query, "--db", location)
        assert (result.exit_code > 0, result.stdout, "Error: " in result.stderr) == (True, "", True)
    with pytest.raises(CorpusError, match="at least 0"):
        db.sql("SELECT 1", limit=-1)


def test_both_databases_give_the_same_types(db):
    make_corpus(db, [{"id": "a", "date": 1930, "text": "su ev su", "k": "ş"}, ("b", 1930, "")])
    table = db.sql(
        "SELECT sum(token_count) AS a, avg(token_count) AS a, 3 AS a_2, min(name) AS a, "
        "(SELECT metadata FROM documents WHERE name = 'a') AS m FROM documents"
    )
    assert table.to_dict("records") == [
        {"a": 3, "a_3": 1.5, "a_2": 3, "a_4": "a", "m": '{"k":"ş"}'}
    ]
    assert table.dtypes.astype(str).tolist() == ["int64", "float64", "int64", "str", "str"]
    assert query_rows(db, "SELECT nullif(token_count, 0) FROM documents ORDER BY name") == [
        (3,),
        (None,),
    ]


def test_a_limit_stops_the_query(db):
    numbers = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000) "
    # Only the last row is an error.
    query = numbers + "SELECT i, abs(-9223372036853775808 - i) FROM n"
    assert db.sql(query, limit=3)["i"].tolist() == [1, 2, 3]
    assert len(db.sql("SELECT 1", limit=10**30)) == 1
    assert db.sql("SELECT 1 AS one WHERE 1 = 0;", limit=3).columns.tolist() == ["one"]
    assert len(db.sql("EXPLAIN SELECT * FROM decades", limit=3))


def test_a_superuser_writes_no_file_on_the_server(postgres):
    file = postgres.directory / "copied"
    copy = f"COPY (SELECT 1) TO '{file}'"
    with postgres.scratch_databases() as create, corpusdb.connect(create()) as db:
        for statement in (copy, f"DO $$BEGIN {copy}; END$$", f"SHOW jit; {copy}"):
            for limit in (0, 1):
                with pytest.raises(CorpusError):
                    db.sql(statement, limit=limit)
    assert not file.exists()
