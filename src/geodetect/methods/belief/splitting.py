"""Tell apart the communities within one fit.

A geometric community is full of sparse cuts, so a cut alone proves nothing. Two parts are separate
only if they meet about as rarely as members meet outsiders, if no triangles stitch them together,
and if each is far larger than the pieces into which a community crumbles anyway.
"""

import math

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import log
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.belief.full_fit import FullFit
from geodetect.methods.groups.adjacency import adjacency, edges_among
from geodetect.methods.groups.louvain import nested_clusters

_GAP = 4.0  # the least ratio of a community's edges to those of the largest crumb
_SIZEABLE = 0.1  # a group with a lower share of the fit's edges may be one of its crumbs
_ALIKE = 2.0  # the factor within which two parts count as equally clustered
_SCATTER = 5.0  # standard deviations of a Poisson count
_FRINGE = 0.05  # a vertex with a lower probability is not worth tracing to a community
_FRINGE_DEPTH = 3


def split(graph: ClassedGraph, fit: FullFit, chances: Floats) -> Integers | None:
    """Each slot's community, from 1, or 0 if it could be any. None if there is just one."""
    core = _Core(graph, fit, chances)
    if core.ones.size == 0:
        return None
    # Parts are joined if their rate of edges is nearer to that of members than to the host's.
    rate = math.sqrt(core.host_rate * core.inner_rate)
    inside = adjacency(core.ones, core.others, core.slots.size)
    parts = core.separate(nested_clusters(inside, core.weights, rate)[-1], core.host_rate)
    if parts is None:
        return None
    labels = np.zeros(chances.size, np.int64)
    labels[core.slots] = parts
    return _with_fringe(graph, labels, chances)


def stands_apart(graph: ClassedGraph, fit: FullFit, chances: Floats, group: Integers) -> bool:
    """Whether a group is no patch of the fit, though it has edges enough to the rest."""
    core = _Core(graph, fit, chances)
    parts = np.isin(core.slots, group).astype(np.int64)
    touches = np.count_nonzero(parts[core.ones] != parts[core.others]) > core.crumb
    edges = np.bincount(parts[core.ones] + parts[core.others], minlength=3)
    if edges[2] < _SIZEABLE * core.ones.size:
        return False
    # A patch has about as many triangles to an edge as the rest. A group that is like that must
    # meet the rest as rarely as outsiders do.
    in_group = parts[core.triangles].sum(axis=1)
    triangles = np.bincount(in_group, minlength=4) + 1
    ratio = triangles[3] * (edges[0] + 1) / (triangles[0] * (edges[2] + 1))
    rate = core.host_rate if 1 / _ALIKE < ratio < _ALIKE else core.inner_rate
    # A patch has as many triangles with two vertices in it as with one. A clustered host gives any
    # group the latter, so the former stand in for them.
    copies = np.array([1, 0, 2, 1])[in_group]
    core.triangles = np.repeat(core.triangles, copies, axis=0)
    return bool(touches) and core.separate(parts, rate) is not None


class _Core:
    """The likely members, numbered from 0, with their edges and triangles."""

    def __init__(self, graph: ClassedGraph, fit: FullFit, chances: Floats) -> None:
        self.slots, triples = np.flatnonzero(chances > 0.5), fit.triangles.vertices
        self.ones, self.others = edges_among(graph.tails, graph.heads, self.slots, chances.size)
        self.triangles = np.searchsorted(self.slots, triples[(chances[triples] > 0.5).all(axis=1)])
        self.weights = graph.weights[self.slots]
        (rest, members), edges = fit.tallies.mass.sum(axis=1) + 1, fit.tallies.edges.sum((1, 2)) + 1
        self.host_rate, self.inner_rate = edges[1] / (rest * members), 2 * edges[2] / members**2
        self.crumb = chances.size.bit_length() / 2  # about log n edges: the least that can be seen

    def separate(self, parts: Integers, host_rate: float) -> Integers | None:
        """Labels from 1 for those of these parts that are communities, if there are several."""
        ones, others, count = parts[self.ones], parts[self.others], int(parts.max()) + 1
        if _beyond_crumbs(ones, others, self.crumb).size < 2:
            return None
        volumes = np.bincount(parts, self.weights).astype(np.float64) * math.sqrt(host_rate)
        joined = _stitched(ones, others, parts[self.triangles], volumes)
        kept = _beyond_crumbs(joined[ones], joined[others], self.crumb)
        names = np.zeros(count, np.int64)
        names[kept] = np.arange(1, kept.size + 1)
        labels = names[joined[parts]]
        return labels if kept.size > 1 and _gain(labels, self.ones, self.others) > 0 else None


def _beyond_crumbs(ones: Integers, others: Integers, crumb: float) -> Integers:
    """The parts above the last wide gap in their numbers of edges, given each edge's parts."""
    edges = np.bincount(ones[ones == others], minlength=1)
    order = np.argsort(-edges, kind="stable")
    gaps = np.flatnonzero(edges[order] > _GAP * (np.r_[edges[order][1:], 0] + crumb))
    return order[: gaps[-1] + 1] if gaps.size else order[:0]


def _stitched(ones: Integers, others: Integers, triangles: Integers, volumes: Floats) -> Integers:
    """Join parts that meet clearly more often than the product of their `volumes`.

    Or whose mutual edges are in triangles at least half as often as inner edges are.
    """
    count, first, second = volumes.size, triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    pairs, edges = np.unique(_pair_codes(ones, others, count), return_counts=True)
    closed = np.bincount(
        np.searchsorted(pairs, _pair_codes(first, second, count)), None, pairs.size
    )
    one, other = np.divmod(pairs, count)
    usual, expected = (
        closed[one == other].sum() / edges[one == other].sum(),
        volumes[one] * volumes[other],
    )
    # Outsiders that touch two communities pass for members, so small counts scatter widely.
    chance = np.minimum(_SCATTER * expected, _SCATTER * np.sqrt(expected))
    # One triangle, with its two edges across, could be chance.
    joined = (edges > 1 + 2 * expected + chance) | ((closed > 2) & (2 * closed >= usual * edges))
    return _joined(one[joined], other[joined], count)


def _pair_codes(ones: Integers, others: Integers, count: int) -> Integers:
    return np.minimum(ones, others) * count + np.maximum(ones, others)


@kernel
def _joined(ones: Integers, others: Integers, count: int) -> Integers:
    roots, changed = np.arange(count), True
    while changed:
        changed = False
        for i in range(ones.size):
            if roots[ones[i]] != roots[others[i]]:
                roots[ones[i]] = roots[others[i]] = min(roots[ones[i]], roots[others[i]])
                changed = True
    return roots


@kernel
def _gain(labels: Integers, ones: Integers, others: Integers) -> float:
    """The log likelihood that the labels add to the edges, less the cost of naming them."""
    ends, edges, cut = np.zeros(labels.max() + 1), np.zeros(labels.max() + 1), 1e-9
    for edge in range(ones.size):
        a, b = labels[ones[edge]], labels[others[edge]]
        if a and b:
            ends[a], ends[b] = ends[a] + 1, ends[b] + (2 if a == b else 1)
            edges[a] += a == b
            cut += a != b
    sizes, gain, expected_cut = np.bincount(labels), 0.0, ends.sum() / 2
    for a in range(1, ends.size):
        expected = ends[a] * ends[a] / (2 * ends.sum())
        gain += edges[a] * log(edges[a] / expected) + sizes[a] * log(sizes[a] / sizes[1:].sum())
        expected_cut -= expected
    return gain + cut * log(cut / expected_cut)


def _with_fringe(graph: ClassedGraph, labels: Integers, chances: Floats) -> Integers:
    """Each doubtful vertex takes the label of its likeliest labelled neighbour."""
    near = np.flatnonzero(chances > _FRINGE)
    ones, others = edges_among(graph.tails, graph.heads, near, chances.size)
    sources, targets = near[np.r_[ones, others]], near[np.r_[others, ones]]
    for _ in range(_FRINGE_DEPTH):
        arcs = np.flatnonzero((labels[sources] > 0) & (labels[targets] == 0))
        arcs = arcs[np.argsort(-chances[sources[arcs]], kind="stable")]
        reached, first = np.unique(targets[arcs], return_index=True)
        labels[reached] = labels[sources[arcs[first]]]
    return labels
