"""The order in which vertices enter the embedding: hubs first, each next to an earlier one."""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Indices, Integers
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel


class Ordered(NamedTuple):
    """The vertices that have an edge, renumbered, with each one's neighbours in rising order."""

    vertices: Integers  # the old number of each
    offsets: Integers
    neighbours: Indices
    components: Integers  # by old number: 0 for the largest, and so on; -1 if isolated

    def degrees(self, size: int) -> Integers:
        """The degrees among the first `size` vertices."""
        inside = self.neighbours[: self.offsets[size]] < size
        return np.add.reduceat(inside, self.offsets[:size], dtype=np.int64)

    def heavy_core(self, edges: int) -> Graph:
        """The graph on as many of the first vertices as have at most `edges` edges among them."""
        tails = np.repeat(np.arange(self.vertices.size), np.diff(self.offsets))
        backward = self.neighbours < tails
        tails, heads = tails[backward], self.neighbours[backward]
        size = int(tails[edges]) if tails.size > edges else self.vertices.size
        return Graph.from_edges(np.column_stack([tails, heads])[tails < size], size)


def neighbour_lists(edges: Integers, n: int) -> tuple[Integers, Indices]:
    """Where each vertex's neighbours start, and the neighbours in rising order."""
    one, other = edges.T
    arcs = np.concatenate([one << 32 | other, other << 32 | one])
    arcs.sort()
    return np.searchsorted(arcs, np.arange(n + 1) << 32), arcs.astype(np.uint32)


def edges_among(edges: Integers, vertices: Integers, n: int) -> Integers:
    """The edges with both ends among some of n vertices, which are numbered by their places."""
    edges = inverse(vertices, n)[edges]
    return edges[edges.min(axis=1) >= 0]


def induced(graph: Graph, vertices: Integers) -> Graph:
    return Graph.from_edges(edges_among(graph.edges(), vertices, graph.n), vertices.size)


def hubs_first(graph: Graph) -> Ordered:
    """Order the largest component first. In each, any first few vertices are connected."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges, degrees = graph.edges(), graph.degrees()
    matrix = coo_array((np.ones(graph.m, np.int8), edges.T), shape=(graph.n, graph.n))
    labels = connected_components(matrix, directed=False)[1]
    components = inverse(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    components[degrees == 0] = -1
    ranked = np.lexsort((-degrees, components))[np.count_nonzero(degrees == 0) :]
    lists = neighbour_lists(inverse(ranked, graph.n)[edges], ranked.size)
    vertices = ranked[_flood(*lists, components[ranked])]
    lists = neighbour_lists(inverse(vertices, graph.n)[edges], vertices.size)
    return Ordered(vertices, *lists, components)


def inverse(order: np.ndarray, n: int | None = None) -> Integers:
    """The place of each of n vertices in `order`, or -1."""
    places = np.full(order.size if n is None else n, -1)
    places[order] = np.arange(order.size)
    return places


@kernel
def _flood(offsets: Integers, neighbours: Indices, components: Integers) -> Integers:
    """Admit vertices in turn. One with no neighbour inside waits until a neighbour enters."""
    n, count = components.size, 0
    order, inside = np.empty(n, np.int64), np.zeros(n, np.bool_)
    for turn in range(n):
        joined = turn == 0 or components[turn] != components[turn - 1]
        for arc in range(offsets[turn], offsets[turn + 1]):
            joined |= inside[neighbours[arc]]
        if joined:
            order[count], inside[turn], done = turn, True, count
            count += 1
            while done < count:
                for arc in range(offsets[order[done]], offsets[order[done] + 1]):
                    if neighbours[arc] < turn and not inside[neighbours[arc]]:
                        order[count], inside[neighbours[arc]] = neighbours[arc], True
                        count += 1
                done += 1
    return order
