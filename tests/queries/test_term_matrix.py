from collections import Counter

from support.corpora import make_corpus
from support.known_tokens import (
    SLICES,
    count_known_words,
    filter_documents,
    generate_known_documents,
    ingest_shuffled,
)

from corpusdb.query.term_matrix import build_document_term_matrix


def test_the_matrix_equals_a_naive_count(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    for options, filters in SLICES:
        documents = filter_documents(generate_known_documents(), **filters)
        totals = count_known_words(documents)
        for min_count, min_documents in ((1, 1), (40, 1), (1, 9), (10**9, 1)):
            with corpus.read(**options) as selection:
                result = build_document_term_matrix(selection, "word", min_count, min_documents)
            expected_terms = [
                word
                for word in sorted(totals)
                if totals[word] >= min_count
                and sum(word in document.words for document in documents) >= min_documents
            ]
            rows = [Counter(document.words) for document in documents]
            assert result.terms.tolist() == expected_terms
            assert result.documents["name"].tolist() == [document.name for document in documents]
            assert result.matrix.toarray().tolist() == [
                [row[word] for word in expected_terms] for row in rows
            ]
            assert result.matrix.format == "csr"
            assert result.matrix.has_canonical_format


def test_modifying_the_result_does_not_change_the_next(sqlite_db):
    corpus = make_corpus(sqlite_db, [{"date": 1950, "text": "kitap kitaplar ev", "kind": "law"}])
    for _ in range(2):
        with corpus.read() as selection:
            matrix, documents, terms = build_document_term_matrix(selection, "stem")
        assert (matrix.toarray().tolist(), terms.tolist()) == ([[1, 2]], ["ev", "kitap"])
        assert (documents["year"][0], documents["metadata"][0]) == (1950, {"kind": "law"})
        documents.loc[0, "year"], documents["metadata"][0]["kind"], terms[0] = 0, "", ""
