"""`partex` from documents to tables."""

import numpy as np
import pandas as pd
import pytest
from support.corpora import make_corpus, query_rows

from corpusdb import CorpusError, analysis
from corpusdb.analysis.partex.plots import plot_partex
from corpusdb.plots.style import render_figure


def make_version(work, date, extra_length=0, tokens=400, **fields):
    rng = np.random.default_rng([int(date[:4]), *work.encode()])
    lengths = 1 + rng.poisson(4 + extra_length, tokens)
    text = " ".join("".join(rng.choice(list("ab"), length)) for length in lengths)
    return {"id": f"{work}-{date}", "date": date, "work": work, "text": text, **fields}


def make_pair(work, **fields):
    return [make_version(work, "1940", **fields), make_version(work, "2000", 1, **fields)]


def make_unstemmed_corpus(db, documents, **options):
    return make_corpus(db, documents, stemmer="none", **options)


def test_every_table_is_stored_and_a_synthetic_change_is_detected(db):
    corpus = make_unstemmed_corpus(
        db, [d for work in "ABCDEF" for d in make_pair(work, author=str(work < "D"))]
    )
    tests = analysis.partex(corpus, block_size=50)
    assert any("Word length over tokens rose" in sentence for sentence in tests.attrs["summary"])
    assert analysis.partex(corpus, block_size=50).equals(tests)
    assert query_rows(db, "select count(*) from runs") == [(1,)]
    sizes = {"texts": 12, "tests": 16, "discriminants": 24, "anova": 12, "regressions": 6}
    for name, size in (sizes | {"odds_ratios": 6 * 2 * (17 + 12)}).items():
        assert query_rows(db, f"select count(*) from partex_{name}") == [(size,)]
    blocks = db.sql("select * from partex_blocks where unit = 'token' and measure = 'word'")
    assert blocks.groupby(["work", "version", "block"])["count"].sum().tolist() == [50] * 96
    assert set(blocks["block"]) == set(range(1, 9))
    odds = analysis.partex(corpus, block_size=50, show="odds-ratios")
    absent = odds["old_mean"] + odds["new_mean"] == 0
    assert absent.any() and odds["odds_ratio"][absent].isna().all()
    assert odds["penalised"].any() and (odds["odds_ratio"][odds["penalised"]] > 0).all()


def test_markers_of_a_text(db):
    old = {"id": "o", "date": "1940", "work": "W", "text": "kitabı kitaplar ev ev"}
    new = {"id": "n", "date": "2000", "work": "W", "text": "evler ev"}
    actual = analysis.partex(make_corpus(db, [new, old]), show="texts").iloc[0]
    expected = {
        "word_tokens": 4,
        "word_types": 3,
        "word_ttr": 75,
        "stem_types": 2,
        "stem_ttr": 50,
        "token_length": 4.5,
        "token_stem_length": 3.5,
        "token_suffix_length": 1,
        "type_length": 16 / 3,
        "type_stem_length": 3.5,
        "type_suffix_length": 16 / 3 - 3.5,
        "equal_size": 2,
        "word_ttr_equal_size": 500 / 6,
        "stem_ttr_equal_size": 400 / 6,
    }
    assert actual["version"] == "old"
    assert actual[list(expected)].to_dict() == pytest.approx(expected)


def test_chapters_are_read_in_order_as_one_version(sqlite_db):
    old, new = make_pair("A", tokens=360)
    words = np.reshape(old["text"].split(), (12, -1))
    chapters = [
        old
        | {
            "id": f"chapter {number}",
            "text": " ".join(chapter_words),
            "work": " a" if number > 3 else "A",
        }
        for number, chapter_words in enumerate(words, 1)
    ]
    whole, split = (
        analysis.partex(
            make_unstemmed_corpus(sqlite_db, documents, corpus=name), block_size=50, show="blocks"
        )
        for name, documents in (("whole", [old, new]), ("split", [new, *chapters[::-1]]))
    )
    pd.testing.assert_frame_equal(whole, split)


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([("1950", "su")], {}, "no document has the metadata `work`"),
        ([make_version("A", "1940")], {}, "'A' has one date, 1940"),
        ([make_version("A", "1940"), make_version("A", "1940-05-01")], {}, "has one date"),
        ([*make_pair("A"), make_version("A", "1970")], {}, "3 dates.*`old`"),
        (
            [*make_pair("A"), make_version("A", "1941")],
            {"old": "1940s", "new": 2000},
            "2 dates in 1940s",
        ),
        (make_pair("A"), {"old": "1930s", "new": "2000s"}, "no version in 1930s"),
        (make_pair("A"), {"old": "1940s"}, "both `old` and `new`"),
        (make_pair("A"), {"old": "2000s", "new": "1940s"}, "must end before"),
        (make_pair("A"), {"block_size": 0}, "at least 2"),
        (
            [make_version("A", "1940"), make_version("A", "2000", text="...")],
            {},
            "no words in its version",
        ),
        (
            [make_version("A", "1940", author="X"), make_version("A", "2000", author="Y")],
            {},
            "translator",
        ),
    ],
)
def test_invalid_works_and_options_raise_descriptive_errors(sqlite_db, documents, options, message):
    with pytest.raises(CorpusError, match=message):
        analysis.partex(make_unstemmed_corpus(sqlite_db, documents), **options)


def test_periods_choose_among_three_dates(sqlite_db):
    corpus = make_unstemmed_corpus(sqlite_db, [*make_pair("A"), make_version("A", "1970")])
    texts = analysis.partex(corpus, old="1970s", new="1990-2020", show="texts")
    assert texts["date"].tolist() == ["1970", "2000"]


def test_command_returns_partial_results_and_reports_skipped_works(sqlite_db, cli, tmp_path):
    make_unstemmed_corpus(
        sqlite_db, [*make_pair("A"), make_version("Lone", "1940"), ("1950", "su")]
    )
    for _ in ("computed", "reused"):
        arguments = "--db", tmp_path / "corpus.db", "--block-size", 50, "--format", "json"
        result = cli("partex", *arguments, "--plot", tmp_path / "partex.svg")
        assert result.exit_code == 1
        assert {row["p_value"] for row in result.rows()} == {None}
        for part in ("'Lone' has one date", "no `work`", "two `author`s", "it takes two works"):
            assert result.stderr.count(part) == 1
    assert (tmp_path / "partex.svg").stat().st_size


@pytest.mark.parametrize("block_size", [2, 200, 1000, 10**12])
def test_identical_versions_and_odd_block_sizes(sqlite_db, block_size):
    old_versions = [make_version(work, "1940", author=work) for work in "AB"]
    corpus = make_unstemmed_corpus(
        sqlite_db, old_versions + [d | {"id": d["work"], "date": "2000"} for d in old_versions]
    )
    texts, regressions = (
        analysis.partex(corpus, block_size=block_size, show=name)
        for name in ("texts", "regressions")
    )
    assert "No marker shows a change beyond chance." in texts.attrs["summary"]
    assert regressions.empty
    assert render_figure(plot_partex(texts, regressions), "png")


def test_paper_preset_equals_restemming_without_modifying_the_corpus(sqlite_db):
    text = "Kalemi aldı. Bu gülü gördüm. Yüzü güldü. Kale düştü. Kale büyük. Adam kalem aldı. " * 9
    corpus = make_corpus(
        sqlite_db, [document | {"text": text + document["text"]} for document in make_pair("A")]
    )
    stems = query_rows(sqlite_db, "select * from tokens order by 1, 2")
    preset = analysis.partex(corpus, preset="paper", show="texts")
    assert query_rows(sqlite_db, "select * from tokens order by 1, 2") == stems
    assert not preset.equals(analysis.partex(corpus, show="texts"))
    corpus.stem("bigram")
    pd.testing.assert_frame_equal(preset, analysis.partex(corpus, show="texts"))


def test_paper_preset_requires_turkish(sqlite_db):
    with pytest.raises(CorpusError, match="stems Turkish"):
        analysis.partex(
            make_unstemmed_corpus(sqlite_db, make_pair("A"), language="en"), preset="paper"
        )


def test_turkish_codes_lose_stems_and_gain_suffixes(real_corpus):
    tests = analysis.partex(real_corpus("tr-codes")).set_index("marker")
    for marker, sign in (("stem_ttr_equal_size", -1), ("type_suffix_length_equal_size", 1)):
        assert tests.loc[marker, "difference"] * sign > 0
        assert tests.loc[marker, "holm_p_value"] < 0.05


def test_the_new_bible_has_the_richer_vocabulary(real_corpus):
    tests = analysis.partex(real_corpus("en-bible")).set_index("marker")
    assert tests.loc["word_ttr_equal_size", "works_rising"] == 6


def test_unequal_random_split_changes_only_raw_markers(sqlite_db, data_directory):
    rng, documents = np.random.default_rng(0), []
    for path in sorted((data_directory / "tr-codes").glob("*_20*.txt")):
        lines = rng.permutation(np.array(path.read_text("utf-8").splitlines(), object))
        for date, version_lines in zip(
            ("1950", "2000"), np.split(lines, [int(len(lines) / 2.8)]), strict=True
        ):
            documents.append({"date": date, "work": path.stem, "text": "\n".join(version_lines)})
    tests = analysis.partex(make_corpus(sqlite_db, documents))
    assert "No marker shows a change beyond chance." in tests.attrs["summary"]
    assert tests.set_index("marker").loc["word_ttr", "holm_p_value"] < 0.05
