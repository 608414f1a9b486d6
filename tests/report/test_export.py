import csv
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import KeyedVectors
from support.analyses import run_count_analysis
from support.invented import WORDS, generate_markov_documents

import corpusdb
from corpusdb import CorpusError, analysis
from corpusdb.export import relations
from corpusdb.store.tables import complete_metadata
from corpusdb.store.views import PUBLIC_VIEWS

DOCUMENTS = pd.DataFrame(
    {
        "id": ["a", "b", "empty", "c"],
        "date": ["1950", "1961-02", "1962", "1970"],
        "title": ["=1+1", 'two\nlines, "quoted"', None, "İş"],
        "text": ["Houses null nan", "a house " * 700, "1 2", "ışık"],
        "zone": ["x", "y", "x", "y"],
        "author": ["Ç", None, None, None],
    }
)


@pytest.fixture
def populated_db(db):
    corpus = db.ingest(DOCUMENTS, corpus="c", language="en").corpus
    db.ingest(DOCUMENTS[:1], corpus="other", language="en", stemmer="none")
    analysis.keywords(corpus, base="1950s", target="1960s")
    analysis.keywords(db.corpus("other"), base_corpus="c")
    return db


def export_table(db, tmp_path, relation, **filters):
    rows = db.export(relation, tmp_path / "out.parquet", **filters)
    table = pq.read_table(tmp_path / "out.parquet")
    assert len(table) == rows
    return table


def test_every_exported_view_equals_its_sql_result(populated_db, tmp_path, monkeypatch):
    populated_db.ingest(
        pd.DataFrame({"date": [1950], "text": ["evlerde"]}), corpus="tr", language="tr"
    )
    monkeypatch.setattr(relations, "_BATCH_ROWS", 2)
    monkeypatch.setattr(relations, "_BATCH_TOKENS", 2)
    for name in (*PUBLIC_VIEWS, "keywords"):
        table, expected = (
            export_table(populated_db, tmp_path, name),
            populated_db.sql(f"SELECT * FROM {name}"),
        )
        assert table.column_names == list(expected)
        columns = [c for c in expected if c not in ("metadata", "parameters", "finished_at")]
        rows = [tuple(row.values()) for row in table.select(columns).to_pylist()]
        expected_rows = list(map(tuple, expected[columns].to_numpy(object, na_value=None)))
        assert len(rows) == len(expected_rows) > 0
        assert set(rows) == set(expected_rows), name


def test_both_databases_give_the_same_files(populated_db, tmp_path):
    populated_db.copy(tmp_path / "copy.db")
    with corpusdb.connect(tmp_path / "copy.db") as copy:
        for name in (*PUBLIC_VIEWS, *complete_metadata().tables):
            original, copied = (
                export_table(database, tmp_path, name) for database in (populated_db, copy)
            )
            order = [(column, "ascending") for column in original.column_names]
            assert original.sort_by(order).equals(copied.sort_by(order)), name
    runs = export_table(populated_db, tmp_path, "runs").schema
    assert runs.field("stale").type == pa.bool_()
    assert runs.field("finished_at").type == pa.timestamp("us", "UTC")
    assert export_table(populated_db, tmp_path, "trends").schema.field("rho").type == pa.float64()


def test_rows_are_filtered_by_corpus_or_run(populated_db, tmp_path):
    def export_column(relation, name, **filters):
        return export_table(populated_db, tmp_path, relation, **filters)[name].to_pylist()

    assert export_column("tokens", "stem", corpus="other") == ["houses", "null", "nan"]
    assert export_column("documents", "name", corpus="other") == ["a"]
    assert set(export_column("keywords", "run_id", corpus="other")) == {2}
    assert export_column("keywords", "term", run=1) == populated_db.runs(1)["term"].tolist()


def test_csv_escapes_formulas_and_quotes_text(populated_db, tmp_path):
    populated_db.export("documents", tmp_path / "out.csv", corpus="c")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["title"] for row in rows] == ["'=1+1", 'two\nlines, "quoted"', "", "İş"]
    assert json.loads(rows[0]["metadata"]) == {"zone": "x", "author": "Ç"}
    assert populated_db.export("trends", tmp_path / "out.csv") == 0
    assert "rho" in pd.read_csv(tmp_path / "out.csv")


def test_stale_rows_cause_a_notice(populated_db, tmp_path, cli, location):
    run_count_analysis(populated_db.corpus("c"))
    populated_db.remove("b", corpus="c")
    result = cli("export", "keywords", "--output", tmp_path / "k.csv", "--db", location)
    assert "stale runs: 1, 2." in result.stderr


def test_a_failed_export_leaves_the_earlier_file(populated_db, tmp_path, monkeypatch):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    for relation, filters, message in (
        ("keyword", {}, "Did you mean 'keywords'"),
        ("documents; DROP TABLE terms", {}, "no relation"),
        ("keywords", {"run": 9}, "no run 9"),
        ("trends", {"run": 1}, "Its tables: keywords"),
        ("documents", {"run": 1}, "leave out `run`"),
        ("words", {"corpus": "c"}, "leave out `corpus`"),
        ("tokens", {"corpus": "missing"}, "missing"),
    ):
        with pytest.raises(CorpusError, match=message):
            populated_db.export(relation, path, **filters)

    def raise_disk_full(*_):
        yield from ()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(relations, "read_block_tokens", raise_disk_full)
    with pytest.raises(CorpusError, match="No space"):
        populated_db.export("tokens", path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_gensim_reads_the_vectors(db, tmp_path):
    documents = [document for year in (1930, 2010) for document in generate_markov_documents(year)]
    frame = pd.DataFrame(documents, columns=["id", "date", "text"])
    corpus = db.ingest(frame, corpus="c", language="en", stemmer="none").corpus
    with pytest.raises(CorpusError, match="corpusdb embed"):
        db.export("embeddings", tmp_path / "v.vec")
    analysis.embed(corpus, period="1930s", dimensions=8)
    stored = db.runs(1, table="embeddings")
    matrix = np.frombuffer(b"".join(stored["vector"]), "<f4").reshape(-1, 8)
    for name in ("v.vec", "v.bin"):
        assert db.export("embeddings", tmp_path / name) == len(WORDS)
        loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "v.bin")
        assert loaded.index_to_key == stored["term"].tolist()
        np.testing.assert_array_equal(loaded.vectors, matrix)
    db.export("embeddings", tmp_path / "v.csv")
    assert bytes.fromhex(pd.read_csv(tmp_path / "v.csv")["vector"][0]) == stored["vector"][0]
    analysis.embed(corpus, period="2010s", dimensions=8)
    with pytest.raises(CorpusError, match=r"`run`.*2 \(c, 2010s, svd\)"):
        db.export("embeddings", tmp_path / "v.vec")
