"""The triangle count and the weighted triangle statistics W and W(a)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError
from geodetect.core.graph import Graph, check_graph
from geodetect.core.hub_triangles import HUBS, peel_hubs, worth_peeling
from geodetect.core.jit import kernel
from geodetect.core.threads import over_spans
from geodetect.core.triangle_kernel import search_triangles

# Within these, a product of four weights neither overflows nor vanishes.
MIN_WEIGHT, MAX_WEIGHT = 1e-60, 1e60


@dataclass(frozen=True, eq=False)
class TriangleStatistics:
    """Sums over the triangles. Each triangle counts once, not once per order.

    Attributes
    ----------
    count : the number of triangles.
    total : W, the sum of 1 / (w_a w_b w_c) over all triangles.
    local : W(a) for each vertex a: n / w_a² times the sum of 1 / (w_b w_c) over its triangles.
    """

    count: int
    total: float
    local: Floats


def weighted_triangles(graph: Graph, weights: ArrayLike | None = None) -> TriangleStatistics:
    """Count the triangles, and compute W and every W(a). Weights default to degrees."""
    ranked = ranked_weights(graph, weights)
    rows, local = (graph.offsets, graph.tails, graph.heads), np.zeros(graph.n)
    count, total, low = 0, 0.0, 0
    while worth_peeling(rows, low):
        found, weight, rows = peel_hubs(rows, ranked, low, local)
        count, total, low = count + found, total + weight, low + HUBS
    found, weight = search_triangles(rows, ranked, local)
    return TriangleStatistics(count + found, total + weight, graph.by_vertex(local))


def ranked_weights(graph: Graph, weights: ArrayLike | None) -> Floats:
    """`checked_weights` in the order of ranks."""
    if weights is None:
        return check_graph(graph).ranked_degrees().astype(np.float64)
    values = checked_weights(graph, weights)
    return graph.by_rank(values)


def checked_weights(graph: Graph, weights: ArrayLike | None) -> Floats:
    """One positive float64 per vertex, or the degrees for None. Isolated vertices may have 0."""
    check_graph(graph)
    if weights is None:
        return graph.degrees().astype(np.float64)
    try:
        values = np.asarray(weights, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"weights must be numbers: {error}") from None
    if values.shape != (graph.n,):
        raise InputError(f"weights must have the shape ({graph.n},), not {values.shape}")
    if any(over_spans(lambda a, b: _count_out_of_range(values[a:b]), graph.n)):
        allowed = (values >= MIN_WEIGHT) & (values <= MAX_WEIGHT)
        wrong = np.flatnonzero(~allowed & ((values != 0) | (graph.degrees() > 0)))
        if wrong.size:
            raise InputError(
                f"weights must be positive and finite ({MIN_WEIGHT:g} to {MAX_WEIGHT:g}), "
                f"but vertex {wrong[0]} has {values[wrong[0]]}"
            )
    return values


@kernel
def _count_out_of_range(weights: Floats) -> int:
    in_range = 0
    for i in range(weights.size):
        in_range += (weights[i] >= MIN_WEIGHT) & (weights[i] <= MAX_WEIGHT)
    return weights.size - in_range
