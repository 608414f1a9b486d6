"""`ingest`, `remove`, `info` and `index` as typed."""

import zipfile

import pytest
from support.corpora import (
    generate_documents,
    ingest_literals,
    make_corpus,
    query_rows,
    read_word_counts,
)
from support.states import assert_consistent, read_state


@pytest.fixture
def run(cli, location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CORPUSDB_DB", location)
    (tmp_path / "laws").mkdir()
    return cli


def test_good_documents_are_stored_and_bad_ones_named(run, db, tmp_path):
    (tmp_path / "laws/kanun-1930.txt").write_text("su")
    (tmp_path / "laws/1914-1918.txt").write_text("harp")
    (tmp_path / "laws/rows.csv").write_text("date,text\n1950,ev\n17.02.26,yol\n1961,ev\n")
    result = run("ingest", "laws", "--corpus", "laws", "--language", "tr")
    assert (result.exit_code, result.stdout) == (1, "")
    for part in ("1914-1918.txt", "rows.csv, line 3", "3 added", "2 failed", ": 2 (1950-1961)"):
        assert part in result.stderr
    assert read_word_counts(db) == {"su": 1, "ev": 2}

    repeated = run("ingest", "laws/kanun-1930.txt")
    assert (repeated.exit_code, "1 unchanged" in repeated.stderr) == (0, True)
    assert run("remove", "laws/kanun-1930.txt").exit_code == 0
    assert read_word_counts(db) == {"ev": 2}
    assert [run("remove", *rest).exit_code for rest in ([], ["--whole-corpus"], ["x"])] == [2, 2, 1]


def test_finding_nothing_is_a_failure(run):
    result = run("ingest", "laws", "--corpus", "laws", "--language", "tr")
    assert (result.exit_code, "No document" in result.stderr) == (1, True)


def test_info(run, db):
    assert run("info", "--format", "json").rows() == []
    make_corpus(db, [(1930, "su su xqzx"), (1935, "ev"), (1950, "...")], corpus="laws")
    make_corpus(db, [("a", 2000, "law")], corpus="gone", language="en").remove("a")
    columns = "corpus", "decade", "document_count", "token_count"
    shares = "largest_document_share", "analysed_share"
    result = run("info", "--format", "json")
    assert [[row[name] for name in columns + shares] for row in result.rows()] == [
        ["gone", None, 0, 0, None, None],
        ["laws", 1930, 2, 4, 0.75, 0.75],
        ["laws", 1950, 1, 0, None, None],
    ]
    assert "laws: 3 documents, 4 tokens" in result.stderr
    assert run("info", "--plot", "sizes.png").exit_code == 0
    assert "Did you mean 'laws'" in run("info", "--corpus", "law").stderr


def test_the_index_changes_no_answer_and_is_kept_current(run, db):
    def count_token_rows():
        return query_rows(db, "SELECT count(*) FROM token_rows")[0][0]

    ingest_literals(db, generate_documents(5))
    before = read_state(db)
    assert [run("index").exit_code for _ in range(2)] == [0, 0]
    assert read_state(db) == before
    ingest_literals(db, generate_documents(7, seed=1)[3:], replace=True).corpus.stem("bigram")
    db.remove("d0")
    assert_consistent(db)
    indexed = read_state(db)
    assert count_token_rows() == indexed["all_tokens"].total()
    assert run("index", "--drop").exit_code == 0
    assert (read_state(db), count_token_rows()) == (indexed, 0)


def test_remove_undoes_the_ingest_of_a_file_or_directory(run, db, tmp_path):
    for name in ("laws/1930.txt", "laws/a/1940.txt", "laws/ab/1950.txt", "laws/A/1960.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("su")
    (tmp_path / "laws/rows.csv").write_text("id,date,text\nx,1950,ev\ny,1961,ev\n")
    with zipfile.ZipFile(tmp_path / "laws/old.zip", "w") as archive:
        archive.writestr("1920.txt", "yol")
    added = run("ingest", "laws", "--corpus", "laws", "--language", "tr", "--format", "json")
    assert [(row["added"], row["failed"]) for row in added.rows()] == [(7, 0)]

    (tmp_path / "laws/rows.csv").unlink()
    for source in ("laws/rows.csv", "laws/a/", "laws/old.zip"):
        assert run("remove", "--source", source).exit_code == 0
    assert read_word_counts(db) == {"su": 3}
    assert [run("remove", "--source", source).exit_code for source in ("laws/a", "")] == [1, 2]
    assert_consistent(db)


def test_common_mistakes_get_a_hint(run, db, tmp_path):
    (tmp_path / "laws/mine.db").touch()
    make_corpus(db, [("a/very/long/directory/not.txt", 1930, "su")], corpus="laws")
    for arguments, hint in [
        (["remove", "not.txt"], "Did you mean 'a/very/long/directory/not.txt'?"),
        (["sql", "select * from word_frequency"], "Did you mean 'word_frequencies'"),
        (["--db", "laws.db", "info"], "Options go after the command"),
        (["info", "--db", "laws/min.db"], "That directory holds mine.db."),
        (["ingest", "laws/*.txt"], "give a directory, not a pattern"),
    ]:
        assert hint in run(*arguments).stderr
    assert run("help", "freq").stdout == run("freq", "--help").stdout
