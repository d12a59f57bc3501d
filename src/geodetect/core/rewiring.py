"""Degree-preserving rewiring by double edge swaps.

A step picks two edges and one of the two other ways to pair their four ends. It stays put if
that would make a loop or repeat an edge. Steps are symmetric and refused ones count, so the
chain is reversible and tends to the uniform law on the simple graphs with the given degrees.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Indices, Words
from geodetect.core.checks import InputError, check_real
from geodetect.core.graph import Graph
from geodetect.core.jit import inline, kernel
from geodetect.core.prefetch import prefetch
from geodetect.core.rows import write_arc
from geodetect.core.streams import GOLDEN, derive_key, random_bits, resolve_seed

SWAPS_PER_EDGE = 10.0
_BATCH = 64
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)
_ONE = np.uint64(1)
_EMPTY = np.uint64(0)  # as an edge it would be a loop


def rewire(
    graph: Graph,
    *,
    swaps_per_edge: float = SWAPS_PER_EDGE,
    seed: int | None = None,
    groups: ArrayLike | None = None,
) -> Graph:
    """A graph with the same degrees, after `swaps_per_edge` attempted swaps for each edge.

    Given an integer for each vertex as `groups`, the number of edges between any two groups is
    kept too. Fewer swaps then succeed.
    """
    swaps_per_edge = check_real("swaps_per_edge", swaps_per_edge, 0, 1e6, closed="both")
    key = derive_key(resolve_seed(seed), "rewiring")
    ranked = np.empty(0, np.uint8) if groups is None else graph.by_rank(_checked(groups, graph.n))
    # A sparse table spares mispredicted branches, until it no longer fits in the cache.
    slots = 1 << ((8 if graph.m < 1 << 18 else 3) * graph.m + 8).bit_length()
    edges, table = np.empty(graph.m, np.uint64), np.zeros(slots, np.uint64)
    arcs = np.empty((graph.m + 1, 2), np.uint32)
    _fill(graph.tails, graph.heads, edges, table)
    _swap(edges, table, ranked, round(swaps_per_edge * graph.m), key, arcs)
    return replace(Graph.from_arcs([arcs[:-1]], graph.n), vertices=graph.vertices)


def rewirings(
    graph: Graph,
    *,
    swaps_per_edge: float = SWAPS_PER_EDGE,
    seed: int | None = None,
    groups: ArrayLike | None = None,
) -> Iterator[Graph]:
    """Endless rewirings, exchangeable with `graph` if it is uniform given what they keep."""
    seeds = fork_seeds(resolve_seed(seed))
    return (draw() for draw in fork(graph, seeds, swaps_per_edge=swaps_per_edge, groups=groups))


def fork(
    graph: Graph, seeds: Iterator[int], *, swaps_per_edge: float, groups: ArrayLike | None = None
) -> Iterator[Callable[[], Graph]]:
    """Rewire with the first seed. Each further one gives a function that rewires that rewiring.

    This is Besag and Clifford's parallel method: a p-value from the branches keeps its level
    however slowly the chain mixes. The functions can run on any thread.
    """
    run = partial(rewire, swaps_per_edge=swaps_per_edge, groups=groups)
    start = run(graph, seed=next(seeds))
    return (partial(run, start, seed=seed) for seed in seeds)


def fork_seeds(seed: int) -> Iterator[int]:
    """The seeds behind `rewirings`."""
    yield derive_key(seed, "fork")
    yield from (derive_key(seed, f"branch {index}") for index in count())


def _checked(groups: ArrayLike, n: int) -> np.ndarray:
    values = np.asarray(groups)
    if (
        values.shape != (n,)
        or values.dtype.kind not in "biu"
        or (values != values.astype("u1")).any()
    ):
        raise InputError(
            f"groups must hold a whole number from 0 to 255 for each of {n:,} vertices"
        )
    return values.astype(np.uint8)


@inline
def _edge(one: np.uint64, other: np.uint64) -> np.uint64:
    return (max(one, other) << _HALF) | min(one, other)


@inline
def _home(table: Words, edge: np.uint64) -> np.uint64:
    mixed = edge * GOLDEN
    return (((mixed ^ (mixed >> _HALF)) * GOLDEN) >> np.uint64(28)) & np.uint64(table.size - 1)


@inline
def _find(table: Words, edge: np.uint64) -> np.uint64:
    """The slot that holds an edge, or the empty one where it would go (linear probing)."""
    slot = _home(table, edge)
    while (table[slot] != edge) & (table[slot] != _EMPTY):
        slot = (slot + _ONE) & np.uint64(table.size - 1)
    return slot


@inline
def _remove(table: Words, edge: np.uint64) -> None:
    """Take an edge out, and move later entries up so that no search stops short of them."""
    mask = np.uint64(table.size - 1)
    hole = _find(table, edge)
    slot = (hole + _ONE) & mask
    while table[slot] != _EMPTY:
        if (slot - _home(table, table[slot])) & mask >= (slot - hole) & mask:
            table[hole], hole = table[slot], slot
        slot = (slot + _ONE) & mask
    table[hole] = _EMPTY


@inline
def _swapped(one: np.uint64, other: np.uint64, coin: np.uint64) -> tuple[np.uint64, np.uint64]:
    turn = coin * _HALF
    return (
        _edge(one >> _HALF, (other >> turn) & _LOW),
        _edge(one & _LOW, (other >> (_HALF - turn)) & _LOW),
    )


@inline
def _keeps_groups(groups: np.ndarray, one: np.uint64, other: np.uint64, coin: np.uint64) -> bool:
    """Whether the swap trades ends of one group, seen from either side."""
    if groups.size == 0:
        return True
    turn = coin * _HALF
    return bool(
        (groups[one & _LOW] == groups[(other >> turn) & _LOW])
        | (groups[one >> _HALF] == groups[(other >> (_HALF - turn)) & _LOW])
    )


@inline
def _is_loop(edge: np.uint64) -> bool:
    return bool(edge >> _HALF == edge & _LOW)


@kernel
def _fill(tails: Indices, heads: Indices, edges: Words, table: Words) -> None:
    for i in range(edges.size):
        edges[i] = _edge(np.uint64(tails[i]), np.uint64(heads[i]))
        table[_find(table, edges[i])] = edges[i]


@kernel
def _swap(
    edges: Words, table: Words, groups: np.ndarray, steps: int, key: int, arcs: Indices
) -> None:
    """Run the chain, and write its last state to `arcs`."""
    m = np.uint64(edges.size)
    picks = np.empty((3, _BATCH), np.uint64)
    for done in range(0, steps, _BATCH):
        for i in range(_BATCH):
            bits = random_bits(key, 2 * (done + i))
            picks[0, i], picks[1, i] = ((bits >> _HALF) * m) >> _HALF, ((bits & _LOW) * m) >> _HALF
            picks[2, i] = random_bits(key, 2 * (done + i) + 1) & _ONE
        # Asking early for all that a batch will read lets its cache misses overlap.
        for i in range(_BATCH):
            prefetch(edges, picks[0, i])
            prefetch(edges, picks[1, i])
        for i in range(_BATCH):
            one, other = edges[picks[0, i]], edges[picks[1, i]]
            if _keeps_groups(groups, one, other, picks[2, i]):
                first, second = _swapped(one, other, picks[2, i])
                for edge in (one, other, first, second):
                    prefetch(table, _home(table, edge))
        for i in range(min(_BATCH, steps - done)):
            one, other = edges[picks[0, i]], edges[picks[1, i]]
            if not _keeps_groups(groups, one, other, picks[2, i]):
                continue
            first, second = _swapped(one, other, picks[2, i])
            slot = _find(table, first)
            taken = table[slot] | table[_find(table, second)]
            if (taken != _EMPTY) | _is_loop(first) | _is_loop(second):
                continue
            table[slot] = first
            table[_find(table, second)] = second
            _remove(table, one)
            _remove(table, other)
            edges[picks[0, i]], edges[picks[1, i]] = first, second
    for i in range(edges.size):
        write_arc(arcs, i, edges[i] >> _HALF, edges[i] & _LOW)
