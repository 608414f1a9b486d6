import os
import subprocess
import sys
import zipfile

import pytest
from support.commands import CORPUSDB

from corpusdb.errors import CorpusError


@pytest.mark.parametrize(
    "name",
    [
        "laws/old/göç-2004.txt",
        "old/göç-2004.txt",
        ".\\old\\Göç-2004.TXT",
        "old/go\u0308c\u0327-2004",
        "göç-2004.txt",
        "../laws/old/göç-2004.txt",
    ],
)
def test_paths_relative_to_the_sheet_or_the_input_directory(read, write, tmp_path, name):
    write("laws/old/göç-2004.txt")
    sheet = write("notes/s.csv", f"Laws\nDosya;Tarih;Title;Work\n{name};17.02.1926;Göç;Code\n")
    document = read(tmp_path / "laws", metadata=sheet, date=1950).document
    assert (document.date, document.date_origin) == ("1926-02-17", "sheet")
    assert (document.title, document.metadata) == ("Göç", {"work": "Code"})


def test_the_sheet_is_never_a_document(read, write, tmp_path):
    write("laws/1950.txt")
    sheet = write("laws/metadata.csv", "file,date,genre\n1950.txt,1926,speech\n")
    with_sheet, without_sheet = read(tmp_path / "laws", metadata=sheet), read(tmp_path / "laws")
    assert (with_sheet.document.date, with_sheet.skipped[0].reason) == (
        "1926",
        "the metadata sheet",
    )
    assert (without_sheet.document.date, "--metadata" in without_sheet.skipped[0].reason) == (
        "1950",
        True,
    )


def test_ambiguous_base_name_matches_no_file(read, write, tmp_path):
    write("laws/1930/01.txt")
    write("laws/1940/01.txt")
    results = read(tmp_path / "laws", metadata=write("s.csv", "file,date\n01.txt,1926\n"))
    assert (results.get_column("date"), "'01.txt'" in results.cause) == (["1930", "1940"], True)


def test_misspelt_row_is_reported(read, write):
    sheet = write("s.csv", "file,date\nlwa.txt,1926\n")
    causes = [failure.cause for failure in read(write("law.txt"), metadata=sheet).failures]
    assert causes == [
        "no date, and s.csv has no row for 'law.txt'",
        "no file or document is named 'lwa.txt'",
    ]


def test_rows_for_other_files_are_not_failures(read, write):
    write("b.txt")
    sheet = write("s.csv", "file,date\na.txt,1926\nb.txt,bad\nc.txt,1950\n")
    results = read(write("a.txt"), metadata=sheet)
    assert (results.document.date, len(results.skipped)) == ("1926", 1)


def test_invalid_date_reports_its_sheet_line(read, write):
    sheet = write("s.csv", "file,date\n1950.txt,17.02.26\n")
    assert "sheet, line 2: '17.02.26' is ambiguous" in read(write("1950.txt"), metadata=sheet).cause


def test_rows_of_a_table_are_matched_by_id(read, write):
    table = write("a.csv", "id,date,kind,text\nx,1950,law,su\ny,1960,law,ev\n")
    results = read(table, metadata=write("s.csv", "id,date,kind\nx,1926,code\ny,,\n"))
    assert results.get_column("date") == ["1926", "1960"]
    assert results.get_column("metadata") == [{"kind": "code"}, {"kind": "law"}]


def test_members_of_an_archive(read, write, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("laws/a.txt", "su")
    sheet = write("s.csv", "file,date\na.txt,1926\n")
    assert read(tmp_path / "a.zip", metadata=sheet).document.date == "1926"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("file,date\na.txt,1926\na.txt,1950\n", "lines 2 and 3"), ("a,date\n", "no 'file' column")],
)
def test_invalid_sheet_aborts_reading(read, write, content, cause):
    with pytest.raises(CorpusError, match=cause):
        read(write("a.txt"), metadata=write("s.csv", content))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are always Unicode")
def test_name_that_the_locale_cannot_encode(tmp_path):
    (tmp_path / "sheet.csv").write_text("file,date\ngöç.txt,1950\n", "utf-8")
    (tmp_path / "a.txt").write_text("su")
    result = subprocess.run(
        [*CORPUSDB, "ingest", "a.txt", "--metadata=sheet.csv", "--corpus=c", "--language=tr"],
        cwd=tmp_path,
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "PYTHONUTF8=1" in result.stderr
