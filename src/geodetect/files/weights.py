"""The user's own vertex weights, matched to a network by name."""

import io
import math
import os
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError
from geodetect.core.triangles import MAX_WEIGHT, MIN_WEIGHT, checked_weights
from geodetect.files import arrow
from geodetect.files.columns import Table, read_plain_ends
from geodetect.files.content import blaming, line_start, plain_text, read_bytes
from geodetect.files.headings import plain
from geodetect.files.layout import COMMENT, SPACED_COMMENT, Layout, find_layout, split_rows
from geodetect.files.names import (
    NULL_WORDS,
    Column,
    as_number,
    as_texts,
    compact,
    encode,
    normal,
    normalized,
)
from geodetect.files.network import Network

_NAME_HEADINGS = ("name", "vertex", "node", "id", "nodeid", "vertexid", "label")
_WEIGHT_HEADINGS = ("weight", "weights", "w", "vertexweight", "nodeweight")


class Entries(NamedTuple):
    """The rows of a table of weights."""

    names: list[Column]  # in chunks
    weights: Floats  # NaN for what is not a number
    as_given: Callable[[int], tuple[str, object, object]]  # a row's place, name and weight
    fault: InputError | None = None  # what is wrong with the row after these


def read_weights(source: Any, network: Network, *, encoding: str | None = None) -> Floats:
    """One weight for each vertex of `network`.

    `source` is a table of names and weights (a path or a frame), a mapping or series from name to
    weight, or an array in the order of `network.names`. Other names are passed over.
    """
    if isinstance(source, str | os.PathLike):
        vertices = _spelled(network.names)
        with blaming(source):
            return _match(_file_entries(Path(source), network, vertices, encoding), vertices)
    if hasattr(source, "columns"):
        return _match(_frame_entries(source, network), _spelled(network.names))
    if isinstance(source, Mapping) or hasattr(source, "items"):
        names, values = ([item[side] for item in source.items()] for side in (0, 1))
        return _match(_entries(names, values, lambda row: "weights"), _spelled(network.names))
    return checked_weights(network.graph, source)


def _spelled(names: np.ndarray) -> Column:
    return names if names.dtype.kind == "i" else arrow.from_texts(list(map(str, names.tolist())))


def _entries(names: list[Any], values: list[Any], place: Callable[[int], str]) -> Entries:
    column = compact(arrow.from_texts(list(map(str, names))))
    weights = np.fromiter(map(_float, values), float, len(values))
    return Entries([column], weights, lambda row: (place(row), names[row], values[row]))


def _file_entries(path: Path, network: Network, vertices: Column, encoding: str | None) -> Entries:
    content = read_bytes(path)
    if content.startswith(b"PAR1"):
        import pandas as pd

        try:
            frame = pd.read_parquet(io.BytesIO(content))
        except ValueError as error:
            raise InputError(f"not valid Parquet: {error}") from None
        return _frame_entries(frame, network)
    text = plain_text(content, encoding)
    marked = isinstance(vertices, pa.Array) and len(arrow.starting_with(vertices, b"#%"))
    layout = find_layout(text, SPACED_COMMENT if marked else COMMENT)
    first_line, width, name, weight = _find_columns(layout, vertices)
    table = Table(layout, (name, weight), None, width)
    return _plain_entries(text, first_line, table) or _row_entries(text, first_line, table, width)


def _plain_entries(text: bytes, first_line: int, table: Table) -> Entries | None:
    """The entries, if every line is one full row with a number for its weight."""
    layout = table.layout
    try:  # the titles and the header must be sound too
        list(split_rows(layout.lines[: first_line - 1], layout.separator, layout.comment))
    except InputError:
        return None
    if not (pieces := read_plain_ends(text, line_start(text, first_line), table)):
        return None
    names, values = (pa.chunked_array([as_texts(p[side]) for p in pieces]) for side in (0, 1))
    try:
        weights = arrow.to_numbers(pc.cast(values, pa.float64()).combine_chunks())
    except pa.ArrowInvalid:
        return None
    return Entries(
        [piece[0] for piece in pieces],
        weights,
        lambda row: (f"line {first_line + row}", names[row].as_py(), values[row].as_py()),
    )


def _row_entries(text: bytes, first_line: int, table: Table, width: int) -> Entries:
    layout, (name, weight) = table.layout, table.ends
    lines, names, values, fault = [], [], [], None
    try:
        for line, cells in split_rows(text.decode().split("\n"), layout.separator, layout.comment):
            if line < first_line:
                continue
            if len(cells) > width:
                raise InputError(f"line {line} has {len(cells)} cells, but the table has {width}")
            cells += [""] * width
            lines.append(line)
            names.append(cells[name])
            values.append(cells[weight])
    except InputError as error:
        fault = error
    return _entries(names, values, lambda row: f"line {lines[row]}")._replace(fault=fault)


def _find_columns(layout: Layout, vertices: Column) -> tuple[int, int, int, int]:
    """The first line after any title and header, the width, and the columns of name and weight."""
    for row in layout.sample[:30]:
        headings = list(map(plain, row.cells))
        if len(headings) > 1 and (weight := _find(headings, _WEIGHT_HEADINGS)) is not None:
            name = _find(headings, _NAME_HEADINGS)
            if name is not None or len(headings) == 2:
                return (
                    row.line + 1,
                    len(headings),
                    int(weight == 0) if name is None else name,
                    weight,
                )
    if layout.width > 2:
        raise InputError("with more than two columns, two must be headed 'name' and 'weight'")
    known = cache(lambda: set(normalized(as_texts(vertices)).to_pylist()))
    for row in layout.sample:
        if as_number(row.cells[-1]) is not None or normal(row.cells[0]) in known():
            return row.line, 2, 0, 1
    raise InputError("no row holds a vertex's name and its weight")


def _find(headings: list[str], words: tuple[str, ...]) -> int | None:
    return next((headings.index(word) for word in words if word in headings), None)


def _frame_entries(frame: Any, network: Network) -> Entries:
    headings = list(map(plain, frame.columns))
    name, weight = _find(headings, _NAME_HEADINGS), _find(headings, _WEIGHT_HEADINGS)
    if weight is None and len(headings) not in (1, 2):
        raise InputError(f"a column must be headed 'weight', but they are {list(frame.columns)}")
    if weight is None and len(headings) == 1:
        name, weight = None, 0
    elif weight is None:  # the name comes first, unless its heading puts it second
        name, weight = (1, 0) if name == 1 else (0, 1)
    elif name is None and len(headings) == 2 and not _index_has_names(frame, 1 - weight, network):
        name = 1 - weight
    names = frame.index if name is None else frame.iloc[:, name]
    return _entries(names.tolist(), frame.iloc[:, weight].tolist(), lambda row: f"row {row + 1}")


def _index_has_names(frame: Any, other: int, network: Network) -> bool:
    """Whether the names are in the index, not in the one column beside the weights."""
    import pandas as pd

    index, column = frame.index, frame.iloc[:, other]
    if index.name is not None or index.dtype.kind not in "iu":
        return True
    if column.dtype.kind not in "iuf" or np.array_equal(index, column):
        return False
    # Both hold numbers. Names come before weights, unless rows are labelled with them on purpose.
    labelled = (
        not index.equals(pd.RangeIndex(len(frame)))
        and index.unique().isin(network.names).sum() == network.graph.n
    )
    if other == 0 and not labelled:
        return False
    raise InputError(
        f"the names could be in the index or in column {column.name!r}: head that column 'name', "
        "or pass the column of weights alone"
    )


def _match(entries: Entries, vertices: Column) -> Floats:
    n, weights = len(vertices), entries.weights
    columns = [vertices, *entries.names]
    codes, _ = encode([normalized(c) if isinstance(c, pa.Array) else c for c in columns])
    if n and codes[n - 1] < n - 1:
        raise InputError("some vertex names differ only in type, so give the weights as an array")
    rows = np.flatnonzero(codes[n:] < n)
    owners, weights = codes[n:][rows], weights[rows]
    first_rows = np.full(n, len(rows))
    np.minimum.at(first_rows, owners, np.arange(len(rows)))
    matched = np.append(weights, math.nan)[first_rows]
    wrong = np.concatenate([_are_empty(names) for names in entries.names])
    wrong[rows] |= ~_in_range(weights) | (weights != matched[owners])
    if wrong.any():
        raise _refusal(*entries.as_given(int(np.argmax(wrong))))
    if entries.fault:
        raise entries.fault
    if (missing := np.flatnonzero(np.isnan(matched))).size:
        more = f", nor have {missing.size - 1:,} others" if missing.size > 1 else ""
        raise InputError(f"vertex {str(vertices[missing[0]])!r} has no weight{more}")
    return matched


def _are_empty(names: Column) -> np.ndarray:
    if isinstance(names, np.ndarray):
        return np.zeros(len(names), np.bool_)
    return arrow.text_lengths(names) == 0


def _in_range(weights: Any) -> Any:
    return (weights >= MIN_WEIGHT) & (weights <= MAX_WEIGHT)


def _float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _refusal(place: str, name: object, value: Any) -> InputError:
    weight = _float(value)
    if str(name) == "":
        return InputError(f"{place} has a weight, but no name")
    if _in_range(weight):
        return InputError(f"{place} gives vertex {name!r} a second weight")
    if weight <= 0:
        cause = f"is {value}, but must be positive"
    elif not math.isnan(weight):
        cause = f"is {value}, but must be from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}"
    elif plain(value) in ("", *NULL_WORDS):
        cause = "is missing"
    else:
        cause = f"is {value!r}, but must be a number written like 1234.5"
    return InputError(f"{place}: the weight of vertex {str(name)!r} {cause}")
