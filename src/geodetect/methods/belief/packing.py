"""Triangles that share no edge, set apart from the other edges.

Propagation is exact only without short cycles. So each of these triangles leaves the graph, and
comes back as one factor on its three vertices.
"""

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers, Mask
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import ClassedGraph, edges_between


def pack_triangles(
    graph: ClassedGraph, in_triangles: Integers, local: Floats
) -> tuple[ClassedGraph, Integers]:
    """The graph without the edges of a maximal packing, and the slots of its triangles.

    Light triangles go first, since chance explains them least. W(a), in `local`, breaks ties of
    weight, so that the vertices' numbering does not.
    """
    order = in_triangles[np.lexsort((local.astype(np.float32), graph.weights[in_triangles]))]
    taken = np.zeros(graph.tails.size, np.bool_)
    triangles = order[_pack(*_rising_rows(graph, order), taken)]
    tails, heads, runs = _without(graph.tails, graph.heads, graph.blocks.runs, taken)
    between = edges_between(graph.blocks.labels, runs, graph.typical.size)
    blocks = graph.blocks._replace(runs=runs)
    return graph._replace(tails=tails, heads=heads, blocks=blocks, between=between), triangles


@kernel
def _rising_rows(graph: ClassedGraph, order: Integers) -> tuple[Integers, Indices, Indices]:
    """For each vertex of `order`, its later neighbours there, in that order, and their edges."""
    turns = np.zeros(graph.weights.size, np.uint32)  # from 1
    for turn in range(order.size):
        turns[order[turn]] = turn + 1
    listed, count = np.empty((graph.tails.size, 3), np.uint32), 0
    starts = np.zeros((2, order.size + 2), np.int64)
    for edge in range(graph.tails.size):
        one, other = turns[graph.tails[edge]], turns[graph.heads[edge]]
        if one and other:
            early, late = min(one, other), max(one, other)
            listed[count, 0], listed[count, 1], listed[count, 2] = early, late, edge
            starts[0, early + 1] += 1
            starts[1, late + 1] += 1
            count += 1
    for turn in range(order.size + 1):
        starts[0, turn + 1] += starts[0, turn]
        starts[1, turn + 1] += starts[1, turn]
    by_late = np.empty((count, 3), np.uint32)
    for i in range(count):
        at = starts[1, listed[i, 1]]
        starts[1, listed[i, 1]] += 1
        by_late[at, 0], by_late[at, 1], by_late[at, 2] = listed[i, 0], listed[i, 1], listed[i, 2]
    heads, edges = np.empty(count, np.uint32), np.empty(count, np.uint32)
    for i in range(count):
        at = starts[0, by_late[i, 0]]
        starts[0, by_late[i, 0]] += 1
        heads[at], edges[at] = by_late[i, 1] - 1, by_late[i, 2]
    return starts[0, :-1], heads, edges


@kernel
def _pack(starts: Integers, heads: Indices, edges: Indices, taken: Mask) -> Integers:
    triangles, count = np.empty((heads.size // 3, 3), np.int64), 0
    arc_to, used = np.full(starts.size, -1), np.zeros(heads.size, np.bool_)
    for a in range(starts.size - 1):
        for arc in range(starts[a], starts[a + 1]):
            arc_to[heads[arc]] = arc  # arcs only grow, so those of earlier rows need no erasing
        for first in range(starts[a], starts[a + 1] - 1):
            if used[first]:
                continue
            b = heads[first]
            for far in range(starts[b], starts[b + 1]):
                second = arc_to[heads[far]]
                if second > first and not (used[second] or used[far]):
                    used[first] = used[second] = used[far] = True
                    triangles[count, 0], triangles[count, 1], triangles[count, 2] = a, b, heads[far]
                    count += 1
                    break
    for arc in range(heads.size):
        taken[edges[arc]] = used[arc]
    return triangles[:count]


@kernel
def _without(
    tails: Indices, heads: Indices, runs: Integers, taken: Mask
) -> tuple[Indices, Indices, Integers]:
    new_tails, new_heads, new_runs = np.empty_like(tails), np.empty_like(heads), np.zeros_like(runs)
    kept = np.uint64(0)
    for run in range(runs.size - 1):
        for edge in range(np.uint64(runs[run]), np.uint64(runs[run + 1])):
            new_tails[kept], new_heads[kept] = tails[edge], heads[edge]
            kept += np.uint64(not taken[edge])
        new_runs[run + 1] = kept
    return new_tails[:kept], new_heads[:kept], new_runs
