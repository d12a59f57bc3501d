"""Edge lists as text: SNAP, KONECT, Gephi, spreadsheets and the like."""

import re

import numpy as np

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files.columns import quote_row, read_ends, row_ends
from geodetect.files.content import last_line, line_start, note_open_end
from geodetect.files.header import Top, judge_doubtful, read_top
from geodetect.files.headings import ColumnChoice, has_edge_weights
from geodetect.files.layout import (
    BLANKS,
    COMMENT,
    SPACED_COMMENT,
    Layout,
    Line,
    Row,
    find_layout,
    split_rows,
)
from geodetect.files.lookalikes import refuse_lookalikes
from geodetect.files.marks import are_edges, commented_rows, has_marked_name, shows_marked_names
from geodetect.files.names import add_edges, as_number, is_whole, number_vertices, separate_sides
from geodetect.files.network import MAX_FILE_EDGES, Reading, check_size
from geodetect.files.spelling import mend_spelling

_KONECT = re.compile(r"%\s*(bip|sym|asym)\b.*\n(?:%\s*(\d+)\s+(\d+)\s+(\d+)\s*\n)?", re.IGNORECASE)
_SNAP_COUNTS = re.compile(r"^#\s*Nodes:\s*(\d+)\s+Edges:\s*(\d+)", re.MULTILINE)
_TYPED_BY_HAND = 50  # rows


def read_edge_list(
    text: bytes, *, columns: ColumnChoice | None, header: bool | None, bipartite: bool
) -> tuple[Integers, np.ndarray, Reading]:
    """What `Network.from_pairs` needs, so that the caller can drop the text first."""
    if len(text) > 4 * MAX_FILE_EDGES:  # only then can there be too many rows
        check_size(0, text.count(b"\n"))
    spaced = find_layout(text, SPACED_COMMENT)
    layout = spaced if shows_marked_names(spaced) else find_layout(text, COMMENT)
    comments = "".join(layout.lines[: layout.sample[0].line - 1])
    konect = _KONECT.search(comments)
    bipartite = bipartite or bool(konect and konect[1].lower() == "bip")
    if columns is None:
        refuse_lookalikes(layout)
    top, pairs, names, commented = _read_body(text, layout, columns, header)
    # A name that starts with a mark, as in `ann,#go`, may come only after the first rows.
    if layout is not spaced and (has_marked_name(names) or are_edges(commented, top, names)):
        top, pairs, names, commented = _read_body(text, spaced, columns, header)
    edges = judge_doubtful(top, names)
    skipped = top.skipped + top.doubtful[: len(top.doubtful) - len(edges)]
    if header is None and not top.doubtful and _starts_with_counts(top, pairs):
        skipped = top.table.layout.sample[:1]
        pairs, used = number_vertices([(pairs[1:, 0], pairs[1:, 1])])
        names = names[used]
    if edges:
        pairs, names = add_edges(pairs, names, [row_ends(row, top.table) for row in edges])
    if len(pairs) == 0:
        row_ends(skipped[-1], top.table)  # a missing end, if there is one, is the better message
        raise InputError(f"there are no edges after line {skipped[-1].line}, which is not one")
    pairs, names, notes = mend_spelling(text, pairs, names, trusted=columns is not None)
    if bipartite:
        pairs, names = separate_sides(pairs, names)
    notes += _describe(top, skipped, commented)
    notes += _check_declared(text, _declared_counts(comments, konect), len(names), len(pairs))
    if len(pairs) > _TYPED_BY_HAND:
        notes += note_open_end(text)
    reading = Reading(
        format="edges",
        edge_weights_ignored=_has_weights(top, len(skipped)),
        bipartite=bipartite,
        notes=tuple(notes),
    )
    return pairs, names, reading


def _read_body(
    text: bytes, layout: Layout, columns: ColumnChoice | None, header: bool | None
) -> tuple[Top, Integers, np.ndarray, list[Row]]:
    """The top, the edges below it with their names, and the comments that look like edges."""
    top = read_top(layout, columns, header)
    comments: list[Line] = []
    above = layout.lines[: top.body_line - 1]
    list(split_rows(above, layout.separator, layout.comment, strict=False, comments=comments))
    pieces = read_ends(text, line_start(text, top.body_line), top.body_line, top.table, comments)
    pairs, names = number_vertices(pieces)
    return top, pairs, names, commented_rows(comments, top, names)


def _starts_with_counts(top: Top, pairs: Integers) -> bool:
    """Whether the first row gives the numbers of vertices and edges, and cannot be an edge."""
    rows = top.table.layout.sample
    if top.skipped or len(rows) < 3 or not all(map(is_whole, rows[0].cells)):
        return False
    counts = list(map(int, rows[0].cells))
    if counts[-1] != len(pairs) - 1:  # the last count is that of the rows below
        return False
    if len(counts) == 3:  # `n n m` above pairs: Matrix Market without its banner
        return counts[0] == counts[1] and len(rows[1].cells) == 2
    # `n m` could also be an edge. It is not if m is neither a name below nor the next after n,
    # and the names below come near n.
    others = [int(cell) for row in rows[1:] for cell in row.cells[:2] if is_whole(cell)]
    fits = len(counts) == 2 and max(others, default=0) <= counts[0] < counts[1] - 1
    return fits and pairs[0, 1] > pairs[1:].max() >= counts[0] // 2


def _describe(top: Top, skipped: list[Row], commented: list[Row]) -> list[str]:
    """Say what was chosen for the user."""
    notes = [f"Line {row.line} ({quote_row(row)}) is a header or title." for row in skipped[-3:]]
    if commented:
        first, more = commented[0], len(commented) - 1
        also = f", as are {more:,} more that look like edges" if more else ""
        notes.append(f"Line {first.line} ({quote_row(first)}) is left out as a comment{also}.")
    if top.table.layout.width > 2:
        one, other = top.table.ends
        notes.append(f"The ends of the edges are in columns {one + 1} and {other + 1}.")
    return notes


def _has_weights(top: Top, skipped: int) -> bool:
    layout = top.table.layout
    if layout.separator == BLANKS and any("{'weight'" in line for line in layout.lines):
        return True
    rows = [row.cells for row in layout.sample[skipped:]]

    def holds_numbers(column: int) -> bool:
        cells = (row[column] for row in rows if column < len(row))
        return any(as_number(cell.replace(",", ".")) is not None for cell in cells)

    width = max(map(len, rows), default=0)
    return has_edge_weights(top.table.header or [], width, top.table.ends, holds_numbers)


def _declared_counts(comments: str, konect: re.Match[str] | None) -> tuple[int, int] | None:
    """The numbers of vertices and edges that a SNAP or KONECT comment gives."""
    if snap := _SNAP_COUNTS.search(comments):
        return int(snap[1]), int(snap[2])
    if konect and konect[2]:
        return int(konect[3]) + int(konect[4]) * (konect[1].lower() == "bip"), int(konect[2])
    return None


def _check_declared(
    text: bytes, declared: tuple[int, int] | None, vertices: int, rows: int
) -> list[str]:
    if declared is None or rows >= declared[1]:
        return []
    # A file that lists each edge once, and counts it twice, is whole.
    if vertices >= declared[0] and 2 * rows <= declared[1] and text.endswith(b"\n"):
        return [f"A comment gives {declared[1]:,} edges, but the file has {rows:,} rows."]
    raise InputError(
        f"the file is truncated: it ends at line {last_line(text)} after {rows:,} "
        f"edges, but a comment gives {declared[1]:,}. If that is meant, delete the comment"
    )
