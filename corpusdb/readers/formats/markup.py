"""Helpers shared by the XML and HTML formats."""

import re
from typing import Any

from lxml import etree

from corpusdb.readers.errors import ReadError
from corpusdb.readers.formats.text_builder import TextBuilder

type Element = Any
_WHITESPACE = re.compile(r"[ \t\r\n]+")
_LINE_END_HYPHEN = re.compile(r"(?<=[-\u00ad])[ \t]*\r?\n\s*")


class _EmptyResolver(etree.Resolver):  # type: ignore[misc]
    def resolve(self, url: str, public_id: str, context: Any) -> Any:
        return self.resolve_string("", context)


def parse_xml(data: bytes) -> Element:
    """Parse `data`, expanding only internal entities, within libxml2's limits; fetch nothing."""
    parser = etree.XMLParser(
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        huge_tree=True,  # otherwise a 10 MB text node is rejected
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,  # otherwise a duplicate xml:id is an error
    )
    # Despite load_dtd, libxml2 opens the DTD when collect_ids=False.
    parser.resolvers.add(_EmptyResolver())
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        cause = error.msg.replace(", use XML_PARSE_HUGE option", "")
        note = "; entities in other files are not read" if "Entity '" in cause else ""
        raise ReadError(f"not readable as XML: {cause}{note}") from None


def get_tag(element: Element) -> str:
    name: str = element.tag.rpartition("}")[2]
    return name


def append_text(builder: TextBuilder, text: str | None) -> None:
    """Append `text` with whitespace collapsed, keeping line breaks that follow a hyphen."""
    if not text:
        return
    for index, line in enumerate(_LINE_END_HYPHEN.split(text)):
        if index:
            builder.break_line()
        line = _WHITESPACE.sub(" ", line)
        if line.startswith(" "):
            builder.add_space()
        builder.add_text(line.strip(" "))
        if line.endswith(" "):
            builder.add_space()


def get_text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
