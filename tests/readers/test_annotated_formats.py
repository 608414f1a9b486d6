import pytest


def build_tei(body, header="", attributes=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0" {attributes}><teiHeader><fileDesc>'
        '<titleStmt><title>Zabıt</title></titleStmt><publicationStmt><date when="2021"/>'
        f"</publicationStmt><sourceDesc>{header}</sourceDesc></fileDesc></teiHeader>"
        f"<text><body>{body}</body></text></TEI>"
    )


def get_lemmas(document):
    return [
        (document.text[start:end], lemma) for start, end, lemma, *_ in document.annotations if lemma
    ]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>su<note>not</note>\n  ve</p><p>e<hi>k</hi><!-- x -->mek</p>", "su ve\n\nekmek"),
        ("<u><seg>su</seg><seg>ev</seg><vocal><desc>gülüşme</desc></vocal></u>", "su ev"),
        ("<lg><l>su</l><l>ev</l></lg><p><s>bir</s><s>iki</s></p>", "su\nev\n\nbir iki"),
        ('<p>mec-\n <lb break="no"/>\n lis mec-<lb/>lis</p>', "meclis mec-\nlis"),
        ("<p><choice> <reg>kitap</reg> <orig>kitab</orig> </choice>ı</p>", "kitabı"),
        ("<p><choice><sic>sj</sic><corr>su</corr></choice> <del>a</del><add>ev</add></p>", "su ev"),
        ("<s><w>su</w><w>ev</w></s>", "su ev"),
    ],
)
def test_tei_text(read, write, body, text):
    assert read(write("1950.xml", build_tei(body))).document.text == text


@pytest.mark.parametrize(
    ("source", "date"),
    [
        ('<bibl><date when="1926-02-17">x</date></bibl>', "1926-02-17"),
        ("<bibl><date>1990</date></bibl><bibl><date>Şubat 1926</date></bibl>", "1926-02"),
        ('<bibl><author><date when="1881"/></author><date when="1927"/></bibl>', "1927"),
        ('<bibl><date from="1926-01-02" to="1926-03-04"/></bibl>', "1926"),
        ("<p>Born digital</p>", "1950"),
    ],
)
def test_tei_is_dated_by_its_source(read, write, source, date):
    document = read(write("1950.xml", build_tei("<p>su</p>", source))).document
    assert (document.date, document.title, document.text) == (date, "Zabıt", "su")


def test_tei_lemmas(read, write):
    body = """<s>
        <w lemma="başkan" join="right">Başkan</w>
        <w lemma="lik">lık</w>
        <w join="right">vardır<w norm="var" lemma="var"/><w norm="dır" lemma="i"/></w>
        <pc>.</pc></s>"""
    document = read(write("1950.xml", build_tei(body)), lemmas=True).document
    assert document.text == "Başkanlık vardır."
    assert get_lemmas(document) == [("Başkanlık", "başkan"), ("vardır", "var")]


def test_tei_corpus_is_split_and_other_xml_is_skipped(read, write, tmp_path):
    texts = [build_tei("su", f"<date>{year}</date>", f'xml:id="t{year}"') for year in (1930, 1940)]
    write("a/all.xml", f"<teiCorpus>{''.join(texts)}</teiCorpus>")
    write("a/root.xml", "<teiCorpus><teiHeader/></teiCorpus>")
    write("a/people.xml", "<listPerson/>")
    results = read(tmp_path / "a")
    assert (results.get_column("name"), results.get_column("year")) == (
        ["t1930", "t1940"],
        [1930, 1940],
    )
    assert (len(results.skipped), results.failures) == (2, [])


def format_token(number, form, lemma="_", misc="_"):
    return "\t".join([str(number), form, lemma, *"______", misc]) + "\n"


def test_conllu(read, write):
    content = (
        "# newdoc id = a\n# meta::date = 1930\n# meta::genre = law\n# speaker = x\n"
        + format_token(1, "Su", "su")
        + format_token("2-3", "vardır", misc="SpaceAfter=No")
        + format_token(2, "var", "var")
        + format_token(3, "dır", "i")
        + format_token("3.1", "gizli", "gizli")
        + format_token(4, ".")
        + "\n"
        + format_token(1, "Evler", "ev")
        + "\n# newdoc\n# date = 1940\n"
        + format_token(1, "Son", "son")
    )
    first, second = read(write("a.conllu", content), lemmas=True).documents
    assert (first.name, first.date, first.metadata) == ("a", "1930", {"genre": "law"})
    assert first.text == "Su vardır.\nEvler"
    assert get_lemmas(first) == [("Su", "su"), ("vardır", "var"), ("Evler", "ev")]
    assert (second.name, second.date, second.text) == ("a.conllu#2", "1940", "Son")


def test_conllu_date_change_starts_a_document(read, write):
    content = "".join(f"# year = {year}\n{format_token(1, 'su')}\n" for year in (1930, 1930, 1940))
    results = read(write("a.conllu", content))
    assert (results.get_column("text"), results.get_column("year")) == (
        ["su\nsu", "su"],
        [1930, 1940],
    )


def test_invalid_conllu_line_reports_its_number(read, write):
    assert "line 2" in read(write("1950.conllu", format_token(1, "su") + "ev\n")).cause


@pytest.mark.parametrize(
    "columns", ["{0}\tNOUN\t{1}", "{0}\t{1}\tNOUN", "{0}\t{0}\t{1}\tNOUN", "{0}\tNOUN\t{1}-n"]
)
def test_vertical_files_in_their_usual_column_orders(read, write, columns):
    pairs = [("Kitabı", "kitap"), ("evde", "ev")]
    row1, row2 = (columns.format(*pair) for pair in pairs)
    content = (
        f'<corpus>\n<doc id="a" year="1930" genre="A &amp; B">\n<text>\n<s>\n{row1}\n{row2}\n'
        "<g/>\n.\n</s>\n<s>\n<\n</s>\n</text>\n</doc>\n"
        f'<doc id="b" datefrom="19400217">\n{row2}\n</doc>\n'
    )
    first, second = read(write("a.vert", content), lemmas=True).documents
    assert (first.name, first.date, first.metadata) == ("a", "1930", {"genre": "A & B"})
    assert (first.text, get_lemmas(first)) == ("Kitabı evde.\n<", pairs)
    assert (second.name, second.date) == ("b", "1940-02-17")


def test_lemmas_are_read_only_on_request_and_must_be_present(read, write):
    assert read(write("1950.conllu", format_token(1, "Su", "su"))).document.annotations is None
    for name, content in {"a.txt": "su", "a.vert": "su\tNOUN", "a.csv": "text\nsu"}.items():
        assert "no lemmas" in read(write(name, content), date=1950, lemmas=True).cause
