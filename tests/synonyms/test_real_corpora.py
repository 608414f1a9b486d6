from corpusdb import analysis


def test_accuracy_on_turkish_laws(real_corpus, data_directory):
    scores = analysis.evaluate(
        real_corpus("tr-laws"),
        data_directory / "tr-pairs/pairs.csv",
        base="2000-2029",
        target="1920-1959",
        method=["profile", "op"],
    ).set_index("method")
    assert scores["recall_1"]["profile"] >= 0.45
    assert scores["recall_10"]["profile"] >= 0.65
    assert scores["recall_10"]["op"] >= 0.35


def test_archaic_english_words_find_modern_counterparts(real_corpus):
    table = analysis.synonyms(
        real_corpus("en-bible"), "raiment", "smite", base=1769, target=2022, limit=1
    )
    assert table["candidate"].tolist() in (["clothes", "strike"], ["clothing", "strike"])
