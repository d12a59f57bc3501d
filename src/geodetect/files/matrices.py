"""Adjacency matrices, in memory or as Matrix Market."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files.content import last_line, line_at, note_open_end, parsing
from geodetect.files.names import two_sides
from geodetect.files.network import Edges, Options, Reading, check_size

BANNER = re.compile(rb"\s*%+[ \t]*MatrixMarket[ \t]*(.*)", re.IGNORECASE)
FIRST_DATA_LINE = re.compile(rb"^[ \t]*[^%\s].*", re.MULTILINE)


def from_matrix(
    matrix: Any,
    options: Options,
    format: str,
    names: int | Sequence[np.ndarray],
    notes: Sequence[str] = (),
) -> Edges:
    """The network of a dense or sparse matrix. `names` are the labels, or the first number."""
    from scipy.sparse import coo_array

    if len(matrix.shape) != 2 or matrix.dtype.kind not in "biufc":
        raise InputError(f"an adjacency matrix has numbers in two dimensions, not {matrix.shape}")
    rows, columns = matrix.shape
    bipartite = options.bipartite or rows != columns
    check_size(rows + columns * bipartite, getattr(matrix, "nnz", 0))
    entries = coo_array(matrix)
    values, threshold = entries.data, options.threshold
    kept = (values != 0) & (values == values)  # which NaN is not
    pairs = np.stack([entries.row, entries.col], axis=1, dtype=np.int64)
    if threshold is not None:
        kept &= values.real > threshold
    elif rows == columns > 3 and len(values) >= 0.45 * rows * (rows - 1):
        _refuse_similarities(pairs[kept], values[kept], rows)
    if not kept.all():
        pairs, cause = (
            pairs[kept],
            "0 or missing" if threshold is None else "not above the threshold",
        )
        notes = [*notes, f"{len(kept) - len(pairs):,} entries are left out, as they are {cause}."]
    left, right = (
        (np.arange(size) + names for size in matrix.shape) if isinstance(names, int) else names
    )
    pairs[:, 1] += rows * bipartite
    reading = Reading(
        format=format,
        edge_weights_ignored=bool(np.any(kept & (values != 1))),
        bipartite=bipartite,
        notes=tuple(notes),
        left_out=len(kept) - len(pairs),
    )
    return Edges(pairs, two_sides(left, right) if bipartite else left, reading)


def _refuse_similarities(pairs: Integers, values: np.ndarray, n: int) -> None:
    values = values[pairs[:, 0] != pairs[:, 1]]
    if lists_every_pair(pairs, n) and np.any(values != values[0]):
        raise InputError(
            f"this matrix has a value for nearly every pair, from {values.real.min():g} to "
            f"{values.real.max():g}, as similarities do: give --threshold T to keep those above T"
        )


def lists_every_pair(pairs: Integers, n: int) -> bool:
    """Whether nine in ten pairs of vertices are rows, once or in both directions."""
    if n < 3 or not 0.45 * n * (n - 1) <= len(pairs) <= n * n:
        return False
    keys = (pairs.min(axis=1) * n + pairs.max(axis=1))[pairs[:, 0] != pairs[:, 1]]
    return np.unique(keys).size >= 0.45 * n * (n - 1)


def read_matrix_market(text: bytes, options: Options) -> Edges:
    from scipy.io import mmread

    banner, sizes = BANNER.match(text), FIRST_DATA_LINE.search(text)
    if not banner or not sizes:
        raise InputError(
            "no Matrix Market banner with sizes: for an edge list, give --format edges"
        )
    kind, size_line = banner[1].lower().split(), line_at(text, sizes.start())
    sparse = b"array" not in kind
    if not re.fullmatch(rb"(\s*\d{1,18}\b){%d}\s*" % (2 + sparse), sizes[0]):
        raise InputError(f"line {size_line} must give the numbers of rows, columns and entries")
    rows, columns, *declared = map(int, sizes[0].split())
    entries = declared[0] if sparse else rows * columns
    check_size(rows + columns * (rows != columns), entries)
    if entries > len(text) or (sparse and last_line(text) - size_line < entries):
        raise InputError(
            f"the file is truncated: it ends at line {last_line(text)}, but line {size_line} "
            f"promises {entries:,} entries"
        )
    if sparse and not options.bipartite and options.threshold is None:
        kind[3:] = [b"general"]  # or else each edge would be mirrored into a repeat
    # The reader takes only a standard banner, and no empty line among the comments.
    standard = b"%%MatrixMarket " + b" ".join(kind) + b"\n%" * (size_line - 2) + b"\n"
    with parsing("Matrix Market"):
        matrix = mmread(io.BytesIO(standard + text[sizes.start() :].rstrip() + b"\n"))
    return from_matrix(matrix, options, "mtx", 1, note_open_end(text))
