import re
from contextlib import nullcontext

import pytest
from support.analyses import read_run_counts, run_count_analysis
from support.corpora import generate_documents, make_corpus, query_rows
from support.states import assert_consistent, execute_statements, read_state

import corpusdb

SU = "(SELECT id FROM terms WHERE text = 'su')"
FIRST = "WHERE document_id = 1 AND position = 0"
DAMAGE = [
    ("decade_counts", f"UPDATE decade_counts SET count = count + 1 WHERE term_id = {SU}"),
    ("decade_counts", f"DELETE FROM decade_counts WHERE term_id = {SU} AND unit = 1"),
    ("decade_counts", f"INSERT INTO decade_counts VALUES (1, 0, 1500, {SU}, 1, 1)"),
    ("year_counts", f"UPDATE year_counts SET document_count = 9 WHERE term_id = {SU}"),
    ("year_counts", f"INSERT INTO year_counts VALUES (7, 0, 1930, {SU}, 1, 1)"),
    ("decade_sizes", "UPDATE decade_sizes SET token_count = token_count - 1"),
    ("decade_sizes", "DELETE FROM decade_sizes"),
    ("year_sizes", "UPDATE year_sizes SET digest = 1"),
    ("year_sizes", "UPDATE year_sizes SET analysed_count = 0"),
    ("documents", "UPDATE document_records SET token_count = 1 WHERE id = 1"),
    ("documents", "UPDATE document_records SET date = '1800' WHERE id = 1"),
    ("year_counts", "UPDATE document_records SET date = '1800', year = 1800 WHERE id = 1"),
    ("segments", "DELETE FROM document_records WHERE id = 1"),
    ("segments", f"DELETE FROM segments {FIRST}"),
    ("segments", "UPDATE segments SET position = 1001 WHERE position = 1000"),
    ("segments", f"UPDATE segments SET forms = substr(forms, 2) {FIRST}"),
    ("forms", f"DELETE FROM forms WHERE word_id = {SU}"),
    ("tokens", "UPDATE terms SET text = 'şu' WHERE text = 'su'"),
    ("forms", "DELETE FROM terms WHERE text = 'su'"),
    ("forms", f"INSERT INTO forms VALUES (99999, 1, {SU}, {SU}, 1, 0, 0, NULL, NULL)"),
    ("decade_counts", f"UPDATE forms SET stem_id = {SU}"),
    ("terms", "INSERT INTO terms VALUES (99999, 'stray')"),
    ("passages", f"UPDATE passages SET text = substr(text, 1, 20) {FIRST}"),
    ("passages", f"UPDATE passages SET marks = substr(marks, 2) {FIRST}"),
    ("passages", f"DELETE FROM passages {FIRST}"),
    ("postings", "DELETE FROM postings WHERE bucket = 0"),
    ("postings", "UPDATE postings SET entries = substr(entries, 1, 9)"),
    ("blocks", "DELETE FROM blocks"),
    ("suffix_counts", "UPDATE suffix_counts SET count = count + 1"),
    ("tags", "INSERT INTO tags (id, digest) VALUES (99999, 1)"),
    ("forms", "DELETE FROM tags"),
    ("terms", "DELETE FROM forms"),
    ("forms", "DELETE FROM terms"),
    ("token_rows", f"UPDATE token_rows SET form_id = form_id + 1 {FIRST}"),
    ("token_rows", "UPDATE settings SET value = 0 WHERE name = 'token_index'"),
    ("correlation_series", "DELETE FROM run_records"),
]


@pytest.fixture
def db(db):
    run_count_analysis(
        make_corpus(
            db, [{"id": "long", "date": "1930", "text": "su ev " * 700}, *generate_documents(4)]
        )
    )
    db.index()
    return db


def test_each_kind_of_damage_is_found(db, monkeypatch):
    assert_consistent(db)
    # `check` reads within the transaction that corrupts the data, which is then rolled back.
    with db.store.begin_write() as connection:
        monkeypatch.setattr(db.store, "begin_read", lambda: nullcontext(connection))
        for relation, statement in DAMAGE:
            damage = connection.begin_nested()
            connection.exec_driver_sql(statement)
            assert relation in db.check()["relation"].tolist(), statement
            damage.rollback()


def test_repair_derives_everything_again(db):
    expected = read_state(db)
    for _, statement in DAMAGE:
        if not re.search("passages|run_records|records SET date|FROM document_records", statement):
            execute_statements(db, statement)
            assert db.check(repair=True).empty, statement
            assert read_state(db) == expected, statement


def test_repair_deletes_the_rows_of_a_lost_document(db):
    execute_statements(db, "DELETE FROM document_records WHERE name = 'long'")
    assert db.check(repair=True).empty
    assert query_rows(db, "SELECT count(*) FROM tokens WHERE document_id = 1") == [(0,)]


def test_a_run_that_read_wrong_counts_is_not_reused_after_repair(db):
    expected = read_run_counts(run_count_analysis(db.corpus(), "1930s"))
    db.runs(2, delete=True)
    execute_statements(db, DAMAGE[0][1], "UPDATE corpora SET revision = 1")
    assert read_run_counts(run_count_analysis(db.corpus(), "1930s")) != expected
    db.check(repair=True)
    assert read_run_counts(run_count_analysis(db.corpus(), "1930s")) == expected


def test_exit_status(db, cli, location):
    assert cli("check", "--db", location).exit_code == 0
    execute_statements(db, DAMAGE[0][1])
    result = cli("check", "--db", location, "--format", "json")
    assert result.exit_code == 1
    assert {(row["corpus"], row["relation"]) for row in result.rows()} == {("c", "decade_counts")}
    assert "check --repair" in result.stderr
    assert cli("check", "--repair", "--db", location).exit_code == 0


def test_a_damaged_file(cli, tmp_path):
    path = tmp_path / "corpus.db"
    with corpusdb.connect(path) as db:
        make_corpus(db, [("unusual name", 1930, "su")])
    content = path.read_bytes()
    # The name is in the table and in its index: only the two together show this.
    for damaged in (content.replace(b"unusual name", b"unusual game", 1), content[:100_000]):
        path.write_bytes(damaged)
        assert cli("check", "--db", path).exit_code == 1
        assert cli("check", "--repair", "--db", path).exit_code == 1
        assert path.read_bytes() == damaged
