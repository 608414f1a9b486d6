"""Word documents: the body, with tracked changes accepted; no headers, notes or comments."""

from zipfile import ZipFile

from lxml import etree

from corpusdb.readers.errors import MAX_DOCUMENT_BYTES, SizeError
from corpusdb.readers.formats import Context, Record
from corpusdb.readers.formats.markup import Element, get_tag, parse_xml
from corpusdb.readers.streams import File, open_zip

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "softHyphen": "\u00ad", "noBreakHyphen": "-"}
# Properties, deleted or moved text, and the compatibility copy of a text box.
_SKIPPED_TAGS = {"pPr", "rPr", "del", "moveFrom", "Fallback"}


def records(file: File, context: Context) -> list[Record]:
    with file.open_seekable() as stream, open_zip(stream, file) as package:
        relations = _parse_part(package, "_rels/.rels")
        targets = {link.get("Type").rpartition("/")[2]: link.get("Target") for link in relations}
        root = _parse_part(package, targets["officeDocument"].lstrip("/"))
    pieces = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        name = get_tag(element)
        if name == "txbxContent" or (name == "p" and event == "end"):
            pieces.append("\n")
        elif event == "start" and name in _SKIPPED_TAGS:
            walk.skip_subtree()
        elif event == "start":
            pieces.append(element.text or "" if name == "t" else _CHARACTERS.get(name, ""))
    return [Record("".join(pieces).removesuffix("\n"))]


def _parse_part(package: ZipFile, name: str) -> Element:
    size = package.getinfo(name).file_size
    if size > MAX_DOCUMENT_BYTES:
        raise SizeError()
    with package.open(name) as part:
        return parse_xml(part.read(size))  # without a size, zipfile ignores the declared one
