"""The model's μ, τ and w0: checked where the user gives them, and fitted where not."""

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, check_real
from geodetect.core.elementary import log
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel

_WORST_MISMATCH = 100


def check_law(
    mu: float | None, tau: float | None, w0: float | None
) -> tuple[float | None, float | None, float | None]:
    """Check those that are given. τ and w0 together give μ."""
    mu = None if mu is None else check_real("mu", mu, 0)
    tau = None if tau is None else check_real("tau", tau, 2)
    w0 = None if w0 is None else check_real("w0", w0, 0)
    if mu is None and tau is not None and w0 is not None:
        mu = w0 * (tau - 1) / (tau - 2)
    return mu, tau, w0


def null_mu(graph: Graph, weights: Floats, given: float | None) -> float:
    """The given μ, or else the one at which the null model expects the graph's number of edges.

    The mean weight would not do: a single hub moves it. The graph must have an edge.
    """
    fitted = 1 / (graph.n * _fit_scale(np.sort(weights[weights > 0]), graph.m))
    if given is not None and not 1 / _WORST_MISMATCH < given / fitted < _WORST_MISMATCH:
        raise InputError(
            f"mu is {given:g}, but these weights and {graph.m:,} edges suggest {fitted:.3g}: "
            "give mu or w0 in the unit of the weights, or leave them out"
        )
    return float(given or fitted)


@kernel
def _fit_scale(rising: Floats, edges: int) -> float:
    """Solve Σ min(scale w w', 1) = edges. The sum is concave, so Newton's method climbs safely."""
    n = rising.size
    below = np.zeros(n + 1)
    for i in range(n):
        below[i + 1] = below[i] + rising[i]
    scale = 0.0
    for _ in range(200):
        capped, slope, free = 0, 0.0, n
        for i in range(n):  # the partners of i are the lighter vertices
            while free > 0 and scale * rising[i] * rising[free - 1] >= 1:
                free -= 1
            capped += max(i - free, 0)
            slope += rising[i] * below[min(i, free)]
        if slope == 0 or (edges - capped) / slope <= scale * (1 + 1e-12):
            break
        scale = (edges - capped) / slope
    return scale


@kernel
def fit_tau(weights: Floats, w0: float) -> float:
    """The maximum likelihood τ of the weights from w0 up. It is infinite if they all equal w0."""
    count, total = 0, 0.0
    for weight in weights:
        if weight >= w0:
            count += 1
            total += log(weight / w0)
    return 1 + count / total if total > 0 else np.inf
