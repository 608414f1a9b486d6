"""Deleted text leaves the SQLite file, even while the database stays open."""

import random
import re

import pytest
from support.analyses import run_count_analysis
from support.corpora import ingest_literals, write_json_lines
from support.states import assert_consistent


def build_documents(prefix, count):
    """Enough distinct words for the index of terms to be rebalanced many times."""
    generator = random.Random(prefix)

    def draw_word():
        return "".join(generator.choices("abcdefg", k=8)) + prefix

    return [
        {
            "id": draw_word(),
            "date": 1930,
            "title": draw_word(),
            "text": " ".join(draw_word() for _ in range(100)),
        }
        for _ in range(count)
    ]


def count_secrets(directory, secret=b"secret"):
    return sum(len(re.findall(secret, path.read_bytes())) for path in directory.glob("corpus.db*"))


@pytest.mark.parametrize("method", ["names", "corpus method", "source", "whole corpus", "replace"])
def test_removed_words_are_erased(sqlite_db, tmp_path, method):
    secret_documents = build_documents("secret", 100)
    source = write_json_lines(tmp_path / "rows.jsonl", secret_documents)
    corpus = sqlite_db.ingest(source, corpus="c", language="tr", stemmer="none").corpus
    ingest_literals(sqlite_db, build_documents("public", 200))
    assert count_secrets(tmp_path) > 10_000
    names = [document["id"] for document in secret_documents]
    match method:
        case "names":
            sqlite_db.remove(*names)
        case "corpus method":
            corpus.remove(*names)
        case "source":
            sqlite_db.remove(source=source)
        case "whole corpus":
            sqlite_db.remove(corpus="c", whole_corpus=True)
        case "replace":
            sqlite_db.ingest(write_json_lines(source, build_documents("other", 1)), replace=True)
    assert count_secrets(tmp_path) == 0
    assert_consistent(sqlite_db)


def test_a_postponed_vacuum_is_made_by_the_next_command(sqlite_db, tmp_path):
    ingest_literals(sqlite_db, [("a", 1930, "secret"), ("b", 1930, "su")], stemmer="none")
    sqlite_db.remove("a", no_vacuum=True)
    assert count_secrets(tmp_path) > 0
    ingest_literals(sqlite_db, [("c", 1930, "ev")])
    assert count_secrets(tmp_path) == 0


def test_stale_runs_are_named_and_erased_by_prune(sqlite_db, tmp_path, cli):
    run_count_analysis(
        ingest_literals(
            sqlite_db, [("a", 1930, "secret"), ("b", 1930, "su")], stemmer="none"
        ).corpus
    )
    assert "runs --prune" in cli("remove", "a", "--db", tmp_path / "corpus.db").stderr
    sqlite_db.runs(prune=True)
    assert count_secrets(tmp_path) == 0


def test_removed_tags_spellings_and_numbers_are_erased(sqlite_db, tmp_path):
    rows = {
        "1930.conllu": ["Su su NOUN n Case=Nom", "12 12 NUM _ _"],
        "1931.conllu": [
            "SU su NOUN xsecret Case=fsecret",
            "987654321 _ NUM _ _",
            "QQXX lsecret X _ _",
        ],
    }
    for name, tokens in rows.items():
        lines = ["\t".join([str(n), *row.split(), *"0___"]) for n, row in enumerate(tokens, 1)]
        (tmp_path / name).write_text("\n".join(lines))
    sqlite_db.ingest(*map(tmp_path.joinpath, rows), corpus="c", language="en", stemmer="given")
    secrets = b"xsecret", b"fsecret", b"lsecret", b"987654321", b"QQXX", b"qqxx"
    assert all(count_secrets(tmp_path, secret) for secret in secrets)
    sqlite_db.remove("1931.conllu")
    assert not any(count_secrets(tmp_path, secret) for secret in secrets)
    assert sqlite_db.sql("SELECT spelling FROM forms")["spelling"].dropna().tolist() == ["Su"]
    assert_consistent(sqlite_db)
