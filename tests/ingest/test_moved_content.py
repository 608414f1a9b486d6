"""Renamed files, shifted rows and edited DataFrames are stored once."""

import random
import shutil
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from support.corpora import query_rows, read_word_counts
from support.states import assert_consistent, read_state, use_small_transactions

import corpusdb
from corpusdb import CorpusError

SETTINGS = {"corpus": "c", "language": "tr", "stemmer": "none"}
ROWS = [("1930", "su"), ("1930", "su"), ("1940", "ev"), ("1950", "yol")]


@pytest.fixture
def ingest(db, write):
    yield partial(db.ingest, **SETTINGS)
    assert_consistent(db)


def write_table(path, table_rows, header="date,text"):
    Path(path).write_text("\n".join([header, *map(",".join, table_rows)]) + "\n", "utf-8")


def build_frame(table_rows):
    return pd.DataFrame(table_rows, columns=["date", "text"])


def assert_equals_new_database(db, *sources):
    """`db` holds what one ingest of `sources` into a new database gives, names included."""
    Path("expected.db").unlink(missing_ok=True)
    query = "SELECT name, source FROM documents ORDER BY name"
    with corpusdb.connect("expected.db") as expected:
        assert not expected.ingest(*sources, **SETTINGS).failed
        assert read_state(db) == read_state(expected)
        assert sorted(query_rows(db, query)) == sorted(query_rows(expected, query))


@pytest.mark.parametrize("replace", [False, True])
def test_a_renamed_directory(db, ingest, write, replace):
    for name in ("a-1930.txt", "b-1930.txt", "sub/a-1930.txt"):
        write(f"old/{name}", "su")
    write_table("old/rows.csv", ROWS)
    write("old/named.csv", "id,date,text\n1,1930,su\n2,1930,ev\n")
    ingest("old")
    Path("old").rename("new")
    summary = ingest("new", replace=replace)
    assert (summary.added, summary.moved, summary.removed, summary.missing) == (0, 9, [], 0)
    assert_equals_new_database(db, "new")
    assert db.remove(source="new") == 9


def test_renamed_swapped_and_shifted_files(db, ingest, write):
    for number, text in enumerate(["su", "ev", "yol"]):
        write(f"1930/{number}.txt", text)
    ingest("1930")
    for number, text in enumerate(["deniz", "ev", "su", "yol"]):
        write(f"1930/{number}.txt", text)
    summary = ingest("1930")
    assert (summary.added, summary.moved, summary.failed) == (1, 2, [])
    Path("1930/3.txt").rename("1930/last.txt")
    assert ingest("1930").added == 0
    assert_equals_new_database(db, "1930")


def test_a_file_edited_in_a_renamed_directory(db, ingest, write):
    write("old/a-1930.txt", "su")
    write("old/b-1930.txt", "ev")
    ingest("old")
    Path("old").rename("new")
    write("new/a-1930.txt", "yol")
    with use_small_transactions(1):
        assert len(ingest("new").failed) == 1
    assert read_word_counts(db) == {"su": 1, "ev": 1}
    assert ingest("new", replace=True).replaced == 1
    assert_equals_new_database(db, "new")


def test_a_directory_packed_into_an_archive(db, ingest, write):
    write("laws/1930.txt", "su")
    write("laws/1940.txt", "ev")
    ingest("laws")
    shutil.make_archive("laws", "zip", "laws")
    shutil.rmtree("laws")
    assert ingest("laws.zip").moved == 2
    with zipfile.ZipFile("laws.zip", "w") as archive:
        archive.writestr("renamed-1930.txt", "su")
    assert ingest("laws.zip", replace=True).removed == ["laws.zip/1940.txt"]
    assert_equals_new_database(db, "laws.zip")


def test_a_rename_that_changes_the_date_needs_replace(db, ingest, write):
    write("1930.txt", "su")
    ingest("1930.txt")
    Path("1930.txt").rename("1940.txt")
    (failure,) = ingest("1940.txt").failed
    assert "the date 1930, not 1940" in failure.cause
    ingest("1940.txt", replace=True)
    assert_equals_new_database(db, "1940.txt")


def test_a_deleted_row_is_removed_only_by_replace(db, ingest):
    write_table("t.csv", ROWS)
    ingest("t.csv")
    write_table("t.csv", ROWS[:2] + ROWS[3:])
    summary = ingest("t.csv")
    assert (summary.added, summary.missing, summary.failed) == (0, 1, [])
    assert read_word_counts(db) == {"su": 2, "ev": 1, "yol": 1}
    preview = ingest("t.csv", replace=True, dry_run=True).preview
    assert preview["action"].tolist() == ["keep", "keep", "move", "remove"]
    assert "Removed t.csv#3" in str(ingest("t.csv", replace=True))
    assert_equals_new_database(db, "t.csv")


def test_an_inserted_row_needs_no_option(db, ingest):
    write_table("t.csv", ROWS)
    ingest("t.csv")
    write_table("t.csv", [("1930", "su"), ("1960", "deniz"), *ROWS[::-1]])
    assert ingest("t.csv").added == 2
    assert_equals_new_database(db, "t.csv")


def test_a_row_edited_and_shifted_is_not_added(db, ingest):
    write_table("t.csv", ROWS)
    ingest("t.csv")
    before = read_state(db)
    write_table("t.csv", [("1960", "deniz"), *ROWS[:3], ("1950", "yollar")])
    assert len(ingest("t.csv").failed) == 2
    assert read_state(db) == before


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("old_ids", [None, "wxyz"])
def test_an_added_or_changed_id_column(db, ingest, replace, old_ids):
    def write_with_ids(ids):
        write_table("t.csv", [(i, *row) for i, row in zip(ids, ROWS, strict=True)], "id,date,text")

    write_with_ids(old_ids) if old_ids else write_table("t.csv", ROWS)
    ingest("t.csv")
    write_with_ids("abcd")
    assert ingest("t.csv", replace=replace).added == 0
    assert_equals_new_database(db, "t.csv")


def test_a_renamed_table_whose_first_row_was_edited(db, ingest):
    write_table("t.csv", ROWS)
    ingest("t.csv")
    Path("t.csv").unlink()
    write_table("u.csv", [("1930", "sular"), *ROWS[1:]])
    with use_small_transactions(1):
        assert len(ingest("u.csv").failed) == 1
    ingest("u.csv", replace=True)
    assert_equals_new_database(db, "u.csv")


def test_a_corrected_dataframe(db, ingest):
    ingest(build_frame(ROWS))
    before = read_state(db)
    corrected = build_frame([*ROWS[:2], ("1940", "evler"), ROWS[3]])
    assert len(ingest(corrected).failed) == 1
    assert read_state(db) == before
    assert ingest(corrected, replace=True).replaced == 1
    assert_equals_new_database(db, corrected)
    corrected.loc[3, "date"] = "1961"
    assert len(ingest(corrected).corrected) == 1
    assert_equals_new_database(db, corrected)


def test_a_small_part_of_a_dataframe_removes_nothing(db, ingest):
    ingest(build_frame(ROWS))
    before = read_state(db)
    assert ingest(build_frame(ROWS[3:]), replace=True).unchanged == 1
    assert read_state(db) == before


def test_equal_texts_of_different_documents_stay_apart(db, ingest, write):
    write("a/1930.txt", "su")
    write("b/1930.txt", "su")
    ingest("a")
    assert ingest("b").added == 1
    # Independent tables and DataFrames that share one boilerplate text.
    for words in (["bir", "iki", "üç"], ["dört", "beş", "altı"]):
        table_rows = [("1930", text) for text in ["su", *words]]
        write_table(path := Path(f"{words[0]}.csv"), table_rows)
        assert ingest(path).added == 4
        path.unlink()
    assert ingest(build_frame([("1940", "su"), ("1940", "a"), ("1940", "b")])).added == 3
    assert ingest(build_frame([("1940", "su"), ("1940", "c"), ("1940", "d")])).added == 3
    for document_id in ("x", "y"):
        write("t.csv", f"id,date,text\n{document_id},1950,su\n")
        assert ingest("t.csv").added == 1
    assert read_word_counts(db)["su"] == 8


def test_replace_removes_nothing_from_a_source_with_a_bad_row(db, ingest):
    write_table("t.csv", ROWS)
    ingest("t.csv")
    write_table("t.csv", [("never", "yeni"), ROWS[0]])
    summary = ingest("t.csv", replace=True)
    assert (len(summary.failed), summary.removed) == (1, [])
    assert read_word_counts(db) == {"su": 2, "ev": 1, "yol": 1}


def test_replace_empties_a_table_but_not_a_staging_directory(db, ingest, write):
    for name in "abc":
        write(f"inbox/{name}-1930.txt", name)
    write_table("t.csv", ROWS)
    ingest("inbox", "t.csv")
    write_table("t.csv", [])
    Path("inbox/a-1930.txt").unlink()
    assert len(ingest("inbox", "t.csv", replace=True).removed) == 5
    shutil.rmtree("inbox")
    write("inbox/d-1930.txt", "d")
    assert ingest("inbox", replace=True).missing == 2
    assert read_word_counts(db) == {"b": 1, "c": 1, "d": 1}


def test_replace_leaves_other_prefixes_alone(db, ingest):
    for prefix, text in (("jan-", "su"), ("feb-", "ev")):
        write_table("t.csv", [("1930", text)])
        assert ingest("t.csv", prefix=prefix, replace=True).added == 1
    assert read_word_counts(db) == {"su": 1, "ev": 1}


def test_remove_by_source_takes_rows_without_ids(db, ingest, write):
    write_table("t.csv", ROWS)
    for name in ("t.csv#1-1930.txt", "t.csv!1930.txt", "t.csv.1930.txt"):
        write(name, "deniz")
    ingest(*Path().glob("t.csv*"))
    assert db.remove(source="t.csv") == 4
    assert read_word_counts(db) == {"deniz": 3}
    with pytest.raises(CorpusError, match="No document"):
        db.remove(source="t.csv")


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_count_nothing_twice(db, ingest, seed):
    """Without --replace no row is lost or doubled; with it, the table is stored exactly."""
    generator, path = random.Random(seed), Path("t.csv")

    def draw_row():
        return generator.choice(["1930", "1940"]), generator.choice(
            ["su", "ev", "yol", "göl", "dağ"]
        )

    table_rows = [draw_row() for _ in range(8)]
    write_table(path, table_rows)
    ingest(path)
    for step in range(10):
        old_texts = Counter(text for _, text in table_rows)
        index = generator.randrange(len(table_rows))
        new_rows = [draw_row() for _ in range(generator.randrange(3))]
        table_rows[index : index + generator.randrange(2)] = new_rows
        if generator.random() < 0.3:
            generator.shuffle(table_rows)
        if generator.random() < 0.3:
            path = path.rename(f"t{step}.csv")
        write_table(path, table_rows)
        ingest(path)
        new_texts = Counter(text for _, text in table_rows)
        assert old_texts <= Counter(read_word_counts(db)) <= old_texts | new_texts
        assert not ingest(path, replace=True).failed
        assert_equals_new_database(db, path)


def build_rows(texts, date="1930", *other_cells):
    return [(date, text, *other_cells) for text in texts.split()]


def test_other_speakers_equal_answers_stay_apart(db, ingest):
    for speaker, texts in (("A", "yes no maybe"), ("B", "yes no never")):
        table_rows = [(f"{speaker}{row[1]}", *row) for row in build_rows(texts, "1930", speaker)]
        write_table("t.csv", table_rows, "id,date,text,speaker")
        assert ingest("t.csv").added == 3
    for speaker, texts in (("C", "yes no a b"), ("D", "yes no")):
        frame = build_frame(build_rows(texts, "1940")).assign(speaker=speaker)
        assert ingest(frame, replace=True).added == len(frame)
    for texts in ("thanks speech", "thanks c d"):
        ingest(build_frame(build_rows(texts, "1950")), replace=True)
    assert query_rows(db, "SELECT count(*) FROM documents") == [(17,)]


def test_replace_removes_nothing_from_a_directory_that_was_not_read(db, ingest, write):
    for text in "abc":
        write(f"old/{text}-1930.txt", text)
    ingest("old")
    for text, directory in zip("abc", ["new", "new", "other"], strict=True):
        Path(directory).mkdir(exist_ok=True)
        Path(f"old/{text}-1930.txt").rename(f"{directory}/{text}-1930.txt")
    assert ingest("new", replace=True).removed == []
    ingest("other")
    assert_equals_new_database(db, "new", "other")


def test_a_file_deleted_from_a_renamed_directory(db, ingest, write):
    for text in "abc":
        write(f"old/{text}-1930.txt", text)
    ingest("old")
    (Path("old").rename("new") / "a-1930.txt").unlink()
    assert ingest("new").missing == 1
    assert ingest("new", replace=True).removed == ["old/a-1930.txt"]


def test_a_row_under_another_prefix_is_another_document(db, ingest):
    for prefix, texts in (("jan/", "yes a b"), ("feb/", "c d yes")):
        write_table("t.csv", build_rows(texts))
        assert ingest("t.csv", prefix=prefix).added == 3


@pytest.mark.parametrize("is_file", [True, False])
def test_a_moved_table_with_new_dates_needs_replace(db, ingest, is_file):
    old_rows, new_rows = build_rows("a b c d"), build_rows("d c b a", "1931-05-06")
    write_table("t.csv", old_rows)
    ingest("t.csv" if is_file else build_frame(old_rows))
    write_table(Path("t.csv").rename("u.csv"), new_rows)
    before, source = (
        query_rows(db, "SELECT * FROM documents"),
        "u.csv" if is_file else build_frame(new_rows),
    )
    assert len(ingest(source).failed) == 4
    assert sorted(query_rows(db, "SELECT * FROM documents")) == sorted(before)
    ingest(source, replace=True)
    assert_equals_new_database(db, source)


def test_a_table_split_and_ingested_in_parts(db, ingest):
    write_table("t.csv", build_rows("a b c d e"))
    ingest("t.csv")
    Path("t.csv").unlink()
    for name, texts in (("first.csv", "a b c"), ("second.csv", "d e")):
        write_table(name, build_rows(texts))
        assert ingest(name).added == 0
    assert_equals_new_database(db, "first.csv", "second.csv")


def test_replace_by_a_table_of_the_same_name(db, ingest, write):
    write("a/t.csv", "date,text\n1930,a\n1930,b\n1930,c\n")
    write("b/t.csv", "date,text\n1930,b\n1930,c\n")
    ingest("a/t.csv")
    ingest("b/t.csv", replace=True)
    assert_equals_new_database(db, "b/t.csv")


def test_many_identical_tables_in_a_renamed_directory(db, ingest, write):
    for number in range(30):
        write(f"old/{number}/t.csv", "date,text\n1930,yes\n1930,no\n")
    ingest("old")
    assert ingest(Path("old").rename("new")).moved == 60
    assert_equals_new_database(db, "new")
