import pytest

WORDS = "ışık dağ"
FILES = {
    "1950.txt": WORDS,
    "1950.csv": f"text\n{WORDS}\n",
    "1950.jsonl": f'{{"text": "{WORDS}"}}\n',
    "1950.json": f'[\n{{"text": "{WORDS}"}}\n]',
    "1950.html": f"<p>{WORDS}",
    "1950.vert": "ışık\ndağ\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1254"])
def test_usual_encodings_need_no_option(read, write, name, encoding):
    assert read(write(name, FILES[name].encode(encoding))).document.text == WORDS


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["cp857", "utf-16-be"])
def test_explicit_encoding(read, write, name, encoding):
    path = write(name, FILES[name].encode(encoding))
    assert read(path, encoding=encoding).document.text == WORDS


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32-be"])
def test_big_endian_bom_needs_no_option(read, write, encoding):
    assert read(write("1950.txt", f"\ufeff{WORDS}".encode(encoding))).document.text == WORDS


def test_explicit_encoding_does_not_apply_to_utf8_files(read, write, tmp_path):
    write("1950/a.txt", WORDS.encode("cp857"))
    write("1950/b.txt", WORDS)
    assert read(tmp_path / "1950", encoding="cp857").get_column("text") == [WORDS, WORDS]


def test_default_code_page_depends_on_the_language(read, write):
    assert read(write("1950.txt", "мир".encode("cp1251")), language="ru").document.text == "мир"
    assert read(write("1950.txt", "café".encode("cp1252")), language="en").document.text == "café"


def test_damaged_utf8_is_not_read_as_a_code_page(read, write):
    assert "byte 12 is not valid utf-8" in read(write("1950.txt", WORDS.encode() + b"\xfd.")).cause


@pytest.mark.parametrize("name", FILES)
def test_damage_in_the_first_non_ascii_line_fails_the_file(read, write, name):
    data = FILES[name].encode().replace(b"k", b"k\xfd")
    assert "is not valid utf-8" in read(write(name, data)).cause


@pytest.mark.parametrize(
    ("encoding", "option"), [("utf-8", None), ("utf-16", None), ("utf-16", "cp866")]
)
def test_truncated_unicode_is_rejected(read, write, encoding, option):
    path = write("1950.txt", "мир’".encode(encoding)[:-1])
    assert "repair the file" in read(path, language="ru", encoding=option).cause


def test_utf16_table_may_start_with_a_blank_line(read, write):
    assert read(write("1950.csv", f"\ntext\n{WORDS}".encode("utf-16"))).document.text == WORDS


def test_valid_utf8_may_quote_mojibake(read, write):
    text = WORDS.encode().decode("cp1254")
    assert read(write("1950.txt", text)).document.text == text


def test_explicit_encoding_applies_after_a_long_ascii_start(read, write):
    path = write("1950.csv", ("text\n" + f"{'a' * 99_999}\n" * 12 + WORDS).encode("cp857"))
    assert read(path, encoding="cp857").get_column("text")[-1] == WORDS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("offset", range(4))
def test_long_first_line(read, write, encoding, offset):
    text = "a" * offset + "ışık " * 200_000
    path = write("1950.jsonl", f'{{"text": "{text}"}}'.encode(encoding))
    assert read(path).document.text == text


def test_invalid_byte_fails_only_its_row(read, write):
    results = read(write("1950.csv", f"text\n{WORDS}\n".encode() + b"a\xfdb\nsu\n"))
    assert results.get_column("text") == [WORDS, "su"]
    assert (results.failures[0].line, "--encoding" in results.cause) == (3, True)


def test_utf16_without_bom_is_rejected(read, write):
    assert "utf-16-le" in read(write("1950.txt", "su ve ekmek".encode("utf-16-le"))).cause


def test_text_is_unchanged_except_for_nul(read, write):
    text = " mec\u00ad\r\nlis ﬁ\x0c\n"
    assert read(write("1950.txt", text + "a\0b")).document.text == text + "a b"
    assert read(write("1950.txt")).document.text == ""


def test_nul_and_lone_surrogates_are_replaced(read, write):
    row = r'{"id": "a\u0000b", "title": "\u0000t", "text": "a\u0000b%s", "k\u0000": ["a\u0000%s"]}'
    for surrogate, replacement in (("", ""), (r"\ud800", "\ufffd")):
        document = read(write("1950.jsonl", row % (surrogate, surrogate))).document
        assert (document.name, document.title, document.text) == ("a b", "t", "a b" + replacement)
        assert document.metadata == {"k": ["a " + replacement]}
    assert read(write("1950.csv", "text,k\na\0b,c\0d\n")).document.metadata == {"k": "c d"}
