"""From a table of edges to a network, with every row accounted for."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.checks import InputError
from geodetect.files.ends import Table, check_ends
from geodetect.files.headings import find_column
from geodetect.files.matrices import lists_every_pair
from geodetect.files.names import as_value, encode, first_empty, number_vertices, two_sides
from geodetect.files.network import Edges, Reading
from geodetect.files.rows import refusal

Respell = Callable[[Integers, np.ndarray], tuple[Integers, np.ndarray, list[str]]]
_TIE = re.compile(r"\d*|.*(weight|value|tie|edge|link|label|connect|adj|exist|present|friend).*|.")
_ROW_NUMBERS = re.compile(r"id|index|unnamed0|indexlevel\d+")


def table_network(table: Table, reading: Reading, respell: Respell | None) -> Edges:
    """The table's columns are used up. `respell` may refuse, merge or remark on its names."""
    check_ends(table)
    for end in table.ends:
        if (row := first_empty(table.chunks[end])) is not None:
            raise InputError(
                f"{table.place(row)} has a missing end: column {table.option(end)} is empty"
            )
    further = [
        c for c in table.numeric if not _ROW_NUMBERS.fullmatch(table.heading(c) or "id" * (c == 0))
    ]
    if table.options.values is not None:
        further = [find_column(table.options.values, table.headings, table.width)]
    pairs, names = number_vertices([chunk for end in table.ends for chunk in table.chunks.pop(end)])
    pairs, names, notes = respell(pairs, names) if respell else (pairs, names, [])
    if reading.bipartite:  # a name in both columns is two vertices
        (left, ones), (right, others) = (np.unique(side, return_inverse=True) for side in pairs.T)
        pairs, names = np.stack([ones, others + len(left)], 1), two_sides(names[left], names[right])
    rows, threshold = len(pairs), table.options.threshold
    if threshold is None:
        for column in further:
            notes += _check_values(table, column, pairs, len(names), alone=len(further) == 1)
    elif len(further) != 1:
        choices = ", or ".join(f"--values {table.option(column)}" for column in further)
        raise InputError(f"a threshold needs one column of values: {choices or 'there is none'}")
    elif np.isnan(values := _values(table, further[0])).any():
        raise InputError(
            f"{table.place(int(np.isnan(values).argmax()))} has no value for the threshold"
        )
    else:
        pairs = pairs[values > threshold]
        notes.append(f"{rows - len(pairs):,} rows are left out: they are not above the threshold.")
    if table.width > 2:
        notes.append(f"The ends are in columns {' and '.join(map(table.option, table.ends))}.")
    weighted = reading.edge_weights_ignored or bool(further)
    left_out = reading.left_out + rows - len(pairs)
    reading = replace(reading, edge_weights_ignored=weighted, left_out=left_out)
    return Edges(pairs, names, reading).noting(*notes)


def _values(table: Table, column: int) -> Floats:
    """With NaN for what is no number."""
    codes, distinct = encode(table.chunks.get(column) or table.read(column))
    return np.array([as_value(str(cell)) for cell in distinct.to_pylist()], float)[codes]


def _check_values(table: Table, column: int, pairs: Integers, n: int, *, alone: bool) -> list[str]:
    """Refuse a table whose rows may be mere pairs, with a value that says which are edges."""
    seen, heading = set(map(as_value, table.cells(column))) - {None}, table.heading(column)
    every_pair = lists_every_pair(pairs, n)
    if 0 in seen and not every_pair:  # of one side and the other
        left, right = (np.count_nonzero(np.bincount(side)) for side in pairs.T)
        every_pair = bool(min(left, right) > 1 and len(pairs) == left * right)
    if not every_pair and not (seen <= {0, 1} and (alone or heading) and _TIE.fullmatch(heading)):
        note = f"Rows with the value 0 in column {table.option(column)} are read as edges."
        return [note] * (0 in seen and bool(_TIE.fullmatch(heading)))
    values, choice = _values(table, column), f" --values {table.option(column)}" * (not alone)
    if (values == 0).any() and (every_pair or not (values > 1).any()):
        cause = f"rows with the value 0 in column {column + 1} may be absent ties"
        readings = [
            f"--threshold 0{choice} to leave them out",
            f"--threshold -1{choice} to keep them",
        ]
        raise refusal(cause, table.first, readings)
    if every_pair and n > 4 and np.unique(values).size > 1:
        cause = f"nearly every pair of vertices is listed, with a value in column {column + 1}"
        raise refusal(cause, table.first, [f"--threshold T{choice} if those above T are the edges"])
    return []
