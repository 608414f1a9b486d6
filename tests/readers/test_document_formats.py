import zipfile

import pypdfium2
import pytest

from corpusdb.errors import CorpusError
from corpusdb.languages import get_language
from corpusdb.readers import read_text


def test_html(read, write):
    page = """<html><head><title>Göç</title><meta name="DC.date" content="1926-02-17">
        <style>p {}</style></head><body><nav>menu</nav><h1>Baş</h1><p>e<b>k</b>mek<!-- x -->
        &amp; su<br>mec&shy;lis<script>x()</script><table><tr><td>bir<td>iki</table>
        </body></html>son"""
    document = read(write("a.html", page)).document
    assert document.text == "Baş\n\nekmek & su\nmec\u00adlis\n\nbir\niki\n\nson"
    assert (document.title, document.date) == ("Göç", "1926-02-17")


def test_html_declares_its_encoding(read, write):
    page = '<meta charset="koi8-r"><p>мир'
    for encoding in ("koi8-r", "utf-8"):
        assert read(write("1950.html", page.encode(encoding))).document.text == "мир"


def test_markdown_front_matter(read, write):
    content = "---\ntitle: 'Göç: 1'\ndate: 1926-02-17\nno: 007\ntags: [a, b]\n---\nsu\n"
    document = read(write("a.md", content)).document
    assert (document.text, document.title, document.date) == ("su\n", "Göç: 1", "1926-02-17")
    assert document.metadata == {"no": "007", "tags": ["a", "b"]}


@pytest.mark.parametrize("content", ["---\nsu\n---\nev", "---\n# Baş\nsu\n---\nev"])
def test_markdown_rules_are_not_front_matter(read, write, content):
    assert read(write("1950.md", content)).document.text == content


def test_docx(read, tmp_path):
    body = (
        "<p><pPr><tabs><tab/></tabs></pPr><r><t>ek</t></r><r><t>mek</t><tab/><t>su</t></r>"
        "<del><r><delText>eski</delText></r></del><r><instrText>PAGE</instrText></r></p>"
        "<tbl><tr><tc><p><ins><r><t>mec</t><softHyphen/><t>lis</t></r></ins></p></tc></tr></tbl>"
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(tmp_path / "1950.docx", "w") as package:
        relation = '<Relationship Type="relationships/officeDocument" Target="word/document.xml"/>'
        package.writestr("_rels/.rels", f"<Relationships>{relation}</Relationships>")
        package.writestr("word/document.xml", f'<document xmlns="{namespace}">{body}</document>')
    assert read(tmp_path / "1950.docx").document.text == "ekmek\tsu\nmec\u00adlis"


def test_pdf_without_text_layer_is_reported(read, tmp_path):
    blank = pypdfium2.PdfDocument.new()
    blank.new_page(100, 100)
    blank.save(tmp_path / "1950.pdf")
    assert "no text layer" in read(tmp_path / "1950.pdf").cause


def test_worker_processes_give_the_same_results(read, write, tmp_path, monkeypatch):
    for number in range(6):
        write(f"1950/{number}.html", f"<p>su {number}")
    write("1950/3.xml", "<broken")
    write("1950/4.txt", "ev")
    sequential = read(tmp_path / "1950")
    monkeypatch.setattr("corpusdb.readers.reading._WORKER_STARTUP_SECONDS", -1)
    assert read(tmp_path / "1950").items == sequential.items
    assert (len(sequential.documents), len(sequential.failures)) == (7, 1)


def test_read_text(write):
    turkish = get_language("tr")
    assert read_text(write("a.html", "<p>su"), turkish) == "su"
    assert read_text(write("notes", "ışık".encode("cp1254")), turkish) == "ışık"
    with pytest.raises(CorpusError, match=r"a\.csv: a table"):
        read_text(write("a.csv"), turkish)
