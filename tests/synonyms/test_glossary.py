import pytest
from support.corpora import make_corpus
from support.invented import generate_markov_documents

from corpusdb import analysis
from corpusdb.analysis.synonyms.annotation import render_html_page, render_text

FORWARD = {"base": "1930s", "target": "1990s"}


def test_glossary_lists_the_replaced_words(stored_corpus, renamed):
    table = analysis.glossary(stored_corpus, **FORWARD)
    assert dict(zip(table["old"], table["new"], strict=True)) == renamed
    assert table["score"].is_monotonic_decreasing
    assert set(table["overtaken"]) == {1970}
    assert table["old"][table["spelling"]].tolist() == ["sula"]
    assert analysis.glossary(stored_corpus, base="1990s", target="1930s").equals(table)


@pytest.mark.parametrize(("case", "demoted"), [(str, True), (str.upper, False), (str.lower, False)])
def test_names_are_demoted_only_in_mixed_case_text(sqlite_db, case, demoted):
    renamed = {"kala": "belge", "muzo": "Ahmet"}
    documents = [*generate_markov_documents(1930), *generate_markov_documents(1990, renamed)]
    corpus = make_corpus(
        sqlite_db, [(*head, case(text)) for *head, text in documents], stemmer="none"
    )
    scores = analysis.glossary(corpus, **FORWARD).set_index("new")["score"]
    assert (scores.get("ahmet", 0) < 0.6 * scores["belge"]) == demoted


def test_an_unchanged_language_has_no_glossary(corpus):
    assert analysis.glossary(corpus, base="1930s", target="1950s").empty
    assert analysis.gloss(corpus, text="kala", base="1930s", target="1950s").empty


@pytest.mark.parametrize(
    ("text", "periods", "expected"),
    [
        ("KALA, kano\n(mu\u00adzo).", FORWARD, "KALA [belge], kano\n(mu\u00adzo [tanık])."),
        ("Belge kano", {"base": "1990s", "target": "1930s"}, "Belge [kala] kano"),
        ("... 1923", FORWARD, "... 1923"),
        ("", FORWARD, ""),
    ],
)
def test_glosses_are_inserted_into_the_text(stored_corpus, text, periods, expected):
    assert render_text(text, analysis.gloss(stored_corpus, text=text, **periods)) == expected


def test_markup_in_the_text_is_escaped(corpus):
    text = "<script>kala</script> {body}"
    page = render_html_page(text, analysis.gloss(corpus, text=text, **FORWARD))
    assert "<script" not in page
    assert "&lt;script&gt;<ruby>kala<rp> [</rp><rt>belge</rt>" in page


def test_the_command_reads_a_file_and_never_overwrites_it(corpus, cli, tmp_path):
    old = tmp_path / "old.txt"
    old.write_text("ışık kala\n", encoding="cp1254")
    command = "gloss", old, "--base=1930s", "--target=1990s", "--db", tmp_path / "corpus.db"
    assert cli(*command).stdout == "ışık kala [belge]\n"
    assert cli(*command, "--output", old).exit_code == 2
    assert cli(*command, "--output", tmp_path / "old.html").exit_code == 0
    assert "<rt>belge</rt>" in (tmp_path / "old.html").read_text(encoding="utf-8")
