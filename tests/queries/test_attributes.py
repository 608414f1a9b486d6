"""Queries on attributes: the counted units, letter case, missing attributes and given tokens."""

from collections import Counter

import pytest
from support.annotated_corpus import SELECTIONS, generate_annotated_documents, ingest_annotated
from support.corpora import make_corpus, query_rows

from corpusdb import CorpusError

TURKISH_TEXTS = [
    (1931, "Karar 3 gün içinde bildirilir. Bildirilmektedir, yazdırttılar ve 1923'te yaptırttı."),
    (1938, "Evdekilerde kitaplar okunmaktadır; iki kitabı bildi."),
    (1955, ""),
    (1957, "Kanun bildirildi. Kanunlar, www.example.org adresinde yazılmaktadır."),
]


def count_hits(corpus, queries, **options):
    return corpus.freq(*queries, **options).groupby("term")["count"].sum().to_dict()


def check_unit(corpus, unit, value_lists, **options):
    """`value_lists` has the values of `unit` in each selected document, by date and name."""
    expected = Counter(value for values in value_lists for value in values)
    document_counts = Counter(value for values in value_lists for value in set(values))
    top = corpus.top(unit=unit, limit=0, **options).set_index("term")
    assert top["count"].to_dict() == expected
    assert top["document_count"].to_dict() == document_counts
    assert count_hits(corpus, expected, unit=unit, **options) == expected
    assert count_hits(corpus, expected, unit=unit, regex=True, **options) == expected
    matrix, _, terms = corpus.document_term_matrix(unit=unit, **options)
    assert terms.tolist() == sorted(expected)
    rows = [[values.count(term) for term in terms] for values in value_lists]
    assert matrix.toarray().tolist() == rows


def test_units_of_an_annotated_corpus_count_only_words(db, tmp_path, monkeypatch, caplog):
    corpus = ingest_annotated(db, tmp_path, monkeypatch)
    for unit, (options, is_selected) in zip(
        ["pos", "root", "stem", "pos"], SELECTIONS, strict=True
    ):
        documents = filter(is_selected, generate_annotated_documents())
        check_unit(corpus, unit, [[word[unit] for word in d.words] for d in documents], **options)
    bigrams = corpus.top(unit="pos", ngram=2, limit=0).set_index("term")["count"].to_dict()
    assert count_hits(corpus, bigrams, unit="pos") == bigrams
    assert count_hits(corpus, ["PUNCT"], unit="pos") == {"PUNCT": 0}
    assert "Only words are counted" in caplog.messages[-1]
    corpus.freq("NOUNS", unit="pos")
    assert "Did you mean 'NOUN'" in caplog.messages[-1]


def test_turkish_units_agree_with_the_views(db):
    corpus = make_corpus(db, TURKISH_TEXTS)
    rows = query_rows(
        db, "SELECT name, root, pos, suffixes FROM tokens JOIN documents ON id = document_id"
    )
    values = {unit: [[] for _ in TURKISH_TEXTS] for unit in ("root", "pos", "suffix")}
    has_repeated_suffix = False
    for document, root, pos, suffixes in rows:
        names = suffixes.split("+") if suffixes else []
        has_repeated_suffix |= len(set(names)) < len(names)
        for unit, added in ("root", [root]), ("pos", [pos]), ("suffix", set(names)):
            values[unit][int(document[1:])] += added
    assert has_repeated_suffix
    for unit, value_lists in values.items():
        check_unit(corpus, unit, value_lists)

    positions = query_rows(db, "SELECT position, form FROM tokens ORDER BY document_id, position")
    assert list(corpus.kwic("*", limit=0)[["position", "match"]].itertuples(False)) == positions

    view = "SELECT suffix, decade, count, per_million FROM suffix_frequencies"
    expected = {(suffix, decade): numbers for suffix, decade, *numbers in query_rows(db, view)}
    frequencies = corpus.freq(*{suffix for suffix, _ in expected}, unit="suffix")
    by_decade = corpus.breakdown("*", attribute="suffix", by="decade", limit=0)
    for table in frequencies, by_decade.rename(columns={"value": "term"}):
        table = table[table["count"] > 0].set_index(["term", "period"])
        assert set(table.index) == set(expected)
        for key, numbers in expected.items():
            assert table.loc[key, ["count", "per_million"]].tolist() == pytest.approx(numbers)

    query = '[suffix="Pass" & suffix="Prog2" & root!="oku"]'
    assert corpus.breakdown(query, cql=True, attribute="root")["value"].tolist() == ["bil", "yaz"]
    chains = corpus.breakdown("*", attribute="suffixes", limit=0).set_index("value")["count"]
    assert chains.to_dict() == Counter(row[3] for row in rows)
    with pytest.raises(CorpusError, match="hits of one token"):
        corpus.breakdown("kanun *", attribute="suffix")


@pytest.mark.parametrize("attribute", ["pos", "xpos", "features", "suffix", "suffixes"])
def test_a_missing_attribute_is_an_error_with_a_remedy(db, attribute):
    corpus = make_corpus(db, [(1950, "su ev")], stemmer="none")
    make_corpus(db, TURKISH_TEXTS, corpus="analysed")
    calls = [
        lambda: corpus.freq(f'"yok" [{attribute}!="X"]', cql=True),
        lambda: corpus.kwic(f'a:"su" :: a.{attribute}="X"', cql=True),
        lambda: corpus.collocates(f'[{attribute}="X"]', cql=True),
        lambda: corpus.breakdown("yok", attribute=attribute),
    ]
    if attribute in ("pos", "suffix"):
        calls += [lambda: corpus.freq("X", unit=attribute), lambda: corpus.top(unit=attribute)]
    for call in calls:
        with pytest.raises(CorpusError, match=f"no attribute {attribute}.*(corpusdb stem|given)"):
            call()


def test_only_form_and_tags_are_case_sensitive(db):
    text = "US us Us 1990'LI 1990'lı WWW.Example.org/A www.example.org/a Ali@Example.org İLK ilk"
    corpus = make_corpus(db, [(1950, text)], stemmer="none")
    expected = {'[form="US"]': 1, '[form="us"]': 1, '[form="US"%c]': 3, '[word="US"]': 3}
    expected |= {
        '[form="U.*"]': 2,
        '[form="1990\'LI"]': 1,
        '[form="ilk"%c]': 2,
        '[form="ILK"%c]': 0,
    }
    for attribute in "word", "stem", "root":
        values = {"1990'lı": 2, "19.*LI": 2, "1990'l.": 2, "ww.*": 2, "ali.*": 1, "a.*example.*": 1}
        values |= {r"www\.example\.org/a": 2, "www.*/A": 2, r"ali@example\.org": 1}
        expected |= {f'[{attribute}="{value}"]': count for value, count in values.items()}
    assert count_hits(corpus, expected, cql=True) == expected
    expected = {"1990'LI": 2, "1990'lı": 2, "19*lı": 2, "www.example.org/A": 2, "www.ex*": 2}
    expected |= {"ali@example.org": 1, "ali*": 0, "US": 3}
    assert count_hits(corpus, expected) == count_hits(corpus, expected, unit="stem") == expected
    pairs = corpus.kwic("a:[] b:[] :: a.word = b.word & a.form != b.form", cql=True)
    assert pairs["position"].tolist() == [0, 1, 3, 5, 8]


def test_a_simple_query_finds_the_tokens_of_annotated_files(db, tmp_path):
    sentences = [
        "The|U.S.|troops|do|n't|send|e|-|mail|to|New York|...",
        "It|'s|an|e-mail|from|new|york|,|in|to|10 000|or|3|,|5|or|10|mg|COVID-19",
    ]
    lines = ["<!-- #vrt positional-attributes: word lemma -->", '<text id="a" date="2000">']
    for sentence in sentences:
        lines += ["<s>", *(f"{form}\t{form}" for form in sentence.split("|")), "</s>"]
    (tmp_path / "a.vrt").write_text("\n".join([*lines, "</text>"]))
    corpus = db.ingest(tmp_path / "a.vrt", corpus="c", language="en", stemmer="given").corpus
    expected = {"U.S.": 1, "the u.s. troops": 1, "n't": 1, "do n't": 1, "DON'T send": 1, "'s": 1}
    expected |= {"it's an": 1, "e-mail": 2, "e - mail": 1, "new york": 2, "to New York...": 1}
    expected |= {"10 000": 1, "10mg": 1, "covid-19": 1, "(u.s.|un) tr*": 1, "* e-mail|mail": 2}
    expected |= {"into": 0, "3,5": 0, "york": 1}
    assert count_hits(corpus, expected) == count_hits(corpus, expected, unit="stem") == expected
    assert corpus.kwic("don't", unit="stem")["length"].tolist() == [2]
    assert corpus.kwic("u.s." * 20).empty
