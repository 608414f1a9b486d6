"""Header detection, and conversion of cell rows to rows of named fields."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from corpusdb.readers.columns import ColumnRoles
from corpusdb.readers.encoding import UNDECODABLE, UNDECODABLE_CAUSE
from corpusdb.readers.errors import ReadError
from corpusdb.readers.formats import Row

# The number of leading rows searched for the header, which may follow titles and notes.
HEADER_SEARCH_ROWS = 50


class HeaderCandidate(NamedTuple):
    """A header candidate; the one with the highest `score` is selected."""

    score: tuple[int, bool, int]  # roles matched, has all required roles, non-empty cells
    position: int
    cells: list[str]


def find_header(rows: Sequence[list[str]], roles: ColumnRoles) -> HeaderCandidate:
    best, max_width = HeaderCandidate((0, False, 0), 0, []), 0
    for position, cells in enumerate(rows):
        filled_count = sum(bool(cell.strip()) for cell in cells)
        matched_roles = [role for role in roles.values() if role.find_column(cells) is not None]
        # A single match in a row no wider than earlier ones is a value, such as the genre `speech`.
        if len(matched_roles) == 1 and max_width >= max(filled_count, 2):
            matched_roles = []
        is_complete = all(role in matched_roles for role in roles.values() if role.required)
        score = len(matched_roles), is_complete, filled_count
        if score[:2] > best.score[:2] or (score > best.score and best.score[2] < 2):
            best = HeaderCandidate(score, position, cells)
        max_width = max(max_width, filled_count)
    return best


def iter_named_rows(
    header: list[str], rows: Iterable[tuple[int, list[str] | ReadError]]
) -> Iterator[Row]:
    names = _deduplicate_names(header)
    width = len(names)
    for line, cells in rows:
        if isinstance(cells, ReadError):
            yield line, cells
            continue
        content = "".join(cells)
        if not content or content.isspace() or cells == header:
            continue
        if UNDECODABLE in content:
            yield line, ReadError(UNDECODABLE_CAUSE)
        elif len(cells) == width:
            yield line, dict(zip(names, cells))  # noqa: B905 (a keyword slows every row)
        elif "".join(cells[width:]).strip():
            cause = f"{len(cells)} cells under a header of {width}: name every column, and put "
            yield line, ReadError(cause + "text that contains the separator in double quotes")
        else:
            yield line, dict(zip(names, [*cells, *[None] * width], strict=False))


def _deduplicate_names(header: list[str]) -> list[str]:
    names = [cell.strip() for cell in header]
    while not names[-1]:
        names.pop()
    seen = set()
    for position, name in enumerate(names):
        if name in seen or (position and not name):
            names[position] = f"{name or 'column'}_{position + 1}"
        seen.add(name)
    return names
