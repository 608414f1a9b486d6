"""HTML: the visible text, without navigation elements."""

import codecs
import re
from dataclasses import replace

from lxml import etree

from corpusdb.readers.errors import ReadError
from corpusdb.readers.formats import Context, Record
from corpusdb.readers.formats.markup import Element, append_text, get_text
from corpusdb.readers.formats.text_builder import TextBuilder
from corpusdb.readers.streams import File

_SKIPPED_TAGS = {
    "head", "title", "script", "style", "template", "noscript", "nav", "select", "svg", "iframe",
    "rt", "rp",
}  # fmt: skip
_PARAGRAPH_TAGS = {
    "p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "tr", "table", "blockquote",
    "pre", "section", "article", "header", "footer", "aside", "main", "figure", "figcaption", "hr",
    "address", "center", "caption", "summary", "details", "form", "legend", "ul", "ol", "dl",
}  # fmt: skip
_LINE_BREAK_TAGS = {"br", "td", "th", "button", "textarea"}
# In order of preference. Modification times are excluded: they do not date the text.
_DATE_NAMES = (
    "dcterms.created", "dc.date.created", "dcterms.issued", "dc.date.issued", "dc.date",
    "dcterms.date", "article:published_time", "datepublished", "citation_publication_date",
    "citation_date", "pubdate", "date",
)  # fmt: skip
_CHARSET = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
# Browsers read these labels as the Windows code pages that extend them.
_SUPERSETS = {"iso8859-1": "cp1252", "iso8859-9": "cp1254"}


def records(file: File, context: Context) -> list[Record]:
    data = file.read()
    code_page = _find_declared_code_page(data) or context.decoder.code_page
    markup = replace(context.decoder, code_page=code_page).decode_bytes(data)
    parser = etree.HTMLParser(
        encoding="utf-8", no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
    )
    # Browsers show what follows these end tags; the parser would drop it.
    root = etree.fromstring(
        re.sub(r"(?i)</(?:body|html)\s*>", " ", markup).encode() or b" ", parser
    )
    for error in parser.error_log.filter_from_fatals():
        raise ReadError(f"not readable as HTML at line {error.line}: {error.message.strip()}")
    if root is None:
        return [Record("")]
    title = root.find("head/title")
    title_text = None if title is None else get_text(title) or None
    return [Record(_extract_text(root), date=_extract_date(root), title=title_text)]


def _find_declared_code_page(data: bytes) -> str | None:
    declared = _CHARSET.search(data, 0, 4096)
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else None
    except LookupError:
        return None
    return None if not name or name.startswith(("utf", "ascii")) else _SUPERSETS.get(name, name)


def _extract_date(root: Element) -> str | None:
    values = {
        label.lower(): element.get("content") or element.get("datetime")
        for element in reversed(list(root.iter("meta", "time")))
        for label in map(element.get, ("name", "property", "itemprop"))
        if label
    }
    return next(filter(None, map(values.get, _DATE_NAMES)), None)


def _extract_text(root: Element) -> str:
    builder = TextBuilder()
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _PARAGRAPH_TAGS:
            builder.break_paragraph()
        elif element.tag in _LINE_BREAK_TAGS:
            builder.break_line()
        if event == "end":
            append_text(builder, element.tail)
        elif element.tag in _SKIPPED_TAGS or element.get("hidden") is not None:
            walk.skip_subtree()
        else:
            append_text(builder, element.text)
    return builder.get_text()
