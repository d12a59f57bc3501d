"""Telling the titles and the header of an edge list from its first edges.

Rows at the top that might be either are held back. They are judged once the rest is read, when it
is known whether their cells name vertices.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from geodetect.core.checks import InputError
from geodetect.files.columns import Table, quote_row, row_ends
from geodetect.files.headings import (
    ColumnChoice,
    chosen_ends,
    likely_ends,
    named_ends,
    plain,
    sound_like_headings,
)
from geodetect.files.layout import BLANKS, GAPS, Layout, Row, split_rows
from geodetect.files.names import NULL_WORDS, as_number, is_whole, normal

_MOST_TITLE_ROWS = 30
_NAMES_COMPARED = 10_000
_PROSE = re.compile(r"\b(and|of|the|with)\b|\bsource to\b", re.IGNORECASE)


@dataclass(frozen=True)
class Top:
    table: Table
    skipped: list[Row]  # titles and the header, beyond doubt
    doubtful: list[Row]
    body_line: int  # the first line after both


def read_top(layout: Layout, columns: ColumnChoice | None, header: bool | None) -> Top:
    """Find the header and the columns of the ends, as far as the first rows show them."""
    rows = layout.sample
    place = None if header is False else _header_place(layout, columns, forced=bool(header))
    skipped, rest = ([], rows) if place is None else (rows[: place + 1], rows[place + 1 :])
    headings = skipped[-1].cells if skipped else _commented_headings(layout)
    if skipped and _has_row_numbers(skipped[-1], rest):
        headings = ["", *headings]
    if columns is not None:
        ends = chosen_ends(columns, headings, max(len(row.cells) for row in rows))
    else:
        ends = likely_ends(headings) if len(headings) > 1 else (0, 1)
    width = layout.width if columns is None and layout.regular else None
    table = Table(layout, ends, skipped[-1].cells if skipped else None, width)
    count = 0 if header is not None else _count_doubtful(rest, table)
    if columns is None and layout.separator == BLANKS:
        table = replace(table, narrowest=_narrowest_edge(rest[:count], rest[count:], table))
    taken = len(skipped) + count
    body_line = rows[taken].line if taken < len(rows) else len(layout.lines) + 1
    return Top(table, skipped, rest[:count], body_line)


def _narrowest_edge(doubtful: list[Row], body: list[Row], table: Table) -> Row | None:
    """A doubtful row counts only if it shares a word with the body, as a title seldom does."""
    words = {cell for row in body for cell in row.cells if as_number(cell) is None}
    rows = [row for row in doubtful if not words.isdisjoint(row.cells)] + body
    edges = [row for row in rows if len(_ends(row, table)) == 2]
    return min(edges, key=lambda row: len(row.cells), default=None)


def _has_row_numbers(header: Row, below: list[Row]) -> bool:
    """Whether rows start with their number, under a header that is one cell short, as R writes."""
    width = len(header.cells) + 1
    if width < 3 or len(below) < 2 or any(map(is_whole, header.cells)):
        return False
    return all(len(r.cells) == width and r.cells[0] == str(i) for i, r in enumerate(below, 1))


def _header_place(layout: Layout, columns: ColumnChoice | None, *, forced: bool) -> int | None:
    """The place among the rows of one that can only be a header."""
    rows, width = layout.sample[:_MOST_TITLE_ROWS], layout.width
    wanted = {plain(column) for column in columns or () if not str(column).isdecimal()}
    for place, row in enumerate(rows):
        if wanted <= set(map(plain, row.cells)) and wanted:
            return place
        # Between blanks, a title such as "links from A to B" has cells too.
        prose = not 0 <= width - len(row.cells) <= 1 or _PROSE.search(" ".join(row.cells))
        fits = layout.separator != BLANKS or not prose
        named = not wanted and fits and named_ends(row.cells)
        if named and not any(_names_recur(above, layout.sample) for above in rows[:place]):
            return place
        if sum(map(is_whole, row.cells[:2])) == 2:
            break
    if _has_row_numbers(layout.sample[0], layout.sample[1:]):
        return 0
    place = next((i for i, row in enumerate(rows) if len(row.cells) >= width), 0)
    return place if forced or _heads_columns(rows[place], layout.sample[place + 1 :]) else None


def _names_recur(row: Row, rows: list[Row]) -> bool:
    """Whether a row that could be an edge shares a name with a later row."""
    later = {cell for other in rows if other.line > row.line for cell in other.cells[:2]}
    words = [cell for cell in row.cells[:2] if not is_whole(cell)]
    return len(row.cells) == len(rows[-1].cells) and not later.isdisjoint(words)


def _heads_columns(row: Row, below: list[Row]) -> bool:
    """Whether a wide row has words above a column of numbers, or pandas' blank above its index."""
    if len(row.cells) < 3 or not below or any(len(o.cells) != len(row.cells) for o in below[:5]):
        return False
    if not row.cells[0]:
        labels = row.cells[1:] == [str(i) for i in range(len(row.cells) - 1)]
        words = all(as_number(cell) is None for cell in row.cells)
        return (labels or words) and all(is_whole(other.cells[0]) for other in below)
    if any(as_number(cell) is not None for cell in row.cells) or _names_recur(row, below):
        return False
    columns = zip(*(other.cells for other in below[:5]), strict=True)
    return any(all(as_number(cell) is not None for cell in column) for column in columns)


def _commented_headings(layout: Layout) -> list[str]:
    """The cells of a comment just above the first row, if they are as many as that row's."""
    first = layout.sample[0]
    comment = layout.lines[first.line - 2].strip().lstrip("#% ") if first.line > 1 else ""
    for separator in (layout.separator, BLANKS):
        for row in split_rows([comment], separator, layout.comment, strict=False):
            if len(row.cells) == len(first.cells) and (named_ends(row.cells) or layout.width == 2):
                return row.cells
    return []


def _ends(row: Row, table: Table) -> list[str]:
    return [row.cells[end] for end in table.ends if end < len(row.cells) and row.cells[end]]


def _is_numeric(row: Row, table: Table) -> bool:
    return sum(as_number(end) is not None for end in _ends(row, table)) == 2


def _stands_apart(row: Row, table: Table) -> bool:
    """Whether a row has the shape of a title: another width, or an empty line beneath."""
    layout = table.layout
    if len(_ends(row, table)) < 2 or row.cells[0].endswith(":"):
        return True
    if layout.separator in (BLANKS, GAPS) and len(row.cells) != layout.width:
        return True
    lines = [other.line for other in layout.sample if other.line >= row.line][:3]
    return len(lines) == 3 and lines[1] > lines[0] + 1 and lines[2] == lines[1] + 1


def _count_doubtful(rows: list[Row], table: Table) -> int:
    top = rows[:_MOST_TITLE_ROWS]
    numeric = [_is_numeric(row, table) for row in rows]
    if any(numeric[: len(top)]) and all(numeric[numeric.index(True) :]):
        return numeric.index(True)
    if table.header is not None:
        return 0
    apart = [place for place, row in enumerate(top[:5]) if _stands_apart(row, table)]
    return min(apart[-1] + 2 if apart else 1, len(rows))


def judge_doubtful(top: Top, names: np.ndarray) -> list[Row]:
    """Those of the doubtful rows that are edges, given the names in the rows after them."""
    if not top.doubtful:
        return []
    for place, row in enumerate(top.doubtful):
        others = [other for other in top.doubtful if other is not row]
        nearby = {normal(end) for other in others for end in _ends(other, top.table)}
        if _is_edge(row, top.table, names, nearby):
            # Nothing below an edge is a title.
            for edge in top.doubtful[place:]:
                row_ends(edge, top.table)
            return top.doubtful[place:]
    return []


def _is_edge(row: Row, table: Table, names: np.ndarray, nearby: set[str]) -> bool:
    ends = list(map(normal, _ends(row, table)))
    words = [end for end in ends if as_number(end) is None]
    if ends and not words:  # `1 2`
        return True
    apart = _stands_apart(row, table)
    # A word that names a vertex makes an edge, but not of a sentence: `Who knows ann best`.
    if not nearby.isdisjoint(words) or (names.dtype == object and any(w in names for w in words)):
        return not apart or len(row.cells) <= table.layout.width + 1
    if apart or not ends:  # a title
        return False
    if all(word.lower() in NULL_WORDS for word in words):  # `NA 2`: no column is headed so
        return True
    some = [*map(str, names[:: len(names) // _NAMES_COMPARED + 1].tolist())]
    if some and all(as_number(name) is not None for name in some):
        if len(words) == 2:  # `who whom` above numbers, whereas `Table 1` could be either
            return False
    elif _shapes(words) & _shapes([*some, *nearby]) or len(words) < 2:  # `v1 v2` above v3; `ann 7`
        return True
    elif sound_like_headings(*words):  # `person friend`
        return False
    elif not some or any(re.search(r"\d", cell) for cell in row.cells):  # the only row; `3fa9 b0c`
        return True
    raise InputError(
        f"line {row.line} ({quote_row(row)}) could be a header or an edge, as {words[0]!r} occurs "
        "nowhere else: give --header or --no-header"
    )


def _shapes(names: list[str]) -> set[str]:
    """Names with their digits masked, so that v17 resembles v3."""
    return {re.sub(r"\d+", "0", name) for name in names}
