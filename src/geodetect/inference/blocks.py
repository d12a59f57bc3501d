"""The ordinary blocks of a graph: as many as shorten its description.

A part is split if a degree-corrected planted partition gains more log likelihood than it costs to
name each vertex's block. Louvain's method, at several resolutions, and the leading eigenvector
propose the splits. Each new part is then examined alone, so no block is too small to be found.
"""

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.jit import kernel
from geodetect.core.streams import fill_uniform
from geodetect.methods.groups.adjacency import Adjacency, adjacency
from geodetect.methods.groups.louvain import nested_clusters, refined

# The likeliest partition into B blocks has the highest modularity at about B / (2 log B).
_RESOLUTIONS = (0.25, 0.5, 1.0, 2.0, 5.0)
_POWER_STEPS = 50


def find_blocks(edges: Integers) -> tuple[Integers, Integers]:
    """The edges of the blocks' 2-cores, which hold all of their cycles, and the block of each."""
    settled, n = [edges[:0]], int(edges.max(initial=0)) + 1
    while len(edges := edges[_in_two_core(edges, n)]):
        local, count = renumbered(edges)
        parts = _components(local, count)
        labels, split = _best_splits(local, parts)
        in_split = split[parts[local[:, 0]]]
        settled.append(edges[~in_split])
        edges = edges[in_split & (labels[local[:, 0]] == labels[local[:, 1]])]
    edges = np.concatenate(settled)
    return edges, _components(edges, n)[edges[:, 0]]


def renumbered(edges: Integers) -> tuple[Integers, int]:
    """The edges, on only the vertices that have one, and the number of those."""
    counts = np.cumsum(np.bincount(edges.ravel(), minlength=1) > 0)
    return counts[edges] - 1, int(counts[-1])


def _components(edges: Integers, n: int) -> Integers:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(edges), np.bool_), edges.T), (n, n))
    return connected_components(links, directed=False)[1].astype(np.int64)


def _best_splits(edges: Integers, parts: Integers) -> tuple[Integers, Mask]:
    """The labels of each part's best split, and whether that is better than none."""
    graph = adjacency(*np.ascontiguousarray(edges.T, np.uint32), parts.size)
    degrees = np.diff(graph.starts)
    volumes = np.bincount(parts, degrees)
    shares = degrees / np.sqrt(volumes[parts])  # so that each part has a null model of its own
    proposals = [(each, nested_clusters(graph, shares, each)[-1]) for each in _RESOLUTIONS]
    best, gains = parts, np.zeros(volumes.size)
    for resolution, proposed in [*proposals, (1.0, _halves(graph, parts, volumes))]:
        labels = refined(graph, shares, resolution, proposed)
        gain = _gains(edges, degrees, parts, labels)
        best, gains = np.where((gain > gains)[parts], labels, best), np.maximum(gain, gains)
    return best, gains > 0


def _gains(edges: Integers, degrees: Integers, parts: Integers, labels: Integers) -> Floats:
    """For each part, how much shorter its description is with these labels, in nats."""
    from scipy.special import rel_entr

    sizes, m = np.bincount(parts), np.bincount(parts, degrees) / 2
    inside = np.bincount(parts[edges[:, 0]], labels[edges[:, 0]] == labels[edges[:, 1]])
    expected = np.bincount(parts, degrees * np.bincount(labels, degrees)[labels]) / (4 * m)
    likelihood = rel_entr(inside, expected) + rel_entr(m - inside, m - expected)
    own = np.bincount(labels)[labels]  # each block pays for its members' names, and for its size
    cost = np.bincount(parts, np.log(sizes[parts] / own) + np.log(sizes[parts]) / (2 * own))
    return np.where(inside > expected, likelihood - cost, 0.0)


@kernel
def _halves(graph: Adjacency, parts: Integers, volumes: Floats) -> Integers:
    """Cut each part by the sign of the slowest mode of a walk, found by the power method."""
    offsets, neighbours = graph
    degrees, values = np.diff(offsets), np.empty(parts.size)
    fill_uniform(values, 0, 0)
    typical = volumes / np.bincount(parts)  # added to each degree, so that no thin branch wins
    for _ in range(_POWER_STEPS):
        means = np.bincount(parts, values * degrees) / volumes
        centred = values - means[parts]
        for vertex in range(parts.size):
            around = degrees[vertex] * centred[vertex] / 4  # damps the modes that alternate
            for arc in range(offsets[vertex], offsets[vertex + 1]):
                around += centred[np.uint64(neighbours[arc])]
            values[vertex] = around / (degrees[vertex] + typical[parts[vertex]])
    return 2 * parts + (centred > 0)


@kernel
def _in_two_core(edges: Integers, n: int) -> Mask:
    """Which edges remain when leaves are taken off until there are none."""
    degrees, partners = np.zeros(n, np.int64), np.zeros(n, np.int64)
    for i in range(len(edges)):
        for side in range(2):
            degrees[edges[i, side]] += 1
            partners[edges[i, side]] ^= edges[i, 1 - side]  # for a leaf, this is its neighbour
    for leaf in range(n):
        while degrees[leaf] == 1:
            degrees[leaf], neighbour = 0, partners[leaf]
            degrees[neighbour] -= 1
            partners[neighbour] ^= leaf
            leaf = neighbour
    return (degrees[edges[:, 0]] > 0) & (degrees[edges[:, 1]] > 0)
