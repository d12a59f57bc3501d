"""Which columns of a table are the ends of its edges. One principle decides, for every table:

The ends are the two columns that draw on one set of names, and the rest of the table must fit.

The headings, or else the order of the columns, propose a pair. The cells can only confirm it or
refute it, and a refusal lists the readings that they would confirm.
"""

import itertools
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from geodetect.core.checks import InputError
from geodetect.files.headings import MEASURE, Pair, plain, role_ends
from geodetect.files.names import Column, as_number, as_texts, as_value, counts_up
from geodetect.files.network import Options
from geodetect.files.rows import Cells, refusal

_MOST_COLUMNS = 12  # that are compared
_LOOKS = 1 << 14, 1 << 18  # rows, spread over the table: most tables pass at the first look
_HANDFUL = 10  # so few values, such as ratings, are shared by chance
_CLEARLY, _FAR = 1.5, 4  # times as good a fit


@dataclass
class Table:
    """A table of edges, whatever it was read from."""

    headings: Sequence[object]
    first: Cells  # the first rows, as text
    ends: Pair
    options: Options
    read: Callable[[int], list[Column]]  # a whole column, in chunks
    place: Callable[[int], str] = lambda row: f"row {row + 1}"

    def __post_init__(self) -> None:
        self.width = max([len(self.headings), *map(len, self.first)])
        self.roles = len(self.headings) == self.width and role_ends(self.headings) == self.ends
        self.roles &= self.heading(self.ends[1]) + "2" not in map(plain, self.headings)  # alter2
        others = [c for c in range(min(self.width, _MOST_COLUMNS)) if c not in self.ends]
        self.numeric = [c for c in others if any(as_value(v) is not None for v in self.cells(c))]
        self.rivals = list(filter(self._is_rival, others))
        self.chunks: dict[int, list[Column]] = {}  # of the ends and their rivals

    def _is_rival(self, column: int) -> bool:
        """Whether a column could hold ends. Source and target yield only to earlier columns."""
        settled = self.options.columns or self.options.bipartite
        later = self.roles and column > min(self.ends)
        measured = MEASURE.fullmatch(self.heading(column)) or self.measures(column)
        return not (settled or later or measured)

    def heading(self, column: int) -> str:
        return plain(self.headings[column]) if column < len(self.headings) else ""

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.first if column < len(row) and row[column]]

    def measures(self, column: int) -> bool:
        """Whether over a quarter of a column's cells, and more than one, are fractions."""
        fractions = sum((as_value(cell) or 0) % 1 > 0 for cell in self.cells(column))
        return 4 * fractions > max(len(self.cells(column)), 4) or 0 < fractions == len(self.first)

    def option(self, column: int) -> str:
        """How the user names a column."""
        heading = self.headings[column] if column < len(self.headings) else ""
        telling = not isinstance(heading, str) or heading[:1].isalpha()
        unique = list(self.headings).count(heading) == 1
        return shlex.quote(str(heading)) if telling and unique else str(column + 1)


class Overlap(NamedTuple):
    fit: float  # the share of their names that two columns have in common
    shared: int  # the number of those, leaving aside the loops
    loops: int  # rows in which the two agree


def overlap(one: Sequence[str], other: Sequence[str]) -> Overlap:
    rows = [(a, b) for a, b in zip(one, other, strict=False) if a != b or not a]
    left, right = ({row[side] for row in rows} - {""} for side in (0, 1))
    shared = len(left & right)
    return Overlap(shared / (len(left | right) + _HANDFUL), shared, len(one) - len(rows))


def check_ends(table: Table) -> None:
    """Refuse the proposed ends if the table does not fit them."""
    names = [end for end in table.ends if not table.measures(end)]
    plain_pair = len(names) == 2 or (not names and table.width == 2)  # ids may be like 1.10
    if table.options.columns or (plain_pair and not table.rivals):
        return
    rows = sum(map(len, table.chunks[table.ends[0]]))
    for step in sorted({rows // look + 1 for look in _LOOKS}, reverse=True):
        cells = {
            c: [cell for chunk in table.chunks[c] for cell in as_texts(chunk[::step]).to_pylist()]
            for c in sorted(names + table.rivals)
        }
        if not (doubt := _doubt(table, cells)):
            return
    raise doubt or AssertionError


def _doubt(table: Table, cells: dict[int, list[str]]) -> InputError | None:
    ends, pairs = (min(table.ends), max(table.ends)), list(itertools.combinations(cells, 2))
    between = cache(lambda a, b: overlap(cells[a], cells[b]))
    values = {column: set(cells[column]) - {""} for column in cells}
    words = {c for c in cells if any(as_number(cell) is None for cell in table.cells(c))}

    def beats(pair: Pair) -> bool:
        ours, theirs, (a, b) = between(*ends), between(*pair), pair
        counted = counts_up(table.cells(ends[0])) and a != ends[0]
        if b < ends[0] or table.roles:
            return b < ends[0] and _CLEARLY * theirs.fit > ours.fit
        if ours.shared == 0:  # two sides, or else a column of kinds, times or row numbers
            kinds = a == ends[0] and len(values[b]) > len(values[ends[1]])
            varied = theirs.shared > 0 and min(len(values[a]), len(values[b])) > 1
            return varied or (b in words and (kinds or (counted and a == ends[1])))
        if a < ends[0] and counts_up(table.cells(a)):
            return False
        # Traits of the ends, such as two ages, share their values too.
        if not {a, b} & set(ends) and not counted:
            return theirs.fit > _FAR * ours.fit * (1 + 1 / ours.shared)
        # Columns that agree in some rows, or count the rows, may share their values by chance.
        if (counted or ours.loops > 0) and theirs.loops == 0 and theirs.shared > 1:
            return _FAR * theirs.fit >= ours.fit
        margin = 1 / _CLEARLY if counted else _CLEARLY * (1 + 1 / ours.shared)
        return theirs.shared > 1 and theirs.fit > margin * ours.fit

    def third(pair: Pair) -> list[int]:
        """Further columns with the same names, unless they pass for a weight and a time."""
        alike, ends_too, names = [], [], values[pair[0]] | values[pair[1]]
        keyed = len(values[min(cells)]) == len(cells[pair[0]]) > _HANDFUL
        for c in set(cells) - set(pair):
            best, worst = sorted((between(*sorted((c, end))) for end in pair), reverse=True)
            if best.shared > 1 and _CLEARLY * best.fit >= between(*pair).fit > 0:
                alike.append(c)
                # Weights and times now and then equal an end, as a further neighbour does not.
                listed = (keyed or values[c] <= names) and not best.loops + worst.loops
                ends_too += [c] * (listed or c in words)
        return alike if len(alike) > 2 else ends_too

    if ends not in pairs:
        better = [pair for pair in pairs if between(*pair).shared]
        cause = f"column {max(set(ends) - set(cells)) + 1} holds measurements, not names"
    elif better := [pair for pair in pairs if pair != ends and beats(pair)]:
        a, b = max(better, key=lambda pair: between(*pair).fit)
        cause = (
            f"columns {a + 1} and {b + 1} fit as the ends, so column {min(set(ends) - {a, b}) + 1} "
            "may hold times, row numbers or kinds of edges, not names"
        )
    elif table.roles or not third(ends):
        return None
    lists = ends in pairs and third(ends)
    if lists:
        cause = f"column {lists[0] + 1} holds names too: these may be adjacency lists or a matrix"
    ranked = sorted(better + [ends] * (ends in pairs), key=lambda pair: -between(*pair).fit)
    readings = [
        f"--columns {table.option(a)} {table.option(b)} if each row is one edge between those"
        for a, b in ranked[:3]
        if 2 * between(a, b).fit >= between(*ranked[0]).fit and len(third((a, b))) <= (not words)
    ]
    readings += ["--format adjlist if each row is a vertex and its neighbours"] * bool(lists)
    readings += ["--format matrix if the numbers are a matrix"] * (len(table.numeric) > 1)
    return refusal(cause, table.first, readings)
