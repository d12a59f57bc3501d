"""How well an embedding agrees with true positions, and predicts hidden edges."""

from collections.abc import Callable

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.graph import Graph
from geodetect.core.streams import derive_key, fill_uniform

OfPairs = Callable[[Integers, Integers], Floats]

_SAMPLED_PAIRS = 50_000
_RANKED_PAIRS = 2 * 10**7


def uniforms(count: int, seed: int, purpose: str) -> Floats:
    fill_uniform(out := np.empty(count), derive_key(seed, purpose), 0)
    return out


def hide_edges(graph: Graph, share: float, seed: int) -> tuple[Graph, Integers]:
    """The graph without a random share of its edges, and those edges."""
    edges = np.column_stack(np.divmod(np.sort(graph.edges() @ [graph.n, 1]), graph.n))
    edges = edges[np.argsort(uniforms(graph.m, seed, "hidden"), kind="stable")]
    hidden, kept = np.split(edges, [int(share * graph.m)])
    return Graph.from_edges(kept, graph.n), hidden


def torus_distance(positions: Floats, norm: str = "sup") -> OfPairs:
    def distance(u: Integers, v: Integers) -> Floats:
        gaps = abs(positions[u] - positions[v])
        gaps = np.minimum(gaps, 1 - gaps)
        return gaps.max(axis=1) if norm == "sup" else np.sqrt((gaps * gaps).sum(axis=1))

    return distance


def distance_correlation(one: OfPairs, other: OfPairs, vertices: Integers, seed: int) -> float:
    """Spearman's ρ of two distances, over random pairs of these vertices."""
    from scipy.stats import spearmanr

    draws = uniforms(2 * _SAMPLED_PAIRS, seed, "pairs").reshape(2, -1)
    u, v = vertices[(draws * vertices.size).astype(np.int64)]
    u, v = u[u != v], v[u != v]
    distances = one(u, v), other(u, v)
    if any(np.ptp(values) == 0 for values in distances):
        return 0.0
    return round(float(spearmanr(*distances).statistic), 9)  # its last bits vary by machine


def average_precision(score: OfPairs, graph: Graph, hidden: Integers, seed: int) -> float:
    """Of the hidden edges among all pairs that `graph` does not join. Ties count against them.

    Above 4,400 vertices, the pairs that outrank each edge are counted at a sample of the vertices,
    drawn by degree.
    """
    n, degrees, bars = graph.n, graph.degrees() + 1.0, np.sort(score(*hidden.T))
    taken = np.sort(np.vstack([graph.edges(), hidden]) @ [n, 1])
    chances = np.minimum(degrees / degrees.sum() * max(_RANKED_PAIRS / n, 200), 1)
    if n * n <= _RANKED_PAIRS:
        chances[:] = 1
    passing, ranks = np.zeros(bars.size + 1), np.argsort(np.argsort(-degrees, kind="stable"))
    for u in np.flatnonzero(uniforms(n, seed, "rows") < chances):
        v = np.flatnonzero(ranks > ranks[u])  # each pair at its heavier end
        keys = np.minimum(u, v) * n + np.maximum(u, v)
        v = v[taken.take(np.searchsorted(taken, keys), mode="clip") != keys]
        if v.size:
            passed = np.searchsorted(bars, score(np.full(v.size, u), v), side="right")
            passing += np.bincount(passed, minlength=passing.size) / chances[u]
    false, true = passing[:0:-1].cumsum()[::-1], bars.size - np.searchsorted(bars, bars)
    return float(np.mean(true / (true + false)))


def aligned(found: Floats, truth: Floats) -> Floats:
    """For each true axis, the found axis that agrees best with it, mirrored and turned to fit."""
    both_ways = np.hstack([found, -found])
    overlaps = np.exp(2j * np.pi * truth).T @ np.exp(-2j * np.pi * both_ways)
    best = abs(overlaps).argmax(axis=1)
    turns = np.angle(overlaps[np.arange(best.size), best]) / (2 * np.pi)
    return np.round(both_ways[:, best] + turns, 6) % 1
