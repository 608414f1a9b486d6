import pytest

from corpusdb import CorpusError, analysis

PAIRS = "old,new\nkala,kano\nkala,belge\nreno,şura\nkano,mala\nnan,ekmek\nmuzo,iki söz\nsala,sala\n"


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text(PAIRS, encoding="utf-8")
    return path


@pytest.mark.parametrize("method", ["profile", "op", "op+sc", "lt"])
def test_metrics_match_the_rankings_of_synonyms(corpus, pairs, method):
    golds = {"kala": {"kano", "belge"}, "reno": {"şûra"}, "kano": {"mala"}}
    settings = {"base": "1930s", "target": "1990s", "method": method}

    def compute_ranks(limit):
        table = analysis.synonyms(corpus, *golds, **settings, limit=limit)
        is_gold = [row.candidate in golds[row.word] for row in table.itertuples()]
        return table[is_gold].groupby("word")["rank"].min()

    scores = analysis.evaluate(corpus, pairs, **settings).iloc[0]
    assert (scores["scored"], scores["skipped"]) == (3, 3)
    assert scores["mrr"] == pytest.approx((1 / compute_ranks(0)).sum() / 3)
    for cutoff in (1, 10, 100):
        assert scores[f"recall_{cutoff}"] == pytest.approx(len(compute_ranks(cutoff)) / 3)
    assert scores["mrr_low"] < scores["mrr"] < scores["mrr_high"]


def test_skipped_pairs_are_listed_with_the_reason(stored_corpus, pairs):
    skipped = analysis.evaluate(stored_corpus, pairs, base="1930s", target="1990s", show="skipped")
    assert skipped[["line", "old", "reason"]].to_numpy().tolist() == [
        [6, "nan", "nan occurs fewer than 10 times in 1930s"],
        [7, "muzo", "each side must be one word"],
        [8, "sala", "both sides are the stem sala"],
    ]


def test_later_base_uses_the_new_words_as_queries(corpus, pairs):
    ranks = analysis.evaluate(
        corpus, pairs, base="1990s", target="1930s", method="profile", show="ranks"
    ).set_index("word")
    assert ranks.index.tolist() == ["belge", "kano", "mala", "şûra"]
    assert ranks["rank"][["belge", "şûra"]].tolist() == [1, 1]


def test_several_targets_share_their_pairs(corpus, pairs, cli, tmp_path):
    periods = "--base=1930s", "--target=1950s", "--target=1990s", "--db", tmp_path / "corpus.db"
    result = cli("evaluate", pairs, *periods, "--format=json", "--plot", tmp_path / "recall.svg")
    assert [(row["scored"], row["skipped"]) for row in result.rows()] == [(2, 5)] * 8
    assert "1950s" in (tmp_path / "recall.svg").read_text()


def test_a_changed_file_is_scored_again(corpus, pairs):
    settings = {"base": "1930s", "target": "1990s", "method": "profile"}
    assert analysis.evaluate(corpus, pairs, **settings)["scored"][0] == 3
    pairs.write_text("New;OLD\r\nbelge;kala\r\n", encoding="utf-8-sig")
    assert analysis.evaluate(corpus, pairs, **settings)["recall_1"][0] == 1
    pairs.write_text("old,new\nbelge,kala\n")
    with pytest.raises(CorpusError, match=r"No pair.*old belongs to the earlier period"):
        analysis.evaluate(corpus, pairs, **settings)
