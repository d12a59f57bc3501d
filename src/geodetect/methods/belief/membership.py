"""Members and their probabilities, by propagation."""

import math

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.elementary import log
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.methods.belief.evidence import LEARNING_COST, Search
from geodetect.methods.belief.fitting import Fit
from geodetect.methods.belief.sizing import PARTIAL, Size, estimate_size, missed_share
from geodetect.methods.common.estimate import Estimate, best_f1_set

_TOLERANCE = 3e-4
_LAST_TOLERANCE = 3e-3  # with the size held, what is left to move dies out fast
_DECISIVE = 50.0  # past this evidence, the search for a small community is not needed
_CERTAIN = 1e4  # log odds that outweigh all edges


def propagate(graph: Graph, search: Search, min_evidence: float, sweeps: int) -> Estimate:
    """Find the best fit, converge it, size it, and give each vertex its probability."""
    fit = search.large_fit()
    evidence = fit.log_ratio() - LEARNING_COST
    if evidence < _DECISIVE:
        small = search.small_fit()
        if (small_evidence := small.log_ratio()) > evidence:
            fit, evidence = small, small_evidence
    triangles = search.triangle_evidence(search.total)
    if max(evidence, triangles) < min_evidence:
        return Estimate.nothing(graph.n, max(evidence, triangles))
    converged = fit.settle(_TOLERANCE, sweeps)
    if _degrees_differ(fit) and missed_share(search, fit) <= PARTIAL:
        fit.learns_skew = True
        converged = fit.settle(_TOLERANCE, sweeps)
    size = estimate_size(search, fit)
    if evidence < min_evidence and not size.partial:  # triangles alone, and too few to go by
        return Estimate.nothing(graph.n, evidence)
    _add_triangles(search, fit, size)
    fit.held_size = min(max(size.value, 1.0), graph.n - 1.0)
    converged &= fit.settle(_LAST_TOLERANCE, sweeps)
    probability = graph.by_vertex(fit.probabilities(search.graph.places))
    return Estimate(
        best_f1_set(probability),
        probability,
        float(size.value),
        (float(size.low), float(size.high)),
        evidence=max(evidence, triangles),
        converged=converged,
        widespread=size.partial and 3 * size.value > graph.n,
    )


def _degrees_differ(fit: Fit) -> bool:
    """Whether members clearly have other degrees than the rest. Then degree hints at the label."""
    graph = fit.graph
    if not graph.from_degrees or 2 * fit.size > graph.weights.size:
        return False
    counts = np.diff(graph.starts)
    degrees = np.minimum(graph.totals / counts, 8.0)  # so that no hub decides
    usual = math.fsum(degrees * counts) / graph.weights.size
    ratio = math.fsum(degrees * fit.tallies.members) / (fit.size * usual)
    return abs(ratio - 1) > 0.05 + 3 / math.sqrt(fit.size)


def _add_triangles(search: Search, fit: Fit, size: Size) -> None:
    """Favour the vertices of surprising triangles, which reach members that edges alone do not."""
    n, odds = search.graph.weights.size, search.triangle_odds(size.missed * search.excess)
    surprising = (odds > 1) & (search.enrichment() > 6)  # a hub gathers many ordinary triangles
    favours = _logarithms(odds[surprising] * (n / size.value))
    if size.partial:
        favours[odds[surprising] > 3] = _CERTAIN
    fit.favoured = search.corners[surprising], favours


@kernel
def _logarithms(values: Floats) -> Floats:
    for i in range(values.size):
        values[i] = log(values[i])
    return values
