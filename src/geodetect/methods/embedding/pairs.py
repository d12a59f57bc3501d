"""The pairs that enter one vertex's likelihood.

That is the log-odds of its edges plus log(1 - p) of all its pairs. The second sum comes from a
sample that holds every close pair, and far pairs in proportion to their probability, so it costs
about as much as the first. A group of vertices draws one *pool* from the tree, and each thins it.
"""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import exp
from geodetect.core.jit import inline, kernel, subroutine
from geodetect.core.streams import random_bits
from geodetect.methods.embedding.levels import (
    LANES,
    STEP,
    WEIGHT_LEVELS,
    Points,
    fill_levels,
    put,
)
from geodetect.methods.embedding.link import Tables
from geodetect.methods.embedding.tree import BOX


class Pairs(NamedTuple):
    """The other ends of some pairs of one vertex."""

    blocks: Points
    levels: Indices
    multiples: Integers  # how many pairs each stands for


class Work(NamedTuple):
    """Room for one thread."""

    edges: Pairs
    near: Pairs
    pool: Pairs  # what a group drew; its multiples hold the last level at which each is kept
    pool_slots: Points
    drawn: Points
    trial: Points
    landed: Points
    box: Points
    inverse_weights: Floats


def make_work(n: int, d: int) -> Work:
    def pairs(multiples: Integers) -> Pairs:
        blocks = np.empty((n // LANES + 1, d + 1, LANES), np.int32)
        return Pairs(blocks, np.empty(n + LANES, np.uint32), multiples)

    return Work(
        pairs(np.ones(n, np.int64)),
        pairs(np.empty(n, np.int64)),
        pairs(np.empty(n, np.int64)),
        np.empty((n + 1, 2), np.int32),
        np.empty((n + 1, 2), np.int32),
        np.empty(d + 1, np.int32),
        np.empty(d + 1, np.int32),
        np.zeros(BOX + 2 * d, np.int32),
        _inverse_weights(),
    )


@kernel
def _inverse_weights() -> Floats:
    out = np.empty(WEIGHT_LEVELS)
    for level in range(WEIGHT_LEVELS):
        out[level] = exp(-level * STEP)
    return out


@inline
def fetch(points: Points, own: tuple[int, int], slot: int, pairs: Pairs, entry: int) -> None:
    copy = np.uint64((own[0] <= slot) & (slot < own[1]))
    put(pairs.blocks, entry, points[copy, np.uint64(slot)])


@inline
def sum_over(table: Integers, pairs: Pairs, count: int, shift: int) -> int:
    value = 0
    for k in range(np.uint64(count)):
        value += table[np.uint64(pairs.levels[k] - shift)] * pairs.multiples[k]
    return value


@subroutine
def sum_at(table: Integers, pairs: Pairs, count: int, point: Points) -> int:
    fill_levels(pairs.blocks, count, point, pairs.levels)
    return sum_over(table, pairs, count, 0)


@subroutine
def fill_pool(
    points: Points, own: tuple[int, int], tables: Tables, work: Work, count: int, key: int
) -> None:
    for k in range(np.uint64(count)):
        fetch(points, own, work.pool_slots[k, 0], work.pool, np.int64(k))
        # It survives each further halving with probability 1/2: count a draw's leading zeros.
        bits = np.float64(np.int64(random_bits(key, k) >> np.uint64(34)) + 1).view(np.int64)
        halvings = max(1023 + 29 - (bits >> 52), 0)
        work.pool.multiples[k] = tables.limit[work.pool_slots[k, 1] + halvings]


@subroutine
def thin_pool(
    points: Points, own: tuple[int, int], tables: Tables, work: Work, pooled: int, slot: int
) -> int:
    """Keep of the pool what one vertex needs, in `work.near`."""
    pool, near, kept, count = work.pool, work.near, 0, 0
    fill_levels(pool.blocks, pooled, points[1, slot], pool.levels)
    for k in range(np.uint64(pooled)):
        near.levels[np.uint64(kept)] = k
        kept += pool.levels[k] <= pool.multiples[k]
    for i in range(np.uint64(kept)):
        k = near.levels[i]
        other = work.pool_slots[k, 0]
        fetch(points, own, other, near, count)
        thinning = max(tables.sparsity[pool.levels[k]], work.pool_slots[k, 1])
        near.multiples[np.uint64(count)] = 1 << thinning
        count += other != slot
    return count
