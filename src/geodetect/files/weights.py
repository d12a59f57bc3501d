"""The user's own vertex weights: a table is read, and joined to the network by name."""

import math
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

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
from geodetect.files.headings import plain
from geodetect.files.names import NULL_WORDS, Column, as_texts, compact, encode, normalized
from geodetect.files.network import Network
from geodetect.files.rows import COMMENT, SPACED_COMMENT, Layout
from geodetect.files.spelling import whole_floats
from geodetect.files.tables import parquet_frame

_NAME_HEADINGS = ("name", "vertex", "node", "id", "nodeid", "vertexid", "label")
_WEIGHT_HEADINGS = ("weight", "weights", "w", "vertexweight", "nodeweight")


class Entries(NamedTuple):
    """The rows of a table of weights."""

    names: Column
    weights: Floats  # NaN for what is not a number
    given: Any  # the weights as they were written
    place: Callable[[int], str]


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
            return _join(_file_entries(Path(source), network.names, encoding), network.names)
    if hasattr(source, "columns"):
        return _join(_frame_entries(source, network.names), network.names)
    if isinstance(source, Mapping) or hasattr(source, "items"):
        names, values = ([item[side] for item in source.items()] for side in (0, 1))
        return _join(_entries(names, values, lambda row: "weights"), network.names)
    return checked_weights(network.graph, source)


def read_weight_list(path: str | os.PathLike[str]) -> Floats:
    """The weights in a file, in the order of its rows. Zeros are allowed.

    The file has one number on each line, or is a table as `read_weights` takes.
    """
    with blaming(path):
        entries = _file_entries(Path(path), None, None)
        if (wrong := np.flatnonzero(~(entries.weights >= 0) | np.isinf(entries.weights))).size:
            place, value = entries.place(wrong[0]), str(entries.given[wrong[0]])
            raise InputError(f"{place}: the weight {value!r} must be a number of at least 0")
        return entries.weights.copy()


def _entries(names: list[Any], values: Any, place: Callable[[int], str]) -> Entries:
    weights = np.fromiter(map(_float, values), float, len(values))
    return Entries(compact(arrow.from_texts(list(map(str, names)))), weights, values, place)


def _float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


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
    numerals = given if layout.separator == "," else _with_points(given, body.place)
    try:
        weights = arrow.to_numbers(pc.cast(numerals, pa.float64()))
    except pa.ArrowInvalid:
        weights = np.array(list(map(_float, numerals.to_pylist())))
    return Entries(compact(names), weights, given, body.place)


def _with_points(numerals: pa.Array, place: Callable[[int], str]) -> pa.Array:
    """Decimal commas as points, unless they might group thousands."""
    commas = pc.match_substring(numerals, ",")
    if not commas.true_count:
        return numerals
    grouped = arrow.matches(numerals, r"[1-9]\d{0,2},\d{3}").true_count == commas.true_count
    if grouped or pc.match_substring(numerals, ".").true_count:
        row = pc.indices_nonzero(commas)[0].as_py()
        raise InputError(
            f"{place(row)}: the comma in {numerals[row]} may mark decimals or thousands: write "
            "every weight like 1234.5"
        )
    return pc.replace_substring(numerals, ",", ".")


def _find_columns(layout: Layout, named: bool) -> tuple[int, list[str], int, int]:
    """The first line after any title and header, the header, and the columns of name and weight."""
    for line, cells in layout.sample[:30]:
        cells = [""] * (len(cells) == layout.width - 1 and not named) + cells  # R's row names
        name, weight = _find(cells, _NAME_HEADINGS), _find(cells, _WEIGHT_HEADINGS)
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


def _find(headings: Any, words: tuple[str, ...]) -> int | None:
    headings = list(map(plain, headings))
    return next((headings.index(word) for word in words if word in headings), None)


def _frame_entries(frame: Any, vertices: np.ndarray | None) -> Entries:
    name, weight = _find(frame.columns, _NAME_HEADINGS), _find(frame.columns, _WEIGHT_HEADINGS)
    width = len(frame.columns)
    if weight is None and width not in (1, 2):
        raise InputError(f"a column must be headed 'weight', but they are {list(frame.columns)}")
    if weight is None:  # the name comes first, unless its heading puts it second
        name, weight = (None, 0) if width == 1 else (1, 0) if name == 1 else (0, 1)
    elif name is None and width == 2 and vertices is not None:
        name = None if _index_has_names(frame, 1 - weight, vertices) else 1 - weight
    names = frame.index if name is None else frame.iloc[:, name]
    return _entries(names.tolist(), frame.iloc[:, weight].tolist(), lambda row: f"row {row + 1}")


def _index_has_names(frame: Any, other: int, vertices: np.ndarray) -> bool:
    """Whether the names are in the index, not in the one column beside the weights."""
    index, column = frame.index, frame.iloc[:, other]
    if index.name is not None or index.dtype.kind not in "iu":
        return True
    if column.dtype.kind not in "iuf" or np.array_equal(index, column):
        return False
    # Both hold numbers. Names come before weights, unless rows are labelled with them on purpose.
    counted = np.array_equal(index, np.arange(len(frame)))
    if other == 0 and (counted or index.unique().isin(vertices).sum() < len(vertices)):
        return False
    raise InputError(
        f"the names could be in the index or in column {column.name!r}: head that column 'name', "
        "or pass the column of weights alone"
    )


def _join(entries: Entries, vertices: np.ndarray) -> Floats:
    n, names, known = len(vertices), entries.names, vertices
    if isinstance(names, pa.Array) and not (lengths := arrow.text_lengths(names)).all():
        raise InputError(f"{entries.place(int(lengths.argmin()))} has a weight, but no name")
    if vertices.dtype.kind != "i":
        known = normalized(arrow.from_texts(list(map(str, vertices.tolist()))))
    elif isinstance(names, pa.Array) and (whole := whole_floats(names)) is not None:
        names = whole  # 1e+05 is the vertex 100000, as among the edges
    codes, _ = encode([known, normalized(names) if isinstance(names, pa.Array) else names])
    if n and codes[n - 1] < n - 1:
        raise InputError("some vertex names differ only in type, so give the weights as an array")
    rows = np.flatnonzero(codes[n:] < n)
    owners, weights = codes[n:][rows], entries.weights[rows]
    first_rows = np.full(n, len(rows))
    np.minimum.at(first_rows, owners, np.arange(len(rows)))
    matched = np.append(weights, math.nan)[first_rows]
    fit = (weights >= MIN_WEIGHT) & (weights <= MAX_WEIGHT)
    if (wrong := np.flatnonzero(~fit | (weights != matched[owners]))).size:
        row, weight, name = rows[wrong[0]], weights[wrong[0]], str(vertices[owners[wrong[0]]])
        value = str(entries.given[row])
        if fit[wrong[0]]:
            raise InputError(f"{entries.place(row)} gives vertex {name!r} a second weight")
        cause = f"is {value}, but must be from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}"
        if weight <= 0:
            cause = f"is {value}, but must be positive"
        elif re.fullmatch(f"|{NULL_WORDS}", value):
            cause = "is missing"
        elif math.isnan(weight):
            cause = f"is {value!r}, but must be a number written like 1234.5"
        raise InputError(f"{entries.place(row)}: the weight of vertex {name!r} {cause}")
    if (missing := np.flatnonzero(np.isnan(matched))).size:
        more = f", nor have {missing.size - 1:,} others" if missing.size > 1 else ""
        raise InputError(f"vertex {str(vertices[missing[0]])!r} has no weight{more}")
    return matched
