"""`richness` and `lengths` from documents to tables."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from support.corpora import ingest_literals, make_corpus, query_rows

from corpusdb import CorpusError, analysis
from corpusdb.analysis.lexical import analyses

WORDS = ["".join(letters) for size in range(1, 8) for letters in product("abc", repeat=size)]


def generate_text(tokens, seed=0):
    return " ".join(np.take(WORDS, np.random.default_rng(seed).zipf(1.3, tokens) % len(WORDS)))


def test_a_decade_pools_its_documents(db):
    corpus = make_corpus(db, [("1931", "kitabı ev"), ("1935", "kitaplar ev"), ("1950", "su")])
    richness, lengths = analysis.richness(corpus), analysis.lengths(corpus)
    assert query_rows(db, "select period, tokens, word_ttr, stem_ttr from richness order by 1") == [
        (1930, 4, 75, 50),
        (1950, 1, 100, 100),
    ]
    assert richness["document_count"].tolist() == [2, 1]
    assert lengths.iloc[0, 3:9].tolist() == pytest.approx([4.5, 3.5, 1, 16 / 3, 3.5, 16 / 3 - 3.5])
    assert analysis.lengths(corpus, by="year")["period"].tolist() == [1931, 1935, 1950]
    assert analysis.lengths(corpus, by=100, period="1930s")["tokens"].tolist() == [4]


def test_measures_are_null_for_too_short_texts(db):
    corpus = make_corpus(db, [("empty", "1950", "..."), ("sixty", "1950", " ".join(WORDS[:60]))])
    analysis.richness(corpus, by="document")
    assert query_rows(
        db, "select document, tokens, word_ttr, mattr, mtld from richness order by 1"
    ) == [
        ("empty", 0, None, None, None),
        ("sixty", 60, 100, None, None),
    ]
    assert np.isnan(analysis.lengths(corpus, by="document")["token_length"][0])


@pytest.mark.parametrize("analyse", [analysis.richness, analysis.lengths])
class TestRichnessAndLengths:
    def test_a_corpus_without_words(self, sqlite_db, analyse):
        table = analyse(make_corpus(sqlite_db, [("1950", "...")]))
        assert table["tokens"].tolist() == [0]

    def test_small_and_empty_periods_do_not_affect_other_rows(self, sqlite_db, analyse):
        corpus = make_corpus(
            sqlite_db,
            [("1950", generate_text(3000)), ("1960", generate_text(5000))],
            stemmer="none",
        )
        before = analyse(corpus)
        ingest_literals(
            sqlite_db,
            [
                ("a", "1970", "..."),
                ("b", "1980", generate_text(3)),
                ("c", "1990", generate_text(150)),
            ],
        )
        after = analyse(corpus)
        pd.testing.assert_frame_equal(after[:2], before)
        assert after.filter(like="_equal_size")[2:].isna().all(axis=None)

    @pytest.mark.parametrize("by", ["decade", "document"])
    def test_batches_and_ingest_order_change_nothing(self, sqlite_db, analyse, by, monkeypatch):
        documents = [
            (f"d{n}", str(1950 + 3 * n), generate_text(n * 37 % 300, n)) for n in range(14)
        ]
        expected = analyse(make_corpus(sqlite_db, documents, stemmer="none"), by=by)
        monkeypatch.setattr(analyses, "BATCH_TOKENS", 200)
        monkeypatch.setattr(analyses, "_TEXTS_PER_BATCH", 3)
        other = make_corpus(sqlite_db, documents[::-1], corpus="other", stemmer="none")
        pd.testing.assert_frame_equal(analyse(other, by=by), expected)

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"by": "month"}, "decade, year, document"),
            ({"size": 0}, "at least 1"),
            ({"size": 10**30}, "at most"),
            ({"period": "1800s"}, "no words"),
        ],
    )
    def test_bad_arguments(self, sqlite_db, analyse, options, message):
        with pytest.raises(CorpusError, match=message):
            analyse(make_corpus(sqlite_db, [("1950", "su")], stemmer="none"), **options)


def test_text_size_affects_only_raw_measures(sqlite_db):
    documents = [("1950", generate_text(20_000, 1)), ("1960", generate_text(160_000, 2))]
    corpus = make_corpus(sqlite_db, documents, stemmer="none")
    small, large = analysis.richness(corpus).itertuples()
    assert large.word_ttr < small.word_ttr / 2
    assert large.word_ttr_equal_size == pytest.approx(small.word_ttr_equal_size, rel=0.03)
    small, large = analysis.lengths(corpus).itertuples()
    assert large.type_length > small.type_length + 0.1
    assert large.type_length_equal_size == pytest.approx(small.type_length_equal_size, abs=0.04)


@pytest.mark.parametrize("command", ["richness", "lengths"])
@pytest.mark.parametrize("by", ["decade", "document"])
def test_commands_filter_and_plot(sqlite_db, cli, tmp_path, command, by):
    laws = [
        {"date": str(year), "text": generate_text(year - 1800), "kind": "law"}
        for year in (1950, 1960)
    ]
    make_corpus(sqlite_db, [*laws, {"date": "1950", "text": "su", "kind": "poem"}], stemmer="none")
    arguments = "--db", tmp_path / "corpus.db", "--by", by, "--where", "kind=law"
    result = cli(command, *arguments, "--format", "json", "--plot", tmp_path / "plot.svg")
    assert [row["tokens"] for row in result.rows()] == [150, 160]
    assert (tmp_path / "plot.svg").stat().st_size
    assert "equal_size" in cli(command, *arguments).stdout


def test_unstemmed_corpus_has_zero_suffix_length_and_a_notice(sqlite_db, caplog):
    table = analysis.lengths(make_corpus(sqlite_db, [(1950, "evler")], stemmer="none"))
    assert table["token_suffix_length"].tolist() == [0]
    assert "not stemmed" in caplog.text
