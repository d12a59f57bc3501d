"""Whole columns of a text table.

Arrow reads each block of plain rows. A block with anything else in it, be it a comment or a
mistake, goes row by row through the csv module. So every line is a row, a comment or empty.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from geodetect.files import arrow
from geodetect.files.names import Column, are_integers, compact, is_whole
from geodetect.files.rows import BLANKS, GAPS, Layout, Row, split_rows

_BLOCK_BYTES = 1 << 20
_LONGEST_QUOTED_CELL = 1000  # lines
_WIDEST = 2000  # cells in a row that Arrow reads, as its pattern grows with them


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
                self.lines.append(range(line, line := line + len(cells[0])))
            else:
                cells, line = self._read_rows(block, line), line + block.count(b"\n")
            for chunks, chunk in zip(self.chunks.values(), cells, strict=True):
                chunks.append(chunk)

    def place(self, row: int) -> str:
        return f"line {np.concatenate(self.lines)[row]:.0f}"

    def _read_rows(self, block: bytes, line: int) -> list[Column]:
        layout = self.layout
        every = list(split_rows(block.decode().split("\n"), layout.separator, layout.comment, line))
        rows = [row for row in every if row.cells != self.header]
        self.headers += len(every) - len(rows)
        self.odd += [row for row in rows if len(row.cells) != self.width]
        self.lines.append(np.array([row.line for row in rows]))
        return [compact(arrow.from_texts([row.cell(c) for row in rows])) for c in self.chunks]

    def _read_plain(self, block: bytes) -> list[Column] | None:
        """The cells, if every line of the block is one full row."""
        if self.layout.separator == GAPS or not max(self.chunks) < self.width <= _WIDEST:
            return None
        if self.layout.separator != BLANKS:
            return self._parse(block)
        if b"{" in block and b"{" in (block := block.replace(b" {}\n", b"\n")):  # of networkx
            whole = pc.replace_substring_regex(arrow.from_bytes(block), r" \{.*\}\n", "\n")
            block = whole[0].as_buffer().to_pybytes()
        return self._parse(block) or (None if b'"' in block else self._parse(_squeeze(block)))

    def _parse(self, block: bytes) -> list[Column] | None:
        mark, wanted = self.layout.separator, {c: f"f{c}" for c in (0, *self.chunks)}
        rows = csv.ReadOptions(use_threads=False, block_size=len(block) + 1)
        rows.autogenerate_column_names, types = True, dict.fromkeys(wanted.values(), pa.string())
        parting = csv.ParseOptions(delimiter=mark, ignore_empty_lines=False)
        kept = csv.ConvertOptions(check_utf8=False, column_types=types, include_columns=[*types])
        try:
            table = csv.read_csv(pa.py_buffer(block), rows, parting, kept).combine_chunks()
        except pa.ArrowException:
            return None
        found = {c: compact(table[label].chunk(0)) for c, label in wanted.items()}
        # Bare integers in rows of the right width are plain. Anything else must show that it is.
        full = block.count(mark.encode(), 0, block.find(b"\n")) == self.width - 1
        seen = b'"' not in block and (mark != BLANKS or len(wanted) == self.width)
        if not (full and seen and are_integers(list(found.values()))):
            row = f"[{mark}]".join(_cell(mark, c) for c in range(self.width))
            if not arrow.matches(arrow.from_bytes(block), f"({row}[{mark}]*\n)*").true_count:
                return None
            for c, cells in found.items():
                if isinstance(cells, pa.Array):
                    found[c] = compact(cells := pc.utf8_trim_whitespace(cells))
                    words = arrow.from_texts(self.header[:1] if c == 0 else [])
                    if any(pc.equal(cells, word).true_count for word in words):
                        return None  # the header may be repeated
        return [found[c] for c in self.chunks]


def _cell(mark: str, column: int) -> str:
    """A plain cell. The first is filled and starts no comment; between blanks, so is each."""
    bare, quoted = rf'[^"\n\t{mark}]*', r'(?:[^"\n\t]|"")*"'
    if column > 0 and mark != BLANKS:
        return f'(?:{bare}|"{quoted})'
    return rf'(?:{" *" * (mark != BLANKS)}[^"\s\pZ#%/`{{{mark}]{bare}|"[^"\s\pZ]{quoted})'


def _blocks(text: bytes, start: int) -> Iterator[bytes]:
    """Runs of whole lines, cut outside quotes."""
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        quotes = text.count(b'"', start, end) if text.find(b'"', start, end) >= 0 else 0
        for _ in range(_LONGEST_QUOTED_CELL * (quotes % 2)):
            last, end = end, text.find(b"\n", end) + 1 or len(text)
            if text.count(b'"', last, end) % 2:
                break
        yield text[start:end] + b"\n" * (text[end - 1] != ord("\n"))
        start = end


def _squeeze(block: bytes) -> bytes:
    """The same lines with one space between cells, and none around them."""
    data = np.frombuffer(b"\n" + block.replace(b"\t", b" ") + b"\n", np.uint8)
    space = data == ord(" ")
    data = data[np.r_[~space[:-1] | ~(space[1:] | (data[1:] == ord("\n"))), True]]
    return data[1:-1][(data[1:-1] != ord(" ")) | (data[:-2] != ord("\n"))].tobytes()
