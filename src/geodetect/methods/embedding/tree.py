"""A tree of boxes over the points, from which the pairs that matter are drawn.

Points are sorted by layer of weights, and within it along a Z-shaped curve. A node is a run of
them. Nodes are stored parent first, so a walk either steps into a node or skips to the one after.
"""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Integers, Words
from geodetect.core.jit import inline, kernel, subroutine
from geodetect.core.streams import random_bits
from geodetect.methods.embedding.levels import Points, offset, volume_level

MAX_POINTS = 1 << 27
# The columns of a node. The centre of its box follows, and then the half-widths.
START, STOP, AFTER, HEAVIEST, BOX = range(5)

NEVER = 62  # a sparsity at which no point is drawn

_CURVE_BITS = 32
_GROUP_ARCS = 128  # points with this many arcs in all share one walk
_TAKEN_AT_ONCE = 12  # a node that yields no more points than this is not opened


class Tree(NamedTuple):
    order: np.ndarray  # the vertex in each slot
    nodes: Points
    groups: np.ndarray  # nodes that cover the slots in order: nearby points of like weight
    arcs_before: Integers  # by slot


def build_tree(points: Points, degrees: np.ndarray, key: int) -> Tree:
    """The torus is cut open at a place that `key` draws, so that no seam stays."""
    codes = _codes(points, key)
    codes.sort()
    order = (codes & np.uint64(MAX_POINTS - 1)).astype(np.uint32)
    arcs_before = np.zeros(order.size + 1, np.int64)
    np.cumsum(degrees[order], out=arcs_before[1:])
    nodes, groups = _nodes(codes, order, points, arcs_before, key)
    return Tree(order, nodes, groups, arcs_before)


@inline
def _unrolled(coordinate: int, axis: int, key: int) -> np.int64:
    return (coordinate + np.int64(random_bits(key, axis) >> np.uint64(32))) & 0xFFFFFFFF


@kernel
def _codes(points: Points, key: int) -> Words:
    """The layer, the place on the curve and the vertex, in one word."""
    n, d = points.shape[0], points.shape[1] - 1
    bits = _CURVE_BITS // d
    spread = np.zeros(256, np.int64)
    for byte in range(256):
        for bit in range(8):
            spread[byte] |= (byte >> bit & 1) << (bit * d)
    codes = np.empty(n, np.uint64)
    for vertex in range(n):
        place = 0
        for axis in range(d):
            cell = _unrolled(points[vertex, axis], axis, key) >> (32 - bits)
            for low in range(0, bits, 8):
                place |= spread[cell >> low & 255] << (low * d + axis)
        layer = 31 - (points[vertex, d] >> 5 << 1)
        codes[vertex] = np.uint64((layer << _CURVE_BITS | place) * MAX_POINTS + vertex)
    return codes


@kernel
def _nodes(
    codes: Words, order: np.ndarray, points: Points, arcs_before: Integers, key: int
) -> tuple[Points, np.ndarray]:
    n, d = points.shape[0], points.shape[1] - 1
    nodes, groups = np.empty((2 * n, BOX + 2 * d), np.int32), np.empty(n, np.int32)
    waiting = np.empty((66, 2), np.int64)
    waiting[0, 0], waiting[0, 1] = 0, n
    depth, count, group_count, grouped = 1, 0, 0, 0
    while depth:
        depth -= 1
        start, stop = waiting[depth, 0], waiting[depth, 1]
        nodes[count, START], nodes[count, STOP], nodes[count, AFTER] = start, stop, count + 1
        differing = codes[start] ^ codes[stop - 1]
        few_arcs = arcs_before[stop] - arcs_before[start] <= _GROUP_ARCS
        one_layer = differing < np.uint64(MAX_POINTS << _CURVE_BITS)
        if start >= grouped and (stop - start == 1 or (few_arcs and one_layer)):
            groups[group_count], grouped = count, stop
            group_count += 1
        if stop > grouped or stop - start > _TAKEN_AT_ONCE:
            low, high = start, stop - 1  # find where the highest differing bit turns
            while high - low > 1:
                middle = (low + high) >> 1
                if codes[start] ^ codes[middle] < codes[middle] ^ codes[stop - 1]:
                    low = middle
                else:
                    high = middle
            waiting[depth, 0] = high
            waiting[depth + 1, 0], waiting[depth + 1, 1] = start, high
            nodes[count, AFTER] = -1
            depth += 2
        count += 1
    _fill_boxes(nodes[:count], order, points, key)
    return nodes[:count], groups[:group_count]


@subroutine
def _fill_boxes(nodes: Points, order: np.ndarray, points: Points, key: int) -> None:
    d = points.shape[1] - 1
    for index in range(nodes.shape[0] - 1, -1, -1):
        node, leaf = nodes[index], nodes[index, AFTER] >= 0
        children = (index, index) if leaf else (index + 1, np.int64(nodes[index + 1, AFTER]))
        node[AFTER], heaviest = nodes[children[1], AFTER], 0
        for axis in range(d):
            low, high = 1 << 32, 0
            if leaf:
                for slot in range(node[START], node[STOP]):
                    x = _unrolled(points[order[slot], axis], axis, key)
                    low, high = min(low, x), max(high, x)
                    heaviest = max(heaviest, points[order[slot], d])
            else:
                for child in children:
                    x = _unrolled(nodes[child, BOX + axis], axis, key)
                    half = nodes[child, BOX + d + axis]
                    low, high = min(low, x - half), max(high, x + half)
                    heaviest = max(heaviest, nodes[child, HEAVIEST])
            node[BOX + axis] = ((low + high) >> 1) - _unrolled(0, axis, key)
            node[BOX + d + axis] = min((high - low + 1) >> 1, 0x7FFFFFFF)
        node[HEAVIEST] = heaviest


@subroutine
def draw_near(nodes: Points, target: Points, sparsity: Integers, key: int, out: Points) -> int:
    """Draw slots, each at least as surely as `sparsity` asks for its pair with any point of a node.

    A row of `out` is a slot and the sparsity at which it was drawn. Returns their number.
    """
    d, count, index = (nodes.shape[1] - BOX) >> 1, 0, 0
    while index < nodes.shape[0]:
        node, gap = nodes[np.uint64(index)], 0
        for axis in range(np.uint64(BOX), np.uint64(BOX + d)):
            width = axis + np.uint64(d)
            gap = max(gap, abs(offset(node[axis], target[axis])) - node[width] - target[width])
        thinning = sparsity[np.uint64(volume_level(gap, d) - node[HEAVIEST] - target[HEAVIEST])]
        if (node[STOP] - node[START]) >> thinning > _TAKEN_AT_ONCE:
            index += 1
            continue
        stride = 1 << thinning
        slot = node[START] + (np.int64(random_bits(key, index)) & (stride - 1))
        while slot < node[STOP]:
            out[np.uint64(count), 0], out[np.uint64(count), 1] = slot, thinning
            count += 1
            slot += stride
        index = node[AFTER]
    return count
