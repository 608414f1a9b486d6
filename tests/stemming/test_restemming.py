"""`stem --method` and `--overrides`, on both databases."""

import pytest
from support.corpora import ingest_literals, make_corpus, query_rows
from support.states import assert_consistent, read_state

import corpusdb
from corpusdb import CorpusError
from corpusdb.languages.stemmers import list_stemming_methods
from corpusdb.stemming import rewriting
from corpusdb.store import blocks

# kalemi is kale + m + i or kalem + i; kaleler and kalemler are unambiguous.
TRAINING = "Kitap kalemler. " * 3 + "Şehir kaleler. " * 3
DOCUMENTS = [
    (1930, TRAINING + "Kitap kalemi. Şehir kalemi."),
    (1941, "Konya'dan xqzt geliyorum, kitabı başkanı."),
    (1941, "..."),
]
TOKENS = """select name, position, word, stem from tokens join documents on id = document_id
    order by name, position"""
COUNTS = "select year, stem, count, document_count from stem_frequencies_by_year order by 1, 2"


def read_stems(db, word):
    return [stem for _, _, token_word, stem in query_rows(db, TOKENS) if token_word == word]


def write_table(tmp_path, text, name="overrides.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def test_the_default_stems(db):
    make_corpus(db, [(1950, "aile aileler geliyorum geleceksin kitabı")])
    assert [row[3] for row in query_rows(db, TOKENS)] == ["aile", "aile", "gel", "gel", "kitap"]


def test_a_name_with_either_apostrophe_has_one_stem(db):
    make_corpus(db, [(1950, "Konya'dan Konya’dan 'Konya' 1923'te")])
    assert query_rows(db, "select stem, count from stem_frequencies") == [("konya", 3)]


def test_every_method_leaves_the_counts_right_and_can_be_undone(db, monkeypatch):
    monkeypatch.setattr(blocks, "SMALL_BLOCK_POSITIONS", 0)  # a block per ingest
    corpus = make_corpus(db, DOCUMENTS)
    ingest_literals(db, [("later", 1935, "kalemi kitabı")])
    db.index()
    terms = "select stem from stems order by 1"
    before = query_rows(db, TOKENS), query_rows(db, COUNTS), query_rows(db, terms)
    for method in [*reversed(list_stemming_methods(corpus.language))]:
        corpus.stem(method)
        assert db.check().empty, method
    assert (query_rows(db, TOKENS), query_rows(db, COUNTS), query_rows(db, terms)) == before


def test_a_word_gets_different_stems_in_different_contexts(db):
    corpus = make_corpus(db, DOCUMENTS)
    corpus.stem("bigram")
    assert read_stems(db, "kalemi") == ["kalem", "kale"]
    assert {(1930, "kale", 4, 1), (1930, "kalem", 4, 1)} <= set(query_rows(db, COUNTS))


@pytest.mark.parametrize("method", ["bigram", "trigram-pos"])
def test_later_documents_get_the_stored_model(db, method):
    make_corpus(db, DOCUMENTS).stem(method)
    ingest_literals(db, [("later", 1960, "Şehir kalemi. Kitap kalemi.")])
    assert read_stems(db, "kalemi") == ["kalem", "kale", "kale", "kalem"]
    assert db.check().empty


def test_a_statistical_method_can_be_named_at_ingest(db):
    make_corpus(db, DOCUMENTS, stemmer="bigram")
    assert read_stems(db, "kalemi") == ["kalem", "kale"]


def test_a_model_can_be_trained_on_another_corpus_and_outlives_it(db):
    make_corpus(db, [(1930, TRAINING)], corpus="large")
    make_corpus(db, [(1930, "Şehir kalemi.")]).stem("bigram", train_on="large")
    db.remove(corpus="large", whole_corpus=True)
    ingest_literals(db, [("later", 1960, "Kitap kalemi. Şehir kalemi.")])
    assert read_stems(db, "kalemi") == ["kale", "kalem", "kale"]


def test_only_runs_that_used_stems_go_stale_and_only_on_a_change(db):
    from corpusdb.analysis.runs import run_analysis

    corpus = make_corpus(db, DOCUMENTS)
    with corpus.read() as selection:
        for name, stems in (("of stems", True), ("of words", False)):
            run_analysis(
                name, version=1, reads=[selection], stems=stems, parameters={}, compute=dict
            )
    assert corpus.stem("ranked").loc[0, ["changed_tokens", "stale_runs"]].tolist() == [0, 0]
    corpus.stem("token-length")
    assert query_rows(db, "select analysis from runs where stale") == [("of stems",)]


def test_an_interrupted_restemming_changes_nothing(db, monkeypatch):
    corpus = make_corpus(db, DOCUMENTS)
    before = query_rows(db, TOKENS), query_rows(db, COUNTS)

    def raise_interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rewriting, "prune_terms", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        corpus.stem("bigram")
    assert (query_rows(db, TOKENS), query_rows(db, COUNTS)) == before
    assert db.check().empty


def test_another_corpus_is_untouched(db):
    make_corpus(db, DOCUMENTS, corpus="other")
    query = "select stem, count from stem_frequencies where corpus = 'other' order by 1, 2"
    before = query_rows(db, query)
    make_corpus(db, DOCUMENTS).stem("none")
    assert query_rows(db, query) == before
    assert db.check().empty


@pytest.mark.parametrize("method", ["ranked", "bigram"])
def test_overrides_persist_through_ingests_and_methods(db, tmp_path, method):
    corpus = make_corpus(db, DOCUMENTS)
    corpus.stem(method, overrides=write_table(tmp_path, "Word;Stem\nKALEMİ;Yazı\nborçlu;borçlu\n"))
    corpus.stem(overrides=write_table(tmp_path, "word,stem\nxqzt,x\n"))
    ingest_literals(db, [("later", 1960, "borçlu kalemi")])
    for _ in range(2):
        assert read_stems(db, "kalemi") == ["yazı"] * 3
        assert read_stems(db, "borçlu") + read_stems(db, "xqzt") == ["borçlu", "x"]
        assert db.check().empty
        corpus.stem("first")
    corpus.stem(clear_overrides=True)
    assert read_stems(db, "xqzt") == ["xqzt"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,stem\nevi,ev\nevi,evi\n", "line 3.*two stems"),
        ("word,stem\nevi,\n", "line 2.*not one word"),
        ("word,stem\niki ev,ev\n", "line 2.*not one word"),
        ("kelime,stem\nevi,ev\n", "word"),
        ("word,stem\n", "overrides.csv"),
    ],
)
def test_a_bad_override_file_is_refused(sqlite_db, tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        make_corpus(sqlite_db, DOCUMENTS).stem(overrides=write_table(tmp_path, text))


def test_given_lemmas_are_replaced_only_on_request(sqlite_db, tmp_path):
    path = write_table(tmp_path, "1\tkitabı\tdefter\tNOUN\t_\t_\t0\troot\t_\t_\n\n", "1950.conllu")
    corpus = sqlite_db.ingest(path, corpus="c", language="tr", stemmer="given").corpus
    with pytest.raises(CorpusError, match="discard_lemmas=True"):
        corpus.stem("ranked")
    assert read_stems(sqlite_db, "kitabı") == ["defter"]
    corpus.stem("ranked", discard_lemmas=True)
    assert read_stems(sqlite_db, "kitabı") == ["kitap"]


@pytest.mark.parametrize("method", ["none", "ranked", "bigram"])
def test_discarding_lemmas_equals_a_fresh_ingest(db, new_location, tmp_path, method):
    # The file's tokens and sentences differ from the tokenizer's.
    forms = ["Kitap kalemler", "kalemi", ".", "Şehir", "kaleler", "T.C.", "3-5", "kalemi"] * 3
    rows = [f"{n}\t{form}\tx\tNOUN\tN\t_\t0\troot\t_\t_\n" for n, form in enumerate(forms, 1)]
    path = write_table(tmp_path, "".join(rows), "1950.conllu")
    corpus = db.ingest(path, corpus="c", language="tr", stemmer="given").corpus
    summary = corpus.stem(method, discard_lemmas=True)
    with corpusdb.connect(new_location()) as fresh:
        fresh.ingest(path, corpus="c", language="tr", stemmer=method)
        assert read_state(db) == read_state(fresh)
        assert summary["tokens"].tolist() == fresh.info()["token_count"].tolist()
    assert db.ingest(path).unchanged == 1
    assert_consistent(db)


def test_a_corpus_without_words_can_be_restemmed_but_not_trained_on(db):
    corpus = make_corpus(db, [(1950, "...")], stemmer="bigram")
    assert corpus.stem("first").loc[0, "tokens"] == 0
    with pytest.raises(CorpusError, match="no words"):
        corpus.stem("bigram")
