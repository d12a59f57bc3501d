"""The exact sampler: one coin for each pair in range."""

from collections.abc import Iterable

import numpy as np

from geodetect.block_model.labels import Labels
from geodetect.block_model.pairs import Batch
from geodetect.core.arrays import Indices
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.core.rows import Band
from geodetect.core.streams import exponential, uniform


@kernel
def poisson_count(mean: float, key: int) -> int:
    """The number of arrivals of a unit Poisson process before `mean`."""
    count, now = 0, exponential(key, 0)
    while now < mean:
        count += 1
        now += exponential(key, count)
    return count


def sample_edges(batches: Iterable[Batch], labels: Labels, key: int) -> Graph:
    """Join each pair with its probability inside or outside, as its labels agree or not."""
    pieces, drawn = [], 0
    for batch in batches:
        pieces.append(_toss_coins(tuple(batch), labels, key, drawn))
        drawn += batch.others.size
    return Graph.from_arcs([], labels.size, [Band(0, pieces)])  # in order already


@kernel
def _toss_coins(batch: Batch, labels: Labels, key: int, drawn: int) -> Indices:
    first, ends, others, inside, outside = batch
    # Bit 0: an edge if the labels agree. Bit 1: if they differ. This loop vectorises.
    outcomes = np.empty(others.size, np.uint8)
    for pair in range(others.size):
        coin = uniform(key, drawn + pair)
        outcomes[pair] = (coin < inside[pair]) + 2 * (coin < outside[pair])
    arcs, count = np.empty((others.size + 1, 2), np.uint32), np.uint64(0)
    for row in range(ends.size - 1):
        own = labels[first + row]
        for pair in range(np.uint64(ends[row]), np.uint64(ends[row + 1])):
            other = others[pair]
            arcs[count, 0], arcs[count, 1] = first + row, other
            count += np.uint64((outcomes[pair] >> np.uint8(labels[other] != own)) & 1)
    kept = np.empty((count, 2), np.uint32)
    source, target = arcs.reshape(-1), kept.reshape(-1)
    for i in range(target.size):
        target[i] = source[i]
    return kept
