"""Degree-preserving rewiring by double edge swaps.

A step picks an end of each of two edges, and exchanges the vertices there. It stays put if that
would make a loop or repeat an edge. Steps are symmetric and refused ones count, so the chain is
reversible and tends to the uniform law on the simple graphs with the given degrees.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Indices, Integers, Words
from geodetect.core.checks import InputError, check_real
from geodetect.core.edge_set import add, edge_between, empty_edge_set, holds, home, remove
from geodetect.core.graph import Graph
from geodetect.core.jit import inline, kernel
from geodetect.core.prefetch import prefetch
from geodetect.core.rows import write_arc
from geodetect.core.streams import derive_key, random_bits, resolve_seed

SWAPS_PER_EDGE = 10.0
_BATCH = 64
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)
_ONE = np.uint64(1)


class _Groups(NamedTuple):
    """Swaps stay within a group, so the group at each end of each edge never changes."""

    of_rank: Indices  # empty if there are no groups
    starts: Integers  # group g is at the ends members[starts[g]:starts[g + 1]]
    members: Indices


def rewire(
    graph: Graph,
    *,
    swaps_per_edge: float = SWAPS_PER_EDGE,
    seed: int | None = None,
    groups: ArrayLike | None = None,
) -> Graph:
    """A graph with the same degrees, and as many edges between any two `groups` of vertices."""
    swaps_per_edge = check_real("swaps_per_edge", swaps_per_edge, 0, 1e6, closed="both")
    key = derive_key(resolve_seed(seed), "rewiring")
    ends = np.stack([graph.heads, graph.tails], axis=1).ravel()  # edge i has 2i and 2i + 1
    of_rank = np.empty(0, np.uint32) if groups is None else graph.by_rank(_checked(groups, graph.n))
    grouped, arcs = _Groups(of_rank, *_sort_ends(of_rank, ends)), np.empty((graph.m + 1, 2), "u4")
    table, width = empty_edge_set(graph.n, graph.m)
    _swap(ends, table, width, grouped, round(swaps_per_edge * graph.m), key, arcs)
    return replace(Graph.from_arcs([arcs[:-1]], graph.n), vertices=graph.vertices)


def _checked(groups: ArrayLike, n: int) -> Indices:
    values = np.asarray(groups)
    if values.shape != (n,) or values.dtype.kind not in "biu" or values.min(initial=0) < 0:
        raise InputError(f"groups must hold a whole number from 0 for each of {n:,} vertices")
    if values.max(initial=0) > n:
        values = np.unique(values, return_inverse=True)[1]
    return values.astype(np.uint32)


@kernel
def _sort_ends(of_rank: Indices, ends: Indices) -> tuple[Integers, Indices]:
    if of_rank.size == 0:
        return np.empty(0, np.int64), of_rank
    starts, members = np.zeros(of_rank.max() + 3, np.int64), np.empty_like(ends)
    for end in range(ends.size):
        starts[of_rank[ends[end]] + 2] += 1
    for group in range(2, starts.size):
        starts[group] += starts[group - 1]
    for end in range(ends.size):
        members[starts[of_rank[ends[end]] + 1]] = end
        starts[of_rank[ends[end]] + 1] += 1
    return starts, members


@inline
def _pick(ends: Indices, groups: _Groups, key: int, first_step: int, picks: Words) -> None:
    """The two ends for each step of a batch. Asking early for them overlaps the cache misses."""
    m = np.uint64(ends.size // 2)
    for i in range(_BATCH):
        bits = random_bits(key, 2 * (first_step + i))
        coin = random_bits(key, 2 * (first_step + i) + 1) & _ONE
        picks[0, i] = (((bits >> _HALF) * m) >> _HALF) << _ONE
        if groups.of_rank.size:
            picks[0, i], picks[1, i] = picks[0, i] | coin, bits & _LOW
        else:
            picks[1, i] = ((((bits & _LOW) * m) >> _HALF) << _ONE) | coin
    for i in range(_BATCH):
        prefetch(ends, picks[0, i])
    if groups.of_rank.size:
        for i in range(_BATCH):
            group = np.uint64(groups.of_rank[ends[picks[0, i]]])
            start, stop = np.uint64(groups.starts[group]), np.uint64(groups.starts[group + _ONE])
            picks[1, i] = groups.members[start + ((picks[1, i] * (stop - start)) >> _HALF)]
    for i in range(_BATCH):
        prefetch(ends, picks[1, i])


@inline
def _vertices(ends: Indices, one: np.uint64, other: np.uint64) -> tuple[np.uint32, ...]:
    """The vertex at one end and its neighbour, then the same for the other."""
    return ends[one], ends[one ^ _ONE], ends[other], ends[other ^ _ONE]


@kernel
def _swap(
    ends: Indices,
    table: Words,
    width: np.uint64,
    groups: _Groups,
    steps: int,
    key: int,
    arcs: Indices,
) -> None:
    """Run the chain, and write its last state to `arcs`."""
    for end in range(0, ends.size, 2):
        add(table, width, edge_between(ends[end], ends[end + 1]))
    picks = np.empty((2, _BATCH), np.uint64)
    for done in range(0, steps, _BATCH):
        _pick(ends, groups, key, done, picks)
        for i in range(0 if width else _BATCH):
            a, b, c, d = _vertices(ends, picks[0, i], picks[1, i])
            for pair in ((a, b), (c, d), (c, b), (a, d)):
                prefetch(table, home(table, edge_between(*pair)))
        for i in range(min(_BATCH, steps - done)):
            one, other = picks[0, i], picks[1, i]
            a, b, c, d = _vertices(ends, one, other)
            first, second = edge_between(c, b), edge_between(a, d)
            if holds(table, width, first) | holds(table, width, second) | (c == b) | (a == d):
                continue
            add(table, width, first)
            add(table, width, second)
            remove(table, width, edge_between(a, b))
            remove(table, width, edge_between(c, d))
            if groups.of_rank.size:
                ends[one], ends[other] = c, a
            else:  # the smaller end comes first, which fixes the graph that a seed gives
                ends[one & ~_ONE], ends[one | _ONE] = min(c, b), max(c, b)
                ends[other & ~_ONE], ends[other | _ONE] = min(a, d), max(a, d)
    for i in range(ends.size // 2):
        one, other = ends[2 * i], ends[2 * i + 1]
        write_arc(arcs, i, max(one, other), min(one, other))
