"""An error names an option as its caller knows it."""

import pytest
from support.corpora import make_corpus

from corpusdb import CorpusError, analysis, plans
from corpusdb.commands.option_names import translate_options


@pytest.fixture
def corpus(sqlite_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_corpus(sqlite_db, [(1930, "su"), (1940, "ev")], stemmer="none")


def test_in_python(corpus):
    with pytest.raises(CorpusError, match=r"^min_count must be a whole number"):
        corpus.top(min_count=0)
    with pytest.raises(CorpusError, match="Try `by='year'`, or a lower `min_tokens`"):
        analysis.trends(corpus)


def test_in_a_terminal(corpus, cli):
    assert "--min-count must be a whole number" in cli("top", "--min-count", 0).stderr
    assert "Try --by year, or a lower --min-tokens" in cli("trends").stderr


def test_in_a_plan(corpus, tmp_path):
    (tmp_path / "plan.toml").write_text('[[step]]\ncommand = "trends"')
    assert 'Try `by = "year"`, or a lower `min-tokens`' in plans.run("plan.toml")["reason"][0]


def test_a_stored_notice_is_spelt_for_each_caller(corpus, cli, caplog):
    analysis.keywords(corpus, base=1930, target=1940, min_count=9)
    assert "No term passes `min_count`" in caplog.text
    result = cli("keywords", "--base", 1930, "--target", 1940, "--min-count", 9)
    assert "No term passes --min-count" in result.stderr


@pytest.mark.parametrize(
    "text", ["'a --limit'", '"--limit"', "`corpusdb runs --prune`", "a--limit", "--unknown"]
)
def test_quoted_text_is_not_translated(text):
    assert translate_options(f"See {text}, and --replace.") == f"See {text}, and `replace=True`."
