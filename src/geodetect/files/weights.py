"""The user's own vertex weights: a table is read, and joined to the network by name."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError
from geodetect.core.triangles import MAX_WEIGHT, MIN_WEIGHT, checked_weights
from geodetect.files import arrow
from geodetect.files.columns import Columns
from geodetect.files.containers import CONTAINER, choose_member
from geodetect.files.content import blaming, plain_text, read_bytes
from geodetect.files.header import plain
from geodetect.files.names import NULL_WORDS, as_texts, compact, encode, normalized, whole_floats
from geodetect.files.network import Network
from geodetect.files.rows import COMMENT, SPACED_COMMENT, Layout
from geodetect.files.tables import parquet_frame

# The names, the weights with NaN for what is no number, and where each row stands.
Entries = tuple[pa.Array, Floats, Callable[[int], str]]
_NAME = ("name", "vertex", "node", "id", "nodeid", "vertexid", "label")
_WEIGHT = ("weight", "weights", "w", "vertexweight", "nodeweight")


def read_weights(source: Any, network: Network, *, encoding: str | None = None) -> Floats:
    """One weight for each vertex of `network`, in the order of its names.

    Parameters
    ----------
    source : a table of names and weights (a path or a frame), a mapping or series from name to
        weight, or an array in the order of `network.names`. Other names are passed over.
    network : what `read_network` returned.
    encoding : of a text file. By default UTF-8.

    Examples
    --------
    >>> network = gd.read_network([("ann", "bob")])
    >>> gd.read_weights({"bob": 2, "ann": 1, "cy": 3}, network).tolist()
    [1.0, 2.0]
    """
    if isinstance(source, str | os.PathLike):
        with blaming(source):
            return _join(network.names, *_file_entries(Path(source), network.names, encoding))
    if hasattr(source, "columns"):
        return _join(network.names, *_frame_entries(source, network.names))
    if hasattr(source, "items"):
        return _join(network.names, *_entries(source.keys(), [w for _, w in source.items()]))
    return checked_weights(network.graph, source)


def read_weight_list(path: str | os.PathLike[str]) -> Floats:
    """The weights in a table, or one to a line, in the order of the rows. Zeros are allowed."""
    with blaming(path):
        _, weights, place = _file_entries(Path(path), None, None)
        if (wrong := np.flatnonzero(~(weights >= 0) | np.isinf(weights))).size:
            raise InputError(f"{place(wrong[0])}: the weight must be a number of at least 0")
        return weights.copy()


def _entries(names: Any, values: Any) -> Entries:
    texts = arrow.from_texts(list(map(str, names)))
    return texts, np.fromiter(map(_float, values), float), lambda row: f"row {row + 1}"


def _float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _find(headings: Any, words: tuple[str, ...]) -> int | None:
    headings = list(map(plain, headings))
    return next((headings.index(word) for word in words if word in headings), None)


def _file_entries(path: Path, vertices: np.ndarray | None, encoding: str | None) -> Entries:
    content = read_bytes(path)
    if content.startswith(b"PAR1"):
        return _frame_entries(parquet_frame(content), vertices)
    if re.match(CONTAINER, content):
        content = choose_member(content, None)[1]
    text = plain_text(content, encoding)
    suspects = vertices if vertices is not None and (b"#" in text or b"%" in text) else ()
    marked = any(str(name).startswith(("#", "%")) for name in suspects)
    layout = Layout(text, SPACED_COMMENT if marked else COMMENT)
    line, header, name, weight = _find_columns(layout, named=vertices is not None)
    body = Columns(layout, line, width := len(header) or weight + 1, header, [name, weight])
    if long := next((row for row in body.odd if len(row.cells) > width), None):
        raise InputError(f"line {long.line} has {len(long.cells)} cells, but the table has {width}")
    if not sum(map(len, body.lines)):
        raise InputError("no row holds a weight")
    names, given = (pa.concat_arrays(list(map(as_texts, body.chunks[c]))) for c in (name, weight))
    if layout.separator != "," and (commas := pc.match_substring(given, ",")).true_count:
        grouped = arrow.matches(given, r"[1-9]\d{0,2},\d{3}").true_count == commas.true_count
        if grouped or pc.match_substring(given, ".").true_count:
            place = body.place(pc.indices_nonzero(commas)[0].as_py())
            raise InputError(f"{place}: a comma may mark decimals or thousands: write 1234.5")
        given = pc.replace_substring(given, ",", ".")
    try:
        return names, arrow.to_numbers(pc.cast(given, pa.float64())), body.place
    except pa.ArrowInvalid:
        return names, np.array(list(map(_float, given.to_pylist()))), body.place


def _find_columns(layout: Layout, named: bool) -> tuple[int, list[str], int, int]:
    """The first line after any title and header, the header, and the columns of name and weight."""
    for line, cells in layout.sample[:30]:
        cells = [""] * (len(cells) == layout.width - 1 and not named) + cells  # R's row names
        name, weight = _find(cells, _NAME), _find(cells, _WEIGHT)
        if weight is not None and (name is not None or len(cells) == 2 or not named):
            return line + 1, cells, int(weight == 0 and named) if name is None else name, weight
    if layout.width > 2:
        raise InputError("with more than two columns, two must be headed 'name' and 'weight'")
    if not named and re.fullmatch(r"\d+,\d+\s*", layout.lines[layout.sample[-1].line - 1]):
        raise InputError(f"{layout.sample[-1]} may have a decimal comma: write it like 1.5")
    for line, cells in layout.sample:
        if re.fullmatch(rf"[-+.,\d]+([eE].*)?|{NULL_WORDS}", cells[-1]):
            return line, [], 0, 1 if named else layout.width - 1
    raise InputError("no row holds a vertex's name and its weight")


def _frame_entries(frame: Any, vertices: np.ndarray | None) -> Entries:
    name, weight = _find(frame.columns, _NAME), _find(frame.columns, _WEIGHT)
    index, width = frame.index, len(frame.columns)
    if weight is None and width not in (1, 2):
        raise InputError(f"a column must be headed 'weight', but they are {list(frame.columns)}")
    if weight is None:  # the name comes first, unless its heading puts it second
        name, weight = (None, 0) if width == 1 else (1, 0) if name == 1 else (0, 1)
    if name is None and width == 2 and index.name is None and index.dtype.kind in "iu":
        column = frame.iloc[:, name := 1 - weight]
        # Names come before weights, unless the rows are labelled with them on purpose.
        if vertices is not None and column.dtype.kind in "iuf" and (index != column).any():
            shuffled = (index != np.arange(len(frame))).any()
            if name or (shuffled and index.unique().isin(vertices).sum() == len(vertices)):
                where = f"in the index or in column {column.name!r}"
                raise InputError(f"the names could be {where}: pass a series of weights by name")
    names = index if name is None else frame.iloc[:, name]
    return _entries(names.tolist(), frame.iloc[:, weight].tolist())


def _join(vertices: Any, names: Any, weights: Floats, place: Callable[[int], str]) -> Floats:
    if (empty := np.flatnonzero(arrow.to_numbers(pc.binary_length(names)) == 0)).size:
        raise InputError(f"{place(empty[0])} has a weight, but no name")
    n, known, names = len(vertices), vertices, compact(normalized(names))
    if vertices.dtype.kind != "i":
        known = normalized(arrow.from_texts(list(map(str, vertices.tolist()))))
    elif isinstance(names, pa.Array) and (whole := whole_floats(names)) is not None:
        names = whole  # 1e+05 is the vertex 100000, as among the edges
    codes, _ = encode([known, names])
    if n and codes[n - 1] < n - 1:
        raise InputError("some vertex names differ only in type, so give the weights as an array")
    rows = np.flatnonzero(codes[n:] < n)
    owners, weights, matched = codes[n:][rows], weights[rows], np.full(n, math.nan)
    matched[owners[::-1]] = weights[::-1]  # so that the first row of each vertex counts
    fit = (weights >= MIN_WEIGHT) & (weights <= MAX_WEIGHT)
    for row in np.flatnonzero(~fit | (weights != matched[owners])):
        where, name = place(rows[row]), f"vertex {str(vertices[owners[row]])!r}"
        if fit[row]:
            raise InputError(f"{where} gives {name} a second weight")
        cause = f"{weights[row]:g}, but must be positive, from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}"
        cause = "missing, or is not a number like 1234.5" if np.isnan(weights[row]) else cause
        raise InputError(f"{where}: the weight of {name} is {cause}")
    if (missing := np.flatnonzero(np.isnan(matched))).size:
        more = f", nor have {missing.size - 1:,} others" if missing.size > 1 else ""
        raise InputError(f"vertex {str(vertices[missing[0]])!r} has no weight{more}")
    return matched
