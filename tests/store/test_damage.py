"""A damaged blob gives the right result or an error that locates it, and can be repaired."""

import itertools
import random
from functools import partial

import pandas as pd
import pytest
import sqlalchemy as sa
from support.corpora import generate_documents, make_corpus, query_rows, write_json_lines
from support.fault_injection import THOROUGH_FAULT_COUNT
from support.states import assert_consistent, read_state

import corpusdb
from corpusdb import CorpusError, analysis
from corpusdb.store.schema import blocks, passages, postings, segments
from corpusdb.store.schema import document_records as records
from corpusdb.store.stem_tables import stem_ngrams
from corpusdb.store.tables import complete_metadata

# Three segments, exactly two segments, and one.
TEXTS = {"long": "Su ev, kitabı 12. " * 400, "full": "ev su " * 1000, "short": "Nadir vesika su."}
COLUMNS = [
    *segments.c["forms", "checksum"],
    *passages.c["marks", "text", "word_flags", "checksum"],
    *postings.c["entries", "checksum"],
    *blocks.c["documents", "frequent_forms", "checksum"],
]


def flip_bit(value, rng):
    if isinstance(value, int):
        return value ^ 1 << rng.randrange(32)
    return (int.from_bytes(value) ^ 1 << rng.randrange(8 * len(value))).to_bytes(len(value))


def list_damage_kinds(db, column):
    """Return functions from a value to a damaged one."""
    kinds = [flip_bit] * (THOROUGH_FAULT_COUNT or 1)
    if column.name != "checksum":
        kinds.append(lambda value, rng: value[: rng.randrange(len(value))])
        if db.store.file:
            kinds.append(lambda value, _: sa.cast(sa.literal(value), sa.Text))
    return kinds


def select_rows(db, table):
    with db.store.begin_read() as connection:
        return connection.execute(table.select().order_by(*table.primary_key)).mappings().all()


def change_row(db, table, row, **values):
    """Update `row` with `values`, or delete it if there are none."""
    statement = table.update().values(values) if values else table.delete()
    with db.store.begin_write() as connection:
        connection.execute(statement.where(*(key == row[key.name] for key in table.primary_key)))
    db.store.cache = type(db.store.cache)()


def describe_location(db, row):
    """Return the text by which messages must locate the damage to `row`."""
    if "name" in row:
        return repr(row["name"])
    if "document_id" not in row:
        return f"block {row.get('block', row.get('id'))} "
    query = "SELECT name FROM documents WHERE id = :id"
    return repr(query_rows(db, query, id=row["document_id"])[0][0])


def run_queries(db, directory):
    """Return the result of each kind of read, or its CorpusError."""
    corpus = db.corpus()

    def export_tokens():
        db.export("all_tokens", directory / "tokens.csv")
        return pd.read_csv(directory / "tokens.csv")

    queries = [
        partial(corpus.freq, "su ev", "nadir vesika", "* su", "12 ."),
        partial(corpus.freq, '[word="s.*"] []{0,2} [kind="number"]', cql=True),
        partial(corpus.top, unit="pos"),
        partial(corpus.collocates, "su"),
        partial(corpus.breakdown, "su *"),
        *(partial(corpus.kwic, term, limit=0) for term in ("su", "nadir", "kitabı")),
        *(lambda name=name: pd.Series(corpus.text(name).text) for name in TEXTS),
        export_tokens,
    ]
    results = []
    for query in queries:
        try:
            results.append(query().to_csv())
        except CorpusError as error:
            results.append(error)
    return results


@pytest.fixture(params=["ranked", "given"])
def ingest_source(request, db, tmp_path):
    """Ingests TEXTS; the returned function ingests their source again."""
    if request.param == "given":
        path, lines = tmp_path / "texts.conllu", []
        for name, text in TEXTS.items():
            forms = text.replace(".", " .").replace(",", " ,").split()
            lines += [f"# newdoc id = {name}\n"]
            for sentence in itertools.batched(forms, 50, strict=False):
                lines += [
                    f"{number}\t{form}\t{form[:2]}\tX\tx{number % 3}\t_\t0\troot\t_\t_\n"
                    for number, form in enumerate(sentence, 1)
                ] + ["\n"]
        path.write_text("".join(lines), "utf-8")
    else:
        documents = [{"id": name, "text": text} for name, text in TEXTS.items()]
        path = write_json_lines(tmp_path / "texts.jsonl", documents)
    ingest = partial(db.ingest, path, corpus="c", language="tr", stemmer=request.param, date=1930)
    assert ingest().added == 3
    return ingest


@pytest.fixture
def assert_damage_handled(db, ingest_source, tmp_path):
    """Returns a function that calls `change_row`, then queries, checks and repairs."""
    state, expected = read_state(db), run_queries(db, tmp_path)
    assert all(isinstance(result, str) for result in expected)

    def assert_damage_handled(table, row, **values):
        location = describe_location(db, row)
        change_row(db, table, row, **values)
        for result, expected_result in zip(run_queries(db, tmp_path), expected, strict=True):
            if isinstance(result, CorpusError):
                assert location in str(result)
                assert "check --repair" in str(result)
            elif "document_id" not in result:  # a restored document has a new id
                assert result == expected_result
            else:
                assert result.count("\n") == expected_result.count("\n")
        assert any(location in text for text in db.check()["difference"])
        if remaining := db.check(repair=True)["difference"].tolist():
            assert [location in text for text in remaining] == [True]
            assert (
                table in (passages, records)
                or db.sql("SELECT stemmer FROM corpora").iloc[0, 0] == "given"
            )
            summary = ingest_source()
            assert (summary.replaced, summary.unchanged, summary.failed) == (1, 2, [])
            assert_consistent(db)
        assert read_state(db) == state

    return assert_damage_handled


@pytest.mark.parametrize("column", COLUMNS, ids=str)
def test_a_damaged_value(db, assert_damage_handled, column):
    rng = random.Random(str(column))
    for damage in list_damage_kinds(db, column):
        row = rng.choice([row for row in select_rows(db, column.table) if row[column.name]])
        assert_damage_handled(column.table, row, **{column.name: damage(row[column.name], rng)})


@pytest.mark.parametrize("ingest_source", ["ranked"], indirect=True)
def test_a_damaged_text_digest(db, assert_damage_handled):
    test_a_damaged_value(db, assert_damage_handled, records.c.text_digest)


@pytest.mark.parametrize("table", [segments, passages, postings, blocks], ids=str)
@pytest.mark.parametrize("ingest_source", ["ranked"], indirect=True)
def test_a_deleted_row(db, assert_damage_handled, table):
    for index in range(len(select_rows(db, table))):
        assert_damage_handled(table, select_rows(db, table)[index])


@pytest.mark.parametrize("table", [segments, passages, postings, blocks], ids=str)
@pytest.mark.parametrize("operation", ["remove", "replace", "stem", "index", "add"])
def test_changes_to_a_damaged_corpus_keep_it_repairable(sqlite_db, tmp_path, table, operation):
    documents = [(name, 1930, text) for name, text in TEXTS.items()]
    change = {
        "remove": lambda db: db.remove("long"),
        "replace": lambda db: make_corpus(db, [("long", 1940, "su"), *documents[1:]], replace=True),
        "stem": lambda db: db.corpus().stem("bigram"),
        "index": lambda db: db.index(),
        "add": lambda db: make_corpus(db, [("new", 1930, TEXTS["long"] * 2)]),
    }[operation]
    make_corpus(sqlite_db, documents)
    before = read_state(sqlite_db)
    sqlite_db.copy(tmp_path / "damaged.db")
    change(sqlite_db)
    with corpusdb.connect(tmp_path / "damaged.db") as db:
        change_row(db, table, select_rows(db, table)[0 if table is blocks else 2])
        try:
            change(db)
            expected = read_state(sqlite_db)
        except CorpusError as error:
            assert "check --repair" in str(error)
            expected = before
        assert set(db.check()["relation"]) <= {"segments", "passages", "postings", "blocks"}
        db.check(repair=True)
        assert read_state(db) == expected


@pytest.mark.parametrize("column", stem_ngrams.c["bigrams", "trigrams", "count"], ids=str)
def test_a_damaged_stem_model(db, column):
    corpus = make_corpus(db, generate_documents(6), stemmer="trigram")
    expected, rng = read_state(db), random.Random(0)
    kinds = [flip_bit] if column.name == "count" else list_damage_kinds(db, column)
    for damage, repair in zip(kinds, itertools.cycle(["check", "stem"])):
        row = rng.choice([row for row in select_rows(db, stem_ngrams) if row[column.name]])
        change_row(db, stem_ngrams, row, **{column.name: damage(row[column.name], rng)})
        with pytest.raises(CorpusError, match=r"stem model of c.*--repair"):
            make_corpus(db, [("new", 1930, "su")])
        assert db.check()["relation"].tolist() == ["stem_ngrams"]
        db.check(repair=True) if repair == "check" else corpus.stem("trigram")
        assert_consistent(db)
        assert read_state(db) == expected


def test_damaged_vectors(db, tmp_path):
    corpus, rng = make_corpus(db, generate_documents(20)), random.Random(0)
    table = complete_metadata().tables["embeddings"]
    expected = analysis.neighbours(corpus, "su")
    for damage in list_damage_kinds(db, table.c.vector):
        db.runs(*db.runs(analysis="neighbours")["id"], delete=True)
        row = rng.choice(select_rows(db, table))
        change_row(db, table, row, vector=damage(row["vector"], rng))
        for read in (
            partial(analysis.neighbours, corpus, "su"),
            partial(db.export, "embeddings", tmp_path / "vectors.bin"),
            partial(db.export, "embeddings", tmp_path / "vectors.parquet"),
        ):
            with pytest.raises(CorpusError, match=f"vectors of run {row['run_id']}"):
                read()
        assert db.check()["relation"].tolist() == ["embeddings"]
        assert db.check(repair=True).empty
        pd.testing.assert_frame_equal(analysis.neighbours(corpus, "su"), expected)


@pytest.mark.parametrize("blob", [b"\xff\x01", "text"])
def test_a_copy_keeps_damage_detectable(sqlite_db, location, blob):
    make_corpus(sqlite_db, [("a", 1930, "su ev."), ("b", 1930, "su")])
    expected = read_state(sqlite_db)
    first, _ = select_rows(sqlite_db, segments)
    change_row(sqlite_db, segments, first, forms=sa.literal(blob))
    sqlite_db.copy(location)
    with corpusdb.connect(location) as db:
        assert "'a'" in db.check()["difference"][0]
        assert db.check(repair=True).empty
        assert read_state(db) == expected
