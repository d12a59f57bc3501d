"""From a user's pairs of vertices to distinct arcs between ranks, with the hubs first."""

import math

import numpy as np

from geodetect.core.arrays import Indices, Integers
from geodetect.core.counting import histogram
from geodetect.core.jit import kernel
from geodetect.core.prefetch import prefetch_later
from geodetect.core.rows import Rows, write_arc
from geodetect.core.streams import GOLDEN
from geodetect.core.threads import over_spans


def orient_by_degree(pairs: Integers, n: int) -> tuple[Indices, list[Indices]]:
    """The vertex at each rank, and the pairs that are not loops as arrays of arcs.

    Loops and repeats count toward these degrees.
    """
    ends = pairs.reshape(-1)
    degrees = histogram(ends, n)
    vertices, arcs = np.empty(n, np.uint32), np.empty(pairs.shape, np.uint32)
    _replace_by_ranks(degrees, min(int(degrees.max(initial=0)), n), vertices)

    def orient(start: int, stop: int) -> Indices:
        piece = arcs[start:stop]
        return piece[: _orient(ends[2 * start : 2 * stop], degrees, piece)]

    return vertices, over_spans(orient, len(pairs))


@kernel
def _replace_by_ranks(degrees: Indices, highest: int, vertices: Indices) -> None:
    """A counting sort, from the degree `highest` down. Any above it count as that."""
    next_rank = np.zeros(highest + 1, np.uint32)
    for vertex in range(degrees.size):
        next_rank[np.uint64(min(degrees[vertex], highest))] += 1
    ranked = 0
    for degree in range(highest, -1, -1):
        next_rank[degree], ranked = ranked, ranked + next_rank[degree]
    for vertex in range(degrees.size):
        capped = np.uint64(min(degrees[vertex], highest))
        rank = next_rank[capped]
        next_rank[capped], degrees[vertex], vertices[rank] = rank + 1, rank, vertex


@kernel
def _orient(ends: Integers, ranks: Indices, arcs: Indices) -> int:
    kept = 0
    for i in range(len(arcs)):
        prefetch_later(ranks, ends, 2 * i)
        prefetch_later(ranks, ends, 2 * i + 1)
        one, other = np.uint64(ends[2 * i]), np.uint64(ends[2 * i + 1])
        write_arc(arcs, kept, ranks[one], ranks[other])
        kept += one != other
    return kept


def drop_repeats(rows: Rows, pairs: int) -> Rows:
    """Keep the first of each row's equal heads, in place. So many `pairs` gave the ranks."""
    offsets, tails, heads = rows
    # Each head has the degree of its tail or more, so no row has over √(2 pairs) different ones.
    # The table must never fill.
    bits = (8 * math.isqrt(2 * pairs + 1)).bit_length()
    kept = _drop_repeats(rows, bits)
    return offsets, tails[:kept], heads[:kept]


@kernel
def _drop_repeats(rows: Rows, bits: int) -> int:
    offsets, tails, heads = rows
    # A hash table of arc numbers plus one. Those from earlier rows count as empty.
    table, mask = np.zeros(1 << bits, np.uint32), np.uint64((1 << bits) - 1)
    one = np.uint64(1)
    kept, row_start, previous = np.uint64(0), np.uint64(0), np.uint32(0)
    for arc in range(heads.size):
        tail, head = tails[arc], heads[arc]
        row_start, previous = max(row_start, kept * np.uint64(tail != previous)), tail
        slot = (np.uint64(head) * GOLDEN) >> np.uint64(64 - bits)
        while table[slot] > row_start and heads[table[slot] - one] != head:
            slot = (slot + one) & mask
        if table[slot] <= row_start:
            tails[kept], heads[kept] = tail, head
            kept += one
            table[slot] = kept
    if kept < np.uint64(heads.size):
        offsets[:] = 0
        for arc in range(kept):
            offsets[tails[arc] + one] += 1
        for row in range(1, offsets.size):
            offsets[row] += offsets[row - 1]
    return int(np.int64(kept))
