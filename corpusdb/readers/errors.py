"""Read errors and input limits."""

from corpusdb.errors import CorpusError

MEGABYTE = 1 << 20
MAX_DOCUMENT_BYTES = 128 * MEGABYTE
# For tables and archives that cannot be streamed: JSON arrays, workbooks, a zip in an archive.
MAX_UNSTREAMED_BYTES = 512 * MEGABYTE
MAX_METADATA_DEPTH = 32


class ReadError(CorpusError):
    """A file or row cannot be read. The message is the cause; the handler adds the location."""


class NotADocumentError(ReadError):
    """The file is not a document, but a metadata sheet, for example."""


class SizeError(ReadError):
    def __init__(self, limit: int = MAX_DOCUMENT_BYTES) -> None:
        super().__init__(f"larger than the limit of {limit // MEGABYTE} MB: split it into parts")


def describe_error(error: Exception) -> str:
    """Return a message for `error`, which may be of any type: parsers raise many at bad input."""
    if isinstance(error, CorpusError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read: {error.strerror}"
    if isinstance(error, ImportError):
        return f"needs the package {error.name}, which is not installed"
    if isinstance(error, MemoryError):
        return "does not fit in memory: split it into parts"
    if isinstance(error, RecursionError):
        return "nested too deeply"
    return f"damaged, or not in the format of its extension ({str(error) or type(error).__name__})"


def quote_value(value: object) -> str:
    """Quote `value` for an error message, truncated to 60 characters."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
