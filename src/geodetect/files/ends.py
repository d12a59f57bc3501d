"""Which columns of a table are the ends of its edges. One principle decides, for every table:

The ends are the two columns that draw on one set of names, and the rest of the table must fit.

The headings, or else the order of the columns, propose a pair. The cells can only confirm it or
refute it, and a refusal lists the readings that they would confirm.
"""

import itertools
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from geodetect.core.arrays import Floats, Integers
from geodetect.core.checks import InputError
from geodetect.files.header import MEASURE, Pair, find_column, plain, proposed_ends, role_ends
from geodetect.files.matrices import lists_every_pair
from geodetect.files.names import (
    Column,
    as_number,
    as_texts,
    as_value,
    counts_up,
    encode,
    number_vertices,
)
from geodetect.files.network import Edges, Options, Reading, two_sides
from geodetect.files.rows import Cells, refusal

_MOST_COLUMNS = 12  # that are compared
_LOOKS = 1 << 14, 1 << 18  # rows, spread over the table: most tables pass at the first look
_HANDFUL = 10  # so few values, such as ratings, are shared by chance
_CLEARLY, _FAR = 1.5, 4  # times as good a fit
Read = Callable[[int], list[Column]]
Respell = Callable[[Integers, np.ndarray], tuple[Integers, np.ndarray, list[str]]]
_TIE = re.compile(r"\d*|.*(weight|value|tie|edge|link|label|connect|adj|exist|present|friend).*|.")
_ROW_NUMBERS = re.compile(r"id|index|unnamed0|indexlevel\d+")


@dataclass
class Table:
    """A table of edges, whatever it was read from."""

    headings: Sequence[object]
    first: Cells  # the first rows, as text
    options: Options
    place: Callable[[int], str] = lambda row: f"row {row + 1}"

    def __post_init__(self) -> None:
        self.width = max([len(self.headings), *map(len, self.first)])
        self.ends = proposed_ends(self.headings, self.width, self.options)
        self.roles = len(self.headings) == self.width and role_ends(self.headings) == self.ends
        self.roles &= self.heading(self.ends[1]) + "2" not in map(plain, self.headings)  # alter2
        others = [c for c in range(min(self.width, _MOST_COLUMNS)) if c not in self.ends]
        self.numeric = [c for c in others if any(as_value(v) is not None for v in self.cells(c))]
        # The columns that could hold ends too. Source and target yield only to earlier ones.
        free = [c for c in others if not (MEASURE.fullmatch(self.heading(c)) or self.measures(c))]
        settled = self.options.columns or self.options.bipartite
        self.rivals = [] if settled else [c for c in free if not self.roles or c < min(self.ends)]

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


def _check_ends(table: Table, chunks: dict[int, list[Column]]) -> None:
    """Refuse the proposed ends if the table does not fit them."""
    names = [end for end in table.ends if not table.measures(end)]
    plain_pair = len(names) == 2 or (not names and table.width == 2)  # ids may be like 1.10
    if table.options.columns or (plain_pair and not table.rivals):
        return
    rows = sum(map(len, chunks[table.ends[0]]))
    for step in sorted({rows // look + 1 for look in _LOOKS}, reverse=True):
        cells = {
            c: [cell for chunk in chunks[c] for cell in as_texts(chunk[::step]).to_pylist()]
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
        other = f"column {min({*ends} - {a, b}) + 1} may hold times, row numbers or kinds of edges"
        cause = f"columns {a + 1} and {b + 1} fit as the ends, so {other}"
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


def table_network(
    table: Table, read: Read, reading: Reading, respell: Respell | None = None
) -> Edges:
    """`read` gives a whole column. `respell` may refuse, merge or remark on the names."""
    (one, other), options = table.ends, table.options
    _check_ends(table, chunks := {column: read(column) for column in (one, other, *table.rivals)})
    pairs, names = number_vertices(chunks.pop(one), chunks.pop(other))
    pa.default_memory_pool().release_unused()  # before the graph needs the memory
    if names[:1].tolist() == [""]:  # which would be the first name
        row, side = np.argwhere(pairs == 0)[0]
        cause = f"column {table.option(table.ends[side])} is empty"
        raise InputError(f"{table.place(row)} has a missing end: {cause}")
    pairs, names, notes = respell(pairs, names) if respell else (pairs, names, [])
    if options.bipartite:  # a name in both columns is two vertices
        (left, ones), (right, others) = (np.unique(side, return_inverse=True) for side in pairs.T)
        pairs, names = np.stack([ones, others + len(left)], 1), two_sides(names[left], names[right])
    further = [c for c in table.numeric if not _ROW_NUMBERS.fullmatch(table.heading(c))]
    further = [c for c in further if c > 0 or table.heading(c)]
    if options.values is not None:
        further = [find_column(options.values, table.headings, table.width)]

    def values(column: int) -> Floats:
        codes, distinct = encode(chunks.get(column) or read(column))
        return np.array([as_value(str(cell)) for cell in distinct.to_pylist()], float)[codes]

    rows = len(pairs)
    if options.threshold is None:
        for column in further:
            notes += _check_values(table, column, values, pairs, alone=len(further) == 1)
    elif len(further) != 1:
        choices = ", or ".join(f"--values {table.option(column)}" for column in further)
        raise InputError(f"a threshold needs one column of values: {choices or 'there is none'}")
    elif (missing := np.isnan(found := values(further[0]))).any():
        raise InputError(f"{table.place(int(missing.argmax()))} has no value for the threshold")
    else:
        pairs = pairs[found > options.threshold]
        notes.append(f"{rows - len(pairs):,} rows are left out: they are not above the threshold.")
    if table.width > 2:
        notes.append(f"The ends are in columns {table.option(one)} and {table.option(other)}.")
    weighted = reading.edge_weights_ignored or bool(further)
    left_out = reading.left_out + rows - len(pairs)
    reading = Reading(reading.format, weighted, options.bipartite, reading.notes, left_out)
    return Edges(pairs, names, reading).noting(*notes)


def _check_values(
    table: Table, column: int, read: Callable[[int], Floats], pairs: Integers, *, alone: bool
) -> list[str]:
    """Refuse a table whose rows may be mere pairs, with a value that says which are edges."""
    seen, heading = set(map(as_value, table.cells(column))) - {None}, table.heading(column)
    every_pair = lists_every_pair(pairs, n := int(pairs.max()) + 1)
    if 0 in seen and not every_pair:  # of one side and the other
        left, right = (np.count_nonzero(np.bincount(side)) for side in pairs.T)
        every_pair = bool(min(left, right) > 1 and len(pairs) == left * right)
    if not every_pair and not (seen <= {0, 1} and (alone or heading) and _TIE.fullmatch(heading)):
        note = f"Rows with the value 0 in column {table.option(column)} are read as edges."
        return [note] * (0 in seen and bool(_TIE.fullmatch(heading)))
    values, choice = read(column), f" --values {table.option(column)}" * (not alone)
    if (values == 0).any() and (every_pair or not (values > 1).any()):
        cause = f"rows with the value 0 in column {column + 1} may be absent ties"
        drop, keep = f"--threshold 0{choice}", f"--threshold -1{choice}"
        raise refusal(cause, table.first, [f"{drop} to leave them out", f"{keep} to keep them"])
    if every_pair and n > 4 and np.unique(values).size > 1:
        cause = f"nearly every pair of vertices is listed, with a value in column {column + 1}"
        raise refusal(cause, table.first, [f"--threshold T{choice} if those above T are the edges"])
    return []
