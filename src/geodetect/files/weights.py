"""The user's own vertex weights, matched to a network by name."""

import io
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError
from geodetect.core.triangles import MAX_WEIGHT, MIN_WEIGHT, checked_weights
from geodetect.files.content import blaming, plain_text, read_bytes
from geodetect.files.headings import plain
from geodetect.files.layout import COMMENT, SPACED_COMMENT, Layout, find_layout, split_rows
from geodetect.files.names import NULL_WORDS, as_number, normal
from geodetect.files.network import Network

_NAME_HEADINGS = ("name", "vertex", "node", "id", "nodeid", "vertexid", "label")
_WEIGHT_HEADINGS = ("weight", "weights", "w", "vertexweight", "nodeweight")
Entry = tuple[str, object, object]  # the place, for messages; the name; the weight


def read_weights(source: Any, network: Network, *, encoding: str | None = None) -> Floats:
    """One weight for each vertex of `network`.

    `source` is a table of names and weights (a path or a frame), a mapping or series from name to
    weight, or an array in the order of `network.names`. Other names are passed over.
    """
    if isinstance(source, str | os.PathLike):
        with blaming(source):
            return _match(_file_entries(Path(source), network, encoding), network)
    if hasattr(source, "columns"):
        return _match(_frame_entries(source, network), network)
    if isinstance(source, Mapping) or hasattr(source, "items"):
        return _match((("weights", name, value) for name, value in source.items()), network)
    return checked_weights(network.graph, source)


def _file_entries(path: Path, network: Network, encoding: str | None) -> Iterator[Entry]:
    content = read_bytes(path)
    if content.startswith(b"PAR1"):
        import pandas as pd

        try:
            frame = pd.read_parquet(io.BytesIO(content))
        except ValueError as error:
            raise InputError(f"not valid Parquet: {error}") from None
        return _frame_entries(frame, network)
    text = plain_text(content, encoding)
    named = network.names.dtype == object
    marked = named and any(str(name).startswith(("#", "%")) for name in network.names)
    layout = find_layout(text, SPACED_COMMENT if marked else COMMENT)
    first_line, width, name, weight = _find_columns(layout, network)
    rows = split_rows(text.decode().split("\n"), layout.separator, layout.comment)

    def entries() -> Iterator[Entry]:
        for line, cells in rows:
            if line >= first_line:
                if len(cells) > width:
                    raise InputError(
                        f"line {line} has {len(cells)} cells, but the table has {width}"
                    )
                padded = cells + [""] * width
                yield f"line {line}", padded[name], padded[weight]

    return entries()


def _find_columns(layout: Layout, network: Network) -> tuple[int, int, int, int]:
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
    names = set(map(normal, network.names.tolist()))
    for row in layout.sample:
        if normal(row.cells[0]) in names or as_number(row.cells[-1]) is not None:
            return row.line, 2, 0, 1
    raise InputError("no row holds a vertex's name and its weight")


def _find(headings: list[str], words: tuple[str, ...]) -> int | None:
    return next((headings.index(word) for word in words if word in headings), None)


def _frame_entries(frame: Any, network: Network) -> Iterator[Entry]:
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
    rows = enumerate(zip(names, frame.iloc[:, weight], strict=True), 1)
    return ((f"row {row}", vertex, value) for row, (vertex, value) in rows)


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


def _match(entries: Iterable[Entry], network: Network) -> Floats:
    numbers = {normal(name): number for number, name in enumerate(network.names.tolist())}
    if len(numbers) < network.graph.n:
        raise InputError("some vertex names differ only in type, so give the weights as an array")
    weights = [math.nan] * network.graph.n
    for place, name, value in entries:
        if name == "":
            raise InputError(f"{place} has a weight, but no name")
        if (vertex := numbers.get(normal(name))) is None:
            continue
        weight = _checked(place, name, value)
        if weights[vertex] > 0 and weights[vertex] != weight:
            raise InputError(f"{place} gives vertex {name!r} a second weight")
        weights[vertex] = weight
    matched = np.array(weights)
    if (missing := np.flatnonzero(np.isnan(matched))).size:
        more = f", nor have {missing.size - 1:,} others" if missing.size > 1 else ""
        raise InputError(f"vertex {str(network.names[missing[0]])!r} has no weight{more}")
    return matched


def _checked(place: str, name: object, value: Any) -> float:
    try:
        weight = float(value)
    except (TypeError, ValueError):
        weight = math.nan
    if MIN_WEIGHT <= weight <= MAX_WEIGHT:
        return weight
    if weight <= 0:
        cause = f"is {value}, but must be positive"
    elif not math.isnan(weight):
        cause = f"is {value}, but must be from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}"
    elif plain(value) in ("", *NULL_WORDS):
        cause = "is missing"
    else:
        cause = f"is {value!r}, but must be a number written like 1234.5"
    raise InputError(f"{place}: the weight of vertex {str(name)!r} {cause}")
