"""How the lines of a text table divide into cells, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from geodetect.core.checks import InputError

BLANKS = " "  # any run of spaces and tabs
GAPS = "  "  # tabs, or two spaces or more: aligned columns whose names hold single spaces
_SEPARATORS = ("\t", ";", ",", "|")
_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 20, 200
_NEARLY_ALL = 0.9

SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|REF|VALUE|NUM|NULL)!)")
COMMENT = re.compile(rf"\s*(?:$|(?!{SPREADSHEET_ERROR.pattern})[#%]|//\s|```)")
# Where names start with # or %, as hashtags do, a comment needs a space after its mark.
SPACED_COMMENT = re.compile(r"\s*(?:$|[#%]+(?:\s|$)|//\s|```)")
_REMARK = re.compile(r"\s+(?:#\s.*|#$|\{.*\}$)")  # networkx writes attributes in braces
_TWO_INTEGERS = re.compile(r"\s*\d+([ \t]+)\d+(?:\s|$)")
_GAP = re.compile(r"[ \t]{2,}")
_PADDED_QUOTE = re.compile(r'" +(?=[\t;,|])')


class Line(NamedTuple):
    number: int
    text: str


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, and without empty cells at the end


@dataclass(frozen=True)
class Layout:
    separator: str
    comment: re.Pattern[str]
    sample: list[Row]  # the first rows, titles and header included
    lines: list[str]  # the first lines, comments included

    @cached_property
    def width(self) -> int:
        """The usual number of cells in a row. A tie goes to the later rows, as titles are first."""
        return Counter(len(row.cells) for row in self.sample[::-1]).most_common(1)[0][0]

    @property
    def regular(self) -> bool:
        """Whether a row of another width is so rare that it must be a mistake."""
        width, rows = self.width, len(self.sample)
        usual = sum(len(row.cells) == width for row in self.sample)
        return usual >= min(_NEARLY_ALL * rows, max(rows - 1, 2))


def find_layout(text: bytes, comment: re.Pattern[str] = COMMENT) -> Layout:
    """Choose the separator, and split the first rows by it."""
    lines: list[str] = []
    filled: list[str] = []
    offset = 0
    while offset < len(text) and len(filled) < _SAMPLE_LINES:
        end = text.find(b"\n", offset, offset + _SAMPLE_BYTES) + 1
        if not end and len(text) - offset > _SAMPLE_BYTES:
            raise InputError(f"line {len(lines) + 1} is longer than the limit of 1 MB")
        lines.append(text[offset : end or None].decode())
        offset = end or len(text)
        if not comment.match(lines[-1]) and lines[-1].strip(" \t\n;,|"):
            filled.append(lines[-1])
        if len(lines) > _SAMPLE_BYTES:
            raise InputError(f"the first {_SAMPLE_BYTES:,} lines are comments or empty")
    separator = _choose_separator(filled)
    sample = list(split_rows(lines, separator, comment, strict=False))
    if not sample:
        raise InputError("the file has no rows: every line is empty, or starts with # or %")
    return Layout(separator, comment, sample, lines)


def _choose_separator(lines: list[str]) -> str:
    def widths(separator: str, lines: list[str] = lines) -> list[int]:
        return [
            len(row.cells) for row in split_rows(lines, separator, SPACED_COMMENT, strict=False)
        ]

    def is_even(separator: str) -> bool:
        found = widths(separator)[len(lines) // 4 :]  # past any title
        return len(set(found)) == 1 and found[0] > 1

    gaps = [match[1] for match in map(_TWO_INTEGERS.match, lines) if match]
    if 2 * len(gaps) > len(lines):
        # Tabs keep an empty cell in its place, so they are preferred wherever they can be trusted.
        tabs = set("".join(gaps)) == {"\t"}
        return "\t" if tabs and (set(gaps) == {"\t"} or not is_even(BLANKS)) else BLANKS
    bare = [re.sub(r"(?<=[;,])\t", "", _REMARK.sub("", line.strip("\n"))) for line in lines]
    shares = {mark: sum(width > 1 for width in widths(mark, bare)) for mark in _SEPARATORS}
    most = max(shares.values())
    if most == 0 or 2 * most < len(lines):
        return GAPS if is_even(GAPS) and widths(GAPS)[-1] <= min(widths(BLANKS)[-9:]) else BLANKS
    separator = next(mark for mark in _SEPARATORS if shares[mark] >= _NEARLY_ALL * most)
    if separator == "\t" and any("\t\t" in line.strip() for line in lines) and is_even(GAPS):
        return GAPS
    return separator


def split_rows(
    lines: Iterable[str],
    separator: str,
    comment: re.Pattern[str],
    *,
    first_line: int = 1,
    strict: bool = True,
    comments: list[Line] | None = None,
) -> Iterator[Row]:
    """The rows of some lines, less comments and empty rows. A quoted cell may span lines.

    What is left out as a comment is appended to `comments`.
    """
    row_line = 0  # where the row being read began, and 0 between rows

    def tidied() -> Iterator[str]:
        nonlocal row_line
        for number, line in enumerate(lines, first_line):
            if row_line or not comment.match(line):
                row_line = row_line or number
                yield _tidy(line, separator) + "\n"
            elif comments is not None and line.strip():
                comments.append(Line(number, line))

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
        raise InputError(
            f"line {row_line} has a quote that is not closed, or an overlong cell ({error})"
        ) from None


def _tidy(line: str, separator: str) -> str:
    if separator not in (BLANKS, GAPS):
        line = line.rstrip()
        return _PADDED_QUOTE.sub('"', line) if '"' in line else line
    line = line.strip()
    if "{" in line or ("#" in line and '"' not in line):
        line = _REMARK.sub("", line)
    return line.replace("\t", " ") if separator == BLANKS else _GAP.sub("\t", line)
