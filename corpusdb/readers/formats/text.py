"""Plain text."""

from corpusdb.readers.formats import Context, Record
from corpusdb.readers.streams import File


def records(file: File, context: Context) -> list[Record]:
    return [Record(context.decoder.decode_bytes(file.read()))]
