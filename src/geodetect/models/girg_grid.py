"""The spatial index of the geometric sampler: one grid for each layer of weights."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import power
from geodetect.core.jit import inline, kernel, subroutine
from geodetect.core.threads import over_spans
from geodetect.core.torus import cell_of, sort_by_cell

# Costs relative to that of testing one pair. They steer the speed, never the distribution.
_RUN_COST = 4.0
_CELLS_PER_POINT = 2.0

LAYER = np.dtype(
    [
        ("first", np.int64),  # its points are first:first + size
        ("size", np.int64),
        ("reach", np.float64),  # the largest among them
        ("side", np.int64),
        ("strips", np.int64),
        ("length", np.int64),
        ("first_cell", np.int64),
    ]
)
Layer = Any  # a record of LAYER


class Grid(NamedTuple):
    """Points sorted by layer, heaviest first, and then by cell."""

    positions: Floats
    reach: Floats  # two points are within range if their distance is at most reach * reach
    names: Indices
    starts: Indices  # the first point of each cell


@inline
def scan_cost(size: int, d: int, side: int, radius: float) -> float:
    """The expected cost of listing the points of a layer that are near one point."""
    strips = power(min(2 * radius * side + 1, side), d - 1.0)
    share = strips / power(side, d - 1.0)
    return strips * (_RUN_COST + 1 / _CELLS_PER_POINT) + size * share * min(2 * radius, 1.0)


@subroutine
def _cheapest_side(size: int, d: int, radius: float) -> int:
    best, least, side = 1, scan_cost(size, d, 1, radius), 2
    while d > 1 and power(side, d - 1.0) <= size:
        cost = scan_cost(size, d, side, radius)
        if cost < least:
            best, least = side, cost
        side += 1 + side // 4
    return best


def build_grid(
    weights: Floats,
    positions: Floats,
    names: Integers,
    layer_starts: Integers,
    volume: float,
    first_shell: float,
) -> tuple[Grid, np.ndarray]:
    """The grid and its layers, for searches up to `first_shell` times the range."""
    k, d = positions.shape
    layers = np.empty(layer_starts.size - 1, LAYER)
    cells, order = np.empty(k, np.uint32), np.empty(k, np.uint32)
    starts = np.zeros(
        _plan_layers(weights, d, layer_starts, volume, first_shell, layers) + 2, np.uint32
    )
    over_spans(partial(_locate, positions, layers, cells), k)
    sort_by_cell(cells, starts, order)
    arrays = np.empty((k, d)), np.empty(k), cells  # the cells are done with, so names reuse them
    over_spans(partial(_gather, (positions, weights, names), order, volume, arrays), k)
    return Grid(*arrays, starts), layers


@inline
def _reach(weight: float, volume: float, d: int) -> float:
    return power(weight * (1.0 / np.sqrt(volume)), 1.0 / d)


@kernel
def _plan_layers(
    weights: Floats, d: int, starts: Integers, volume: float, first_shell: float, layers: np.ndarray
) -> int:
    """Choose each layer's cells, and return their total number."""
    cells = 0
    for index in range(layers.size):
        layer = layers[index]
        layer.first, layer.size = starts[index], starts[index + 1] - starts[index]
        # Rounding must not break the bound.
        layer.reach = _reach(weights[layer.first], volume, d) * (1 + 1e-12)
        layer.side = _cheapest_side(layer.size, d, first_shell * layer.reach * layer.reach)
        layer.strips = 1
        for _ in range(d - 1):
            layer.strips *= layer.side
        layer.length = int(_CELLS_PER_POINT * layer.size / layer.strips) + 1
        layer.first_cell = cells
        cells += layer.strips * layer.length
    return cells


@kernel
def _locate(positions: Floats, layers: np.ndarray, cells: Indices, start: int, stop: int) -> None:
    for layer in layers:
        for point in range(max(layer.first, start), min(layer.first + layer.size, stop)):
            cells[point] = layer.first_cell + cell_of(positions, point, layer.side, layer.length)


@kernel
def _gather(
    given: tuple[Floats, Floats, Integers],
    order: Indices,
    volume: float,
    placed: tuple[Floats, Floats, Indices],
    start: int,
    stop: int,
) -> None:
    (positions, weights, names), (new_positions, reach, new_names) = given, placed
    for at in range(np.uint64(start), np.uint64(stop)):
        point = order[at]
        reach[at], new_names[at] = weights[point], names[point]
        for axis in range(positions.shape[1]):
            new_positions[at, axis] = positions[point, axis]
    part = reach[start:stop]
    for at in range(part.size):
        part[at] = _reach(part[at], volume, positions.shape[1])
