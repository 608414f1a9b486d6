"""Builds a document's text from pieces and the separators between them."""

from corpusdb.readers.errors import MAX_DOCUMENT_BYTES, SizeError


class TextBuilder:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._separator = ""

    def __bool__(self) -> bool:
        return bool(self._pieces)

    def add_text(self, text: str) -> int:
        """Append `text` after the pending separator, and return the total length."""
        if text:
            piece = self._separator + text if self._pieces else text
            self._length += len(piece)
            if self._length > MAX_DOCUMENT_BYTES:
                raise SizeError()
            self._pieces.append(piece)
            self._separator = ""
        return self._length

    def add_space(self) -> None:
        self._separator = self._separator or " "

    def remove_separator(self) -> None:
        self._separator = ""

    def join_word(self, hyphens: str) -> None:
        """Cancel the pending separator, and remove the last character if it is in `hyphens`."""
        self._separator = ""
        if self._pieces and len(last := self._pieces[-1]) > 1 and last[-1] in hyphens:
            self._pieces[-1] = last[:-1]
            self._length -= 1

    def break_line(self) -> None:
        if self._separator != "\n\n":
            self._separator = "\n"

    def break_paragraph(self) -> None:
        self._separator = "\n\n"

    def get_text(self) -> str:
        return "".join(self._pieces).replace("\0", " ")
