"""How the lines of a text table divide into cells, judged from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from geodetect.core.checks import InputError
from geodetect.files.names import SPREADSHEET_ERROR, is_whole, normal

Cells = list[list[str]]
Comment = re.Pattern[str]
BLANKS = " "  # any run of spaces and tabs
GAPS = "  "  # tabs, or two spaces or more: aligned columns whose names hold single spaces
_SEPARATORS = ("\t", ";", ",", "|")
_SAMPLE_LINES = 200
_NEARLY_ALL = 0.9

COMMENT = re.compile(rf"\s*(?:$|(?!{SPREADSHEET_ERROR})[#%]|//\s|```)")
# Where names start with # or %, as hashtags do, a comment needs a space after its mark.
SPACED_COMMENT = re.compile(r"\s*(?:$|[#%]+(?:\s|$)|//\s|```)")
_REMARK = re.compile(r"(?<!\s)\s+(?:#\s.*|#$|\{.*\}$)")  # networkx writes attributes in braces
_MARKED = re.compile(rb"(?m)^[ \t]*[#%][^\s#%].*")
_TWO_INTEGERS = re.compile(r"\s*\d+([ \t]+)\d+(?:\s|$)")
_PADDED_QUOTE = re.compile(r'" +(?=[\t;,|])')


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, and without empty cells at the end

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def __str__(self) -> str:
        return f"line {self.line} ({_show(self.cells)})"


def _show(cells: list[str]) -> str:
    return ", ".join(repr(cell[:40]) for cell in cells[:5]) + ", ..." * (len(cells) > 5)


def refusal(cause: str, first: Cells, readings: list[str]) -> InputError:
    """With the first rows, and the option for each plausible reading."""
    rows = "; ".join(f"[{_show(cells)}]" for cells in first[:3])
    advice = f"Give {', or '.join(readings)}" if readings else "Write one edge on each row"
    return InputError(f"{cause}. The first rows are {rows}. {advice}")


def note_titles(rows: list[Row]) -> list[str]:
    return [f"L{str(row)[1:]} is a header or title." for row in rows]


class Layout:
    """A text, its separator and its first rows."""

    def __init__(self, text: bytes, comment: Comment, separator: str = "") -> None:
        self.text, self.comment = text, comment
        self.lines: list[str] = []  # the first ones, comments included
        filled: list[str] = []
        for line in map(bytes.decode, io.BytesIO(text)):
            self.lines.append(line)
            if not comment.match(line) and line.strip(" \t\n;,|"):
                filled.append(line[:10_000])
            if len(filled) == _SAMPLE_LINES:
                break
        self.separator = separator or _choose_separator(filled)
        self.goes_on = len(filled) == _SAMPLE_LINES
        self.blanks = self.separator in (BLANKS, GAPS)
        self.sample = list(split_rows(self.lines, self.separator, comment, strict=False))
        if not self.sample:
            raise InputError("the file has no rows: every line is empty, or starts with # or %")
        # The usual number of cells in a row. A tie goes to the later rows, as titles are first.
        self.width, usual = Counter(len(r.cells) for r in self.sample[::-1]).most_common(1)[0]
        # Whether a row of another width is so rare that it must be a mistake.
        self.regular = usual >= min(_NEARLY_ALL * len(self.sample), max(len(self.sample) - 1, 2))

    def rows(self) -> Iterator[Row]:
        return split_rows(map(bytes.decode, io.BytesIO(self.text)), self.separator, self.comment)

    def repeats(self, word: str, row: Row, ends: Iterable[int] | None, near: bool = False) -> bool:
        """Whether a word of `row` is an end, or else any cell, of a row that is no copy of it."""
        if not word or is_whole(word):
            return False
        hits = re.finditer(re.escape(word.encode()) + rb"(?![\w.]).*", self.text)
        found = islice(hits, 1000 * (self.goes_on and not near))
        lines = (self.text[self.text.rfind(b"\n", 0, f.start()) + 1 : f.end()] for f in found)
        far = split_rows(map(bytes.decode, lines), self.separator, self.comment, strict=False)
        others = (other for other in chain(self.sample, far) if other.cells != row.cells)
        cells = (map(other.cell, ends) if ends else other.cells for other in others)
        return normal(word) in map(normal, chain.from_iterable(cells))

    def marked(self) -> Iterator[Row]:
        """The comments without a space after their mark, split as if they were rows."""
        line, start, last = 1, 0, max(map(self.text.rfind, (b"#", b"%")))
        stop = self.text.find(b"\n", last + 1) + 1 or len(self.text)
        for found in _MARKED.finditer(self.text, 0, stop):
            line, start = line + self.text.count(b"\n", start, found.start()), found.start()
            if self.comment.match(text := found[0].decode()):
                yield from split_rows([text], self.separator, SPACED_COMMENT, line, strict=False)


def _choose_separator(lines: list[str]) -> str:
    lines = [line for line in lines if re.search(r"[\t;,|]|\S +\S", line)]

    def widths(separator: str, lines: list[str] = lines) -> list[int]:
        return [len(r.cells) for r in split_rows(lines, separator, SPACED_COMMENT, strict=False)]

    def is_even(separator: str) -> bool:
        found = widths(separator)[len(lines) // 4 :]  # past any title
        return len(set(found)) == 1 and found[0] > 1

    gaps = [match[1] for match in map(_TWO_INTEGERS.match, lines) if match]
    if 2 * len(gaps) > len(lines):
        # Tabs keep an empty cell in its place, so they are preferred wherever they can be trusted.
        tabs = set("".join(gaps)) == {"\t"}
        return "\t" if tabs and (set(gaps) == {"\t"} or not is_even(BLANKS)) else BLANKS
    bare = [re.sub(r"(?<=[;,])\t", "", _REMARK.sub("", line.strip("\n"))) + "." for line in lines]
    shares = {mark: sum(width > 1 for width in widths(mark, bare)) for mark in _SEPARATORS}
    most = max(shares.values())
    if most == 0 or 2 * most < len(lines):
        return GAPS if is_even(GAPS) and widths(GAPS)[-1] <= min(widths(BLANKS)[-9:]) else BLANKS
    separator = next(mark for mark in _SEPARATORS if shares[mark] >= _NEARLY_ALL * most)
    if separator == "\t" and any("\t\t" in line.strip() for line in lines) and is_even(GAPS):
        return GAPS
    return separator


def split_rows(
    lines: Iterable[str], separator: str, comment: Comment, first: int = 1, strict: bool = True
) -> Iterator[Row]:
    """The rows of some lines, less comments and empty rows. A quoted cell may span lines."""
    row_line = 0  # where the row being read began, and 0 between rows

    def tidied() -> Iterator[str]:
        nonlocal row_line
        for number, line in enumerate(lines, first):
            if row_line or not comment.match(line):
                row_line = row_line or number
                yield _tidy(line, separator) + "\n"

    delimiter = "\t" if separator == GAPS else separator
    try:
        for raw in csv.reader(tidied(), delimiter=delimiter, skipinitialspace=True, strict=strict):
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(row_line, cells)
            row_line = 0
    except csv.Error as error:
        raise InputError(f"line {row_line} has an open quote or a huge cell: {error}") from None


def _tidy(line: str, separator: str) -> str:
    if separator not in (BLANKS, GAPS):
        line = line.rstrip()
        return _PADDED_QUOTE.sub('"', line) if '"' in line else line
    line = line.strip()
    if "{" in line or ("#" in line and '"' not in line):
        line = _REMARK.sub("", line)
    return line.replace("\t", " ") if separator == BLANKS else re.sub(r"[ \t]{2,}", "\t", line)
