"""Adjacency matrices: in memory, as Matrix Market or METIS, or in SciPy's and MATLAB's files."""

import io
import re
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files.containers import choose_part, open_zip
from geodetect.files.content import last_line, line_at, note_open_end, parsing, truncated
from geodetect.files.network import Edges, Options, Reading, check_size, two_sides

BANNER = rb"\s*%+[ \t]*MatrixMarket"
_MARKET = re.compile(BANNER + rb"(.*)(?:\s|%.*)*+(\d{1,18})\s+(\d{1,18})([ \t]+\d{1,18})?\s", re.I)
# After any comments: the numbers of vertices and edges, flags for weights, and weights per vertex.
_METIS = re.compile(
    rb"(?:\s|%.*)*+(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+([01]{1,3})(?:[ \t]+(\d{1,18}))?)?[ \t]*\n"
)


def from_matrix(matrix: Any, options: Options, format: str, names: int | list[Any]) -> Edges:
    """The network of a dense or sparse matrix. `names` are the labels, or the first number."""
    from scipy.sparse import coo_array

    if len(matrix.shape) != 2 or matrix.dtype.kind not in "biufc":
        raise InputError(f"an adjacency matrix has numbers in two dimensions, not {matrix.shape}")
    rows, columns = matrix.shape
    bipartite = options.bipartite or rows != columns
    check_size(rows + columns * bipartite, getattr(matrix, "nnz", 0))
    if format in ("npz", "mat") and hasattr(matrix, "check_format"):
        with parsing(format):  # SciPy's kernels trust the indices that a file gives
            matrix.check_format(full_check=True)
    entries = coo_array(matrix)
    values, threshold = entries.data, options.threshold
    pairs = np.stack([entries.row, entries.col], axis=1, dtype=np.int64)
    kept = (values != 0) & (values == values if threshold is None else values.real > threshold)
    if left_out := len(kept) - int(np.count_nonzero(kept)):
        pairs, values = pairs[kept], values[kept]
    dense = threshold is None and rows == columns > 3 and lists_every_pair(pairs, rows)
    if dense and np.any((ties := values[pairs[:, 0] != pairs[:, 1]]) != ties[0]):
        span = f"from {ties.real.min():g} to {ties.real.max():g}, as similarities do"
        advice = "give --threshold T to keep those above T"
        raise InputError(f"this matrix has a value for nearly every pair, {span}: {advice}")
    cause = "0 or missing" if threshold is None else "not above the threshold"
    notes = (f"{left_out:,} entries are left out, as they are {cause}.",) * (left_out > 0)
    reading = Reading(format, bool(np.any(values != 1)), bipartite, notes, left_out)
    if isinstance(names, int):
        names = [np.arange(size) + names for size in matrix.shape]
    pairs[:, 1] += rows * bipartite
    return Edges(pairs, two_sides(*names) if bipartite else names[0], reading)


def lists_every_pair(pairs: Integers, n: int) -> bool:
    """Whether nine in ten pairs of vertices are rows, once or in both directions."""
    if n < 3 or not 0.45 * n * (n - 1) <= len(pairs) <= n * n:
        return False
    keys = (pairs.min(axis=1) * n + pairs.max(axis=1))[pairs[:, 0] != pairs[:, 1]]
    return np.unique(keys).size >= 0.45 * n * (n - 1)


def read_matrix_market(text: bytes, options: Options) -> Edges:
    from scipy.io import mmread

    if not (top := _MARKET.match(text)):
        raise InputError("no Matrix Market banner and sizes: for an edge list, give --format edges")
    kind, size_line = top[1].lower().split(), line_at(text, top.start(2))
    rows, columns, sparse = int(top[2]), int(top[3]), b"array" not in kind
    entries = int(top[4] or 0) if sparse else rows * columns
    check_size(rows + columns * (rows != columns), entries)
    if entries > len(text) or (sparse and last_line(text) - size_line < entries):
        raise truncated(text, f"line {size_line} promises {entries:,} entries")
    if sparse and not options.bipartite and options.threshold is None:
        kind[3:] = [b"general"]  # or else each edge would be mirrored into a repeat
    # The reader takes only a standard banner, and no empty line among the comments.
    standard = b"%%MatrixMarket " + b" ".join(kind) + b"\n%" * (size_line - 2) + b"\n"
    with parsing("Matrix Market"):
        matrix = mmread(io.BytesIO(standard + text[top.start(2) :].rstrip() + b"\n"))
    return from_matrix(matrix, options, "mtx", 1).noting(*note_open_end(text))


def read_npz(content: bytes, options: Options) -> Edges:
    from scipy.sparse import load_npz

    if "format.npy" not in open_zip(content).namelist():
        raise InputError("these are NumPy arrays: load one in Python, and pass it to gd.analyze")
    with parsing("npz"):
        matrix = load_npz(io.BytesIO(content))
    return from_matrix(matrix, options, "npz", 0)


def read_mat(content: bytes, options: Options) -> Edges:
    from scipy.io import loadmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("this MATLAB file is of version 7.3: save it with -v7")
    with parsing("MATLAB") as caught:
        matrices = dict(_matrices(loadmat(io.BytesIO(content), simplify_cells=True), ""))
    square = [name for name, matrix in matrices.items() if matrix.shape[0] == matrix.shape[1]]
    name = choose_part(list(matrices), square or list(matrices), options.part)
    if name not in square and not options.bipartite:
        advice = "If it joins two sides, give --bipartite. If it lists edges, save it as CSV"
        raise InputError(f"{name} has the shape {matrices[name].shape}. {advice}")
    notes = [f"The matrix is {name}.", *(f"SciPy warns: {w.message}" for w in caught)]
    return from_matrix(matrices[name], options, "mat", 1).noting(*notes)


def _matrices(variables: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _matrices(value, f"{prefix}{name}.")
        elif getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biufc":
            yield prefix + name, value


def may_be_metis(text: bytes) -> bool:
    """Whether the first row gives a number of vertices, and as many lines follow it."""
    if not (header := _METIS.match(text)) or int(header[2]) == 0:
        return False
    n, start = int(header[1]), header.end()
    if text.count(b"\n", start, start + 64 * n) > 2 * n + 100:  # spares a pass over most edge lists
        return False
    lines = text.count(b"\n", start) + 1
    return n <= lines and lines - text.count(b"\n%", start - 1) <= n + 10


def read_metis(text: bytes) -> Edges:
    """Adjacency lists, one line for each vertex, which must list each edge from both ends."""
    if not (header := _METIS.match(text)):
        raise InputError("the first row lacks METIS's sizes. For an edge list, give --format edges")
    check_size(n := int(header[1]), m := int(header[2]))
    sized, weighed, weighted = (flag == ord("1") for flag in (header[3] or b"").zfill(3))
    neighbours = slice(sized + weighed * int(header[4] or 1), None, 1 + weighted)
    numbered = enumerate(text[header.end() :].split(b"\n"), line_at(text, header.end()))
    lines = [(number, line) for number, line in numbered if not line.lstrip().startswith(b"%")]
    promise = f"this METIS file promises {n:,} vertices and {m:,} edges, each listed twice"
    if any(line.strip() for _, line in lines[n:]):
        raise InputError(f"{promise}, but has more lines. For an edge list, give --format edges")
    with parsing("METIS"):
        lists = [array("q", map(int, line.split()[neighbours])) for _, line in lines[:n]]
    if len(lists) < n or sum(degrees := list(map(len, lists))) != 2 * m:
        raise truncated(text, promise)
    one, other = np.repeat(np.arange(n), degrees), np.frombuffer(b"".join(lists), np.int64) - 1
    mutual = (other >= 0) & (other < n) & np.isin(one * n + other, other * n + one)
    for arc in np.flatnonzero(~mutual):
        listed = f"line {lines[one[arc]][0]} of this METIS file lists vertex {other[arc] + 1}"
        raise InputError(f"{listed}, which does not list vertex {one[arc] + 1}")
    pairs = np.stack([one, other], axis=1)[one <= other]
    return Edges(pairs, np.arange(1, n + 1), Reading("metis", weighted))
