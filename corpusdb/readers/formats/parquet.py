"""Parquet, read in batches of about _BATCH_BYTES."""

from collections.abc import Iterator

from pyarrow.parquet import ParquetFile

from corpusdb.readers.columns import find_columns
from corpusdb.readers.errors import MEGABYTE
from corpusdb.readers.formats import Context, Row
from corpusdb.readers.streams import File

_BATCH_BYTES = 8 * MEGABYTE


def rows(file: File, context: Context) -> Iterator[Row]:
    with file.open_seekable() as stream:
        table = ParquetFile(stream, buffer_size=MEGABYTE, pre_buffer=False)
        # pandas stores an unnamed index as a column.
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level")]
        find_columns(names, context.roles)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        file.decompression_limit.check_size(size)
        row_count, line = table.metadata.num_rows, 0
        batch_rows = max(1, min(1000, _BATCH_BYTES * row_count // max(1, size)))
        for batch in table.iter_batches(batch_rows, columns=names, use_threads=False):
            for fields in batch.to_pylist():
                line += 1
                yield line, fields
            file.add_bytes_read(file.size * len(batch) // row_count)
