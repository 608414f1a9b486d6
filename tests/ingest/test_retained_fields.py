"""Dates, titles and metadata survive an ingest that lacks them."""

from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from support.corpora import query_rows
from support.states import assert_consistent, read_state


@pytest.fixture
def ingest(db, write):
    yield partial(db.ingest, corpus="c", language="tr", stemmer="none")
    assert_consistent(db)


def read_fields(db):
    metadata = read_state(db)["metadata"]
    documents = query_rows(db, "SELECT name, date, title FROM documents")
    return {name: (date, title, metadata["c", name]) for name, date, title in documents}


@pytest.mark.parametrize("replace", [False, True])
def test_a_sheet_need_not_be_given_again(db, ingest, write, replace):
    write("laws/a-1930.txt", "su")
    write("laws/undated.txt", "ev")
    write("laws/rows.csv", "id,date,text,kind\nr,1930,yol,own\n")
    write(
        "sheet.csv",
        "file,date,title,kind\na-1930.txt,1955,A,law\nundated.txt,1960,,\nr,1970,,law\n",
    )
    ingest("laws", metadata="sheet.csv")
    expected = read_fields(db) | {"laws/b-1940.txt": ("1940", None, {})}
    assert expected["laws/a-1930.txt"] == ("1955", "A", {"kind": "law"})
    write("laws/b-1940.txt", "deniz")
    summary = ingest("laws", replace=replace)
    assert (summary.added, summary.unchanged, summary.corrected, summary.failed) == (1, 3, [], [])
    assert read_fields(db) == expected

    Path("laws").rename("moved")
    write("moved/a-1930.txt", "sular")
    assert not ingest("moved", replace=True).failed
    assert read_fields(db) == {name.replace("laws", "moved"): row for name, row in expected.items()}


def test_a_sheet_corrects_but_erases_only_with_replace(db, ingest, write):
    write("1930.txt", "su")
    write("sheet.csv", "file,date,kind,author\n1930.txt,1955,law,A\n")
    ingest("1930.txt", metadata="sheet.csv")
    write("sheet.csv", "file,kind\n1930.txt,decree\n")
    ingest("1930.txt", metadata="sheet.csv")
    assert read_fields(db) == {"1930.txt": ("1955", None, {"kind": "decree", "author": "A"})}
    ingest("1930.txt", metadata="sheet.csv", replace=True)
    assert read_fields(db) == {"1930.txt": ("1930", None, {"kind": "decree"})}


def test_a_sheet_that_confirms_a_value_protects_it(db, ingest, write):
    write("t.csv", "id,date,text\na,1930,su\n")
    write("sheet.csv", "file,date\na,1930\n")
    ingest("t.csv")
    assert ingest("t.csv", metadata="sheet.csv").unchanged == 1
    write("t.csv", "id,date,text\na,1940,su\n")
    ingest("t.csv")
    assert read_fields(db)["a"][0] == "1930"


def test_an_absent_option_or_column_erases_nothing(db, ingest, write):
    write("1930.txt", "su")
    write("t.csv", "id,date,title,kind,text\na,1940,A,law,ev\n")
    ingest("1930.txt", "t.csv", date="1955")
    before = read_fields(db)
    write("t.csv", "id,date,text\na,1940,ev\n")
    assert ingest("1930.txt", "t.csv").retained == 2
    assert read_fields(db) == before
    ingest("t.csv", replace=True)
    assert read_fields(db)["a"] == ("1940", None, {})


def test_a_date_that_became_malformed_is_a_failure(ingest, write):
    write("t.csv", "id,date,text\na,1940,ev\n")
    ingest("t.csv")
    write("t.csv", "id,date,text\na,19400,ev\n")
    assert len(ingest("t.csv").failed) == 1


@pytest.mark.parametrize("change", [{"date": "1950"}, {"kind": "decree"}])
@pytest.mark.parametrize("is_file", [True, False])
def test_another_source_overrides_only_with_replace(db, ingest, write, change, is_file):
    write("a.csv", "id,date,text,kind\n1,1930,su,law\n")
    ingest("a.csv")
    before = read_fields(db)
    row = {"id": "1", "date": "1930", "text": "su", "kind": "law"} | change
    pd.DataFrame([row]).to_csv("b.csv", index=False)
    source = "b.csv" if is_file else pd.DataFrame([row])
    (failure,) = ingest(source).failed
    assert "a.csv" in failure.cause
    assert "`replace=True`" in failure.cause
    assert read_fields(db) == before
    ingest(source, replace=True)
    assert read_fields(db) == {"1": (row["date"], None, {"kind": row["kind"]})}


def test_a_date_given_for_new_files_redates_no_others(db, ingest, write):
    write("inbox/a.txt", "su")
    ingest("inbox", date="1931")
    assert len(ingest("inbox", date="1930").corrected) == 1
    write("inbox/b.txt", "ev")
    ingest("inbox", date="1950")
    assert [row[0] for _, row in sorted(read_fields(db).items())] == ["1930", "1950"]


def test_sheet_values_follow_renumbered_rows(db, ingest, write):
    write("t.csv", "id,date,text\n1,1930,a\n2,1930,b\n3,1930,c\n")
    write("sheet.csv", "file,author\n1,A\n2,B\n3,C\n")
    ingest("t.csv", metadata="sheet.csv")
    write("t.csv", "id,date,text\n1,1930,b\n2,1930,c\n")
    ingest("t.csv", replace=True)
    assert {name: row[2]["author"] for name, row in read_fields(db).items()} == {"1": "B", "2": "C"}
