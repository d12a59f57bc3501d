"""Geometry of the unit torus [0, 1)^d, and a grid on it.

The grid cuts the first d - 1 axes into `side` parts each, which gives *strips*, and each strip
into `length` cells along the last axis. With points sorted by cell, the part of a strip that
lies near a point is one run of them, or two where it wraps around.
"""

import math

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.jit import inline, kernel
from geodetect.core.streams import fill_uniform
from geodetect.core.threads import over_spans

_MARGIN = 1e-15  # more than rounding can move a coordinate, so that a window misses no point


def uniform_positions(count: int, d: int, key: int) -> Floats:
    """A (count, d) array of independent uniform points."""
    coordinates = np.empty(count * d)
    over_spans(lambda start, stop: fill_uniform(coordinates[start:stop], key, start), count * d)
    return coordinates.reshape(count, d)


def ball_volume(d: int) -> float:
    """The volume of the Euclidean unit ball."""
    return (1.0, 2.0)[d] if d < 2 else ball_volume(d - 2) * 2 * math.pi / d


@inline
def gap(x: float, y: float) -> float:
    """The distance between two coordinates, the short way round."""
    direct = abs(x - y)
    return min(direct, 1.0 - direct)


@inline
def cell_of(positions: Floats, point: int, side: int, length: int) -> int:
    """The number of the cell that holds a point."""
    d = positions.shape[1]
    strip = 0
    for axis in range(d - 1):
        strip = strip * side + min(int(positions[point, axis] * side), side - 1)
    return strip * length + min(int(positions[point, d - 1] * length), length - 1)


@kernel
def sort_by_cell(cells: Indices, starts: Indices, order: Indices) -> None:
    """Make order[starts[c]:starts[c + 1]] the points of cell c.

    `starts` comes in zeroed, with two entries more than there are cells.
    """
    counts, cursors = starts[2:], starts[1:]
    for point in range(cells.size):
        counts[cells[point]] += 1
    total = np.uint32(0)
    for cell in range(counts.size):
        total = np.uint32(total + counts[cell])
        counts[cell] = total
    for point in range(cells.size):
        at = cursors[cells[point]]
        cursors[cells[point]] = at + 1
        order[at] = point


@inline
def window(x: float, radius: float, parts: int) -> tuple[int, int]:
    """The first, and the number, of the parts of an axis that come within `radius` of x."""
    radius = min(radius, 0.5) + _MARGIN
    # Shifted by one turn, so that truncation rounds down.
    first, last = int((x - radius + 1.0) * parts), int((x + radius + 1.0) * parts)
    return wrap(first, parts), min(last - first + 1, parts)


@inline
def widest_window(radius: float, parts: int) -> int:
    """The most parts that `window` can return."""
    return min(int(2.0 * (min(radius, 0.5) + 2 * _MARGIN) * parts) + 2, parts)


@inline
def wrap(part: int, parts: int) -> int:
    """A part's number, given one that may have run up to a turn too far."""
    return part - parts * (part >= parts)


@inline
def strips_near(positions: Floats, point: int, radius: float, side: int, out: Integers) -> int:
    """List the strips that come within `radius` of a point on every axis, and count them."""
    out[0], count = 0, 1
    for axis in range(positions.shape[1] - 1):
        first, width = window(positions[point, axis], radius, side)
        for step in range(width - 1, -1, -1):
            part = wrap(first + step, side)
            for known in range(count):
                out[np.uint64(step * count + known)] = out[known] * side + part
        count *= width
    return count


@inline
def cell_runs(
    starts: Indices, strip: int, length: int, first: int, width: int
) -> tuple[np.int64, ...]:
    """The points in `width` cells of a strip: start and stop before the wrap, and after it."""
    base = strip * length
    return (
        np.int64(starts[np.uint64(base + first)]),
        np.int64(starts[np.uint64(base + min(first + width, length))]),
        np.int64(starts[np.uint64(base)]),
        np.int64(starts[np.uint64(base + max(first + width - length, 0))]),
    )
