"""The likeliest missing edges, without a visit to every pair.

A pair whose mean probability reaches some bar must reach it in one draw at least, and the tree
lists those pairs of a draw quickly. So the list is exact once its last entry is above the bar.
"""

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.methods.embedding.levels import PAIR_LEVELS, PER_DOUBLING, Points, pair_level
from geodetect.methods.embedding.link import probabilities
from geodetect.methods.embedding.posterior import Posterior
from geodetect.methods.embedding.tree import NEVER, START, STOP, Tree, build_tree, draw_near


def likeliest_missing(posterior: Posterior, graph: Graph, count: int) -> tuple[Integers, Floats]:
    """The `count` likeliest non-edges within components, and their probabilities, falling."""
    n, curve, components = graph.n, probabilities(posterior.link), posterior.components
    edges = np.sort(graph.edges() @ [n, 1])
    placed = np.flatnonzero(components >= 0)
    degrees = graph.degrees()[placed]
    best, values = np.empty(0, np.int64), np.empty(0)
    sizes = np.bincount(components[placed])
    count = min(count, int(sizes @ (sizes - 1)) // 2 - graph.m)
    if count == 0:
        return best.reshape(0, 2), values
    last, widening = int(posterior.link.knee), PER_DOUBLING
    while True:
        for draw in range(posterior.draws.shape[1]):
            if values.size == count:
                last = min(last, int(np.count_nonzero(curve >= values[-1] * (1 - 1e-12))))
            points = posterior.draws[placed, draw]
            tree = build_tree(points, degrees, draw)
            close = _close_pairs(points.take(tree.order, axis=0), tree, last, graph.m)
            u, v = placed[tree.order[close]].T
            keys = (np.minimum(u, v) * n + np.maximum(u, v))[components[u] == components[v]]
            keys.sort()
            keys = keys[edges.take(np.searchsorted(edges, keys), mode="clip") != keys]
            keys = keys[~np.isin(keys, best)]
            values = np.append(values, posterior.probability(keys // n, keys % n))
            best = np.append(best, keys)
            kept = np.lexsort((best, -values))[:count]
            best, values = best[kept], values[kept]
        if last >= PAIR_LEVELS - 1 or (values.size == count and values[-1] > curve[last + 1]):
            return np.column_stack([best // n, best % n]), values
        last, widening = last + widening, widening * 3 // 2


@kernel
def _close_pairs(points: Points, tree: Tree, last: int, room: int) -> Integers:
    """The pairs of slots whose level is at most `last`."""
    sparsity, drawn = np.zeros(PAIR_LEVELS, np.int64), np.empty((len(points) + 1, 2), np.int32)
    for level in range(last + 1, PAIR_LEVELS):
        sparsity[level] = NEVER
    while True:
        pairs, count = np.empty((room, 2), np.int64), 0
        for group in tree.groups:
            node = tree.nodes[group]
            for k in range(draw_near(tree.nodes, node, sparsity, np.int64(group), drawn)):
                other = drawn[k, 0]
                for slot in range(max(node[START], other + 1), node[STOP]):
                    if pair_level(points[slot], points[other]) <= last:
                        if count < room:
                            pairs[count, 0], pairs[count, 1] = slot, other
                        count += 1
        if count <= room:
            return pairs[:count]
        room = count
