"""Null models. `null(graph, weights, seed)` gives `graphs`, and `graphs(i)` draws the i-th one.

Null graphs are on the graph's own vertices: vertex i has the same weight, or degree, in each.
They can be drawn in any order and on any thread.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import total
from geodetect.core.graph import Graph
from geodetect.core.rewiring import SWAPS_PER_EDGE, rewire
from geodetect.core.streams import derive_key
from geodetect.methods.belief.classes import weight_classes
from geodetect.methods.common.weight_law import null_mu
from geodetect.models.chung_lu import sample_chung_lu

Graphs = Callable[[int], Graph]
Null = Callable[[Graph, Floats | None, int], Graphs]
_SWAPS = 2.0
_LIKELY = 0.1  # a pair less likely than this has the same chance in both kinds of graph


def chung_lu(graph: Graph, weights: Floats | None, seed: int, *, mu: float | None = None) -> Graphs:
    """Chung–Lu graphs on the weights. Unless it is given, μ is fitted to the number of edges."""
    assert weights is not None
    order = np.argsort(-weights, kind="stable").astype(np.uint32)
    falling = weights[order[: np.count_nonzero(weights)]]
    scale, nobody = 1 / (null_mu(graph, weights, mu) * graph.n), np.zeros(falling.size, np.bool_)

    def draw(index: int) -> Graph:
        key = derive_key(seed, f"null {index}")
        bands = sample_chung_lu(falling, scale, nobody, (1.0, 1.0, 1.0), key)
        return replace(Graph.from_arcs([], graph.n, bands), vertices=order)

    return draw


def rewirings(
    graph: Graph,
    weights: Floats | None,
    seed: int,
    *,
    swaps_per_edge: float | None = None,
    groups: Integers | None = None,
) -> Graphs:
    """Graphs with the same degrees, and as many edges between any two `groups`.

    All branch off one first rewiring. This is Besag and Clifford's parallel method: they are
    exchangeable with a graph that is uniform given what they keep, however slowly the chain mixes.
    """
    run = partial(rewire, swaps_per_edge=swaps_per_edge or enough_swaps(graph), groups=groups)
    start = run(graph, seed=derive_key(seed, "fork"))
    return lambda index: run(start, seed=derive_key(seed, f"branch {index}"))


def enough_swaps(graph: Graph) -> float:
    """The attempts for each edge at which about two swaps succeed, going by the degrees alone.

    A swap moves two edges, and a branch lies two rewirings from the graph. So an edge has never
    moved with the probability e^-8.
    """
    counts = np.bincount(graph.ranked_degrees())
    degrees, ends = np.flatnonzero(counts), max(2 * graph.m, 1)
    shares = degrees * counts[degrees] / ends
    joined = np.minimum(np.outer(degrees, degrees) / ends, 1) * np.outer(shares, shares)
    free = 1 - total(joined.ravel())  # the chance that a proposed edge is not there already
    return round(_SWAPS / max(free * free, _SWAPS / SWAPS_PER_EDGE), 1)


def degree_groups(graph: Graph) -> Integers:
    """The class of degree of each vertex.

    Hubs meet more often in a Chung–Lu graph than in a uniform graph with its degrees. That would
    count as evidence against plain rewirings, but not against those that keep these classes.
    """
    degrees = graph.degrees().astype(np.float64)
    likely = degrees * degrees.max(initial=0) > _LIKELY * 2 * graph.m
    return weight_classes(degrees) * likely
