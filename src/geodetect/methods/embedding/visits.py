"""Visits to vertices: to move those that have a place, and to place those that have none."""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import exp
from geodetect.core.jit import kernel, subroutine
from geodetect.core.streams import random_bits, substream
from geodetect.methods.embedding.levels import (
    HALF_TURN,
    PAIR_LEVELS,
    Points,
    fill_levels,
    put,
    radius_of,
)
from geodetect.methods.embedding.link import Tables
from geodetect.methods.embedding.moves import JUMPS, STEPS, jump, propose_jump, reweigh, take_steps
from geodetect.methods.embedding.pairs import (
    Work,
    fetch,
    fill_pool,
    thin_pool,
)
from geodetect.methods.embedding.tree import START, STOP, Tree, draw_near

_ACCEPTED_SHARE = 0.35  # of the steps; each vertex tunes its stride towards it


class State(NamedTuple):
    """The chain during one sweep."""

    offsets: Integers  # the neighbours of a vertex start here
    neighbours: Indices
    slots: Indices  # of each vertex in the tree
    points: Points  # by slot; [0] as every thread sees them, and [1] as their own thread does
    strides: Floats  # by vertex
    prior: Integers  # the log-probability of each level of weight
    light: int  # the level of a typical light vertex


@kernel
def visit_groups(
    state: State, tree: Tree, tables: Tables, work: Work, span: tuple[int, int], key: int
) -> Integers:
    """Move each vertex in a span of the groups. Returns their edges and pairs, by level."""
    nodes, groups, counts = tree.nodes, tree.groups, np.zeros((2, PAIR_LEVELS), np.int64)
    own = np.int64(nodes[groups[span[0]], START]), np.int64(nodes[groups[span[1] - 1], STOP])
    for group in range(span[0], span[1]):
        node = nodes[groups[group]]
        _visit_group(state, own, tree, tables, work, node, substream(key, group), counts)
    return counts


@subroutine
def _visit_group(
    state: State,
    own: tuple[int, int],
    tree: Tree,
    tables: Tables,
    work: Work,
    node: Points,
    key: int,
    counts: Integers,
) -> None:
    points, edges, near, d = state.points, work.edges, work.near, state.points.shape[2] - 1
    pooled = draw_near(tree.nodes, node, tables.sparsity, substream(key, 0), work.pool_slots)
    fill_pool(points, own, tables, work, pooled, substream(key, 1))
    for slot in range(np.int64(node[START]), np.int64(node[STOP])):
        vertex, point, draws = tree.order[slot], points[1, slot], substream(key, 2 + slot)
        degree = tree.arcs_before[slot + 1] - tree.arcs_before[slot]
        for k in range(degree):
            other = state.slots[state.neighbours[np.uint64(state.offsets[vertex] + k)]]
            fetch(points, own, np.int64(other), edges, k)
        sizes = degree, thin_pool(points, own, tables, work, pooled, slot)
        fill_levels(edges.blocks, degree, point, edges.levels)
        fill_levels(near.blocks, sizes[1], point, near.levels)
        for k in range(degree):
            counts[0, edges.levels[k]] += 1
        for k in range(sizes[1]):
            counts[1, near.levels[k]] += near.multiples[k]
        point[d] = reweigh(tables, work, sizes, point[d], state.prior, substream(draws, 0))
        # The sample of pairs holds only within the vertex's range to light vertices.
        reach = min(radius_of(tables.knee + point[d] + state.light, d), HALF_TURN)
        stride = state.strides[vertex]
        accepted = take_steps(tables, work, sizes, point, stride * reach / d, substream(draws, 1))
        state.strides[vertex] = min(stride * exp(accepted / STEPS - _ACCEPTED_SHARE), 1.0)
        jump(points, own, tree.nodes, tables, work, sizes, slot, substream(draws, 2))


@kernel
def place_newcomers(
    offsets: Integers,
    neighbours: Indices,
    points: Points,
    first: int,
    tables: Tables,
    work: Work,
    key: int,
) -> None:
    """Put each vertex from `first` on near its earlier neighbours, or anywhere if it has none."""
    d = points.shape[1] - 1
    for vertex in range(first, points.shape[0]):
        degree, draws = 0, substream(key, vertex)
        for arc in range(offsets[vertex], offsets[vertex + 1]):
            if neighbours[arc] < vertex:
                put(work.edges.blocks, degree, points[neighbours[arc]])
                degree += 1
        for axis in range(d):
            points[vertex, axis] = np.int32(random_bits(substream(draws, 0), axis))
        if degree:
            propose_jump(
                tables, work.edges, degree, points[vertex], work, substream(draws, 1), 12 * JUMPS
            )
