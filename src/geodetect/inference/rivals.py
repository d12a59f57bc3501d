"""Geometry's rivals at predicting held-out edges: triadic closure, and blocks.

Each gives several predictors, and the calibration finds their best mixture.
"""

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.jit import kernel
from geodetect.core.streams import derive_key, uniform
from geodetect.core.threads import get_threads, parallel_map
from geodetect.methods.embedding.held_out import HeldOut, sum_over_common
from geodetect.methods.embedding.order import inverse
from geodetect.methods.embedding.quality import uniforms
from geodetect.methods.leiden import find_clusters

_RESOLUTIONS = (1, 3, 10)  # of Leiden; the higher ones split what modularity merges
_RANDOM_BLOCKS = 6  # a start from which blocks that avoid themselves can form
_MOST_BLOCKS = 400
_RUNS = 2  # from each kind of start
_SWEEPS = 16  # of which the later half are averaged
_PRIOR_EDGES = 1.0  # how much the planted partition weighs against two blocks' own edges


def closure_predictors(held: HeldOut) -> list[Floats]:
    """Common neighbours: their number, Adamic–Adar, resource allocation, and their clustering."""
    degrees, (u, v) = np.maximum(held.degrees, 2), held.training.edges().T
    closed = sum_over_common(*held.lists, u, v, np.ones((degrees.size, 1)))[:, 0]
    wedges = np.bincount(np.append(u, v), np.tile(closed, 2), degrees.size)
    clustering = (wedges + 1) / (degrees * (degrees - 1) + 2)
    values = np.column_stack([np.ones(degrees.size), 1 / np.log(degrees), 1 / degrees, clustering])
    sums = held.over_common_neighbours(values)
    if held.excess(sums[:, 0] > 0) <= 0:
        return []  # a common neighbour that forbids an edge, as in a tree, is not closure
    # A pair with none is set below the least that one common neighbour can give.
    return [np.sign(sums[:, 0]), *np.log(sums + values.min(axis=0) / 2).T]


def block_predictors(held: HeldOut, seed: int) -> list[Floats]:
    """Degree-corrected block models, each averaged over its labels by Gibbs sampling."""
    resolutions = (*_RESOLUTIONS, None)
    keys = {
        resolution: [derive_key(seed, f"blocks {resolution} {run}") for run in range(_RUNS)]
        for resolution in resolutions
    }
    # igraph has one random generator, so its part cannot go to the threads.
    first = {key: _first_labels(held, each, key) for each in resolutions for key in keys[each]}

    def predictor(resolution: int | None) -> Floats:
        total, sweeps = np.zeros(held.u.size), _SWEEPS if resolution else 3 * _SWEEPS
        for key in keys[resolution]:
            labels = first[key]
            for sweep in range(sweeps):
                affinity, sizes = _affinity(held, labels), np.bincount(labels) * 1.0
                if sweep >= sweeps - _SWEEPS // 2:
                    total += affinity[labels[held.u], labels[held.v]]
                _relabel(*held.lists, labels, affinity, sizes, derive_key(key, f"sweep {sweep}"))
        placed = held.log_degrees[0] > 0  # a vertex with no edge could be in any block
        return np.log(total / (_RUNS * _SWEEPS // 2)) * placed

    return parallel_map(predictor, resolutions, get_threads())


def _first_labels(held: HeldOut, resolution: int | None, key: int) -> Integers:
    if resolution is None:
        return (uniforms(held.training.n, key, "labels") * _RANDOM_BLOCKS).astype(np.int64)
    labels = find_clusters(held.training, key, resolution)
    ranks = inverse(np.argsort(-np.bincount(labels, held.degrees), kind="stable"))
    return np.minimum(ranks[labels], _MOST_BLOCKS - 1)


def _affinity(held: HeldOut, labels: Integers) -> Floats:
    """How many times more edges join two blocks than their degrees would give."""
    count, arcs = labels.max() + 1, held.lists[1].size
    pairs = np.repeat(labels * count, held.degrees) + labels[held.lists[1]]
    observed = np.bincount(pairs, minlength=count * count).reshape(count, count)
    volumes = observed.sum(axis=1) + 1.0
    expected = np.outer(volumes, volumes) / arcs
    # In the planted partition each block keeps the same share of its edges to itself.
    outside = (arcs - observed.trace() + 1) / (expected.sum() - expected.trace() + 1)
    inside = (observed.trace() + 1) / volumes
    planted = np.where(np.eye(count, dtype=bool), inside, outside)
    return (observed + _PRIOR_EDGES) / (expected + _PRIOR_EDGES / planted)


@kernel
def _relabel(
    offsets: Integers,
    neighbours: Indices,
    labels: Integers,
    affinity: Floats,
    sizes: Floats,
    key: int,
) -> None:
    """Draw each label given the others. Its non-edges are about as likely in any block."""
    chances = np.empty(sizes.size)
    for vertex in range(labels.size):
        for block in range(sizes.size):
            chances[block] = sizes[block]
        for arc in range(offsets[vertex], offsets[vertex + 1]):
            row = affinity[labels[neighbours[arc]]]
            for block in range(sizes.size):
                chances[block] *= row[block]
            if (arc - offsets[vertex]) % 16 == 15:  # before a product can overflow
                scale = 1.0 / chances.sum()
                for block in range(sizes.size):
                    chances[block] = chances[block] * scale + 1e-150
        left, block = uniform(key, vertex) * chances.sum() - chances[0], 0
        while left > 0 and block < sizes.size - 1:
            block += 1
            left -= chances[block]
        labels[vertex] = block
