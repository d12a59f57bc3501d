"""The two ends of every row of a text table.

Arrow reads each block of plain rows. A block with anything else in it, be it a comment or a
mistake, goes row by row through the csv module, which can name the line.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.layout import BLANKS, GAPS, Layout, Line, Row, split_rows
from geodetect.files.names import Ends, as_number, compact, is_whole
from geodetect.files.network import check_size

_BLOCK_BYTES = 1 << 20
_LONGEST_QUOTED_CELL = 1000  # lines


@dataclass(frozen=True)
class Table:
    layout: Layout
    ends: tuple[int, int]  # the columns, from 0
    header: list[str] | None  # may recur, where files were joined
    width: int | None  # the number of cells in every row, if that is checked
    narrowest: Row | None = None  # between blanks, the edge with which wider ones are compared


def read_ends(
    text: bytes, offset: int, line: int, table: Table, comments: list[Line]
) -> list[Ends]:
    """The ends of the rows from a byte offset on, at which the line numbered `line` starts.

    The comments among them are appended to `comments`.
    """
    pieces, rows = [], 0
    for block in _blocks(text, offset):
        ends = _read_plain(block, table)
        lines = block.count(b"\n") if ends is None else len(ends[0])
        pieces.append(ends or _read_rows(block, line, table, comments))
        line, rows = line + lines, rows + len(pieces[-1][0])
        check_size(0, rows)
    return pieces


def read_plain_ends(text: bytes, offset: int, table: Table) -> list[Ends] | None:
    """As `read_ends`, but only if every line is one full row, with no braces or stray quotes."""
    pieces = []
    for block in _blocks(text, offset):
        if b"{" in block or _has_stray_quote(block, table.layout.separator):
            return None
        if (ends := _read_plain(block, table)) is None:
            return None
        pieces.append(ends)
    return pieces


def _has_stray_quote(block: bytes, separator: str) -> bool:
    """Whether a quote is anywhere but around a cell, where Arrow is laxer than the csv module."""
    if b'"' not in block:
        return False
    data = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    outside = data[np.r_[quotes[::2] - 1, quotes[1::2] + 1]]
    return not np.isin(outside, list(f'{separator}"\n'.encode())).all()


def _blocks(text: bytes, start: int) -> Iterator[bytes]:
    """Runs of whole lines, cut outside quotes."""
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        quotes = text.count(b'"', start, end) if text.find(b'"', start, end) >= 0 else 0
        for _ in range(_LONGEST_QUOTED_CELL):
            if quotes % 2 == 0:
                break
            last, end = end, text.find(b"\n", end) + 1 or len(text)
            quotes += text.count(b'"', last, end)
        yield text[start:end]
        start = end


def _read_plain(block: bytes, table: Table) -> Ends | None:
    """The ends, if every line of the block is one full row."""
    separator, quoted = table.layout.separator, b'"' in block
    if separator != BLANKS:
        return None if separator == GAPS else _parse(block, table, quoted=quoted)
    ends = None if b"\t" in block else _parse(block, table, quoted=quoted)
    if ends is None and (bare := _without_attributes(block)):
        ends = _read_plain(bare, table)
    return ends if ends or quoted else _parse(_squeeze(block), table, quoted=False)


def _without_attributes(block: bytes) -> bytes | None:
    """The lines less the ` {...}` of networkx, if each ends so and has no other remark or quote."""
    if not block.endswith(b"}\n"):
        return None
    data = np.frombuffer(block, np.uint8)
    stops, braces = np.flatnonzero(data == ord("\n")), np.flatnonzero(data == ord("{"))
    firsts = np.r_[0, np.searchsorted(braces, stops)]  # of each line, among the braces
    if np.any(firsts[1:] == firsts[:-1]) or np.any(data[stops - 1] != ord("}")):
        return None
    cuts = braces[firsts[:-1]] - 1
    if np.any((data[cuts] != ord(" ")) & (data[cuts] != ord("\t"))):
        return None
    runs = np.diff(np.stack([cuts, stops], axis=1).ravel(), prepend=0, append=len(data))
    bare = data[np.repeat(np.arange(len(runs)) & 1 == 0, runs)].tobytes()
    return None if b"#" in bare or b'"' in bare else bare


def _squeeze(block: bytes) -> bytes:
    """The same lines with one space between cells, and none around them."""
    data = np.frombuffer(b"\n" + block.replace(b"\t", b" ") + b"\n", np.uint8)
    space = data == ord(" ")
    data = data[np.r_[~space[:-1] | ~(space[1:] | (data[1:] == ord("\n"))), True]]
    return data[1:-1][(data[1:-1] != ord(" ")) | (data[:-2] != ord("\n"))].tobytes()


def _parse(block: bytes, table: Table, *, quoted: bool) -> Ends | None:
    layout = table.layout
    width = block.count(layout.separator.encode(), 0, block.find(b"\n") + 1 or None) + 1
    if width <= max(table.ends) or table.width not in (None, width):
        return None
    # Between blanks, an empty cell shifts those after it.
    wanted = range(width) if layout.separator == BLANKS else {0, *table.ends}
    labels = [str(column) for column in wanted]
    try:
        parsed = csv.read_csv(
            pa.py_buffer(block),
            csv.ReadOptions(
                column_names=list(map(str, range(width))),
                use_threads=False,
                block_size=len(block) + 1,
            ),
            csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(labels, pa.string()),
                include_columns=labels,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if quoted and (block.count(b'"') % 2 or len(parsed) != len(block.splitlines())):
        return None
    cells = {}
    for column in wanted:
        values = compact(parsed[str(column)].combine_chunks())
        if isinstance(values, pa.Array):
            values = pc.utf8_trim_whitespace(values)
            if _needs_care(values, table, column):
                return None
            values = compact(values)
        cells[column] = values
    ends = cells[table.ends[0]], cells[table.ends[1]]
    wider = table.narrowest and table.width is None and width > len(table.narrowest.cells)
    return None if wider and any(isinstance(end, pa.Array) for end in ends) else ends


def _needs_care(values: pa.Array, table: Table, column: int) -> bool:
    """Whether a cell is empty, may start a comment or a quote, or repeats the header."""
    if not arrow.text_lengths(values).all():
        return True
    if len(arrow.starting_with(values, b'"#%/`' if column <= max(table.ends) else b'"')):
        return True
    headings = arrow.from_texts((table.header or [])[column : column + 1])
    return any(pc.equal(values, heading).true_count for heading in headings)


def _read_rows(block: bytes, line: int, table: Table, comments: list[Line]) -> Ends:
    layout = table.layout
    lines = block.decode().split("\n")
    rows = split_rows(lines, layout.separator, layout.comment, first_line=line, comments=comments)
    pairs = [row_ends(row, table, table.width) for row in rows if row.cells != table.header]
    one, other = (compact(arrow.from_texts([pair[side] for pair in pairs])) for side in (0, 1))
    return one, other


def row_ends(row: Row, table: Table, width: int | None = None) -> tuple[str, str]:
    """The two names in a row, whose number of cells is checked against `width` if that is given."""
    cells, (first, second) = row.cells, table.ends
    if len(cells) <= max(first, second) or not cells[first] or not cells[second]:
        empty = first if len(cells) <= first or not cells[first] else second
        raise InputError(
            f"line {row.line} ({quote_row(row)}) has a missing end: column {empty + 1} is empty"
        )
    ends = cells[first], cells[second]
    if width is not None and len(cells) < width and table.layout.separator in (BLANKS, GAPS):
        raise _irregular(row, table, f"other rows have {width}", "an end may be missing")
    if width is not None and len(cells) > width and _may_hold_split_name(row, table, width):
        raise _irregular(row, table, f"other rows have {width}", "a name may need quotes")
    # Where widths vary, further numbers are weights or times, but a further word is suspect.
    if (
        (other := table.narrowest)
        and len(cells) > len(other.cells)
        and _further_words(row, table) > _further_words(other, table)
        and _may_hold_split_name(row, table, len(other.cells))
    ):
        usual = f"line {other.line} has {len(other.cells)}"
        raise _irregular(row, table, usual, "a name may need quotes")
    return ends


def _may_hold_split_name(row: Row, table: Table, width: int) -> bool:
    """Whether nothing else explains the cells past `width`: headings, numbered ends or a remark."""
    named = len(table.header or ()) >= len(row.cells)
    numbered = all(is_whole(row.cells[end]) for end in table.ends)
    return not (named or numbered or row.cells[width].startswith("#"))


def _further_words(row: Row, table: Table) -> int:
    further = row.cells[max(table.ends) + 1 :]
    return sum(as_number(cell) is None for cell in takewhile(lambda c: c[:1] != "#", further))


def _irregular(row: Row, table: Table, usual: str, cause: str) -> InputError:
    first, second = table.ends
    return InputError(
        f"line {row.line} ({quote_row(row)}) has {len(row.cells)} cells where {usual}, so {cause}. "
        f"If the row is right, give --columns {first + 1} {second + 1}"
    )


def quote_row(row: Row) -> str:
    """The start of a row, for a message."""
    return ", ".join(repr(cell[:40]) for cell in row.cells[:4]) + ", ..." * (len(row.cells) > 4)
