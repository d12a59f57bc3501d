"""Vertex numbers that follow from the graph's structure, not from its names or its rows.

Rewirings depend on the order of vertices and edges. In this order, one seed gives one analysis
however the graph was saved. Colour refinement tells most vertices apart, and a depth-first walk
settles the rest consistently. The old order decides only between vertices that look alike.
"""

import numpy as np

from geodetect.core.arrays import Floats, Integers, Words
from geodetect.core.graph import Graph
from geodetect.core.jit import inline, kernel
from geodetect.core.streams import random_bits

_MOST_ROUNDS = 40
_TIES_COMPARED = 32


def canonical_form(graph: Graph, weights: Floats | None = None) -> tuple[Graph, Integers]:
    """The graph renumbered, with isolated vertices last, and the old number of each vertex."""
    edges, degrees = graph.edges(), graph.degrees()
    colours = (degrees if weights is None else weights).view(np.uint64).copy()
    classes = 0
    for _ in range(_MOST_ROUNDS):
        colours = _refine(edges, colours)
        classes, before = int(np.count_nonzero(np.diff(np.sort(colours)))) + 1, classes
        if classes == before:
            break
    # The walk goes to light vertices first, and so finishes a branch before it returns to a hub.
    by_colour = np.lexsort((colours, degrees, degrees == 0))
    arcs = _sorted_pairs(inverse_order(by_colour)[np.concatenate([edges, edges[:, ::-1]])])
    offsets = np.r_[0, np.cumsum(degrees[by_colour])]
    order = by_colour[_walk(offsets, np.ascontiguousarray(arcs[:, 1]), colours[by_colour])]
    renumbered = _sorted_pairs(np.sort(inverse_order(order)[edges], axis=1))
    return Graph.from_edges(renumbered, n=graph.n), order


def inverse_order(order: Integers) -> Integers:
    inverse = np.empty_like(order)
    inverse[order] = np.arange(order.size)
    return inverse


def _sorted_pairs(pairs: Integers) -> Integers:
    keys = np.sort(pairs[:, 0] << 32 | pairs[:, 1])
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


@kernel
def _refine(edges: Integers, colours: Words) -> Words:
    """Hash each colour together with those of the neighbours."""
    refined = np.empty_like(colours)
    for vertex in range(colours.size):
        refined[vertex] = random_bits(colours[vertex], 0)
    for i in range(len(edges)):
        refined[edges[i, 0]] += random_bits(colours[edges[i, 1]], 1)
        refined[edges[i, 1]] += random_bits(colours[edges[i, 0]], 1)
    return refined


@inline
def _next_neighbour(waiting: Integers, colours: Words, marks: Words, seen: np.ndarray) -> int:
    """Of the first neighbour and those of its colour, the unseen one with the highest mark."""
    chosen = waiting[0]
    for other in waiting[1:_TIES_COMPARED]:
        if colours[other] == colours[chosen] and not seen[other] and marks[other] > marks[chosen]:
            chosen = other
    return chosen


@kernel
def _walk(offsets: Integers, neighbours: Integers, colours: Words) -> Integers:
    """The vertices in depth-first order. Each marks its neighbours with the time of its visit."""
    n = colours.size
    order, stack, cursors = np.empty(n, np.int64), np.empty(n, np.int64), offsets.copy()
    marks, seen = np.zeros(n, np.uint64), np.zeros(n, np.bool_)
    visited = 0
    for root in range(n):
        depth = 0 if seen[root] else 1
        stack[0] = root
        while depth:
            vertex = stack[depth - 1]
            stop = offsets[vertex + 1]
            if not seen[vertex]:
                seen[vertex], order[visited] = True, vertex
                visited += 1
                for arc in range(offsets[vertex], stop):
                    marks[neighbours[arc]] += random_bits(visited, 0)
            while cursors[vertex] < stop and seen[neighbours[cursors[vertex]]]:
                cursors[vertex] += 1
            if cursors[vertex] == stop:
                depth -= 1
            else:
                waiting = neighbours[cursors[vertex] : stop]
                stack[depth] = _next_neighbour(waiting, colours, marks, seen)
                depth += 1
    return order
