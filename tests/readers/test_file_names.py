import os

import pytest

from corpusdb.errors import CorpusError, UsageError
from corpusdb.languages import get_language
from corpusdb.readers import ReadOptions, read_documents
from corpusdb.workers import Workers


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("law-5237-2004.txt", "2004"),
        ("law-1086-1927.txt", "1927"),
        ("law-1927-windows-1254.txt", "1927"),
        ("24-12-2006.txt", "2006-12-24"),
        ("17.02.1926.TXT", "1926-02-17"),
        ("zabıt 17 Şubat 1926.txt", "1926-02-17"),
        ("scan_19260217.txt", "1926-02-17"),
        ("ARG_01_1946.txt", "1946"),
        ("1926-02.txt", "1926-02"),
        ("1930s/a/01.txt", "1930"),
        ("1920-1959/1934.txt", "1934"),
        ("1930/speech-1931.txt", "1931"),
        ("1928/law-1250.txt", "1928"),
    ],
)
def test_dates_in_names(read, write, tmp_path, name, date):
    write(f"texts/{name}")
    document = read(tmp_path / "texts").document
    assert (document.name, document.date, document.date_origin) == (f"texts/{name}", date, "name")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("1914-1918.txt", "1914 and 1918: give one with --date"),
        ("1914-18.txt", "1914 and 1918"),
        ("1930/1580.txt", "says 1580 and its directory 1930"),
        ("scans2024/1336.txt", "--calendar rumi"),
        ("law-5237.txt", "no date"),
    ],
)
def test_ambiguous_or_undated_names_fail(read, write, tmp_path, name, cause):
    write(f"texts/{name}")
    assert cause in read(tmp_path / "texts").cause


def test_serial_numbers_are_not_years(read, write, tmp_path):
    for number in [*range(1, 12), 1935]:
        write(f"1930/scan-{number:04}.txt")
    assert read(tmp_path / "1930").get_column("date") == ["1930"] * 12


def test_directories_above_the_input_path_are_ignored(read, write):
    path = write("1930/texts/a.txt")
    assert "no date" in read(path).cause
    assert "no date" in read(path.parent).cause


def test_date_precedence_is_field_then_option_then_name(read, write):
    document = read(write("kanun-2004.txt"), date=1932).document
    assert (document.date, document.date_origin) == ("1932", "option")
    table = write("2004.csv", "date,text\n1950,su\n,ev\n")
    assert read(table, date=1932).get_column("date") == ["1950", "1932"]


def test_names_start_at_the_input_directory(read, write, tmp_path, monkeypatch):
    write("1930/01.txt")
    write("1940/01.txt")
    monkeypatch.chdir(tmp_path / "1930")
    assert read(".", "../1940/").get_column("name") == ["1930/01.txt", "1940/01.txt"]
    assert read("01.txt", date=1930, prefix="old/").document.name == "old/01.txt"


def test_names_are_normalized_and_sanitized(read, write, tmp_path):
    write("1930/go\u0308c\u0327.txt")
    write(os.fsdecode(b"1930/\xfd.txt"))
    assert read(tmp_path / "1930").get_column("name") == ["1930/göç.txt", "1930/\ufffd.txt"]


def test_file_reached_twice_is_read_once(read, write, tmp_path):
    path = write("1930/a.txt")
    (path.parent / "b.txt").symlink_to(path)
    (path.parent / "loop").symlink_to(path.parent)
    results = read(path.parent, path)
    assert (results.document.source, len(results.skipped)) == (str(path), 3)


def test_every_skipped_file_is_listed(read, write, tmp_path):
    skipped_names = [
        ".DS_Store",
        "._a.txt",
        "~$a.docx",
        "a.jpg",
        "Makefile",
        "README.md",
        ".git/a.txt",
    ]
    for name in [*skipped_names, "a.txt"]:
        write(f"1930/{name}")
    os.mkfifo(tmp_path / "1930/pipe.txt")
    (tmp_path / "1930/gone.txt").symlink_to("nowhere")
    results = read(tmp_path / "1930")
    assert results.get_column("name") == ["1930/a.txt"]
    assert len(results.skipped) == len(skipped_names) + 1
    assert "No such file" in results.cause


def test_explicit_path_with_unknown_format_fails(read, write):
    assert ".doc files are not read" in read(write("1930.doc")).cause


def test_invalid_arguments_raise_before_reading(write, tmp_path):
    def create_stream(source, **options):
        return read_documents([source], get_language("tr"), ReadOptions(**options), Workers())

    path = write("laws.txt")
    with pytest.raises(CorpusError, match=r"does not exist.*laws\.txt"):
        create_stream(tmp_path / "law.txt")
    for options in ({"date": "17.02.26"}, {"date": ""}, {"encoding": "hex"}, {"calendar": "x"}):
        with pytest.raises(UsageError):
            create_stream(path, **options)
    for source in ("", 7):
        with pytest.raises(UsageError):
            create_stream(source)


def test_progress_grows_to_the_total(write):
    path = write("a.csv", "date,text\n" + f"1950,{'su ' * 1000}\n" * 1000)
    stream = read_documents([path], get_language("tr"), ReadOptions(), Workers())
    byte_counts = [stream.bytes_read for _ in stream]
    assert byte_counts == sorted(byte_counts)
    assert 0 < byte_counts[0] < stream.bytes_read == stream.total_bytes == path.stat().st_size
