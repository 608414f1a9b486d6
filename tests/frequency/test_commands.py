import pytest
from support.corpora import ingest_literals, make_corpus
from support.known_tokens import generate_known_documents, ingest_shuffled

import corpusdb
from corpusdb import analysis


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("commands") / "corpus.db"
    with corpusdb.connect(path) as db:
        ingest_shuffled(db, generate_known_documents())
    return path


@pytest.mark.parametrize(
    ("command", "columns"),
    [
        ("freq su kita* yok --share --smooth 1", "term period count per_million"),
        ("freq yok --period 1930s", "term period count per_million"),
        ("top --ngram 2", "term count per_million"),
        ("collocates su", "collocate count log_dice"),
        ("collocates su --side-by-side", "rank 1930 1960"),
        ("keywords --base 1930s --target 1960s", "term base_count log_likelihood log_ratio"),
        ("divergence --base 1930s --target 1960s", "term contribution rises"),
        ("divergence --shuffles 0", "base target divergence"),
        ("correlate su ev", "rho p_value periods"),
        ("correlate su --limit 2", "rho p_value periods"),
        ("trends --limit 3", "term rho p_value"),
        ("trends --series", "term period per_million"),
        ("correlate su ev --series", "term period per_million"),
        ("trends --min-count 99999", ""),
        ("collocates yok --by 10", ""),
        ("top --min-count 99999", ""),
        ("keywords --target 1960s --min-count 99999", ""),
    ],
)
def test_each_command_outputs_its_columns_and_a_plot(cli, path, tmp_path, command, columns):
    image_path = tmp_path / "picture.svg"
    result = cli(*command.split(), "--db", path, "--format", "json", "--plot", image_path)
    assert result.exit_code == 0, result.stderr
    assert set(columns.split()) <= set(result.rows()[0]) if columns else result.rows() == []
    assert b"<svg" in image_path.read_bytes()


@pytest.mark.parametrize(
    "call",
    [
        lambda corpus: corpus.freq(),
        lambda corpus: corpus.freq("su", by="week"),
        lambda corpus: corpus.freq("su", unit="lemma"),
        lambda corpus: corpus.top(ngram=6),
        lambda corpus: corpus.kwic("su", limit=-1),
        lambda corpus: corpus.kwic("su", window=10**9),
        lambda corpus: corpus.collocates("su", sort="dice"),
        lambda corpus: corpus.collocates("su", by=0, side_by_side=True),
        lambda corpus: corpus.forms("su ev"),
        lambda corpus: analysis.keywords(corpus, target="1950s", fdr=5),
        lambda corpus: analysis.trends(corpus, change="up"),
        lambda corpus: analysis.divergence(corpus),
        lambda corpus: analysis.correlate(corpus, "su", "ev", period="1800s"),
    ],
)
def test_invalid_arguments_raise_corpus_error(sqlite_db, call):
    with pytest.raises(corpusdb.CorpusError):
        call(make_corpus(sqlite_db, [(1950, "su ev")], stemmer="none"))


def test_series_need_no_stored_run(path):
    with corpusdb.connect(path, read_only=True) as db:
        series = analysis.trends(db.corpus(), limit=2, series=True)
    assert series.attrs["run_id"] is None
    assert series["term"].nunique() == 2


def test_insignificant_divergence_is_reported_as_such(cli, sqlite_db):
    make_corpus(sqlite_db, [(1950, "su ev " * 20), (1960, "su ev " * 30)], stemmer="none")
    result = cli("divergence", "--base", "1950s", "--target", "1960s", "--db", sqlite_db.store.name)
    assert "is not shown to be beyond chance (p = 1)" in result.stderr


def test_huge_integer_options_are_accepted(cli, path):
    huge = 10**30
    for command in (
        f"top --period 1930s --limit {huge}",
        f"top --ngram 2 --limit {huge}",
        f"top --ngram 2 --min-count {huge}",
        f"kwic su --limit {huge} --offset {huge} --sample {huge} --seed {huge}",
        f"freq su --smooth {huge}",
        f"collocates su --limit {huge} --min-count {huge}",
    ):
        assert cli(*command.split(), "--db", path).exit_code == 0


def test_run_is_not_reused_when_its_query_resolves_to_another_stem(sqlite_db, tmp_path):
    texts = [(1930, "kitabı ev su"), (1940, "kitabı kitabı ev su su"), (1950, "ev ev su")]
    corpus = make_corpus(sqlite_db, texts)
    (tmp_path / "stems.csv").write_text("word,stem\nzzz,kitabı\n", "utf-8")
    corpus.stem(overrides=tmp_path / "stems.csv")

    def compute_rho():
        return analysis.correlate(corpus, "kitabı", "ev", unit="stem", period="1930-1959")["rho"]

    assert compute_rho().item() == pytest.approx(-1)
    ingest_literals(sqlite_db, [("later", 2000, "zzz")])
    assert compute_rho().isna().item()
