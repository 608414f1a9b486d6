"""Decoding of input files."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from corpusdb.errors import UsageError
from corpusdb.readers.errors import MAX_DOCUMENT_BYTES, MEGABYTE, ReadError, SizeError

# Replaces undecodable bytes in a stream, so that one invalid row does not fail the whole table.
UNDECODABLE = "\uffff"
UNDECODABLE_CAUSE = "contains bytes that are invalid in the file's encoding: specify --encoding"
codecs.register_error("corpusdb.mark", lambda error: (UNDECODABLE, error.end))

_UNSUPPORTED_CODECS = {"utf-7", "unicode-escape", "raw-unicode-escape", "idna", "punycode"}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_REMEDY = "repair the file or specify --encoding"
# A stream's sample starts with its leading ASCII and ends at a separator, not inside a character.
# By default it ends with that line, so that a damaged byte in a later row fails only that row.
_LINE_SAMPLE = re.compile(rb"(?s)[\0-\x7f]*[^\r\n]{0,4096}[^\r\n ,]*.?")
_BLOCK_SAMPLE = re.compile(rb"(?s)[\0-\x7f]*.{0,4096}[^\r\n ,]*.?")


@dataclass(frozen=True)
class Decoder:
    """Decodes Unicode, or else the user's `encoding`, or else the language's `code_page`."""

    code_page: str
    encoding: str | None = None

    def __post_init__(self) -> None:
        try:
            codec = codecs.lookup("utf-8" if self.encoding is None else self.encoding).name
            "a".encode(codec)
        except LookupError, TypeError, ValueError:
            codec = None
        if codec is None or codec in _UNSUPPORTED_CODECS:
            raise UsageError(
                f"Unknown encoding {self.encoding!r}: use a name such as utf-8, utf-16, "
                "windows-1254 or iso-8859-9."
            )

    def decode_bytes(self, data: bytes) -> str:
        """Return the text of `data`, without a byte-order mark and with spaces for NULs."""
        encoding = self._select_encoding(data)
        self._reject_garbled_text(data, encoding)
        try:
            return data.decode(encoding).removeprefix("\ufeff").replace("\0", " ")
        except UnicodeDecodeError as error:
            raise ReadError(f"byte {error.start} is not valid {encoding}: {_REMEDY}") from None

    def get_stream_encoding(self, stream: io.BufferedReader) -> str:
        """Return the codec name for `stream`, without consuming any of it."""
        start = stream.peek(MEGABYTE)
        sample = next((_BLOCK_SAMPLE if self.encoding else _LINE_SAMPLE).finditer(start))[0]
        # The padding completes a UTF-16 or UTF-32 code unit.
        encoding = self._select_encoding(sample + bytes(-len(sample) % 4))
        self._reject_garbled_text(start, encoding)
        return encoding

    def iter_lines(self, stream: io.BufferedReader) -> Iterator[str]:
        """Yield the lines of `stream` with their terminators; invalid bytes become UNDECODABLE."""
        encoding = self.get_stream_encoding(stream)
        encoding = "utf-8-sig" if encoding == "utf-8" else encoding
        text = io.TextIOWrapper(stream, encoding, "corpusdb.mark", newline="")

        def read_block() -> str:
            """Read whole lines. Calling readline(limit) for every line is three times slower."""
            start, rest = text.read(1 << 16), text.readline(MAX_DOCUMENT_BYTES + 1)
            if len(rest) > MAX_DOCUMENT_BYTES:
                raise ReadError(f"a line is {SizeError()}")
            return start + rest

        return chain.from_iterable(map(partial(io.StringIO, newline=""), iter(read_block, "")))

    def iter_valid_lines(self, stream: io.BufferedReader) -> Iterator[tuple[int, str]]:
        """Yield (line number, stripped line); raise ReadError at the first invalid byte."""
        for line_number, line in enumerate(self.iter_lines(stream), 1):
            if UNDECODABLE in line:
                raise ReadError(f"line {line_number} {UNDECODABLE_CAUSE}")
            yield line_number, line.replace("\0", " ").strip()

    def _select_encoding(self, data: bytes) -> str:
        candidate = "ascii" if self.encoding else self.code_page
        detected = _detect_encoding(data, ["utf_8", "utf_16", "utf_32", candidate])
        if self.encoding and detected in (None, "ascii"):  # Unicode files override the option
            return codecs.lookup(self.encoding).name
        if detected is None:
            raise ReadError(f"not UTF-8, UTF-16 or {self.code_page} text: {_REMEDY}")
        return detected

    def _reject_garbled_text(self, data: bytes, encoding: str) -> None:
        """Raise ReadError if `data`, read as `encoding`, is mostly NULs or is mojibake."""
        is_unicode = encoding.startswith("utf")
        if not is_unicode and data.startswith(_BYTE_ORDER_MARKS):
            raise ReadError("damaged UTF-16 or UTF-32: repair the file")
        if self.encoding or encoding in ("utf-16", "utf-32"):
            return
        if data.count(0, 0, 4096) > max(4, min(len(data), 4096) // 3):
            raise ReadError(
                "binary data, or UTF-16 without a byte-order mark: for the latter, "
                "specify --encoding utf-16-le or utf-16-be"
            )
        if not is_unicode and _is_mostly_utf8(data):
            try:
                data.decode()
            except UnicodeDecodeError as error:
                raise ReadError(
                    f"byte {error.start} is not valid utf-8, and as {encoding} the text is "
                    f"garbled: {_REMEDY}"
                ) from None


def _detect_encoding(data: bytes, candidates: list[str]) -> str | None:
    """Return the codec among `candidates` that decodes `data`, preferring Unicode, or None."""
    from charset_normalizer import from_bytes

    # chunk_size=0 turns off the letter statistics, which are slow and misjudge short texts.
    match = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=candidates, preemptive_behaviour=False
    ).best()
    return None if match is None else codecs.lookup(match.encoding).name


def _is_mostly_utf8(data: bytes) -> bool:
    """Whether `data` has at least as many multi-byte UTF-8 characters as invalid bytes."""
    text, byte_count = codecs.utf_8_decode(data, "ignore")  # without a truncated last character
    valid_count = len(text) - len(text.encode("ascii", "ignore"))
    return valid_count >= max(1, byte_count - len(text.encode()))
