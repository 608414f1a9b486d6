"""`tokens`, `all_tokens` and `suffix_frequencies`, in SQL and exported, against naive values."""

from collections import Counter

import pyarrow.parquet as pq
import pytest
from support.corpora import generate_documents, make_corpus, query_rows
from support.naive import lower_text, tokenize_all_naively

from corpusdb.languages import get_language
from corpusdb.languages.stemmers import create_stemmer
from corpusdb.text.kinds import KINDS

DOCUMENTS = [
    *((document["date"], document["text"]) for document in generate_documents(4)),
    ("1950", "“IRMAK’ta 3,5 kitapçılar”, bkz. www.Ev.org; evdekilerde yaptırttı. " * 100),
    ("1990", ""),
    ("2000", "12."),
]
NONWORD_TAGS = {"number": "NUM", "punctuation": "PUNCT", "url": "X"}


def list_naive_tokens():
    """Return the rows of `all_tokens` for DOCUMENTS, analysing one token at a time."""
    stemmer, rows = create_stemmer("ranked", get_language("tr")), []
    for document_id, (_, text) in enumerate(DOCUMENTS, 1):
        for position, (form, code) in enumerate(tokenize_all_naively(text, "tr")):
            if (kind := KINDS[code]) == "word":
                (stem,) = stemmer.stem_words([word := lower_text(form, "tr")])
                root = stem.root or stem.text
                values = word, stem.text, form, *stem.tag[:3], root, stem.tag.suffixes
            else:
                values = form, form, form, NONWORD_TAGS[kind], None, "", form, ""
            rows.append((document_id, position, *values, kind))
    return rows


def count_naive_suffixes(words):
    decades = [int(DOCUMENTS[row[0] - 1][0]) // 10 * 10 for row in words]
    counts = Counter(
        (decade, suffix)
        for decade, row in zip(decades, words, strict=True)
        if row[-1]
        for suffix in set(row[-1].split("+"))
    )
    return [("c", *key, n, n * 1e6 / decades.count(key[0])) for key, n in counts.items()]


@pytest.mark.parametrize("indexed", [False, True])
def test_views_and_exports_have_the_naive_rows(db, tmp_path, indexed):
    make_corpus(db, DOCUMENTS[:2])
    db.index(drop=not indexed)
    make_corpus(db, DOCUMENTS)
    tokens = list_naive_tokens()
    words = [row[:-1] for row in tokens if row[-1] == "word"]
    views = {
        "all_tokens": tokens,
        "tokens": words,
        "suffix_frequencies": count_naive_suffixes(words),
    }
    for view, expected in views.items():
        assert Counter(query_rows(db, f"SELECT * FROM {view}")) == Counter(expected)
        path = tmp_path / f"{view}.parquet"
        assert db.export(view, path) == len(expected)
        exported = (tuple(row.values()) for row in pq.read_table(path).to_pylist())
        assert Counter(exported) == Counter(expected)
