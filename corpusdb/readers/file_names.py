"""File names: Unicode normalisation, extensions and serial numbers."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from corpusdb.text.sanitizing import sanitize_text

# The standard library's zstd module detects a truncated file; the zstandard package does not.
COMPRESSIONS = {".gz": "isal.igzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "compression.zstd"}
_SUFFIX_ALIASES = {".tgz": ".tar.gz", ".tbz2": ".tar.bz2", ".txz": ".tar.xz", ".tzst": ".tar.zst"}
# Outside this range, a number in a name usually identifies a law, an issue or a scan.
PLAUSIBLE_YEARS = range(1400, datetime.date.today().year + 2)
FOUR_DIGITS = re.compile(r"(?<!\d)\d{4}(?!\d)")


def normalize_file_name(name: str) -> str:
    """Normalise `name` to NFC, because macOS stores file names decomposed."""
    return name if name.isascii() else unicodedata.normalize("NFC", sanitize_text(name))


def split_file_name(name: str) -> tuple[str, str, list[str]]:
    """Return (path without extensions, format suffix, compression suffixes outermost first)."""
    compressions: list[str] = []
    while True:
        stem, dot, extension = name.rpartition(".")
        if not dot or "/" in extension:
            return name, "", compressions
        suffix = f".{extension.lower()}"
        if suffix in _SUFFIX_ALIASES:
            name = stem + _SUFFIX_ALIASES[suffix]
        elif suffix in COMPRESSIONS:
            compressions.append(suffix)
            name = stem
        else:
            return stem, suffix, compressions


def find_serial_names(names: Iterable[str]) -> set[str]:
    """Return the `names` whose only number is a serial number, as in scan-0001 to scan-2500."""
    series_by_name = {
        name: (FOUR_DIGITS.sub("/", name), int(numbers[0]))
        for name in names
        if len(numbers := FOUR_DIGITS.findall(name)) == 1
    }
    years = range(1200, PLAUSIBLE_YEARS.stop)
    counts = Counter(series for series, number in series_by_name.values() if number not in years)
    return {name for name, (series, _) in series_by_name.items() if counts[series] >= 10}
