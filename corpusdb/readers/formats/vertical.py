"""Vertical text (Corpus Workbench, Sketch Engine, Korp): one token per line, within tags."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import chain, islice

from corpusdb.readers.errors import ReadError
from corpusdb.readers.formats import Context, Record
from corpusdb.readers.formats.annotations import AnnotatedTextBuilder, attach_annotations
from corpusdb.readers.formats.vertical_columns import (
    ColumnLayout,
    detect_layout,
    parse_declaration,
    remove_lempos_suffix,
)
from corpusdb.readers.streams import File

_TAG = re.compile(r"<(/?)([^\W\d][\w.:-]*)(\s[^\t]*)?/?>")
_ATTRIBUTE = re.compile(r"""\s([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&#?\w+;")
_DOCUMENT_TAGS = ("doc", "text", "document", "article", "speech")
_SENTENCE_TAGS = ("s", "sentence")
_SAMPLE_LINES = 2000


def records(file: File, context: Context) -> Iterator[Record]:
    with file.open() as stream:
        lines = context.decoder.iter_valid_lines(stream)
        leading_lines = list(islice(lines, _SAMPLE_LINES))
        sample = [line for _, line in leading_lines]
        names = next(filter(None, map(parse_declaration, sample)), [])
        layout = detect_layout(names, [line.split("\t") for line in sample if _is_token(line)])
        documents = _iter_documents(
            chain(leading_lines, lines), context, layout, _has_blank_line_sentences(sample)
        )
        yield from attach_annotations(documents, list(layout.tags.values()))


def _iter_documents(
    lines: Iterable[tuple[int, str]],
    context: Context,
    layout: ColumnLayout,
    has_blank_line_sentences: bool,
) -> Iterator[tuple[Record, AnnotatedTextBuilder]]:
    builder, header, start = AnnotatedTextBuilder(context), dict[str, str](), 1
    document_tag = None
    if has_blank_line_sentences:
        builder.start_sentence()
    for line_number, line in lines:
        if _is_token(line):
            _add_token(builder, line, layout)
            continue
        tag = _TAG.fullmatch(line)
        if not line:
            builder.break_line()
        elif tag is None:
            _check_declaration(line, line_number, layout, context)
            continue
        elif tag[2] == document_tag or (not document_tag and tag[2] in _DOCUMENT_TAGS):
            if builder or document_tag:
                yield context.build_record(builder.get_text(), header, start), builder
            builder, start = AnnotatedTextBuilder(context), line_number
            header, document_tag = _parse_attributes(tag[3] or ""), None if tag[1] else tag[2]
        elif tag[2] in ("p", "paragraph", "head"):
            builder.break_paragraph()
        elif tag[2] in _SENTENCE_TAGS:
            builder.break_line()
            if tag[1]:
                builder.end_sentence()
            else:
                builder.start_sentence()
        else:
            if tag[2] == "g":
                builder.remove_separator()
            continue
        if has_blank_line_sentences:
            builder.start_sentence()
    if builder or document_tag:
        yield context.build_record(builder.get_text(), header, start), builder


def _is_token(line: str) -> bool:
    """Return whether `line` is not blank, a tag or a comment. `<` and `#` can be tokens."""
    if not line.startswith("<"):
        return bool(line)
    if line.startswith(("<!--", "<?xml")):
        return "\t" in line and not line.endswith(("-->", "?>"))
    return not _TAG.fullmatch(line)


def _add_token(builder: AnnotatedTextBuilder, line: str, layout: ColumnLayout) -> None:
    cells = line.split("\t")
    if "&" in line:
        cells = list(map(_unescape_entities, cells))
    cell_count, lemma, raw_tag = len(cells), "", []
    if builder.keeps_annotations:
        if layout.lemma is not None and layout.lemma < cell_count:
            lemma = cells[layout.lemma]
        raw_tag = [cells[index] if index < cell_count else "" for index in layout.tags]
    if layout.word < cell_count:
        lemma = remove_lempos_suffix(lemma) if layout.has_lempos else lemma
        builder.add_token(cells[layout.word], lemma, tuple(raw_tag))
    builder.add_space()


def _has_blank_line_sentences(lines: list[str]) -> bool:
    """Return whether `lines` have no sentence tags, and a blank line between two tokens."""
    if any(tag[2] in _SENTENCE_TAGS for tag in map(_TAG.fullmatch, lines) if tag):
        return False
    # One letter per line: token, blank or markup.
    kinds = "".join("t" if _is_token(line) else "m" if line else "b" for line in lines)
    return re.search("tb+t", kinds) is not None


def _check_declaration(line: str, line_number: int, layout: ColumnLayout, context: Context) -> None:
    """Raise ReadError if `line` declares other columns than `layout`, as in concatenated files."""
    if not (names := parse_declaration(line)):
        return
    declared = detect_layout(names, [])
    has_other_annotations = declared.tags != layout.tags or declared.lemma not in (
        None,
        layout.lemma,
    )
    if declared.word != layout.word or (context.lemmas and has_other_annotations):
        raise ReadError(
            f"line {line_number} declares other columns than the start of the file: "
            "split the file at that line"
        )


def _parse_attributes(text: str) -> dict[str, str]:
    matches = _ATTRIBUTE.findall(text)  # name, double-quoted value, single-quoted value
    header = {name: _unescape_entities("".join(values)) for name, *values in matches}
    for start, end in (("datefrom", "dateto"), ("from", "to")):  # Korp's and ParlaMint's
        first, last = header.get(start, ""), header.get(end) or header.get(start, "")
        if "date" not in header and first[:4].isdigit():
            header["date"] = first if first == last else f"{first[:4]}-{last[:4]}"
            if first != last and first[:4] == last[:4]:
                header["date"] = first[:4]
    return header


def _unescape_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text
