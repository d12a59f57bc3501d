"""Whether a fit ends where the structure does.

A host joins the members at random, so a path through it leads from one cluster of members to any
other. If the space goes on beyond the fit, such paths lead back to the cluster that they left.
"""

import math

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.groups.adjacency import Adjacency, adjacency, edges_among
from geodetect.methods.groups.louvain import nested_clusters


def leak(graph: ClassedGraph, neighbours: Adjacency, chances: Floats) -> float:
    """By how many standard deviations too many outside paths return to their own cluster."""
    core = np.flatnonzero(chances > 0.5)
    ones, others = edges_among(graph.tails, graph.heads, core, chances.size)
    if ones.size == 0:
        return 0.0
    inside = adjacency(ones, others, core.size)
    degrees, clusters = np.diff(inside.starts).astype(np.float64), np.full(chances.size, -1)
    clusters[core] = nested_clusters(inside, degrees, 1 / inside.neighbours.size)[-1]
    parents = _spread(neighbours, clusters, core)
    paths, returning, unseen, by_chance = _count_paths(graph, chances, clusters, parents)
    expected = by_chance + (1 - by_chance) * unseen / max(paths, 1)
    return (returning - paths * expected) / math.sqrt(paths * expected * (1 - expected) + 1)


@kernel
def _spread(graph: Adjacency, clusters: Integers, core: Integers) -> Integers:
    """Give each vertex the cluster of its nearest member. Returns the breadth-first parents."""
    queue, parents = np.empty(clusters.size, np.int64), np.full(clusters.size, -1)
    queue[: core.size], done, queued = core, 0, core.size
    while done < queued:
        vertex, done = queue[done], done + 1
        for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
            if clusters[other] < 0:
                clusters[other], parents[other] = clusters[vertex], vertex
                queue[queued], queued = other, queued + 1
    return parents


@kernel
def _count_paths(
    graph: ClassedGraph, chances: Floats, clusters: Integers, parents: Integers
) -> tuple[int, int, float, float]:
    """Each outside edge that the search did not follow completes one path between members.

    Returns their number, those that return, the most that may lie among unnamed members, and the
    share that would return by chance.
    """
    ends, paths, returning, unseen = np.zeros(clusters.max() + 1), 0, 0, 0.0
    for edge in range(graph.tails.size):
        one, other = graph.tails[edge], graph.heads[edge]
        inner = min(chances[one], chances[other])
        if inner <= 0.5 and clusters[one] >= 0 and parents[one] != other and parents[other] != one:
            paths, unseen = paths + 1, unseen + inner
            returning += clusters[one] == clusters[other]
            ends[clusters[one]] += 1
            ends[clusters[other]] += 1
    return paths, returning, unseen, (ends * ends).sum() / max(4 * paths * paths, 1)
