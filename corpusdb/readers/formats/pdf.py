"""PDF with a text layer. Its metadata dates describe the file, not the text, and are ignored."""

from contextlib import closing

import pypdfium2

from corpusdb.readers.errors import MAX_DOCUMENT_BYTES, MAX_UNSTREAMED_BYTES, ReadError, SizeError
from corpusdb.readers.formats import Context, Record
from corpusdb.readers.streams import File
from corpusdb.text.sanitizing import sanitize_text

# PDFium substitutes this for a hyphen followed by a line break.
_LINE_END_HYPHEN = "\ufffe"


def records(file: File, context: Context) -> list[Record]:
    pages, length = [], 0
    try:
        with closing(pypdfium2.PdfDocument(file.read(MAX_UNSTREAMED_BYTES))) as document:
            for page in document:
                with closing(page), closing(page.get_textpage()) as layer:
                    pages.append(layer.get_text_range().strip())
                if (length := length + len(pages[-1])) > MAX_DOCUMENT_BYTES:
                    raise SizeError()
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise ReadError("a PDF protected by a password: save it without one") from None
        raise
    if not length:
        raise ReadError("a PDF with no text layer: run OCR on it first, for instance with OCRmyPDF")
    text = "\n".join(pages).replace("\r\n", "\n").replace(_LINE_END_HYPHEN, "-\n")
    return [Record(sanitize_text(text))]
