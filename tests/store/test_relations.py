"""The SQL relations that outside scripts are written against."""

import csv
import json
import shutil
import subprocess

import pytest
from support.analyses import run_count_analysis
from support.corpora import make_corpus, query_rows

LENGTHS = " ".join(
    f"{unit}{part}_length" for unit in ("token", "type") for part in ("", "_stem", "_suffix")
)
TOKEN_COLUMNS = "document_id position word stem form pos xpos features root suffixes"
RELATIONS = {
    "documents": "id corpus name date year decade title token_count metadata",
    "tokens": TOKEN_COLUMNS,
    "all_tokens": f"{TOKEN_COLUMNS} kind",
    "suffix_frequencies": "corpus decade suffix count per_million",
    "words": "id word length",
    "stems": "id stem length",
    "decades": "corpus decade document_count token_count",
    "word_frequencies": "corpus decade word count document_count per_million",
    "stem_frequencies": "corpus decade stem count document_count per_million",
    "word_frequencies_by_year": "corpus year word count document_count per_million",
    "stem_frequencies_by_year": "corpus year stem count document_count per_million",
    "runs": "id corpus analysis parameters version finished_at stale",
    "embeddings": "run_id term count vector",
    "correlations": "run_id a b rho p_value",
    "correlation_series": "run_id term period per_million",
    "richness": "run_id period document tokens word_ttr stem_ttr mattr mtld",
    "lengths": f"run_id period document {LENGTHS}",
    "synonyms": "run_id word rank candidate score",
    "partex_texts": "run_id work author version word_tokens word_types word_ttr stem_types "
    f"stem_ttr {LENGTHS}",
    "partex_odds_ratios": "run_id work measure unit length odds_ratio",
}
DOCUMENTS = [
    {"id": "a", "date": "1931-02", "text": "Kitabı kitap, kitap göç.", "title": "Ç", "kind": "ş"},
    {"id": "b", "date": "1939", "text": "kitap"},
    {"id": "c", "date": "17.02.1950", "text": "göç"},
]
EXPECTED_ROWS = {
    "SELECT name, date, year, decade, title, token_count, metadata ->> 'kind' FROM documents": [
        ("a", "1931-02", 1931, 1930, "Ç", 4, "ş"),
        ("b", "1939", 1939, 1930, None, 1, None),
        ("c", "1950-02-17", 1950, 1950, None, 1, None),
    ],
    "SELECT position, word, stem FROM tokens "
    "WHERE document_id = (SELECT id FROM documents WHERE name = 'a')": [
        (0, "kitabı", "kitap"),
        (1, "kitap", "kitap"),
        (3, "kitap", "kitap"),
        (4, "göç", "göç"),
    ],
    "SELECT word, length FROM words": [("göç", 3), ("kitabı", 6), ("kitap", 5)],
    "SELECT stem, length FROM stems": [("göç", 3), ("kitap", 5)],
    "SELECT decade, corpus, document_count, token_count FROM decades": [
        (1930, "c", 2, 5),
        (1950, "c", 1, 1),
    ],
    "SELECT decade, count, document_count, CAST(per_million AS INTEGER) FROM word_frequencies "
    "WHERE word = 'kitap'": [(1930, 3, 2, 600_000)],
    "SELECT year, count, document_count, CAST(per_million AS INTEGER) "
    "FROM stem_frequencies_by_year WHERE stem = 'kitap'": [
        (1931, 3, 1, 750_000),
        (1939, 1, 1, 1_000_000),
    ],
    "SELECT corpus, analysis, parameters ->> 'unit' FROM runs WHERE NOT stale": [
        ("c", "tally", "word")
    ],
}


def query_with_cli_client(location, query):
    """Return the rows of `query` as `psql` or `sqlite3` prints them."""
    if location.startswith("postgresql"):
        command = ["psql", "-X", "--csv", "--tuples-only", location, "-c", query]
    else:
        command = ["sqlite3", "-csv", "-noheader", location, query]
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    return list(csv.reader(output.splitlines()))


def test_every_relation_has_its_columns(db, location):
    queries = [
        f"SELECT {', '.join(names.split())} FROM {name}" for name, names in RELATIONS.items()
    ]
    for query, names in zip(queries, RELATIONS.values(), strict=True):
        assert db.sql(query).columns.tolist() == names.split()
    assert query_with_cli_client(location, "; ".join(queries)) == []


@pytest.mark.parametrize("indexed", [False, True])
def test_views_return_expected_rows_to_any_client(db, location, indexed):
    run_count_analysis(make_corpus(db, DOCUMENTS))
    db.index(drop=not indexed)
    for query, expected in EXPECTED_ROWS.items():
        assert query_rows(db, f"{query} ORDER BY 1") == expected
        printed = [["" if cell is None else str(cell) for cell in row] for row in expected]
        assert query_with_cli_client(location, f"{query} ORDER BY 1") == printed
    assert json.loads(query_rows(db, "SELECT metadata FROM documents WHERE name = 'b'")[0][0]) == {}


def test_the_tokens_view_unpacks_every_byte_of_large_ids(db):
    make_corpus(db, [(1930, "su")], corpus="first", stemmer="none")
    with db.store.begin_write() as connection:
        connection.exec_driver_sql(
            "INSERT INTO forms (id, corpus_id, word_id, stem_id, analysed) "
            "VALUES (16777100, 1, 1, 1, 1)"
        )
    words = [f"w{number}" for number in range(300)]
    make_corpus(db, [(1930, ". ".join(words))], stemmer="none")
    query = "SELECT word FROM tokens WHERE document_id = 2 ORDER BY position"
    assert db.sql(query)["word"].tolist() == words
