"""Two communities from a user's graph and coordinates, with no model given."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from geodetect.block_model import space
from geodetect.block_model.fitting import Recovery, fit
from geodetect.block_model.pairs import MAX_DIMENSION
from geodetect.core.arguments import check_numbers
from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, check_real
from geodetect.core.graph import Graph
from geodetect.inference.inputs import graph_and_weights

_LARGEST = 1e100  # squares of distances must stay finite
_ENOUGH_EDGES = 1000  # for their median length to be known to a few per cent


def recover(
    graph: Any,
    positions: Any,
    weights: Any = None,
    *,
    period: float | Sequence[float] | None = None,
    radius: float | None = None,
) -> Recovery:
    """Split a graph with known positions into two communities, and estimate its kernel.

    Parameters
    ----------
    graph : a Graph, or anything that `read_network` takes. Its `names` give the labels' order.
    positions : Euclidean coordinates, in any one unit. An array has a row for each vertex, in
        that same order. A mapping, or a pandas frame or series, is matched by name.
    weights : anything that `read_weights` takes, if the chance of an edge depends on weights.
    period : the length after which the axes wrap around, or one for each; `math.inf` if they do
        not. By default the edges decide.
    radius : pairs farther apart are ignored. By default, where edges become negligible.

    Examples
    --------
    >>> model = gd.KernelBlockModel(intensity=2, n=2000, kernel=gd.StepKernel(p=0.9, q=0.1))
    >>> sample = model.sample(seed=1)
    >>> found = gd.recover(sample.graph, 1000 * sample.positions)
    >>> gd.count_errors(found.labels, sample.labels)
    0
    >>> np.round(found.kernel.at(30), 1)
    array([0.9, 0.1])
    """
    names: Any = None
    if not isinstance(graph, Graph):
        from geodetect.files.read import read_network  # the readers are slow to import

        graph = read_network(graph)
        names = graph.names
    graph, weights = graph_and_weights(graph, weights)
    points = _check_points(positions, range(graph.n) if names is None else names)
    if graph.m == 0:
        raise InputError("the graph has no edges, so there is no kernel to estimate")
    ranked = space.by_rank(graph, points)
    if period is None:
        periods = np.array([space.find_period(graph, axis.copy()) for axis in ranked.T])
    else:
        periods = _check_periods(period, points.shape[1])
    if radius is not None:
        radius = check_real("radius", radius, 0)
    elif _ENOUGH_EDGES <= graph.m < graph.n**2 / 20:  # a dense graph needs no short edges
        _check_edges_are_short(graph, ranked, periods)
    return fit(graph, points, weights, periods, radius)


def _check_points(positions: Any, names: Any) -> Floats:
    if isinstance(positions, Mapping) or hasattr(positions, "loc"):
        known = positions if isinstance(positions, Mapping) else positions.index
        if missing := [name for name in names if name not in known]:
            raise InputError(
                f"positions are matched by name, but lack {len(missing):,} of the vertices, such "
                f"as {missing[0]!r}; a frame must have the names as its index"
            )
        by_key = isinstance(positions, Mapping)
        positions = [positions[name] for name in names] if by_key else positions.loc[list(names)]
    elif not isinstance(names, range) and _are_shuffled_numbers(names):
        raise InputError(
            "the graph lists its numbered vertices out of order, so an array of positions could "
            "go by either: give a mapping, such as dict(enumerate(positions))"
        )
    points = check_numbers("positions", positions)
    points = points[:, None] if points.ndim == 1 else points
    if points.ndim != 2 or len(points) != len(names) or not 1 <= points.shape[1] <= MAX_DIMENSION:
        raise InputError(
            f"positions must have a row for each of the {len(names):,} vertices and 1 to "
            f"{MAX_DIMENSION} columns, not the shape {points.shape}"
        )
    valid = (np.abs(points) < _LARGEST).all(axis=1)
    if not valid.all():
        row = int(np.argmin(valid))
        raise InputError(f"positions must be finite, but vertex {names[row]} has {points[row]}")
    return points


def _are_shuffled_numbers(names: np.ndarray) -> bool:
    numbers = range(len(names))
    return set(names) == set(numbers) and list(names) != list(numbers)


def _check_periods(period: Any, d: int) -> Floats:
    periods = check_numbers("period", period)
    if periods.shape not in ((), (1,), (d,)) or not (periods > 0).all():
        raise InputError(
            f"period must be a positive length or {math.inf}, or one for each of the {d} axes, "
            f"not {period!r}"
        )
    return np.full(d, periods)


def _check_edges_are_short(graph: Graph, ranked: Floats, periods: Floats) -> None:
    """Rows in the wrong order would bring all pairs into range, and give labels of no meaning."""
    picks = np.random.RandomState(0).randint(graph.m, size=(2, 10 * _ENOUGH_EDGES))
    tails, heads = graph.tails[picks], graph.heads[picks]
    ends = np.concatenate([tails[0], heads[0]])
    edges = space.lengths_of(ranked, tails[0], heads[0], periods)
    strangers = space.lengths_of(ranked, ends, np.concatenate([tails[1], heads[1]]), periods)
    if np.median(edges) > 0.9 * np.median(strangers):
        raise InputError(
            "edges are no shorter than the distances between vertices picked at random: check "
            "that each row of positions belongs to its vertex, or give a radius to go on"
        )
