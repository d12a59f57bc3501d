"""The ordinary blocks of a graph: as many as shorten its description.

A part is split if a degree-corrected planted partition gains more log likelihood than it costs to
name each vertex's block. Louvain's method, at several resolutions, and the leading eigenvector
propose the splits. Each new part is then examined alone, so no block is too small to be found.
"""

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.jit import kernel
from geodetect.core.streams import fill_uniform

# The likeliest partition into B blocks has the highest modularity at about B / (2 log B).
_RESOLUTIONS = (0.25, 0.5, 1.0, 2.0, 5.0)
_MOST_SWEEPS = 12
_POWER_STEPS = 50
Rows = tuple[
    Integers, Integers, Integers
]  # offsets, neighbours, and the edges that each stands for


def find_blocks(edges: Integers) -> tuple[Integers, Integers]:
    """The 2-cores of the blocks, which hold all of their cycles, with the vertices numbered anew.

    Returns the block of each vertex, from 0, and the edges.
    """
    edges, n = _renumbered(edges)
    settled = [edges[:0]]
    while len(edges := edges[_in_two_core(edges, n)]):
        local, count = _renumbered(edges)
        parts = _components(local, count)
        labels, split = _best_splits(local, parts)
        in_split = split[parts[local[:, 0]]]
        settled.append(edges[~in_split])
        edges = edges[in_split & (labels[local[:, 0]] == labels[local[:, 1]])]
    edges, n = _renumbered(np.concatenate(settled))
    return _components(edges, n), edges


def _renumbered(edges: Integers) -> tuple[Integers, int]:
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
    rows = _rows(edges, parts.size)
    degrees = np.diff(rows[0])
    volumes = np.bincount(parts, degrees)
    best, gains = parts, np.zeros(volumes.size)
    proposals = [_louvain(rows, degrees, each / volumes[parts]) for each in _RESOLUTIONS]
    proposals.append(_move(rows, degrees, 1 / volumes[parts], _halves(rows, parts, volumes)))
    for labels in proposals:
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


def _louvain(rows: Rows, degrees: Integers, costs: Floats) -> Integers:
    """Labels of high modularity. A vertex pays its cost for each product of degrees in a block."""
    labels = np.arange(degrees.size)
    coarse, volumes, coarse_costs = rows, degrees, costs
    while True:
        joined = _move(coarse, volumes, coarse_costs, np.arange(volumes.size))
        kept, joined = np.unique(joined, return_inverse=True)
        if kept.size == volumes.size:
            return _move(rows, degrees, costs, labels)
        labels, coarse_costs = joined[labels], coarse_costs[kept]
        coarse, volumes = _contract(coarse, volumes, joined, np.argsort(joined, kind="stable"))


@kernel
def _halves(rows: Rows, parts: Integers, volumes: Floats) -> Integers:
    """Cut each part by the sign of the slowest mode of a walk, found by the power method."""
    offsets, neighbours, _ = rows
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
def _move(rows: Rows, volumes: Integers, costs: Floats, labels: Integers) -> Integers:
    """Move each vertex to the neighbouring block where it adds most to the modularity."""
    (offsets, neighbours, counts), n = rows, volumes.size
    totals, links, waiting = np.zeros(n, np.int64), np.zeros(n, np.int64), np.ones(n, np.bool_)
    for vertex in range(n):
        totals[labels[vertex]] += volumes[vertex]
    for _ in range(_MOST_SWEEPS):
        for vertex in range(n):
            if not waiting[vertex]:
                continue
            first, last, old = offsets[vertex], offsets[vertex + 1], labels[vertex]
            for arc in range(first, last):
                links[labels[neighbours[arc]]] += counts[arc]
            totals[old] -= volumes[vertex]
            price = costs[vertex] * volumes[vertex]
            best, most = old, links[old] - price * totals[old]
            for arc in range(first, last):
                label = labels[neighbours[arc]]
                if links[label] - price * totals[label] > most:
                    best, most = label, links[label] - price * totals[label]
                links[label] = 0
            totals[best] += volumes[vertex]
            labels[vertex], waiting[vertex] = best, False
            for arc in range(first, last if best != old else first):
                waiting[neighbours[arc]] |= labels[neighbours[arc]] != best
    return labels


@kernel
def _contract(
    rows: Rows, volumes: Integers, labels: Integers, by_label: Integers
) -> tuple[Rows, Integers]:
    """The graph whose vertices are the blocks, and their volumes."""
    offsets, neighbours, counts = rows
    blocks = labels.max() + 1
    ends, totals = np.zeros(blocks + 1, np.int64), np.zeros(blocks, np.int64)
    places = np.full(blocks, -1)  # where the current block's link to each other one is kept
    others, sums, used = np.empty_like(neighbours), np.zeros_like(counts), 0
    for vertex in by_label:
        block = labels[vertex]
        totals[block] += volumes[vertex]
        for arc in range(offsets[vertex], offsets[vertex + 1]):
            other = labels[neighbours[arc]]
            if other != block:
                if places[other] < ends[block]:
                    places[other], others[used] = used, other
                    used += 1
                sums[places[other]] += counts[arc]
        ends[block + 1] = used
    return (ends, others[:used], sums[:used]), totals


@kernel
def _rows(edges: Integers, n: int) -> Rows:
    ends = edges.ravel()
    offsets, neighbours = np.zeros(n + 2, np.int64), np.empty(ends.size, np.int64)
    for end in ends:
        offsets[end + 2] += 1
    offsets = np.cumsum(offsets)
    for i in range(ends.size):
        neighbours[offsets[ends[i] + 1]] = ends[i ^ 1]
        offsets[ends[i] + 1] += 1
    return offsets[:-1], neighbours, np.ones(ends.size, np.int64)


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
