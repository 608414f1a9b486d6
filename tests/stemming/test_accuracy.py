"""The figures of docs/stemming.md, on the real gold sets and statutes."""

import gzip
import hashlib
import json
from collections import Counter

import pytest

from corpusdb.languages import get_language
from corpusdb.languages.stemmers import create_stemmer
from corpusdb.languages.tr import training
from corpusdb.languages.tr.ranker import WEIGHTS_FILE, load_ranker
from corpusdb.languages.tr.stemmer import get_analyser_version
from corpusdb.stemming.gold import read_gold
from corpusdb.stemming.reports import evaluate_methods
from corpusdb.text.tokenizer import find_words

TURKISH = get_language("tr")


@pytest.fixture(scope="module")
def old_words(data_directory):
    with gzip.open(data_directory / "tr-laws/laws.jsonl.gz", "rt", encoding="utf-8") as file:
        texts = [law["text"] for law in map(json.loads, file) if law["date"] < "1960"]
    return Counter(word.text for word in find_words("\n".join(texts), TURKISH))


@pytest.mark.parametrize(
    ("name", "min_percent"),
    [("trmor2016.txt", 96.3), ("tr_boun-ud-dev.conllu", 94.7), ("ota_boun-ud-train.conllu", 91.5)],
)
def test_ranked_is_the_most_accurate_method(data_directory, name, min_percent):
    table = evaluate_methods([data_directory / "tr-stems" / name], TURKISH, None, None)
    scores = table.set_index("method")["stem_percent"]
    assert scores["ranked"] >= min_percent
    assert scores["ranked"] > scores.drop("ranked").max()


def test_the_old_statutes_are_analysed(old_words):
    stems = create_stemmer("ranked", TURKISH).stem_words(list(old_words))
    analysed = sum(
        count for count, stem in zip(old_words.values(), stems, strict=True) if stem.analysed
    )
    assert analysed / old_words.total() >= 0.99


def test_stems_change_only_with_the_version(old_words):
    """If only the second value differs, increment RULES_VERSION. Then record both here."""
    stems = create_stemmer("ranked", TURKISH).stem_words(sorted(old_words))
    digest = hashlib.sha256(json.dumps(stems).encode()).hexdigest()[:12]
    assert (get_analyser_version(), digest) == ("2-9548e6801c05", "23ec17b955be")


def test_training_reproduces_the_packaged_weights(data_directory):
    path = data_directory / "tr-stems/trmor2016.txt"
    sentences = read_gold(path, path.read_text("utf-8"), TURKISH)
    fitted = training.train_weights(
        load_ranker(), [token for sentence in sentences for token in sentence]
    )
    for name, weights in json.loads(WEIGHTS_FILE.read_bytes())["weights"].items():
        refitted = {label: fitted[name].get(label, 0) for label in weights}
        assert refitted == pytest.approx(weights, abs=0.035)
