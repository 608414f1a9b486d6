import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from support.corpora import make_corpus
from support.known_tokens import (
    SLICES,
    TERMS,
    WORDS,
    count_known_tokens,
    count_known_words,
    filter_documents,
    generate_known_documents,
    ingest_shuffled,
)

from corpusdb import CorpusError
from corpusdb.query.intervals import compute_korn_graubard
from corpusdb.query.series import read_term_counts


def test_counts_equal_a_naive_count(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    for (options, filters), by in zip(SLICES * 3, [10] * 4 + [1] * 4 + [25] * 4, strict=True):
        documents = filter_documents(generate_known_documents(), **filters)
        table = corpus.freq(*TERMS, by=by, **options)
        assert table["period"].nunique() == documents[-1].year // by - documents[0].year // by + 1
        for row in table.to_dict("records"):
            subset = filter_documents(documents, row["period"], row["period"] + by - 1)
            hits = [len(document.find_hits(*TERMS[row["term"]])) for document in subset]
            assert (row["count"], row["document_count"]) == (sum(hits), np.count_nonzero(hits))
            rate = (
                sum(hits) / count_known_tokens(subset) * 1e6
                if count_known_tokens(subset)
                else np.nan
            )
            assert row["per_million"] == pytest.approx(rate, nan_ok=True)
        if by == 10:
            assert corpus.freq(*TERMS, intervals=True, **options)[table.columns].equals(table)


def test_counts_of_many_terms_in_one_query(db):
    corpus, words = (
        ingest_shuffled(db, generate_known_documents()),
        [*WORDS, *(f"yok{number}" for number in range(2000))],
    )
    for options, filters in SLICES:
        with corpus.read(**options) as selection:
            table = read_term_counts(selection, words, "word")
        assert list(table.index) == words
        for decade, column in table.items():
            expected = count_known_words(
                filter_documents(
                    filter_documents(generate_known_documents(), **filters), decade, decade + 9
                )
            )
            assert column[column > 0].to_dict() == expected


def test_rate_is_zero_without_hits_and_null_without_tokens(db):
    corpus = make_corpus(db, [(1935, "su ev"), (1945, "ev"), (1965, "su")], stemmer="none")
    table = corpus.freq("su", smooth=1)
    assert table["period"].tolist() == [1930, 1940, 1950, 1960]
    np.testing.assert_equal(table["per_million"].tolist(), [5e5, 0, np.nan, 1e6])
    np.testing.assert_allclose(table["smoothed_per_million"], [1e6 / 3, 1e6 / 3, np.nan, 1e6])


def test_queries_follow_the_tokenizer_rules(sqlite_db):
    text = "İZMİR izmir IRMAK ırmak göç go\u0308c\u0327 hâlâ hala Konya'dan Konya’dan nan o'x"
    corpus = make_corpus(sqlite_db, [(1950, text)], stemmer="none")
    expected = {"IRMAK": 2, "İzmir": 2, "go\u0308c\u0327": 2, "hâlâ": 1, "KONYA’DAN": 2, "nan": 1}
    expected |= {
        "o'x": 1,
        "o'x\"%_": 0,
        "I*": 2,
        "*â*|*î*": 1,
        "konya'*": 2,
        "g?ç": 2,
        "izmi%": 0,
        "h_la": 0,
    }
    assert corpus.freq(*expected).set_index("term")["count"].to_dict() == expected


def test_queries_by_stem(db, caplog):
    corpus = make_corpus(db, [(1950, "Kitabı aldı. Kitaplar geldi, kitap geliyor.")])
    table = corpus.freq("kitap", "kitabı", "kitaplarımızdan", "kitabı geldi", "ki*", unit="stem")
    assert table["count"].tolist() == [3, 3, 3, 2, 3]
    assert "'kitabı' is searched for as the stem 'kitap'" in caplog.text
    assert corpus.forms("kitabı")["word"].tolist() == ["kitabı", "kitap", "kitaplar"]
    assert corpus.top(unit="stem", ngram=2)["term"][0] == "kitap gel"
    assert corpus.kwic("gel", unit="stem")["match"].tolist() == ["geldi", "geliyor"]
    assert corpus.collocates("al", unit="stem", window=1)["count"].tolist() == [2]


def test_a_phrase_crosses_a_full_stop_only_where_it_has_one_and_never_a_document(sqlite_db):
    texts = [(1950, "Gov. President, the cold. War on co-operation, Gov"), (1950, "President")]
    corpus = make_corpus(sqlite_db, texts, language="en", stemmer="none")
    table = corpus.freq("Gov. President", "cold war", "co-operation")
    assert table["count"].tolist() == [1, 0, 1]


def test_other_corpora_are_not_counted(db):
    corpus = make_corpus(db, [(1950, "su ev")], stemmer="none")
    make_corpus(db, [(1950, "su su sucu ev")], corpus="other", stemmer="none")
    assert corpus.freq("su", "su*", "*u", "su ev")["count"].tolist() == [1, 1, 1, 1]
    assert corpus.top()["term"].tolist() == ["ev", "su"]


def test_shares_of_two_patterns(sqlite_db):
    texts = [(1930, "kitabı kitabı kitap"), (1931, "kitabı"), (1940, "ev"), (1950, "kitap")]
    corpus = make_corpus(sqlite_db, texts, stemmer="none")
    table = corpus.freq("kitab*", "kitap*", share=True, intervals=True)
    np.testing.assert_equal(table["share"].tolist(), [0.75, np.nan, 0, 0.25, np.nan, 1])
    assert table["share_low"][0] == pytest.approx(1 - table["share_high"][3])
    with pytest.raises(CorpusError, match="two terms"):
        corpus.freq("kitap", share=True)


def test_a_hit_of_several_terms_counts_once_in_the_shares(sqlite_db):
    texts = [(1930, "hâlâ su ev su"), (1931, ""), (1940, "kâr su. Ev hala su ev")]
    corpus = make_corpus(sqlite_db, texts, stemmer="none")
    assert corpus.freq("*â*", "*", share=True)["share"].tolist() == [1 / 4, 1 / 6, 1, 1]
    assert corpus.freq("su ev", "su", share=True)["share"].tolist() == [1 / 2, 1 / 2, 1, 1]


def test_a_phrase_skips_no_number_or_punctuation(sqlite_db, caplog):
    texts = [(1950, "Av. Ali, Av. Ali ve Av Ali, av 5 ali. Av"), (1951, "Ali")]
    corpus = make_corpus(sqlite_db, texts, stemmer="none")
    table = corpus.freq("Av. Ali", "av ali", "av 5 ali", "ali, av")
    assert table["count"].tolist() == [2, 1, 1, 2]
    assert not caplog.messages


def test_an_ordinal_matches_in_any_letter_case(sqlite_db):
    corpus = make_corpus(sqlite_db, [(1950, "Bu 5. madde ve 5. Madde")], stemmer="none")
    assert corpus.freq("5. madde", "5. MADDE", "5. (madde|bent)")["count"].tolist() == [2, 2, 2]


def test_intervals_widen_when_hits_cluster_in_one_document(sqlite_db):
    texts = [(1950, "su " + "ev " * 40 * (number == 0) + "ve " * 99) for number in range(40)]
    even, bursty = (
        make_corpus(sqlite_db, [*texts, (1960, "su ev")], stemmer="none")
        .freq("su", "ev", intervals=True)
        .groupby("term", sort=False)
    )
    (_, even), (_, bursty) = even, bursty
    assert even["count"].iloc[0] == bursty["count"].iloc[0]
    widths = [(table["high"] - table["low"]).iloc[0] for table in (even, bursty)]
    assert widths[1] > 5 * widths[0]
    assert np.isnan(even["low"].iloc[1])


def test_interval_is_clopper_pearson_for_documents_of_one_token():
    hits = (np.arange(5000) < 40).astype(int)
    exact = stats.binomtest(40, 5000).proportion_ci()
    assert compute_korn_graubard(hits, np.ones(5000, int)) == pytest.approx(tuple(exact), rel=1e-3)


def test_intervals_cover_the_true_rate_of_a_bursty_word():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        sizes = rng.integers(500, 3000, 60)
        low, high = compute_korn_graubard(rng.binomial(sizes, rng.beta(1, 199, 60)), sizes)
        covered += low <= 1 / 200 <= high
    assert 0.91 <= covered / 400 <= 0.98


def test_intervals_cover_the_true_rate_with_skewed_document_lengths():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        sizes = np.ceil(rng.lognormal(8, 2, 30)).astype(int)
        low, high = compute_korn_graubard(rng.binomial(sizes, rng.beta(3, 97, 30)), sizes)
        covered += low <= 0.03 <= high
    assert covered / 400 >= 0.93


def test_the_command_reports_valid_terms_despite_an_invalid_one(sqlite_db, cli):
    make_corpus(sqlite_db, [(1950, "su ev")], stemmer="none")
    result = cli("freq", "su", "ev|", "yok", "--db", sqlite_db.store.name, "--format", "json")
    assert [(row["term"], row["count"]) for row in result.rows()] == [("su", 1), ("yok", 0)]
    assert result.exit_code == 1
    assert "Query error at position 4" in result.stderr
    assert "'yok' does not occur" in result.stderr


def test_a_plain_word_loads_no_heavy_library_and_no_vocabulary(sqlite_db):
    make_corpus(sqlite_db, [(1950, "kitabı ev")])
    script = """if True:
        import sys, corpusdb, corpusdb.query.selection as selection
        selection.read_attribute = selection.read_forms = None
        corpus = corpusdb.connect(sys.argv[1]).corpus()
        corpus.freq("kitabı", "kit*"), corpus.freq("kitabı", unit="stem"), corpus.kwic("ev")
        print(*{"numba", "scipy", "matplotlib", "simplemma"} & set(sys.modules))"""
    command = [sys.executable, "-c", script, sqlite_db.store.name]
    assert subprocess.run(command, check=True, capture_output=True).stdout.strip() == b""


def test_hits_equal_the_frequency_tables_on_real_text(real_corpus):
    laws = real_corpus("tr-laws")
    for unit, term in (("word", "vesika"), ("stem", "belge")):
        lines = laws.kwic(term, unit=unit, limit=0)
        table = laws.freq(term, unit=unit).set_index("period")["count"]
        assert (lines["year"] // 10 * 10).value_counts().to_dict() == table[table > 0].to_dict()
        assert lines["match"].str.lower().str.startswith(term).all()
