"""Each vertex's neighbours, in both directions."""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Indices, Integers
from geodetect.core.jit import kernel


class Adjacency(NamedTuple):
    starts: Integers  # the neighbours of v are neighbours[starts[v]:starts[v + 1]]
    neighbours: Indices


@kernel
def adjacency(tails: Indices, heads: Indices, n: int) -> Adjacency:
    starts = np.zeros(n + 2, np.int64)
    for edge in range(tails.size):
        starts[tails[edge] + 2] += 1
        starts[heads[edge] + 2] += 1
    for vertex in range(n):
        starts[vertex + 2] += starts[vertex + 1]
    neighbours = np.empty(2 * tails.size, np.uint32)
    for edge in range(tails.size):
        for one, other in ((tails[edge], heads[edge]), (heads[edge], tails[edge])):
            neighbours[starts[one + 1]] = other
            starts[one + 1] += 1
    return Adjacency(starts[:-1], neighbours)


@kernel
def edges_among(
    tails: Indices, heads: Indices, chosen: Integers, n: int
) -> tuple[Indices, Indices]:
    """The edges that join two chosen vertices, with these numbered from 0 in their order."""
    names, inside = np.empty(n, np.uint32), np.zeros(n, np.bool_)
    for name, vertex in enumerate(chosen):
        names[vertex], inside[vertex] = name, True
    ones, others, count = np.empty_like(tails), np.empty_like(heads), 0
    for edge in range(tails.size):
        if inside[tails[edge]] and inside[heads[edge]]:
            ones[count], others[count] = names[tails[edge]], names[heads[edge]]
            count += 1
    return ones[:count].copy(), others[:count].copy()
