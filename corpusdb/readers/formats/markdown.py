"""Markdown: plain text after optional YAML front matter."""

import re

from corpusdb.readers.errors import MAX_METADATA_DEPTH, ReadError
from corpusdb.readers.formats import Context, Record
from corpusdb.readers.streams import File

_FRONT_MATTER = re.compile(
    r"---[ \t]*[\r\n]+(?=#|[\w-]+ ?:)(.{0,20000}?[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z)", re.S
)


def records(file: File, context: Context) -> list[Record]:
    text = context.decoder.decode_bytes(file.read())
    match = _FRONT_MATTER.match(text)
    if not match:
        return [Record(text)]
    import yaml

    try:
        _check_complexity(match[1])
        header = yaml.load(match[1], yaml.BaseLoader)  # every value stays a string
    except yaml.YAMLError as error:
        if match[1].startswith("#"):  # a heading between two horizontal rules
            return [Record(text)]
        raise ReadError(f"its header is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(header, dict):
        return [Record(text)]
    return [context.build_record(text[match.end() :], header)]


def _check_complexity(header: str) -> None:
    """Reject aliases, which expand exponentially, and deep nesting, which takes quadratic time."""
    import yaml

    depth = 0
    for event in yaml.parse(header):
        if isinstance(event, yaml.AliasEvent):
            raise ReadError("its YAML header uses aliases: write the values out")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_METADATA_DEPTH:
            raise ReadError(f"its YAML header is nested more than {MAX_METADATA_DEPTH} deep")
