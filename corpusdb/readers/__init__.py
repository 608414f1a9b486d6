"""Readers that convert input files to dated documents."""

from corpusdb.readers.auxiliary_files import read_columns, read_text
from corpusdb.readers.document import Document, Failure, Skipped
from corpusdb.readers.options import ReadOptions
from corpusdb.readers.reading import DocumentStream, read_documents

__all__ = [
    "Document",
    "DocumentStream",
    "Failure",
    "ReadOptions",
    "Skipped",
    "read_columns",
    "read_documents",
    "read_text",
]
