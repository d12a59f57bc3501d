"""A real network as the host of planted communities."""

import numpy as np

from geodetect.core.arrays import Indices
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.core.rows import Rows
from geodetect.core.streams import uniform


def plant_in_host(
    host: Graph, labels: np.ndarray, factors: tuple[float, float], arcs: list[Indices], key: int
) -> Graph:
    """Thin the host's edges, and add `arcs`. These and the labels go by the host's ranks.

    The `factors` are the chances of keeping an edge with no member, and one with a member.
    """
    added = Graph.from_arcs(arcs, host.n)
    tails, heads = np.empty((2, host.m + added.m + 1), np.uint32)
    offsets = np.zeros(host.n + 1, np.uint32)
    own, new = ((graph.offsets, graph.tails, graph.heads) for graph in (host, added))
    _merge(own, new, labels, factors, key, (offsets, tails, heads))
    return Graph(offsets, tails[: offsets[-1]], heads[: offsets[-1]], host.vertices)


@kernel
def _merge(
    own: Rows, new: Rows, labels: np.ndarray, factors: tuple[float, float], key: int, out: Rows
) -> None:
    offsets, tails, heads = out
    added_by, count = np.zeros(labels.size, np.uint32), np.uint64(0)  # no arc has the tail 0
    for tail in range(1, labels.size):
        for arc in range(new[0][tail], new[0][tail + 1]):
            added_by[new[2][arc]] = tails[count] = tail
            heads[count] = new[2][arc]
            count += np.uint64(1)
        for arc in range(own[0][tail], own[0][tail + 1]):
            tails[count], heads[count] = tail, own[2][arc]
            factor = factors[1] if labels[tail] | labels[heads[count]] else factors[0]
            repeats = labels[tail] != 0 and added_by[heads[count]] == tail
            count += np.uint64(not repeats and (factor == 1 or uniform(key, arc) < factor))
        offsets[tail + 1] = count
