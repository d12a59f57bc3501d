"""The methods of Bet, Michielan and Stegehuis. Equation numbers are the paper's."""

import math

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import check_real
from geodetect.core.elementary import log
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.core.triangles import checked_weights, weighted_triangles
from geodetect.methods.common.calls import Scores
from geodetect.methods.common.estimate import Estimate
from geodetect.methods.common.order_statistics import falling, pareto_law, size_by_rank

LABEL, COST, FIGURES = "weighted triangles", 1, ("vertices",)
_ODDS = 10.0  # of excess against chance, at which a fitted 𝒞 flags a vertex's triangles


def statistic(graph: Graph, weights: Floats | None) -> dict[str, float]:
    """W."""
    found = weighted_triangles(graph, weights)
    return {"triangles": found.count, "W": found.total, "statistic": found.total}


def scores(graph: Graph, weights: Floats | None) -> Scores:
    """The rule (3.5), W(a) > 𝒞 n / (w_a √(log n)), as the 𝒞 below which it flags each vertex."""
    local = weighted_triangles(graph, weights).local
    values = local * (graph.degrees() if weights is None else weights)
    values /= unit_threshold(graph.n)
    return Scores(values, local)


def estimate(
    graph: Graph,
    weights: Floats | None,
    *,
    min_evidence: float = 1.0,
    constant: float | None = None,
    m: int = 20,
    tau: float | None = None,
    w0: float | None = None,
) -> Estimate:
    """The rule and the size on one graph, with 𝒞, τ and w0 fitted to it unless they are given."""
    from geodetect.methods.belief.evidence import (
        FEWEST_VERTICES,
        LEARNING_COST,
        Search,
        known_weights,
    )

    min_evidence = check_real("min_evidence", min_evidence, -math.inf, closed="low")
    known = known_weights(graph, weights)
    if graph.m == 0 or graph.n < FEWEST_VERTICES:
        return Estimate.nothing(graph.n, -LEARNING_COST)
    search = Search.prepare(graph, known)
    evidence = search.triangle_evidence(search.total)
    if constant is None:
        if evidence < min_evidence or search.excess == 0:
            return Estimate.nothing(graph.n, evidence)
        weights, unit = known, search.graph.unit
        share = _ODDS * search.null_variance / search.excess
        constant = share * unit * unit * unit * graph.n / unit_threshold(graph.n)
    members = scores(graph, weights).values > check_real("constant", constant, 0)
    if not members.any():
        return Estimate.nothing(graph.n, evidence)
    values = checked_weights(graph, weights)
    size, low, high = size_by_rank(
        falling(values[members]), m, pareto_law(values, tau, w0), graph.n
    )
    return Estimate(members, members.astype(np.float64), size, (low, high), evidence=evidence)


@kernel
def unit_threshold(n: int) -> float:
    """n / √(log n): the threshold of (3.5) for weight 1 and constant 1."""
    return n / math.sqrt(log(float(n)))
