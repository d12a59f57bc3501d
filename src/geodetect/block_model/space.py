"""Coordinates in any units: which axes wrap around, how far edges reach, and a grid for them.

An axis has a *period*, the length after which it wraps around. A flat one has an infinite period.
"""

import math

import numpy as np

from geodetect.block_model.pairs import Grid, build_grid
from geodetect.core.arrays import Floats, Indices
from geodetect.core.elementary import total
from geodetect.core.graph import Graph

# The fit ignores distances at which edges are this much rarer than among the nearest pairs.
_NEGLIGIBLE = 1 / 500
MARGIN = 1 + 1e-6  # keeps an edge within its own length, however the grid rounds that


def lengths_of(points: Floats, one: Indices, other: Indices, periods: Floats) -> Floats:
    """The distances between the points `one` and `other`, in rising order."""
    squares = np.zeros(one.size)
    for axis, period in zip(points.T, periods, strict=True):
        axis = axis % period if period < math.inf else np.ascontiguousarray(axis)
        gaps = np.abs(axis.take(one) - axis.take(other))
        squares += np.square(np.minimum(gaps, period - gaps, out=gaps), out=gaps)
    squares.sort()
    return np.sqrt(squares, out=squares)


def by_rank(graph: Graph, points: Floats) -> Floats:
    """The points in the order in which `graph.tails` and `graph.heads` number them."""
    return points if graph.vertices is None else points[graph.vertices]


def find_period(graph: Graph, axis: Floats) -> float:
    """The period of one coordinate, given by rank.

    The axis wraps around if pairs at its two ends are joined more like close pairs than like
    those in between.
    """
    ordered, direct = np.sort(axis), np.abs(axis.take(graph.tails) - axis.take(graph.heads))
    span = float(ordered[-1] - ordered[0])
    gaps = np.minimum(direct, span - direct)
    if not gaps.any():
        return math.inf
    close = min(4 * float(np.quantile(gaps[gaps > 0], 0.25, method="lower")), span / 4)
    limits = close, span - close
    edges = [graph.m, *(int(np.count_nonzero(direct > gap)) for gap in limits), 0]
    pairs = [math.comb(axis.size, 2), *(_pairs_beyond(ordered, gap) for gap in limits), 0]
    near, between, ends = np.diff(edges) / np.minimum(np.diff(pairs), -1)
    if near <= between or ends - between <= (near - between) / 4:
        return math.inf
    # Points fill a period but for one spacing. Noise spreads them wider, and a hole at the seam
    # hides more. The edges across the seam then correct this, as they must be like all others.
    # An edge crosses a given place with a chance proportional to its length.
    period, across, usual = span + span / axis.size, direct > span - 2 * close, direct < 2 * close
    if not direct[usual].any():
        return period
    crossing = total(np.square(direct[usual])) / total(direct[usual])
    by_edges = total(direct[across]) / int(across.sum()) + crossing
    error = close / math.sqrt(np.union1d(graph.tails[across], graph.heads[across]).size)
    return min(max(period, by_edges - error), by_edges + error)


def _pairs_beyond(ordered: Floats, gap: float) -> int:
    return int(np.searchsorted(ordered, ordered - gap).sum())


def find_radius(lengths: Floats, d: int) -> float:
    """The distance beyond which edges are too rare to pay for the pairs that hold them.

    It maximises the number of edges within it, less a price for its ball's volume. So a few long
    edges do not bring all pairs into range. `lengths` are those of the edges, in rising order.
    """
    lengths = lengths[np.searchsorted(lengths, 0, side="right") :]
    if lengths.size == 0:
        return 0.0
    core = lengths.size // 4
    price = np.full(lengths.size, _NEGLIGIBLE * (core + 1))
    with np.errstate(over="ignore"):
        for _ in range(d):
            price *= lengths / lengths[core]
    return float(lengths[np.argmax(np.arange(lengths.size) - price)]) * MARGIN


def grid_of(points: Floats, periods: Floats, radius: float) -> Grid:
    """The points on a torus that keeps all distances up to `radius`, and adds no pair in range."""
    points, sides, flat = points.copy(), periods.copy(), np.isinf(periods)
    for axis in np.flatnonzero(flat):
        # Empty gaps shrink, so that one far point does not crowd the rest into one cell.
        order = np.argsort(points[:, axis], kind="stable")
        steps = np.minimum(np.diff(points[order, axis], prepend=-math.inf), 1.5 * radius)
        points[order, axis] = np.cumsum(steps)
        sides[axis] = points[:, axis].max(initial=radius)
    sides[flat] = np.maximum(sides[flat], sides.max() if flat.all() else periods.min())
    scale = float(sides.min())
    return build_grid(points / sides % 1.0, scale, radius, sides / scale)
