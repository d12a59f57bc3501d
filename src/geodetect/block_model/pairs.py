"""The pairs of points within a kernel's range, a cache-sized batch at a time.

Sampling and recovery both read these batches. The kernel is called on each, from Python, so any
kernel is exact and all take the same path.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geodetect.block_model.kernels import Kernel
from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import log, power
from geodetect.core.jit import inline, kernel
from geodetect.core.torus import cell_of, cell_runs, gap, sort_by_cell, strips_near, window

_BATCH = 1 << 15
_CELLS_PER_REACH = 16  # along a strip; finer cells trim the runs of candidates


class Grid(NamedTuple):
    """Points in the order of their cells. A point's place in that order is its *slot*."""

    order: Indices  # the point in each slot
    positions: Floats  # by slot
    starts: Indices
    side: int
    length: int
    scale: float  # from distance on the unit torus to the distance that kernels take
    radius: float


class Batch(NamedTuple):
    """All pairs of some consecutive slots with earlier slots. The next batch overwrites it."""

    first: int
    ends: Integers  # slot first + i has the pairs ends[i]:ends[i + 1]
    others: Indices
    inside: Floats
    outside: Floats


@kernel
def torus_scale(n: float, d: int) -> float:
    """(n / log n)^(1/d)."""
    return power(n / log(n), 1.0 / d)


def strips_per_axis(count: float, d: int, reach: float) -> int:
    """As many as keep a strip wider than `reach`, with no more strips than points."""
    side = int(min(1 / reach, power(max(count, 1.0), 1 / max(d - 1, 1))))
    return side if d > 1 and side > 3 else 1  # with three, each strip would be near all others


def build_grid(positions: Floats, scale: float, radius: float) -> Grid:
    count, d = positions.shape
    side = strips_per_axis(count, d, radius / scale)
    length = max(int(min(_CELLS_PER_REACH * scale / radius, 2 * count / side ** (d - 1))), 1)
    starts, order = np.zeros(side ** (d - 1) * length + 2, np.uint32), np.empty(count, np.uint32)
    _sort_points(positions, side, length, starts, order)
    return Grid(order, positions.take(order, axis=0), starts, side, length, scale, radius)


def pair_batches(grid: Grid, pair_kernel: Kernel, weights: Floats) -> Iterator[Batch]:
    """Each pair in range once, with its two probabilities. `weights` go by slot."""
    count, d = grid.positions.shape
    axes = np.ascontiguousarray(grid.positions.T)
    room = _BATCH + count
    ends, others, distances = (
        np.zeros(_BATCH + 1, np.int64),
        np.empty(room, np.uint32),
        np.empty(room),
    )
    one, other = np.empty(room), np.empty(room)
    strips = np.empty(min(grid.side, 4) ** (d - 1), np.int64)
    first = 0
    while first < count:
        rows = _find_pairs(tuple(grid), axes, first, strips, ends, others, distances)
        size = ends[rows]
        if pair_kernel.uses_weights:
            _gather_weights(weights, first, ends[: rows + 1], others, one, other)
        inside, outside = pair_kernel.probabilities(distances[:size], one[:size], other[:size])
        yield Batch(first, ends[: rows + 1], others[:size], inside, outside)
        first += rows


@kernel
def _sort_points(
    positions: Floats, side: int, length: int, starts: Indices, order: Indices
) -> None:
    cells = np.empty(order.size, np.uint32)
    for point in range(order.size):
        cells[point] = cell_of(positions, point, side, length)
    sort_by_cell(cells, starts, order)


@kernel
def _find_pairs(
    grid: Grid,
    axes: Floats,
    first: int,
    strips: Integers,
    ends: Integers,
    others: Indices,
    distances: Floats,
) -> int:
    """Fill a batch from the slot `first` on, and return the number of slots in it."""
    _, positions, starts, side, length, scale, radius = grid
    reach = radius / scale
    slot, size = first, np.uint64(0)
    while slot < len(positions) and size < _BATCH and slot - first < _BATCH:
        cell, width = window(positions[slot, len(axes) - 1], reach, length)
        for near in range(strips_near(positions, slot, reach, side, strips)):
            runs = cell_runs(starts, strips[near], length, cell, width)
            for start, stop in ((runs[0], runs[1]), (runs[2], runs[3])):
                if start < min(stop, slot):
                    run = np.uint64(start), np.uint64(min(stop, slot) - start)
                    size = _keep_near(axes, slot, run, reach * reach, size, others, distances)
        slot += 1
        ends[slot - first] = size
    for pair in range(size):
        distances[pair] = min(math.sqrt(distances[pair]) * scale, radius)
    return slot - first


@inline
def _keep_near(
    axes: Floats,
    slot: int,
    run: tuple[np.uint64, np.uint64],
    limit: float,
    size: np.uint64,
    others: Indices,
    squares: Floats,
) -> np.uint64:
    """Append the slots of a run whose squared distance is within `limit`."""
    start, count = run
    base = size
    x = axes[0, slot]
    for i in range(count):
        step = gap(x, axes[0, start + i])
        squares[base + i] = step * step
    for axis in range(1, len(axes)):
        x = axes[axis, slot]
        for i in range(count):
            step = gap(x, axes[axis, start + i])
            squares[base + i] += step * step
    for i in range(count):
        square = squares[base + i]
        others[size], squares[size] = start + i, square
        size += np.uint64(square <= limit)
    return size


@kernel
def _gather_weights(
    weights: Floats, first: int, ends: Integers, others: Indices, one: Floats, other: Floats
) -> None:
    for row in range(ends.size - 1):
        own = weights[first + row]
        for pair in range(np.uint64(ends[row]), np.uint64(ends[row + 1])):
            one[pair], other[pair] = own, weights[others[pair]]
