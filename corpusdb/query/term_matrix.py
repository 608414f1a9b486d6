"""The document-by-term count matrix of a selection."""

from copy import deepcopy
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from corpusdb.arrays import Strings
from corpusdb.query.selection import Selection

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class DocumentTermMatrix(NamedTuple):
    """`matrix[i, j]` is the count of `terms[j]` in the document `documents.iloc[i]`.

    Attributes:
        matrix: A SciPy sparse array of 64-bit integers, in canonical CSR format.
        documents: The selected documents, by date and then name, including any without words.
        terms: The terms, in code-point order.
    """

    matrix: csr_array
    documents: pd.DataFrame
    terms: Strings


def build_document_term_matrix(
    selection: Selection, unit: str, min_count: int = 1, min_documents: int = 1
) -> DocumentTermMatrix:
    """Count the terms with `min_count` occurrences and `min_documents` documents in `selection`."""
    from scipy.sparse import vstack

    vocabulary = selection.require_text().vocabulary(unit)
    counts = vstack(
        [vocabulary.count_terms(batch) for batch in selection.iter_tokens("Counting")],
        format="csr",
        dtype=np.int64,  # products of 32-bit counts, such as `matrix.T @ matrix`, overflow
    )
    document_counts = np.bincount(counts.indices, minlength=len(vocabulary))
    mask = (counts.sum(axis=0) >= min_count) & (document_counts >= max(1, min_documents))
    mask &= vocabulary.lengths > 0  # the empty string stands for a missing tag
    matrix = counts[:, np.flatnonzero(mask)]
    matrix.sort_indices()
    documents = selection.documents.copy()
    # The cached frame's dictionaries must not be exposed to modification.
    documents["metadata"] = deepcopy(documents["metadata"].tolist())
    return DocumentTermMatrix(matrix, documents, vocabulary.terms[mask])
