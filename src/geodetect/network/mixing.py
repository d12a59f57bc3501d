"""Evidence that the rewirings have forgotten the network that they start from."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from geodetect.core.arrays import Words
from geodetect.core.graph import Graph
from geodetect.core.rewiring import rewire
from geodetect.core.streams import derive_key
from geodetect.core.triangles import weighted_triangles

# In units of one rewiring's length. A null graph lies two such lengths from the network.
_STOPS = (0, 0.1, 0.3, 0.75, 1.5, 2)
_SLACK = 0.01  # of all edges; so few that are left over hold no triangles to speak of
_STUCK = 0.9


@dataclass(frozen=True)
class Mixing:
    """One chain of swaps from the network, looked at along its way."""

    swaps_per_edge: tuple[float, ...]
    edges_kept: tuple[float, ...]  # the share of the network's edges that is present
    W: tuple[float, ...]
    mixed: bool  # the share fell, and then no further in the last quarter


def trace_mixing(graph: Graph, swaps_per_edge: float, seed: int) -> Mixing:
    original, state = _edge_keys(graph), graph
    kept, totals = [graph.m], [weighted_triangles(graph).total]
    for before, stop in pairwise(_STOPS):
        key = derive_key(seed, f"mixing {stop}")
        state = rewire(state, swaps_per_edge=(stop - before) * swaps_per_edge, seed=key)
        both = np.sort(np.concatenate([original, _edge_keys(state)]))
        kept.append(int(np.count_nonzero(both[1:] == both[:-1])))
        totals.append(weighted_triangles(state).total)
    # Edges between hubs are in nearly every graph with these degrees, so the share levels off
    # above zero. Its variance there is at most that of a Poisson count.
    late, last = kept[-2:]
    level = late - last <= 3 * math.sqrt(late + last) + _SLACK * graph.m
    mixed = level and last < _STUCK * graph.m
    shares = tuple(count / graph.m for count in kept)
    stops = tuple(round(stop * swaps_per_edge, 6) for stop in _STOPS)
    return Mixing(stops, shares, tuple(totals), mixed)


def _edge_keys(graph: Graph) -> Words:
    """One number for each edge. Rewiring keeps the ranks, so they are comparable."""
    return graph.tails.astype(np.uint64) << np.uint64(32) | graph.heads
