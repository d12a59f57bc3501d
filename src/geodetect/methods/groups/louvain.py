"""Nested clusters by the Louvain method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008).

It takes the vertices in their order and draws nothing at random. Its null model comes from outside,
so that a subgraph can be clustered against the density of the whole graph.
"""

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.jit import kernel
from geodetect.methods.groups.adjacency import Adjacency

_MOST_PASSES = 8  # over the vertices of one level; later ones move hardly any


def nested_clusters(graph: Adjacency, volumes: Floats, rate: float) -> list[Integers]:
    """Each vertex's cluster at each level, finest first.

    Two clusters are joined if they have more edges than `rate` times the product of their volumes.
    """
    counts, levels = np.ones(graph.neighbours.size), []
    while True:
        clusters, count = _move_vertices(graph, counts, volumes, rate, np.arange(volumes.size))
        if count == volumes.size:
            return levels or [clusters]
        levels.append(clusters[levels[-1]] if levels else clusters)
        graph, counts = _contract(graph, counts, clusters, np.argsort(clusters, kind="stable"))
        volumes = np.bincount(clusters, volumes)


def refined(graph: Adjacency, volumes: Floats, rate: float, clusters: Integers) -> Integers:
    """These clusters, after each vertex has moved to the one where it fits best."""
    return _move_vertices(graph, np.ones(graph.neighbours.size), volumes, rate, clusters.copy())[0]


@kernel
def _move_vertices(
    graph: Adjacency, counts: Floats, volumes: Floats, rate: float, clusters: Integers
) -> tuple[Integers, int]:
    n = volumes.size
    totals, links = np.bincount(clusters, volumes, n), np.zeros(n)
    for _ in range(_MOST_PASSES):
        moves = 0
        for vertex in range(n):
            arcs, old = range(graph.starts[vertex], graph.starts[vertex + 1]), clusters[vertex]
            for arc in arcs:
                links[clusters[graph.neighbours[arc]]] += counts[arc]
            totals[old] -= volumes[vertex]
            best, most = old, links[old] - rate * volumes[vertex] * totals[old]
            for arc in arcs:
                near = clusters[graph.neighbours[arc]]
                gain = links[near] - rate * volumes[vertex] * totals[near]
                if gain > most or (gain == most and near < best != old):
                    best, most = near, gain
                links[near] = 0.0
            totals[best] += volumes[vertex]
            clusters[vertex], moves = best, moves + (best != old)
        if moves * 100 <= n:
            break
    names, count = np.full(n, -1), 0
    for vertex in range(n):
        if names[clusters[vertex]] < 0:
            names[clusters[vertex]], count = count, count + 1
        clusters[vertex] = names[clusters[vertex]]
    return clusters, count


@kernel
def _contract(
    graph: Adjacency, counts: Floats, clusters: Integers, order: Integers
) -> tuple[Adjacency, Floats]:
    """The graph of the clusters, without loops. `order` sorts the vertices by cluster."""
    count = clusters[order[-1]] + 1
    starts, slots, arcs = np.zeros(count + 1, np.int64), np.full(count, -1), 0
    neighbours, sums = np.empty_like(graph.neighbours), np.zeros_like(counts)
    for vertex in order:
        own = clusters[vertex]
        for arc in range(graph.starts[vertex], graph.starts[vertex + 1]):
            near = clusters[graph.neighbours[arc]]
            if near != own:
                if slots[near] < starts[own]:
                    slots[near], neighbours[arcs], arcs = arcs, near, arcs + 1
                sums[slots[near]] += counts[arc]
        starts[own + 1] = arcs
    return Adjacency(starts, neighbours[:arcs]), sums[:arcs]
