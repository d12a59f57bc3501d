"""Lines that start with # or %: comments, or rows whose first name starts so, as a hashtag does."""

import re

import numpy as np

from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.columns import quote_row
from geodetect.files.header import Top
from geodetect.files.layout import SPACED_COMMENT, Layout, Line, Row, split_rows
from geodetect.files.names import as_number, is_whole, normal

MARKED = re.compile(r"[#%][^\s#%]")
_MOST_COMMENTED_OUT = 50  # names; nobody takes more of them out by hand


def shows_marked_names(layout: Layout) -> bool:
    """Whether the first rows, read with their marks as letters, prove that names start so."""
    rows = [row.cells for row in layout.sample if len(row.cells) == layout.width > 1]
    seconds = [cells[0] for cells in rows if MARKED.match(cells[1])]
    firsts = [cells for cells in rows if MARKED.match(cells[0]) and not is_whole(cells[0][1:])]
    most = len(firsts) > max(len(layout.sample) / 2, 1) and not is_whole(rows[-1][0])
    # A single row with a mark on both ends may be a comment, as in `#from #to`.
    return most or len(seconds) > 1 or any(not MARKED.match(first) for first in seconds)


def has_marked_name(names: np.ndarray) -> bool:
    if names.dtype != object:
        return False
    suspects = arrow.starting_with(arrow.from_texts(names.tolist()), b"#%")
    return any(map(MARKED.match, suspects.to_pylist()))


def commented_rows(comments: list[Line], top: Top, names: np.ndarray) -> list[Row]:
    """The comments that have no space after their mark, and would pass for edges."""
    layout, ends = top.table.layout, top.table.ends
    width = layout.width if layout.regular else None
    rows = [
        row
        for number, text in comments
        if MARKED.match(text.lstrip())
        for row in split_rows(
            [text], layout.separator, SPACED_COMMENT, first_line=number, strict=False
        )
        if len(row.cells) > max(ends) and width in (None, len(row.cells))
    ]
    above = [row.cells for row in rows if row.line < layout.sample[0].line]
    known = _vertices_among({cells[end] for cells in above for end in ends}, top, names)
    # Above the first row, words that name no vertex are headings. Joined files repeat them.
    headings = {tuple(cells) for cells in above if known.isdisjoint(cells[end] for end in ends)}
    return [row for row in rows if tuple(row.cells) not in headings]


def are_edges(rows: list[Row], top: Top, names: np.ndarray) -> bool:
    """Whether commented rows are edges after all, given the names in the other rows."""
    if names.dtype != object and len(names) and 0 in top.table.ends:
        return False
    firsts = {row.cells[0][1:] for row in rows}
    # `#ann bob` is an edge that was taken out, if ann is a vertex.
    strange = {n for n in firsts - _vertices_among(firsts, top, names) if as_number(n) is None}
    if not strange:
        return False
    if len(strange) > max(_MOST_COMMENTED_OUT, len(firsts) / 2):
        return True
    row = next(row for row in rows if row.cells[0][1:] in strange)
    raise InputError(
        f"line {row.line} ({quote_row(row)}) could be a comment, or an edge that starts with "
        f"{row.cells[0]!r}: put a space after the {row.cells[0][0]} of each comment, and double "
        "quotes around each name that starts with it"
    )


def _vertices_among(cells: set[str], top: Top, names: np.ndarray) -> set[str]:
    known = {normal(cell) for row in top.doubtful for cell in row.cells}
    if any(names.dtype == object or is_whole(cell) for cell in cells):  # spares a pass otherwise
        known.update(map(str, names.tolist()))
    return {cell for cell in cells if normal(cell) in known}
