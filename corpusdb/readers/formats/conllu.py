"""CoNLL-U (universaldependencies.org/format.html): one document per `# newdoc`, or per file."""

import re
from collections.abc import Iterable, Iterator

from corpusdb.readers.errors import ReadError, quote_value
from corpusdb.readers.formats import Context, Record
from corpusdb.readers.formats.annotations import AnnotatedTextBuilder, attach_annotations
from corpusdb.readers.streams import File

type Cells = list[str]  # ID, FORM, LEMMA, UPOS, ..., MISC

_COMMENT = re.compile(r"#\s*(newdoc\b[\s_]*|newdoc_|meta::)?([^=]*)(?:=(.*))?")
_TOKEN_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_TAG_NAMES = ("upos", "xpos", "features")


def records(file: File, context: Context) -> Iterator[Record]:
    return attach_annotations(_iter_documents(file, context), _TAG_NAMES)


def _iter_documents(file: File, context: Context) -> Iterator[tuple[Record, AnnotatedTextBuilder]]:
    builder, header, start_line = AnnotatedTextBuilder(context), dict[str, str](), 1
    with file.open() as stream:
        for line, comments, rows in parse_sentences(context.decoder.iter_valid_lines(stream)):
            fields, starts_document = _parse_comments(comments, context)
            # Some treebanks date each sentence and have no `# newdoc`.
            date_key = context.roles["date"].find_column(fields)
            has_new_date = date_key is not None and fields[date_key] != header.get(date_key)
            if builder and (starts_document or has_new_date):
                yield context.build_record(builder.get_text(), header, start_line), builder
                builder, header, start_line = AnnotatedTextBuilder(context), {}, line
            header = fields | header
            if any(comment.lstrip("# ").startswith("newpar") for comment in comments):
                builder.break_paragraph()
            builder.start_sentence()
            for token, first_word in iter_surface_tokens(rows):
                cells = first_word if len(first_word) > 5 else [*first_word, "", "", ""]
                builder.add_token(token[1], cells[2], (cells[3], cells[4], cells[5]))
                if "SpaceAfter=No" not in token[-1]:
                    builder.add_space()
            builder.break_line()
    yield context.build_record(builder.get_text(), header, start_line), builder


def parse_sentences(
    lines: Iterable[tuple[int, str]], min_column_count: int = 3
) -> Iterator[tuple[int, list[str], list[Cells]]]:
    """Yield (first line number, comments, rows) for each sentence in the numbered `lines`."""
    start_line, comments, rows = 1, list[str](), list[Cells]()
    for line_number, line in lines:
        if rows and (not line or line[0] == "#"):
            yield start_line, comments, rows
            start_line, comments, rows = line_number + (not line), [], []
        if line.startswith("#"):
            comments.append(line)
        elif line:
            cells = line.split("\t") if "\t" in line else line.split()
            is_word_id = len(cells[0]) < 9 and cells[0].isdecimal()  # faster than the pattern
            if len(cells) < min_column_count or not (is_word_id or _TOKEN_ID.fullmatch(cells[0])):
                raise ReadError(
                    f"line {line_number} is not a CoNLL-U token, with an id and at least "
                    f"{min_column_count - 1} more columns: {quote_value(line)}"
                )
            rows.append(cells)
    if rows:
        yield start_line, comments, rows


def iter_surface_tokens(rows: list[Cells]) -> Iterator[tuple[Cells, Cells]]:
    """Yield the row of each token and of its first word, which differ for multiword tokens."""
    last_covered_id = 0
    for index, cells in enumerate(rows):
        first_id, _, last_id = cells[0].partition("-")
        if "." in first_id or int(first_id) <= last_covered_id:
            continue  # an empty node, or a word of a multiword token
        if last_id:
            last_covered_id = int(last_id)
        yield cells, rows[index + 1] if last_id and index + 1 < len(rows) else cells


def _parse_comments(comments: list[str], context: Context) -> tuple[dict[str, str], bool]:
    """Return the document-level fields in `comments`, and whether one is `# newdoc`."""
    fields: dict[str, str] = {}
    unscoped_fields: dict[str, str] = {}
    starts_document = False
    for match in filter(None, map(_COMMENT.match, comments)):
        scope, key, value = match[1] or "", match[2].strip(), match[3]
        starts_document |= scope.startswith("newdoc")
        if key and value:
            (fields if scope else unscoped_fields)[key] = value.strip()
    for role_name in ("date", "title"):
        if name := context.roles[role_name].find_column(unscoped_fields):
            fields[name] = unscoped_fields[name]
    return fields, starts_document
