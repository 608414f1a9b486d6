"""`stem --evaluate` and `--explain`."""

import pytest
from support.corpora import make_corpus

CONLLU = """# text = Kitabı evdeydi, Rüzgâr-ı 5 geliyor masalar
1	Kitabı	kitap	NOUN	_	_	_	_	_	_
2-3	evdeydi	_	_	_	_	_	_	_	_
2	evde	ev	ADJ	_	_	_	_	_	_
3	ydi	i	AUX	_	_	_	_	_	_
4	,	,	PUNCT	_	_	_	_	_	_
5	Rüzgâr-ı	Rüzgâr	NOUN	_	_	_	_	_	_
6	5	5	NUM	_	_	_	_	_	_
7	geliyor	gelmek	VERB	_	_	_	_	_	_
8	masalar	yanlış	NOUN	_	_	_	_	_	_
"""
TRMOR = """<S> <S>+BSTag
Konya'dan Konya+Noun+Prop+A3sg+Pnon+Abl
geldi gel+Verb+Pos+Past+A3sg
masalar masal+Noun masa+Noun+A3pl
. .+Punc
</S> </S>+ESTag
"""


@pytest.fixture(autouse=True)
def _use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("gold", "scores"), [(CONLLU, (5, 3, 4)), (TRMOR, (3, 2, 2))])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1254"])
def test_scores_follow_the_scoring_rule(cli, tmp_path, gold, scores, encoding):
    (tmp_path / "gold.txt").write_text(gold, encoding, newline="\r\n")
    table = cli("stem", "--evaluate", "gold.txt", "--format", "json").rows()
    best = table[0]
    assert (best["tokens"], best["stem_and_pos_correct"], best["stem_correct"]) == scores
    assert best["stem_percent"] == pytest.approx(100 * scores[2] / scores[0])
    assert len({row["method"] for row in table}) == 14
    assert not (tmp_path / "corpus.db").exists()


@pytest.mark.parametrize(
    ("gold", "message"),
    [("", "no word"), ("just prose\n", "line 1"), (CONLLU + "9\tev\n", "line 11")],
)
def test_a_bad_gold_file_is_named(cli, tmp_path, gold, message):
    (tmp_path / "gold.txt").write_text(gold, "utf-8")
    result = cli("stem", "--evaluate", "gold.txt")
    assert result.exit_code == 1
    assert message in result.stderr


def test_explain_shows_the_analyses_and_one_choice(cli):
    table = cli("stem", "--explain", "KALEMİ", "--format", "json").rows()
    assert {(row["stem"], row["morphemes"]) for row in table} >= {
        ("kalem", "kalem-i"),
        ("kale", "kale-m-i"),
    }
    assert [row["stem"] for row in table if row["chosen"]] == ["kalem"]
    assert sum(row["probability"] for row in table) == pytest.approx(1)


def test_explain_uses_the_corpus_s_model_and_overrides(sqlite_db, tmp_path):
    corpus = make_corpus(sqlite_db, [(1950, "Şehir kaleler. Kitap kalemler. Kitap kalemler.")])
    (tmp_path / "o.csv").write_text("word,stem\nevi,konut\n")
    corpus.stem("bigram", overrides="o.csv")
    chosen = corpus.stem(explain="şehir kalemi evi").query("chosen")
    assert chosen["stem"].tolist() == ["şehir", "kale", "konut"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--method", "bigrams"],
        ["--method", "given"],
        ["--method", "first", "--train-on", "c"],
        ["--explain", "1923"],
        ["--explain", "ev", "--clear-overrides"],
    ],
)
def test_wrong_usage(cli, sqlite_db, arguments):
    make_corpus(sqlite_db, [(1950, "ev")])
    assert cli("stem", *arguments).exit_code == 2
