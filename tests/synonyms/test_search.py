import pytest
from scipy.stats import spearmanr
from support.corpora import ingest_literals, make_corpus, query_rows
from support.invented import generate_markov_documents

from corpusdb import CorpusError, analysis
from corpusdb.analysis.synonyms import features, usage

FORWARD = {"base": "1930s", "target": "1990s"}
BACKWARD = {"base": "1990s", "target": "1930s"}


@pytest.mark.parametrize("method", ["profile", "op", "op+sc", "lt"])
def test_renamed_words_are_found_in_both_directions(corpus, renamed, method):
    settings = {"limit": 1} if method == "profile" else {"limit": 5, "dimensions": 20}
    settings["method"] = method
    later = analysis.synonyms(corpus, *renamed, **FORWARD, **settings)
    assert set(zip(later["word"], later["candidate"], strict=True)) >= renamed.items()
    earlier = analysis.synonyms(corpus, *renamed.values(), **BACKWARD, **settings)
    assert set(zip(earlier["candidate"], earlier["word"], strict=True)) >= renamed.items()


def test_memory_limits_preserve_top_candidates(corpus, renamed, monkeypatch):
    monkeypatch.setattr(usage, "MAX_OCCURRENCE_COUNT", 4_000)
    monkeypatch.setattr(usage, "MAX_CONTEXT_COUNT", 60)
    monkeypatch.setattr(features, "_MAX_ENTRY_COUNT", 1)
    monkeypatch.setattr(features, "_BLOCK_OCCURRENCES", 300)
    table = analysis.synonyms(corpus, *renamed, **FORWARD, limit=1)
    assert table["candidate"].tolist() == list(renamed.values())


def test_evidence_columns_match_freq_and_collocates(stored_corpus, db):
    table = analysis.synonyms(stored_corpus, "Kala", **FORWARD)
    old, new = (stored_corpus.freq(word).dropna() for word in ("kala", "belge"))
    best = table.iloc[0]
    assert (best["word"], best["term"], best["candidate"]) == ("Kala", "kala", "belge")
    assert (best["word_base_count"], best["word_target_count"]) == (old["count"].iloc[0], 0)
    assert best["candidate_target_count"] == new["count"].iloc[-1]
    assert best["rho"] == pytest.approx(spearmanr(old["per_million"], new["per_million"])[0])
    collocates = stored_corpus.collocates("kala", period="1930s", window=2, limit=0)["collocate"]
    assert {pair.split("/")[0] for pair in best["contexts"].split(", ")} <= set(collocates)
    assert table["score"].is_monotonic_decreasing
    assert query_rows(db, "select candidate from synonyms where rank = 1") == [("belge",)]


@pytest.mark.parametrize("method", ["profile", "op", "op+sc", "lt"])
def test_query_word_is_excluded(corpus, method):
    table = analysis.synonyms(corpus, "kano", **FORWARD, method=method, limit=0)
    assert table["rank"].tolist() == list(range(1, 72))
    assert "kano" not in set(table["candidate"])


def test_op_sc_sorts_nearest_neighbours_by_ascending_rho(corpus):
    nearest = analysis.synonyms(corpus, "kala", **FORWARD, method="op", limit=15)
    table = analysis.synonyms(corpus, "kala", **FORWARD, method="op+sc")
    assert set(table["candidate"]) < set(nearest["candidate"])
    assert table["rho"].is_monotonic_increasing


def test_only_methods_that_read_other_decades_go_stale_with_them(stored_corpus, db):
    def get_run_ids():
        tables = [analysis.synonyms(stored_corpus, "kala", **FORWARD, method=m) for m in methods]
        return [table.attrs["run_id"] for table in tables]

    methods = "op", "op+sc"
    before = get_run_ids()
    ingest_literals(db, [("between", 1961, "kala belge")])
    assert [a == b for a, b in zip(before, get_run_ids(), strict=True)] == [True, False]


def test_results_are_recomputed_after_documents_change(corpus, sqlite_db):
    assert analysis.synonyms(corpus, "kala", **FORWARD)["candidate"][0] == "belge"
    ingest_literals(
        sqlite_db, generate_markov_documents(1990, {"kala": "evrak"}, documents=8), replace=True
    )
    assert analysis.synonyms(corpus, "kala", **FORWARD)["candidate"][0] == "evrak"


def test_failing_words_do_not_block_other_results(corpus, cli, tmp_path):
    periods = "--base=1930s", "--target=1990s", "--format=json", "--db", tmp_path / "corpus.db"
    for _ in ("computed", "reused"):
        result = cli("synonyms", "kala", "belge", "two words", *periods)
        assert result.exit_code == 1
        assert {row["word"] for row in result.rows()} == {"kala"}
        assert "swap --base and --target" in result.stderr
        assert "'two words' is not one word" in result.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "1935-1990"}, "overlap"),
        ({"target": "1800s"}, "no words in c in 1800s"),
        ({"method": "opp"}, "Did you mean 'op'"),
        ({"model": "cbow"}, "uses no vectors"),
        ({"min_count": 10**6}, "Fewer than two"),
    ],
)
def test_invalid_arguments_are_rejected(corpus, settings, message):
    with pytest.raises(CorpusError, match=message):
        analysis.synonyms(corpus, "kala", **FORWARD | settings)


@pytest.mark.parametrize("method", ["profile", "op"])
def test_periods_without_shared_terms_are_rejected(sqlite_db, method):
    corpus = make_corpus(sqlite_db, [(1930, "su ev " * 9), (1990, "at ot " * 9)])
    with pytest.raises(CorpusError, match="no common"):
        analysis.synonyms(corpus, "su", **FORWARD, method=method)
