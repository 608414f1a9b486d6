import html
import random
from itertools import pairwise

import pytest

from corpusdb.readers.formats import annotations
from corpusdb.text.tags import NO_TAG, Tag

DECLARATION = "<!-- #vrt positional-attributes: {} -->\n"


@pytest.fixture
def read_tokens(read, write):
    """Return (form, lemma, tag, starts_sentence) for each annotation of a one-document file."""

    def read_tokens(suffix, content, language="en"):
        if suffix == "xml":
            content = f"<TEI><text><body><p>{content}</p></body></text></TEI>"
        path = write(f"1950.{suffix}", content)
        document = read(path, lemmas=True, language=language).document
        assert document.text == read(path, language=language).document.text
        return get_tokens(document)

    return read_tokens


def get_tokens(document):
    return [(document.text[start:end], *rest) for start, end, *rest in document.annotations]


def get_column(tokens, index):
    return [token[index] for token in tokens]


def format_conllu(*rows):
    """Each of `rows` is `id;form;lemma;upos;xpos;features;misc`, a comment, or blank."""
    return "".join(
        "\t".join([*cells[:6], "_", "_", "_", cells[6]] if cells[1:] else cells) + "\n"
        for cells in (row.split(";") for row in rows)
    )


def test_conllu_tokens(read_tokens):
    content = format_conllu(
        "1;New York;New York;PROPN;_;Number=Sing;_",
        "2-3;won't;_;_;_;_;SpaceAfter=No",
        "2;wo;will;AUX;_;VerbForm=Fin;_",
        "3;n't;not;PART;_;Polarity=Neg;_",
        "3.1;go;go;VERB;_;_;_",
        "4;!;!;PUNCT;_;_;_",
        "",
        "1;10 000;_;_;_;_;_",
    )
    assert read_tokens("conllu", content) == [
        ("New York", "New York", Tag("PROPN", None, "Number=Sing"), True),
        ("won't", "will", Tag("AUX", None, "VerbForm=Fin"), False),
        ("!", "!", Tag("PUNCT", None, ""), False),
        ("10 000", None, Tag("", None, ""), True),
    ]


@pytest.mark.parametrize(
    ("language", "parts", "expected"),
    [
        ("tr", ["Bakan", "lık"], ["Bakanlık"]),
        ("tr", ["İzmir'", "dir"], ["İzmir'dir"]),
        ("tr", ["1990", "’dır"], ["1990’dır"]),
        ("tr", ["(", "su"], ["(", "su"]),
        ("tr", ["su", "'"], ["su", "'"]),
        ("en", ["can", "not"], ["can", "not"]),
        ("fr", ["l'", "eau"], ["l'", "eau"]),
        ("zh", ["我", "喝"], ["我", "喝"]),
    ],
)
def test_only_turkish_suffixes_are_merged(read_tokens, language, parts, expected):
    content = format_conllu(f"1;{parts[0]};a;NOUN;_;_;SpaceAfter=No", f"2;{parts[1]};b;AUX;_;_;_")
    tokens = read_tokens("conllu", content, language)
    assert get_column(tokens, 0) == expected
    assert tokens[0][1:] == ("a", Tag("NOUN"), True)


def test_the_file_decides_which_attributes_a_document_has(read, write):
    content = format_conllu(
        "1;Oh;oh;INTJ;_;_;_", "", "# newdoc", "1;Go;go;VERB;_;Mood=Imp;_", "", "# newdoc"
    )
    documents = read(write("1950.conllu", content), lemmas=True).documents
    tags = [document.annotations[0].tag for document in documents]
    assert tags == [Tag("INTJ", None, ""), Tag("VERB", None, "Mood=Imp")]


@pytest.mark.parametrize("buffer_size", [1, 5, 1000])
def test_documents_before_an_invalid_line_are_read(read, write, monkeypatch, buffer_size):
    monkeypatch.setattr(annotations, "_BUFFERED_TOKEN_COUNT", buffer_size)
    content = "".join(format_conllu("# newdoc", f"1;{word};{word};X;_;_;_", "") for word in "abcde")
    results = read(write("1950.conllu", content + "invalid\n"), lemmas=True)
    assert list(map(get_tokens, results.documents)) == [
        [(word, word, Tag("X"), True)] for word in "abcd"
    ]
    assert "line 16" in results.cause


def test_pos_is_always_a_universal_tag(read_tokens):
    rows = ["1;a;a;NOUN;_;_;_", "2;b;b;CONJ;_;_;_", "3;c;c;FOREIGN;_;_;_"]
    tags = get_column(read_tokens("conllu", format_conllu(*rows)), 2)
    assert tags == [Tag("NOUN", "NOUN"), Tag("CCONJ", "CONJ"), Tag("", "FOREIGN")]


VERTICAL_COLUMNS = {
    "id": ["1", "2", "3"],
    "word": ["Dogs", "barked", "loudly"],
    "lc": ["dogs", "barked", "loudly"],
    "lemma": ["dog", "bark", "loudly"],
    "set": ["|dog|", "|bark|barked|", "|loudly|"],
    "lempos": ["dog-n", "bark-v", "loudly-a"],
    "ud": ["NOUN", "VERB", "ADV"],
    "penn": ["NNS", "VBD", "RB"],
    "bnc": ["SUBST", "VERB", "ADV"],
    "feats": ["Case=Nom|Number=Plur", "Tense=Past", "_"],
    "spaced": ["Case=Nom Number=Plur", "Tense=Past", ""],
    "msd": ["UPosTag=NOUN|Case=Nom|Number=Plur", "UPosTag=VERB|Tense=Past", "UPosTag=ADV"],
    "head": ["2", "0", "2"],
    "deprel": ["nsubj", "root", "advmod"],
    "ner": ["B-ORG", "O", "O"],
    "empty": ["_", "_", "_"],
}


@pytest.mark.parametrize(
    ("declaration", "columns", "expected"),
    [
        ("word lemma pos xpos features", "word lemma ud penn feats", "ud penn feats"),
        ("ref form base upos tag feats/", "id word lemma ud penn spaced", "ud penn feats"),
        ("lemma/ word pos", "set word penn", "- penn -"),
        ("word pos lempos", "word bnc lempos", "- bnc -"),
        ("word tag lemma xpos", "word ud lemma empty", "ud - -"),
        ("word msd lemma deprel", "word msd lemma deprel", "ud - feats"),
        ("word lemma semantic_class", "word lemma penn", "- - -"),
        ("word pos headword", "word penn lemma", "- penn -"),
        ("", "word penn ud feats lemma", "ud penn feats"),
        ("", "word lc penn lempos", "- penn -"),
        ("", "word set bnc", "- bnc -"),
        ("", "word lemma ner ud head deprel", "ud - -"),
        ("", "id word lemma ud empty feats head deprel", "ud - feats"),
    ],
)
def test_vertical_columns(read_tokens, declaration, columns, expected):
    rows = zip(*(VERTICAL_COLUMNS[name] for name in columns.split()), strict=True)
    content = DECLARATION.format(declaration) if declaration else ""
    tokens = read_tokens("vrt", content + "\n".join(map("\t".join, rows)))
    attributes = [
        [value and value.strip("_") for value in VERTICAL_COLUMNS.get(name, [None] * 3)]
        for name in expected.split()
    ]
    assert get_column(tokens, 0) == VERTICAL_COLUMNS["word"]
    assert get_column(tokens, 1) == VERTICAL_COLUMNS["lemma"]
    assert get_column(tokens, 2) == list(map(Tag, *attributes, strict=True))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("<s> w w </s> <s> w </s>", [True, False, True]),
        ("<sentence> w _ w </sentence> w w", [True, False, True, None]),
        ("<s/> w w <s/> w", [True, False, True]),
        ("w w _ w <p> w <name> w", [True, False, True, True, False]),
        ("<doc> _ <p> w w </p> _ <p> w </p> _ </doc>", [None] * 3),
        ("w w _", [None] * 2),
    ],
)
def test_vertical_sentences(read_tokens, lines, expected):
    content = "\n".join({"w": "cats\tcat", "_": ""}.get(line, line) for line in lines.split())
    assert get_column(read_tokens("vrt", content + "\n"), 3) == expected


@pytest.mark.parametrize("seed", range(5))
def test_vertical_tokens_that_resemble_markup(read_tokens, seed):
    generator = random.Random(seed)
    forms = ["<", "#", "&lt;", "<3", "<b>", "<!--", "&", "&amp;", "New York", "_", "ü"] * 3
    generator.shuffle(forms)
    content, expected = DECLARATION.format("word lemma xpos"), []
    for index, form in enumerate(forms):
        starts_sentence = index == 0 or generator.random() < 0.3
        content += "<s>\n" * starts_sentence + f"{form}\tx{index}\tT{form}\n"
        content += generator.choice(["", "<g/>\n", "<!-- comment -->\n"])
        tag = Tag(xpos=f"T{html.unescape(form)}")
        expected.append((html.unescape(form), f"x{index}", tag, starts_sentence))
    assert read_tokens("vrt", content) == expected


def test_vertical_columns_cannot_change(read, write):
    first = DECLARATION.format("word lemma") + "cats\tcat\n"
    assert read(write("1950.vrt", first * 2), lemmas=True).document.text == "cats cats"
    second = DECLARATION.format("word pos lemma") + "cats\tNNS\tcat\n"
    assert "line 3 declares" in read(write("1950.vrt", first + second), lemmas=True).cause


@pytest.mark.parametrize(
    ("attributes", "tag"),
    [
        ("", NO_TAG),
        ('pos="NOUN" msd="Number=Plur"', Tag("NOUN", None, "Number=Plur")),
        ('pos="NN2"', Tag(None, "NN2")),
        ('msd="UPosTag=NOUN|Number=Plur" ana="mte:Ncnp"', Tag("NOUN", "Ncnp", "Number=Plur")),
        ('msd="UPosTag=NOUN" pos="NNS"', Tag("NOUN", "NNS")),
        ('msd="Ncnp"', Tag(None, "Ncnp")),
        ('pos="NN" msd="UTR.PLU"', Tag(None, "NN", "UTR.PLU")),
        ('type="NNS"', Tag(None, "NNS")),
        ('ana="#NNS"', Tag(None, "NNS")),
    ],
)
def test_tei_tags(read_tokens, attributes, tag):
    tokens = read_tokens("xml", f'<w lemma="cat|cats" {attributes}>cats</w>')
    assert tokens == [("cats", "cat", tag, None)]


def test_tei_tokens(read_tokens):
    content = """<s><w type="contraction">won't<w lemma="will" pos="AUX"/><w pos="PART"/></w>
        <w lemma="begin" pos="VERB">be-</w><lb break="no"/><w>gin</w><pc type="end">.</pc></s>
        <s>Not <w lemma="so">so</w> <w pos="ADV">soon</w></s> <w>Fin</w> <w>is</w>"""
    assert read_tokens("xml", content) == [
        ("won't", "will", Tag("AUX"), True),
        ("begin", "begin", Tag("VERB"), False),
        (".", None, Tag(""), False),
        ("", None, NO_TAG, True),
        ("so", "so", Tag(""), False),
        ("soon", None, Tag("ADV"), False),
        ("Fin", None, Tag(""), True),
        ("is", None, Tag(""), None),
    ]


def test_real_vertical_file_equals_its_lines(read, data_directory):
    path = data_directory / "cql/ewt-dev.vrt"
    expected, lines = [], path.read_text(encoding="utf-8").splitlines()
    for previous, line in pairwise(lines):
        if "\t" in line:
            form, *cells = html.unescape(line).split("\t")
            lemma, *tag = ("" if cell == "_" else cell for cell in cells)
            expected.append((form, lemma or None, Tag(*tag), previous == "<s>"))
    documents = read(path, lemmas=True, language="en").documents
    assert [token for document in documents for token in get_tokens(document)] == expected
