"""Adjacency matrices, in memory or as Matrix Market, and METIS adjacency lists."""

import io
import re
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files.content import last_line, line_at, note_open_end
from geodetect.files.names import two_sides
from geodetect.files.network import Network, Reading, check_size

BANNER = re.compile(rb"\s*%+[ \t]*MatrixMarket[ \t]*(.*)", re.IGNORECASE)
_FIRST_DATA_LINE = re.compile(rb"^[ \t]*[^%\s].*", re.MULTILINE)
_METIS_HEADER = re.compile(rb"\s*(\d+)[ \t]+(\d+)(?:[ \t]+([01]{1,3})(?:[ \t]+(\d+))?)?\s*")


def from_matrix(
    matrix: Any, *, bipartite: bool, format: str, first: int, notes: Sequence[str] = ()
) -> Network:
    """The network of a sparse matrix's non-zero entries, with vertices numbered from `first`."""
    if len(matrix.shape) != 2:
        raise InputError(f"an adjacency matrix has two dimensions, not {len(matrix.shape)}")
    rows, columns = matrix.shape
    bipartite = bipartite or rows != columns
    check_size(rows + columns * bipartite, matrix.nnz)
    entries = matrix.tocoo()
    stored = entries.data != 0
    pairs = np.stack([entries.row, entries.col], axis=1, dtype=np.int64)
    if not stored.all():
        pairs = pairs[stored]
        notes = [*notes, f"{len(stored) - len(pairs):,} stored zeros are not edges."]
    names = np.arange(first, rows + first)
    if bipartite:
        names = two_sides(names, np.arange(first, columns + first))
        pairs[:, 1] += rows
    weighted = bool(np.any(stored & (entries.data != 1)))
    reading = Reading(
        format=format, edge_weights_ignored=weighted, bipartite=bipartite, notes=tuple(notes)
    )
    return Network.from_pairs(pairs, names, reading)


def read_matrix_market(text: bytes, *, bipartite: bool) -> Network:
    from scipy.io import mmread
    from scipy.sparse import coo_array

    banner, sizes = BANNER.match(text), _FIRST_DATA_LINE.search(text)
    if not banner:
        raise InputError(
            "line 1 is not a Matrix Market banner. For an edge list, give --format edges"
        )
    if not sizes:
        raise InputError(
            f"the file is truncated: it ends at line {last_line(text)}, before the sizes"
        )
    kind, size_line = banner[1].lower().split(), line_at(text, sizes.start())
    sparse = b"array" not in kind
    if not re.fullmatch(rb"(\s*\d+\b){%d}\s*" % (2 + sparse), sizes[0]):
        raise InputError(f"line {size_line} must give the numbers of rows, columns and entries")
    rows, columns, *declared = map(int, sizes[0].split())
    entries = declared[0] if sparse else rows * columns
    check_size(rows + columns * (rows != columns), entries)
    if entries > len(text):
        raise InputError(_too_few_entries(text, size_line, entries))
    if sparse and not bipartite:  # between two sides, a mirrored entry is another edge
        kind[3:] = [b"general"]  # or else the reader would mirror each edge into a repeat
    # The reader takes only a standard banner, and no empty line among the comments.
    standard = b"%%MatrixMarket " + b" ".join(kind) + b"\n%" * (size_line - 2) + b"\n"
    try:
        matrix = mmread(io.BytesIO(standard + text[sizes.start() :].rstrip() + b"\n"))
    except (ValueError, OverflowError) as error:
        cut = "Truncated" in str(error) or f"Line {last_line(text)}:" in str(error)
        if cut and last_line(text) - size_line < entries:
            raise InputError(_too_few_entries(text, size_line, entries)) from None
        raise InputError(f"not valid Matrix Market: {error}") from None
    return from_matrix(
        coo_array(matrix), bipartite=bipartite, format="mtx", first=1, notes=note_open_end(text)
    )


def _too_few_entries(text: bytes, size_line: int, entries: int) -> str:
    return (
        f"the file is truncated: it ends at line {last_line(text)}, but line {size_line} "
        f"promises {entries:,} entries"
    )


def may_be_metis(text: bytes) -> bool:
    """Whether the first row gives a number of vertices, and as many lines follow it."""
    first = _FIRST_DATA_LINE.search(text)
    header = first and _METIS_HEADER.fullmatch(first[0])
    if not first or not header or int(header[2]) == 0:
        return False
    n, start = int(header[1]), first.end() + 1
    if text.count(b"\n", start, start + 64 * n) > 2 * n + 100:  # spares a pass over most edge lists
        return False
    lines = text.count(b"\n", start) + 1
    return n <= lines and lines - text.count(b"\n%", start - 1) <= n + 10


def read_metis(text: bytes) -> Network:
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
    return Network.from_pairs(arcs[arcs[:, 0] <= arcs[:, 1]], np.arange(1, n + 1), reading)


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
