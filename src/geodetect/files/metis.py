"""METIS adjacency lists."""

import re
from array import array

import numpy as np

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files.content import last_line
from geodetect.files.matrices import FIRST_DATA_LINE
from geodetect.files.network import Edges, Reading, check_size

_METIS_HEADER = re.compile(
    rb"\s*(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+([01]{1,3})(?:[ \t]+(\d{1,18}))?)?\s*"
)


def may_be_metis(text: bytes) -> bool:
    """Whether the first row gives a number of vertices, and as many lines follow it."""
    first = FIRST_DATA_LINE.search(text)
    header = first and _METIS_HEADER.fullmatch(first[0])
    if not first or not header or int(header[2]) == 0:
        return False
    n, start = int(header[1]), first.end() + 1
    if text.count(b"\n", start, start + 64 * n) > 2 * n + 100:  # spares a pass over most edge lists
        return False
    lines = text.count(b"\n", start) + 1
    return n <= lines and lines - text.count(b"\n%", start - 1) <= n + 10


def read_metis(text: bytes) -> Edges:
    """Adjacency lists, one line for each vertex, which must list each edge from both ends."""
    lines = [
        (number, line)
        for number, line in enumerate(text.split(b"\n"), 1)
        if not line.lstrip().startswith(b"%")
    ]
    top = next((place for place, (_, line) in enumerate(lines) if line.strip()), None)
    header = None if top is None else _METIS_HEADER.fullmatch(lines[top][1])
    if top is None or not header:
        raise InputError(
            "the first row does not give the numbers of vertices and edges, as that of a METIS "
            "file does. For an edge list, give --format edges"
        )
    n, m = int(header[1]), int(header[2])
    check_size(n, m)
    flags = (header[3] or b"").decode().zfill(3)
    vertex_sizes, vertex_weights, edge_weights = (flag == "1" for flag in flags)
    lists, surplus = lines[top + 1 : top + 1 + n], lines[top + 1 + n :]
    promise = f"line {lines[top][0]} of this METIS file promises {n:,} vertices and {m:,} edges"
    if len(lists) < n:
        raise InputError(f"the file is truncated at line {last_line(text)}: {promise}")
    if extra := next((number for number, line in surplus if line.strip()), None):
        raise InputError(
            f"line {extra} is one too many: {promise}. For an edge list, give --format edges"
        )
    leading = vertex_sizes + vertex_weights * int(header[4] or 1)
    arcs = _arcs(lists, slice(leading, None, 1 + edge_weights))
    if len(arcs) != 2 * m:
        raise InputError(
            f"the lists end at line {last_line(text)} with {len(arcs):,} neighbours, but "
            f"{promise}, each listed twice: the file is truncated or damaged"
        )
    lone = np.flatnonzero(~np.isin(arcs[:, 0] * n + arcs[:, 1], arcs[:, 1] * n + arcs[:, 0]))
    if lone.size:
        one, other = arcs[lone[0]]
        raise InputError(
            f"line {lists[one][0]} of this METIS file lists vertex {other + 1}, but line "
            f"{lists[other][0]} does not list vertex {one + 1}"
        )
    reading = Reading(format="metis", edge_weights_ignored=edge_weights)
    return Edges(arcs[arcs[:, 0] <= arcs[:, 1]], np.arange(1, n + 1), reading)


def _arcs(lists: list[tuple[int, bytes]], neighbours: slice) -> Integers:
    heads, degrees = array("q"), []
    for number, line in lists:
        cells = line.split()[neighbours]
        listed = list(map(int, cells)) if all(map(bytes.isdigit, cells)) else [0]
        if listed and not 1 <= min(listed) <= max(listed) <= len(lists):
            raise InputError(
                f"line {number} of this METIS file must list vertices from 1 to {len(lists):,}"
            )
        heads.extend(listed)
        degrees.append(len(listed))
    tails = np.repeat(np.arange(len(lists)), np.array(degrees, np.int64))
    return np.stack([tails, np.array(heads, np.int64) - 1], axis=1)
