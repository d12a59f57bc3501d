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
from geodetect.core.checks import InputError
from geodetect.core.elementary import log, power
from geodetect.core.graph import MAX_VERTICES
from geodetect.core.jit import inline, kernel
from geodetect.core.rows import MAX_EDGES
from geodetect.core.torus import (
    ball_volume,
    cell_of,
    cell_runs,
    gap,
    sort_by_cell,
    strips_near,
    window,
)

MAX_DIMENSION = 30
MAX_PAIRS = MAX_EDGES / 2
MAX_COMPARISONS = 1e12  # in many dimensions, most pairs that the grid offers are out of range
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
    aspect: Floats  # a further factor of at least 1 for each axis, if the sides are unequal


class NearPairs(NamedTuple):
    """All pairs of some consecutive slots with earlier slots. The next batch overwrites it."""

    first: int
    ends: Integers  # slot first + i has the pairs ends[i]:ends[i + 1]
    others: Indices
    distances: Floats
    one: Floats  # the two weights
    other: Floats


class Batch(NamedTuple):
    """The same pairs, with their two probabilities."""

    first: int
    ends: Integers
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


def pairs_among(count: float, d: int, reach: float) -> float:
    """The mean number of pairs of uniform points in `reach`; too high if that exceeds 1/2."""
    return count * count / 2 * min(ball_volume(d) * reach**d, 1.0)


def check_pair_count(count: float, d: int, reach: float, advice: str) -> None:
    """Refuse at once a search that could not finish."""
    side = strips_per_axis(min(count, MAX_VERTICES), d, reach)
    offered = min(3 / side, 1.0) ** (d - 1) * min(2 * reach, 1.0)
    for what, amount, limit in (
        ("vertices", count, MAX_VERTICES),
        ("pairs in range", pairs_among(count, d, reach), MAX_PAIRS),
        ("pairs to compare", count * count / 2 * offered, MAX_COMPARISONS),
    ):
        if amount > limit:
            raise InputError(
                f"these parameters give about {amount:.1e} {what}, and the limit is "
                f"{limit:.0e}: {advice}"
            )


def build_grid(
    positions: Floats, scale: float, radius: float, aspect: Floats | None = None
) -> Grid:
    count, d = positions.shape
    side = strips_per_axis(count, d, radius / scale)
    length = max(int(min(_CELLS_PER_REACH * scale / radius, 2 * count / side ** (d - 1))), 1)
    starts, order = np.zeros(side ** (d - 1) * length + 2, np.uint32), np.empty(count, np.uint32)
    _sort_points(positions, side, length, starts, order)
    aspect = np.ones(d) if aspect is None else aspect
    return Grid(order, positions.take(order, axis=0), starts, side, length, scale, radius, aspect)


def pair_batches(grid: Grid, pair_kernel: Kernel, weights: Floats) -> Iterator[Batch]:
    """Each pair in range once, with its two probabilities. `weights` go by slot."""
    for pairs in near_pairs(grid, weights if pair_kernel.uses_weights else None):
        yield Batch(*pairs[:3], *pair_kernel.probabilities(*pairs[3:]))


def near_pairs(grid: Grid, weights: Floats | None) -> Iterator[NearPairs]:
    """Each pair in range once. Without `weights`, those of the pairs are left unset."""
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
        if weights is not None:
            _gather_weights(weights, first, ends[: rows + 1], others, one, other)
        columns = others[:size], distances[:size], one[:size], other[:size]
        yield NearPairs(first, ends[: rows + 1], *columns)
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
    _, positions, starts, side, length, scale, radius, aspect = grid
    reach = radius / scale
    slot, size = first, np.uint64(0)
    while slot < len(positions) and size < _BATCH and slot - first < _BATCH:
        cell, width = window(positions[slot, len(axes) - 1], reach, length)
        for near in range(strips_near(positions, slot, reach, side, strips)):
            runs = cell_runs(starts, strips[near], length, cell, width)
            for start, stop in ((runs[0], runs[1]), (runs[2], runs[3])):
                if start < min(stop, slot):
                    run = np.uint64(start), np.uint64(min(stop, slot) - start)
                    size = _keep_near(axes, aspect, slot, run, reach, size, others, distances)
        slot += 1
        ends[slot - first] = size
    for pair in range(size):
        distances[pair] = min(math.sqrt(distances[pair]) * scale, radius)
    return slot - first


@inline
def _keep_near(
    axes: Floats,
    aspect: Floats,
    slot: int,
    run: tuple[np.uint64, np.uint64],
    reach: float,
    size: np.uint64,
    others: Indices,
    squares: Floats,
) -> np.uint64:
    """Append the slots of a run that are within `reach`, and their squared distances."""
    start, count = run
    base, limit = size, reach * reach
    x, factor = axes[0, slot], aspect[0]
    for i in range(count):
        step = gap(x, axes[0, start + i]) * factor
        squares[base + i] = step * step
    for axis in range(1, len(axes)):
        x, factor = axes[axis, slot], aspect[axis]
        for i in range(count):
            step = gap(x, axes[axis, start + i]) * factor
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
