"""Whole columns of a text table.

Arrow reads each block of plain rows. A block with anything else in it, be it a comment or a
mistake, goes row by row through the csv module. So every line is a row, a comment or empty.
"""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from geodetect.files import arrow
from geodetect.files.names import Column, compact, is_whole
from geodetect.files.rows import BLANKS, GAPS, Layout, Row, split_rows

_BLOCK_BYTES = 1 << 20
_LONGEST_QUOTED_CELL = 1000  # lines


class Columns:
    """The `wanted` columns of the rows from `line` on, which should have `width` cells each."""

    def __init__(
        self, layout: Layout, line: int, width: int, header: list[str], wanted: list[int]
    ) -> None:
        self.layout, self.width = layout, width
        self.header = [] if any(map(is_whole, header[:1])) else header  # `0,1` recurs as an edge
        self.chunks: dict[int, list[Column]] = {column: [] for column in wanted}
        self.lines: list[range | np.ndarray] = []  # of the rows in each chunk
        self.odd: list[Row] = []  # of another width
        self.headers = 0  # repeats of the header, where files were joined
        for block in _blocks(layout.text, len("".join(layout.lines[: line - 1]).encode())):
            if cells := self._read_plain(block):
                self.lines.append(range(line, line := line + len(cells[wanted[0]])))
            else:
                cells, line = self._read_rows(block, line), line + block.count(b"\n")
            for column, chunks in self.chunks.items():
                chunks.append(cells[column])

    def place(self, row: int) -> str:
        return f"line {np.concatenate(self.lines)[row]:.0f}"

    def _read_rows(self, block: bytes, line: int) -> dict[int, Column]:
        layout = self.layout
        every = list(split_rows(block.decode().split("\n"), layout.separator, layout.comment, line))
        rows = [row for row in every if row.cells != self.header]
        self.headers += len(every) - len(rows)
        self.odd += [row for row in rows if len(row.cells) != self.width]
        self.lines.append(np.array([row.line for row in rows]))
        return {c: compact(arrow.from_texts([row.cell(c) for row in rows])) for c in self.chunks}

    def _read_plain(self, block: bytes) -> dict[int, Column] | None:
        """The cells, if every line of the block is one full row."""
        if self.layout.separator != BLANKS:
            return None if self.layout.separator == GAPS else self._parse(block)
        if b"{" in block and b"{" in (block := block.replace(b" {}\n", b"\n")):  # of networkx
            whole = pc.replace_substring_regex(
                arrow.from_texts([block.decode()]), r" \{.*\}\n", "\n"
            )
            block = whole[0].as_buffer().to_pybytes()
        cells = None if b"\t" in block else self._parse(block)
        return cells if cells or b'"' in block else self._parse(_squeeze(block))

    def _parse(self, block: bytes) -> dict[int, Column] | None:
        separator, quoted = self.layout.separator, b'"' in block
        first = re.sub(rb'"[^"]*"', b"", block[: block.find(b"\n") + 1 or None])
        width = first.count(separator.encode()) + 1  # with any empty cells at the end
        # Between blanks, an empty cell shifts those after it.
        wanted = {0, *self.chunks, *range(0 if separator == BLANKS else self.width, width)}
        if (
            width < self.width
            or width <= max(wanted)
            or (quoted and _stray_quote(block, separator))
        ):
            return None
        labels, types = list(map(str, range(width))), {str(c): pa.string() for c in wanted}
        try:
            parsed = csv.read_csv(
                pa.py_buffer(block),
                csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=labels),
                csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                csv.ConvertOptions(check_utf8=False, column_types=types, include_columns=[*types]),
            )
        except pa.ArrowInvalid:
            return None
        cells = {column: compact(parsed[str(column)].combine_chunks()) for column in wanted}
        for column, values in cells.items():
            if isinstance(values, pa.Array):
                cells[column] = values = compact(pc.utf8_trim_whitespace(values))
            if self._needs_care(values, column):
                return None
        return None if quoted and len(parsed) != len(block.splitlines()) else cells

    def _needs_care(self, values: Column, column: int) -> bool:
        """Whether a cell is surplus or lacking, may start a comment, or repeats the header."""
        if isinstance(values, np.ndarray):
            return column >= self.width
        bounds, data = arrow.text_buffers(values)
        starts = data.take(bounds[:-1][np.diff(bounds) > 0])
        if column >= self.width or (column > 0 and not self.layout.blanks):
            return column >= self.width and len(starts) > 0
        repeats = (pc.equal(values, word).true_count for word in arrow.from_texts(self.header[:1]))
        return len(starts) < len(values) or any(repeats) or any(m in starts for m in b"#%/`{")


def _stray_quote(block: bytes, separator: str) -> bool:
    """Whether a quote is anywhere but around a cell, where Arrow is laxer than the csv module."""
    data = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    outside = data[np.r_[quotes[::2] - 1, quotes[1::2] + 1]]
    return len(quotes) % 2 == 1 or not np.isin(outside, list(f'{separator}"\n'.encode())).all()


def _blocks(text: bytes, start: int) -> Iterator[bytes]:
    """Runs of whole lines, cut outside quotes."""
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        quotes = text.count(b'"', start, end) if text.find(b'"', start, end) >= 0 else 0
        for _ in range(_LONGEST_QUOTED_CELL * (quotes % 2)):
            last, end = end, text.find(b"\n", end) + 1 or len(text)
            if text.count(b'"', last, end) % 2:
                break
        yield text[start:end]
        start = end


def _squeeze(block: bytes) -> bytes:
    """The same lines with one space between cells, and none around them."""
    data = np.frombuffer(b"\n" + block.replace(b"\t", b" ") + b"\n", np.uint8)
    space = data == ord(" ")
    data = data[np.r_[~space[:-1] | ~(space[1:] | (data[1:] == ord("\n"))), True]]
    return data[1:-1][(data[1:-1] != ord(" ")) | (data[:-2] != ord("\n"))].tobytes()
