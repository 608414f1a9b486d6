"""`export`: streaming a relation of any size to a file."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from corpusdb.commands.annotations import PathName
from corpusdb.export.destinations import check_destination
from corpusdb.export.relations import RowBatches, read_relation
from corpusdb.export.text import FORMULA_PATTERN
from corpusdb.export.vectors import WORD2VEC_SUFFIXES, write_word2vec
from corpusdb.store.connection import Store


def export_relation(
    store: Store, relation: str, output: PathName, corpus: str | None, run: int | None
) -> int:
    suffixes = [".parquet", ".csv", *WORD2VEC_SUFFIXES * (relation == "embeddings")]
    destination = check_destination(output, suffixes, database_file=store.file)
    suffix = destination.suffix
    with destination.write_atomically() as path, store.begin_read() as connection:
        if suffix in WORD2VEC_SUFFIXES:
            return write_word2vec(connection, path, corpus, run, binary=suffix == ".bin")
        rows = read_relation(store, connection, relation, corpus, run)
        return _write_batches(rows, path, as_csv=suffix == ".csv")


def _write_batches(rows: RowBatches, path: Path, *, as_csv: bool) -> int:
    if as_csv:
        empty = _escape_for_csv(pa.RecordBatch.from_pylist([], rows.schema))
        writer = pyarrow.csv.CSVWriter(path, empty.schema)
    else:
        writer = pyarrow.parquet.ParquetWriter(path, rows.schema, compression="zstd")
    row_count = 0
    with writer:
        for batch in rows.batches:
            writer.write_batch(_escape_for_csv(batch) if as_csv else batch)
            row_count += len(batch)
    return row_count


def _escape_for_csv(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Encode bytes as hexadecimal, and prefix spreadsheet formulas with an apostrophe."""
    columns = []
    for column in batch.columns:
        if column.type == pa.binary():
            column = pa.array([blob and blob.hex() for blob in column.to_pylist()], pa.string())
        elif column.type == pa.string():
            column = pc.replace_substring_regex(column, FORMULA_PATTERN, r"'\1")
        columns.append(column)
    return pa.record_batch(columns, batch.schema.names)
