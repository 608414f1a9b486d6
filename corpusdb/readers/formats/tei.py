"""TEI XML, plain or annotated, ParlaMint included: a document per TEI element."""

import re
from collections.abc import Iterator

from lxml import etree

from corpusdb.readers.errors import NotADocumentError, ReadError
from corpusdb.readers.formats import Context, Record
from corpusdb.readers.formats.annotations import AnnotatedTextBuilder, attach_annotations
from corpusdb.readers.formats.markup import Element, append_text, get_tag, get_text, parse_xml
from corpusdb.readers.streams import File
from corpusdb.readers.values import normalize_label

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# Elements whose content is not by the source's author or speakers.
_SKIPPED_TAGS = {
    "note", "desc", "figDesc", "fw", "del", "surplus", "rdg", "gap", "incident", "kinesic", "vocal",
    "linkGrp", "spanGrp", "interpGrp", "fs", "index", "binaryObject", "formula", "teiHeader",
}  # fmt: skip
_PARAGRAPH_TAGS = {
    "p", "u", "ab", "head", "div", "lg", "sp", "speaker", "stage", "item", "row", "opener",
    "closer", "dateline", "salute", "signed", "byline", "trailer", "titlePart", "docAuthor",
    "docImprint", "docDate", "castItem", "label", "front", "body", "back", "text", "postscript",
}  # fmt: skip
_LINE_BREAK_TAGS = {"l", "lb", "pb", "cb", "cell", "addrLine"}
_PREFERRED_CHOICE_TAGS = ("orig", "corr", "abbr")  # the source's spelling, without its misprints
_TAG_ATTRIBUTES = ("pos", "msd", "ana", "type")
_SOURCE_DATE_PATHS = [
    f"{{*}}teiHeader//{{*}}{parent}//{{*}}{name}"
    for parent in ("sourceDesc", "creation", "settingDesc", "correspAction")
    for name in ("date", "origDate")
]
_EXCLUDED_DATE_ANCESTORS = {
    "author", "editor", "person", "persName", "respStmt", "acquisition", "provenance", "note",
}  # fmt: skip


def records(file: File, context: Context) -> Iterator[Record]:
    return attach_annotations(_iter_documents(file, context), _TAG_ATTRIBUTES)


def _iter_documents(file: File, context: Context) -> Iterator[tuple[Record, AnnotatedTextBuilder]]:
    data = file.read()
    if context.decoder.encoding:
        data = re.sub(r"^\s*<\?xml[^>]*>", "", context.decoder.decode_bytes(data)).encode()
    root = parse_xml(data)
    texts = [tei for tei in root.iter("{*}TEI", "{*}TEI.2") if tei.find("{*}text") is not None]
    if not texts and get_tag(root) == "teiCorpus":
        raise NotADocumentError("a TEI corpus header: its included files are read separately")
    if not texts:
        raise NotADocumentError(f"XML without a TEI text (its root is <{get_tag(root)}>)")
    for tei in texts:
        builder = AnnotatedTextBuilder(context)
        _add_text(builder, tei.find("{*}text"))
        has_multiple_texts = len(texts) > 1
        header = {
            key: normalize_label(get_text(element))
            for key in ("title", "author")
            if (element := tei.find(f"{{*}}teiHeader//{{*}}titleStmt/{{*}}{key}")) is not None
        }
        record = Record(
            builder.get_text(),
            tei.get(_XML_ID) if has_multiple_texts else None,
            _find_source_date(tei),
            header.pop("title", None) or None,
            {key: value for key, value in header.items() if value},
            tei.sourceline if has_multiple_texts else None,
        )
        yield record, builder


def _find_source_date(tei: Element) -> str | None:
    """Return the earliest source or creation date, never that of the digital edition."""
    dates = [
        _get_raw_date(element)
        for path in _SOURCE_DATE_PATHS
        for element in tei.iterfind(path)
        if not _EXCLUDED_DATE_ANCESTORS.intersection(map(get_tag, element.iterancestors()))
    ] or [_get_raw_date(element) for element in tei.iterfind("{*}text/{*}front//{*}docDate")]

    def get_sort_key(date: str) -> tuple[str, int]:
        year = re.search(r"\d{4}", date)
        return year[0] if year else "unknown", -len(date)

    return min(filter(None, dates), key=get_sort_key, default=None)


def _get_raw_date(element: Element) -> str:
    for attribute in ("when", "when-iso", "value"):
        if when := element.get(attribute):
            return str(when)
    bounds = [element.get(name) for name in ("from", "notBefore", "to", "notAfter")]
    dates = list(dict.fromkeys(filter(None, bounds)))
    if len(dates) > 1:
        return "-".join(dict.fromkeys(date[:4] for date in dates))
    return dates[0] if dates else get_text(element)


def _add_text(builder: AnnotatedTextBuilder, text: Element) -> None:
    walk = etree.iterwalk(text, events=("start", "end"))
    joins_next = False  # the following whitespace is only XML indentation
    has_explicit_spaces = _has_explicit_spaces(text)
    for event, element in walk:
        name = get_tag(element)
        if name.rstrip("01234567") in _PARAGRAPH_TAGS:
            builder.break_paragraph()
        if event == "end":
            if name == "s" and (len(element) or element.text):
                builder.end_sentence()
            ignores_tail = element is text or _has_element_only_content(element.getparent())
            content = None if ignores_tail else element.tail
        elif name == "include":
            raise ReadError("its text includes other files, which are not read: merge them first")
        elif name in _SKIPPED_TAGS or not _is_chosen(element):
            walk.skip_subtree()
            if name in ("gap", "incident", "kinesic", "vocal") and not joins_next:
                builder.add_space()
            continue
        elif name in ("w", "pc"):
            walk.skip_subtree()
            joins_next = _add_token(builder, element, has_explicit_spaces)
            continue
        elif name in _LINE_BREAK_TAGS and element.get("break") == "no":
            builder.join_word("-\u00ad¬")
            joins_next = True
            continue
        else:
            if name in _LINE_BREAK_TAGS:
                builder.break_line()
            elif name == "s" or (name == "seg" and get_tag(element.getparent()) == "u"):
                builder.add_space()
            if name == "s":
                builder.start_sentence()
            content = None if _has_element_only_content(element) else element.text
        if content and joins_next:
            content = content.lstrip()
            joins_next = not content
        append_text(builder, content)


def _has_element_only_content(element: Element) -> bool:
    return get_tag(element) in ("choice", "subst", "app")


def _is_chosen(element: Element) -> bool:
    parent = element.getparent()
    if get_tag(parent) != "choice":
        return True
    preferred = (child for child in parent if get_tag(child) in _PREFERRED_CHOICE_TAGS)
    return element is next(preferred, parent[0])


def _has_explicit_spaces(text: Element) -> bool:
    """Return whether whitespace separates the tokens; in some files it is implicit."""
    return any(
        word.tail or (word.getnext() is not None and get_tag(word.getnext()) == "c")
        for word in text.iter("{*}w")
    )


def _add_token(builder: AnnotatedTextBuilder, token: Element, has_explicit_spaces: bool) -> bool:
    """Append `token` and return whether the next token is joined to it."""
    join = token.get("join")
    if join in ("left", "both"):
        builder.remove_separator()
    if len(token):
        etree.strip_elements(token, *(f"{{*}}{name}" for name in _SKIPPED_TAGS), with_tail=False)
    form = "".join(piece.strip() for piece in token.itertext())
    attributes = _get_token_attributes(token) if builder.keeps_annotations else {}
    raw_tag = tuple(attributes.get(name, "") for name in _TAG_ATTRIBUTES)
    builder.add_token(form, attributes.get("lemma", ""), raw_tag)
    if join not in ("right", "both") and not has_explicit_spaces:
        builder.add_space()
    return join in ("right", "both")


def _get_token_attributes(token: Element) -> dict[str, str]:
    """Return the non-empty attributes of `token`, with those of its first part as defaults."""
    attributes = {name: value for name, value in token.items() if value}
    part = next(token.iterdescendants("{*}w", "{*}m"), None) if len(token) else None
    if part is None:
        return attributes
    defaults = _get_token_attributes(part)
    if get_tag(part) == "m":  # a morpheme's tags do not describe the word
        return {"lemma": defaults.get("lemma", "")} | attributes
    if "type" in defaults:  # on a multiword token, `type` names the construction
        attributes.pop("type", None)
    return defaults | attributes
