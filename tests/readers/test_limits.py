import gzip
import random
import subprocess
import sys

import openpyxl
import pytest

from corpusdb.readers.errors import MAX_DOCUMENT_BYTES
from corpusdb.readers.formats import ARCHIVES, FORMATS


def build_tei(body, doctype=""):
    return f"{doctype}<TEI xmlns:xi='http://www.w3.org/2001/XInclude'><text>{body}</text></TEI>"


def test_oversized_file_is_rejected_before_reading(read, write):
    path = write("1950.txt")
    with path.open("wb") as sparse:
        sparse.truncate(MAX_DOCUMENT_BYTES + 1)
    assert "limit of 128 MB" in read(path).cause


@pytest.mark.parametrize("suffix", ["txt", "csv", "jsonl", "conllu"])
def test_oversized_line_is_rejected(read, write, suffix):
    path = write(f"1950.{suffix}.gz", gzip.compress(b"a" * (1 << 20)) * 130)
    assert "limit of 128 MB" in read(path).cause


@pytest.mark.parametrize("depth", [40, 100_000])
def test_deep_json_fails_its_row_only(read, write, depth):
    rows = f'{{"text": "su", "k": {"[" * depth}{"]" * depth}}}\n{{"text": "ev"}}'
    results = read(write("1950.jsonl", rows))
    assert (results.get_column("text"), "nested" in results.cause) == (["ev"], True)


@pytest.mark.parametrize("suffix", ["xml", "html"])
def test_deep_markup_is_read_whole_or_refused(read, write, suffix):
    def read_nested(depth):
        return read(write(f"1950.{suffix}", build_tei("<b>" * depth + "su" + "</b>" * depth)))

    assert read_nested(1000).document.text == "su"
    assert "depth" in read_nested(100_000).cause


def test_internal_entities_are_expanded_within_limits(read, write):
    def read_with_entities(levels):
        entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(levels))
        doctype = f'<!DOCTYPE TEI [<!ENTITY e0 "su ">{entities}]>'
        return read(write("1950.xml", build_tei(f"&e{levels};", doctype)))

    assert read_with_entities(1).document.text.split() == ["su"] * 10
    assert "amplification" in read_with_entities(10).cause


def test_other_files_are_never_fetched_for_xml(read, write):
    secret = write("secret.txt", "secret").as_uri()
    definitions = write("secret.dtd", '<!ENTITY x "secret">').as_uri()
    for content in (
        build_tei("&x;", f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{secret}">]>'),
        build_tei("&x;", f'<!DOCTYPE TEI SYSTEM "{definitions}">'),
        build_tei("&x;", f'<!DOCTYPE TEI [<!ENTITY % d SYSTEM "{definitions}">%d;]>'),
        build_tei(f'<xi:include href="{secret}" parse="text"/>'),
    ):
        results = read(write("1950.xml", content))
        assert (results.documents, "not read" in results.cause) == ([], True)


def test_yaml_aliases_are_refused(read, write):
    assert "aliases" in read(write("1950.md", "---\na: &a [x, x]\nb: [*a, *a]\n---\nsu")).cause


def test_deep_yaml_is_rejected_before_parsing_completes(read, write):
    assert "32 deep" in read(write("1950.md", f"---\na: {'[' * 10_000}\n---\nsu")).cause


def test_oversized_worksheet_dimension_is_rejected(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "x"
    book.save(tmp_path / "1950.xlsx")
    assert "XFD1048576" in read(tmp_path / "1950.xlsx").cause


@pytest.mark.parametrize("suffix", [*FORMATS, *ARCHIVES, ".txt.gz", ".csv.zst"])
def test_random_bytes_are_a_failure_in_every_format(read, write, suffix):
    results = read(write(f"1950{suffix}", random.Random(1).randbytes(5000)))
    assert (results.documents, len(results.failures)) == ([], 1)


def test_plain_formats_import_no_heavy_library(write, tmp_path):
    write("1950/a.txt", "su")
    write("1950/a.csv", "text\nsu")
    write("1950/a.jsonl.gz", gzip.compress(b'{"text": "su"}'))
    script = (
        "import sys; from corpusdb import languages, readers, workers\n"
        "options = languages.get_language('tr'), readers.ReadOptions(), workers.Workers()\n"
        "print([item.text for item in readers.read_documents(sys.argv[1:], *options)])\n"
        "print({'pandas', 'pyarrow', 'lxml', 'babel'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "1950"], text=True)
    assert output.splitlines() == ["['su', 'su', 'su']", "set()"]
