"""`copy` carries user objects in all four directions, or names those that it cannot copy."""

import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest
from support.corpora import ingest_literals
from support.postgres import find_programs

import corpusdb
from corpusdb import CorpusError, analysis
from corpusdb.errors import UsageError
from corpusdb.store.user_objects import list_user_objects

DOCUMENTS = [
    {"id": "a", "date": 1931, "text": "vesika vesika belge su", "kind": "kanun", "pages": 3},
    {"id": "b", "date": 1958, "text": "belge belge vesika", "kind": "Karar", "pages": 12},
]
ODD_NAME = 'Şu "İ" 100% :x %s it\'s'
ODD = '"' + ODD_NAME.replace('"', '""') + '"'
TABLES = f"""
    CREATE TABLE origins (code text PRIMARY KEY);
    INSERT INTO origins VALUES ('ar'), ('tr');
    CREATE TABLE labels (
        word text PRIMARY KEY, origin text NOT NULL DEFAULT 'tr' REFERENCES origins,
        rank integer UNIQUE CHECK (rank > 0), weight double precision, checked boolean);
    INSERT INTO labels VALUES ('vesika', 'ar', 1, 0.1, true), ('belge', 'tr', 2, NULL, false);
    CREATE UNIQUE INDEX one_weight ON labels (lower(origin), weight DESC) WHERE rank < 100;
    CREATE INDEX by_title ON document_records (title);
    CREATE TABLE totals AS SELECT word, sum(count) AS total FROM word_frequencies GROUP BY word;
    CREATE TABLE {ODD} ({ODD} text, "Count" integer);
    INSERT INTO {ODD} VALUES ('a\\b\tc', 1), ('', NULL);
    CREATE INDEX "Odd % index" ON {ODD} ({ODD})"""
VIEWS = {
    "curve": "SELECT decade, count FROM word_frequencies WHERE word = 'vesika'",
    "listed": "SELECT * FROM word_frequencies WHERE word IN ('su', 'belge') "
    "AND decade NOT IN (1900, 1950)",
    "kinds": "SELECT name, metadata ->> 'kind' AS kind, metadata FROM documents "
    "WHERE CAST(metadata ->> 'pages' AS integer) > 5",
    "joined": "SELECT l.origin, f.decade, sum(f.count) AS total, avg(f.per_million) AS rate "
    "FROM word_frequencies f JOIN labels l USING (word) WHERE l.checked GROUP BY 1, 2",
    "nested": "SELECT decade, count / 2 AS half, round(count * 1.0 / 3, 2) AS third FROM curve",
    "matched": "SELECT name FROM documents WHERE metadata ->> 'kind' LIKE 'k%' "
    "AND name NOT LIKE '_z'",
    "ranked": "WITH t AS (SELECT word, count(*) AS n FROM tokens GROUP BY word) SELECT word, "
    "rank() OVER (ORDER BY n DESC) AS r, CASE WHEN n BETWEEN 2 AND 9 THEN 'x' END AS c FROM t "
    "ORDER BY word LIMIT 2",
    "history": "SELECT analysis, finished_at, stale, parameters FROM runs WHERE NOT stale",
    '"Odd view"': f'SELECT {ODD}, "Count" FROM {ODD} WHERE "Count" IS NOT NULL',
}


def is_postgresql(location):
    return str(location).startswith("postgresql")


def run_script(location, script):
    if is_postgresql(location):
        with psycopg.connect(location) as connection:
            connection.execute(script)
    else:
        with closing(sqlite3.connect(location)) as connection:
            connection.executescript(f"PRAGMA foreign_keys = ON; {script}")


def fetch_rows(location, query):
    connect = psycopg.connect if is_postgresql(location) else sqlite3.connect
    with closing(connect(location)) as connection:
        return connection.execute(query).fetchall()


def list_objects(location):
    with corpusdb.connect(location) as db, db.store.begin_read() as connection:
        return sorted(map(str, list_user_objects(connection)))


def copy_database(source, target, **options):
    with corpusdb.connect(source) as db:
        db.copy(target, **options)


def get_failed_names(source, target, **options):
    with pytest.raises(CorpusError, match="name each in `exclude`") as caught:
        copy_database(source, target, **options)
    if is_postgresql(target):
        assert fetch_rows(target, "SELECT * FROM corpora") == list_objects(target) == []
    else:
        assert list(Path(target).parent.iterdir()) == []
    return {line.split("'")[1] for line in str(caught.value).splitlines()[1:-1]}


@pytest.fixture
def create_location(request, tmp_path_factory):
    def create_database(dialect, script=None):
        if dialect == "sqlite":
            location = str(tmp_path_factory.mktemp("copy") / "corpus.db")
        else:
            scratch = request.getfixturevalue("postgres").scratch_databases()
            location = scratch.__enter__()()
            request.addfinalizer(lambda: scratch.__exit__(None, None, None))
        if script is not None:
            with corpusdb.connect(location) as db:
                analysis.lengths(ingest_literals(db, DOCUMENTS).corpus)
            run_script(location, script)
        return location

    return create_database


@pytest.fixture(params=["sqlite", "postgresql"])
def source(request, create_location):
    views = "".join(f"; CREATE VIEW {name} AS {query}" for name, query in VIEWS.items())
    return create_location(request.param, TABLES + views)


def test_a_new_database_has_no_user_objects(db, location):
    db.index()
    assert list_objects(location) == []


def test_listing_does_not_import_sqlglot():
    code = "import sys, corpusdb.store.copying; print('sqlglot' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_tables_views_and_constraints_are_copied(source, location):
    copy_database(source, location)
    assert list_objects(location) == list_objects(source)
    assert len(list_objects(source)) == 7 + len(VIEWS)
    for name in ("labels", "totals", ODD, "curve", "listed", "matched", "ranked", '"Odd view"'):
        expected = Counter(fetch_rows(source, f"SELECT * FROM {name}"))
        assert expected
        assert Counter(fetch_rows(location, f"SELECT * FROM {name}")) == expected
    assert fetch_rows(location, "SELECT name, kind FROM kinds") == [("b", "Karar")]
    for values in (
        "'belge', 'tr', 3, 1",  # primary key
        "'su', NULL, 3, 1",  # NOT NULL
        "'su', 'xx', 3, 1",  # foreign key
        "'su', 'tr', 2, 1",  # unique constraint
        "'su', 'tr', 0, 1",  # CHECK
        "'su', 'ar', 3, 0.1",  # unique index
    ):
        with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError)):
            run_script(location, f"INSERT INTO labels VALUES ({values}, NULL)")
    run_script(location, "INSERT INTO labels (word) VALUES ('su')")
    assert fetch_rows(location, "SELECT origin FROM labels WHERE word = 'su'") == [("tr",)]


def test_translated_objects_can_be_copied_back(source, create_location):
    dialects = ["sqlite", "postgresql"][:: 1 if is_postgresql(source) else -1]
    middle, target = map(create_location, dialects)
    copy_database(source, middle)
    copy_database(middle, target)
    assert list_objects(target) == list_objects(source)
    assert set(fetch_rows(target, "SELECT * FROM curve")) == {(1930, 2), (1950, 1)}


def test_another_product_schema_maps_to_that_of_the_target(create_location):
    database, target = create_location("postgresql"), create_location("postgresql")
    run_script(database, 'CREATE SCHEMA "Work"')
    source = database + '?options=-csearch_path%3D"Work"'
    corpusdb.connect(source).close()
    function = "CREATE FUNCTION one() RETURNS int LANGUAGE sql RETURN 1"
    run_script(source, f"{TABLES}; {function}; CREATE VIEW v AS SELECT one() FROM labels")
    copy_database(source, target)
    assert list_objects(target) == list_objects(source)
    assert fetch_rows(target, "SELECT * FROM public.v") == [(1,), (1,)]


def test_exclude_omits_objects_and_reports_their_dependents(source, location, cli):
    failed_names = get_failed_names(source, location, exclude=["curve", "origins", ODD_NAME])
    assert {"nested", "labels", "Odd view"} <= failed_names
    assert failed_names <= {"nested", "labels", "Odd view", "joined", "one_weight"}
    with pytest.raises(UsageError, match="Did you mean 'labels'"):
        copy_database(source, location, exclude="label")
    result = cli("copy", location, "--db", source, "--exclude", ODD_NAME, "--exclude", "Odd view")
    assert result.exit_code == 0
    assert set(list_objects(source)) - set(list_objects(location)) == {
        f"table {ODD_NAME!r}",
        "view 'Odd view'",
        "index 'Odd % index'",
    }


def test_a_target_with_user_objects_is_refused(source, db, location):
    run_script(location, "CREATE TABLE mine AS SELECT 1 AS one")
    with pytest.raises(CorpusError, match="already holds table 'mine'"):
        copy_database(source, location)
    assert fetch_rows(location, "SELECT * FROM mine") == [(1,)]


@pytest.mark.parametrize(
    ("dialect", "key"),
    [
        ("sqlite", "INTEGER PRIMARY KEY AUTOINCREMENT"),
        ("postgresql", "serial PRIMARY KEY"),
        ("postgresql", "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY"),
    ],
)
def test_generated_ids_continue(create_location, location, dialect, key):
    script = f"""CREATE TABLE notes (id {key}, note text);
        INSERT INTO notes (note) VALUES ('a'), ('b'); DELETE FROM notes WHERE id = 2"""
    copy_database(create_location(dialect, script), location)
    run_script(location, "INSERT INTO notes (note) VALUES ('c')")
    assert fetch_rows(location, "SELECT * FROM notes ORDER BY id") == [(1, "a"), (3, "c")]


SQLITE_ONLY = """
    CREATE VIRTUAL TABLE search USING fts5 (body); INSERT INTO search VALUES ('eski vesika');
    CREATE TABLE mixed (value, doubled AS (value * 2));
    INSERT INTO mixed (rowid, value) VALUES (7, 1), (9, 'n/a');
    CREATE TABLE log (entry); CREATE TABLE nul AS SELECT 'a' || char(0) AS value;
    CREATE TRIGGER logged AFTER UPDATE ON Mixed BEGIN INSERT INTO log VALUES (new.value); END;
    CREATE VIEW halves AS SELECT sum(count) / 2 AS half FROM word_frequencies;
    CREATE VIEW untranslatable AS SELECT zeroblob(2) AS value;
    ALTER TABLE corpora ADD COLUMN remark; UPDATE corpora SET remark = 'mine'"""


def test_sqlite_to_sqlite_is_exact(create_location):
    source, target = create_location("sqlite", SQLITE_ONLY), create_location("sqlite")
    assert get_failed_names(source, target, exclude=["log"]) == {"logged"}
    copy_database(source, target)
    for query in (
        "SELECT type, name, sql FROM sqlite_schema ORDER BY name",
        "SELECT * FROM sqlite_stat1",
        "SELECT rowid, * FROM mixed",
        "SELECT * FROM search('vesika')",
        "SELECT remark FROM corpora",
        "PRAGMA journal_mode",
    ):
        assert fetch_rows(target, query) == fetch_rows(source, query) != []


@pytest.mark.parametrize("dialect", ["sqlite", "postgresql"])
def test_sqlite_only_objects_are_named_and_can_be_excluded(create_location, dialect):
    source, target = create_location("sqlite", SQLITE_ONLY), create_location(dialect)
    names = {"search", "mixed", "nul", "logged", "halves", "untranslatable", "corpora.remark"}
    if dialect == "postgresql":
        assert get_failed_names(source, target) == names
    copy_database(source, target, exclude=names)
    assert list_objects(target) == ["table 'log'"]


def test_an_application_defined_collation_is_copied(create_location, caplog):
    source, target = create_location("sqlite", ""), create_location("sqlite")
    with closing(sqlite3.connect(source)) as connection:
        connection.create_collation("turkish", lambda first, second: 0)
        connection.executescript("CREATE TABLE t (a COLLATE turkish); INSERT INTO t VALUES ('ı')")
    copy_database(source, target)
    assert fetch_rows(target, "SELECT a FROM t") == [("ı",)]
    assert "cannot be compacted" in caplog.text


def test_sqlite_values_choose_the_postgresql_types(create_location, caplog):
    script = """
        CREATE TABLE "Values" (Whole, number, wide, words INTEGER, data, flag BOOLEAN DEFAULT 0,
            day DATE CHECK (julianday(day) > 0));
        INSERT INTO "Values" VALUES
            (9223372036854775807, 1, 9007199254740993, 'x', x'005c', 1, NULL),
            (NULL, 1e999, 0.1, '\\N', x'', 0, '1930-01-02');
        CREATE VIEW Folded AS SELECT WHOLE, count(*) FROM "VALUES" v WHERE V.flag = 1 GROUP BY 1"""
    target = create_location("postgresql")
    copy_database(create_location("sqlite", script), target)
    assert fetch_rows(target, 'SELECT * FROM "Values"') == [
        (2**63 - 1, 1.0, 2**53 + 1, "x", b"\0\\", True, None),
        (None, float("inf"), Decimal("0.1"), "\\N", b"", False, "1930-01-02"),
    ]
    assert fetch_rows(target, 'SELECT "Whole", "count(*)" FROM "Folded"') == [(2**63 - 1, 1)]
    assert "omits CHECK julianday(day) > 0" in caplog.text


def test_postgresql_values_survive_in_sqlite(create_location, caplog):
    script = """
        CREATE TABLE t AS SELECT 1.25 AS short, 1 / 3.0 AS long, 7::numeric AS whole, true AS flag,
            '1.10'::json AS data, 'infinity'::date AS day, 'NaN'::float8 AS missing,
            '2020-01-02 03:04:05.6+03'::timestamptz AS time, ARRAY['a', NULL] AS list,
            '\\x00ff'::bytea AS bytes, 0.1::float8 + 0.2 AS inexact;
        CREATE VIEW v AS SELECT * FROM t; CREATE MATERIALIZED VIEW stored AS SELECT 1 AS one"""
    target = create_location("sqlite")
    copy_database(create_location("postgresql", script), target)
    assert fetch_rows(target, "SELECT * FROM v") == [
        (
            *(1.25, "0.33333333333333333333", 7, 1, "1.10", "infinity", "NaN"),
            *("2020-01-02 00:04:05.6+00:00", '["a",null]', b"\0\xff", 0.1 + 0.2),
        )
    ]
    assert fetch_rows(target, "SELECT * FROM stored") == [(1,)]
    assert "column 'long' is text" in caplog.text
    assert "column 'missing' stores NaN" in caplog.text


POSTGRESQL_ONLY = """
    CREATE SCHEMA "My work"; CREATE TYPE era AS ENUM ('old', 'new');
    CREATE TYPE pair AS (a text, b int); CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
    CREATE SEQUENCE counter INCREMENT 5; SELECT nextval('counter');
    CREATE VIEW early AS SELECT 1 AS n;
    CREATE TABLE "My work".items (
        id int GENERATED BY DEFAULT AS IDENTITY (START 10) PRIMARY KEY, era era, pair pair,
        n positive DEFAULT nextval('counter'), price numeric(6, 2), tags text[] COLLATE "C",
        doubled int GENERATED ALWAYS AS (n * 2) STORED, parent int REFERENCES "My work".items,
        document_id int REFERENCES document_records);
    COMMENT ON COLUMN "My work".items.n IS '100% it''s';
    INSERT INTO "My work".items (era, pair, price, tags) VALUES ('old', ('x', 1), 1.5, '{a}');
    CREATE INDEX tagged ON "My work".items USING gin (tags);
    CREATE FUNCTION increment() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN new.n := new.n + 1; RETURN new; END';
    CREATE TRIGGER incremented BEFORE INSERT ON "My work".items
        FOR EACH ROW EXECUTE FUNCTION increment();
    CREATE TRIGGER disabled BEFORE INSERT ON terms FOR EACH ROW EXECUTE FUNCTION increment();
    ALTER TABLE terms DISABLE TRIGGER disabled;
    ALTER TABLE document_records ADD CONSTRAINT recent CHECK (year > 1900);
    CREATE OR REPLACE VIEW early WITH (security_barrier) AS
        SELECT n::int FROM "My work".items GROUP BY id;
    CREATE MATERIALIZED VIEW stored AS SELECT * FROM early; CREATE INDEX ON stored (n)"""


def test_postgresql_to_postgresql_has_the_same_dump(create_location):
    source, target = create_location("postgresql", POSTGRESQL_ONLY), create_location("postgresql")
    copy_database(source, target)
    source_dump, target_dump = (
        subprocess.check_output([find_programs() / "pg_dump", location], text=True).splitlines()
        for location in (source, target)
    )
    assert "CREATE MATERIALIZED VIEW public.stored AS" in target_dump
    assert sorted(line for line in target_dump if "restrict" not in line) == sorted(
        line for line in source_dump if "restrict" not in line
    )


def test_postgresql_only_objects_are_named(create_location):
    source, target = create_location("postgresql", POSTGRESQL_ONLY), create_location("sqlite")
    names = {"My work", "era", "pair", "positive", "counter", "increment", "disabled", "recent"}
    members = {"My work.items", "My work.tagged", "My work.incremented"}
    assert get_failed_names(source, target) == names | members | {"early"}
    copy_database(source, target, exclude=names | {"early"})
    assert fetch_rows(target, "SELECT * FROM stored") == [(6,)]


def test_unsupported_postgresql_objects_are_named(create_location):
    script = """
        CREATE TABLE t AS SELECT 1 AS n; CREATE MATERIALIZED VIEW stale AS SELECT * FROM t;
        UPDATE t SET n = 2; CREATE POLICY visible ON t USING (n > 0);
        CREATE TABLE parts (n int) PARTITION BY RANGE (n);
        CREATE AGGREGATE total (int) (sfunc = int4pl, stype = int);
        SELECT lo_create(70000); ALTER TABLE corpora ADD COLUMN remark text"""
    source, target = create_location("postgresql", script), create_location("postgresql")
    names = {"stale", "visible", "parts", "total", "70000", "corpora.remark"}
    assert get_failed_names(source, target) == names
    copy_database(source, target, exclude=names)
    assert list_objects(target) == ["table 't'"]


def test_a_view_with_different_rows_in_sqlite_is_named(create_location):
    # PostgreSQL's cast rounds, and SQLite's truncates.
    script = "CREATE VIEW rates AS SELECT per_million::integer FROM word_frequencies"
    source = create_location("postgresql", script)
    assert get_failed_names(source, create_location("sqlite")) == {"rates"}


def test_columns_that_the_source_lacks_stay_null(create_location, location):
    source = create_location("postgresql", "ALTER TABLE document_records DROP title CASCADE")
    copy_database(source, location)
    assert fetch_rows(location, "SELECT title FROM document_records") == [(None,), (None,)]
