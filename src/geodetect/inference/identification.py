"""Who is in the community, and how large is it?"""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, check_choice, check_integer, check_real
from geodetect.core.graph import Graph
from geodetect.core.triangles import checked_weights, weighted_triangles
from geodetect.inference.paper import flag_vertices, size_estimates, unit_threshold
from geodetect.inference.weight_law import check_law, fit_tau
from geodetect.methods.belief.evidence import FEWEST_VERTICES, LEARNING_COST, Search, known_weights
from geodetect.methods.belief.membership import propagate
from geodetect.methods.common.estimate import Estimate

METHODS = ("propagation", "paper")
RANK = 20  # the m of the paper's size estimate
_PAPER_ODDS = 10.0


class ConvergenceWarning(UserWarning):
    """Propagation stopped before it settled."""


def identify(
    graph: Graph,
    weights: ArrayLike | None = None,
    *,
    method: str = "propagation",
    min_evidence: float = 1.0,
    max_sweeps: int = 500,
    constant: float | None = None,
    m: int = RANK,
    mu: float | None = None,
    tau: float | None = None,
    w0: float | None = None,
) -> Estimate:
    """Find the community's members and size. Weights default to degrees.

    "propagation" learns all that it needs from the graph. It reports no community if the evidence
    is below `min_evidence`, and warns if a stage has not settled after `max_sweeps`.

    "paper" is the rule (3.5) and the unbiased form of (3.11), at the `m`-th heaviest flagged
    vertex or else the last. It fits `constant`, `tau` and `w0` unless they are given.
    """
    check_choice("method", method, METHODS)
    min_evidence = check_real("min_evidence", min_evidence, -math.inf, closed="low")
    max_sweeps = check_integer("max_sweeps", max_sweeps, 1)
    m = check_integer("m", m, 1)
    _, tau, w0 = check_law(mu, tau, w0)
    if constant is not None:
        constant = check_real("constant", constant, 0)
        if method != "paper":
            raise InputError('constant belongs to the rule (3.5): pass method="paper" with it')
    known = known_weights(graph, weights)
    if graph.m == 0 or graph.n < FEWEST_VERTICES:
        return Estimate.nothing(graph.n, -LEARNING_COST)
    search = Search.prepare(graph, known)
    if method == "paper":
        evidence = search.triangle_evidence(search.total)
        if constant is None and (evidence < min_evidence or search.excess == 0):
            return Estimate.nothing(graph.n, evidence)
        values = checked_weights(graph, weights if known is not None or constant else None)
        constant = constant or _fitted_constant(search)
        return _by_the_paper(graph, values, (constant, m), (tau, w0), evidence)
    found = propagate(graph, search, min_evidence, max_sweeps)
    if not found.converged:
        warnings.warn(
            f"propagation had not settled after {max_sweeps} sweeps, so the members and the size "
            "are unreliable; raising max_sweeps may help",
            ConvergenceWarning,
            stacklevel=2,
        )
    return found


def _fitted_constant(search: Search) -> float:
    """The 𝒞 at which a vertex's triangles are ten times as likely excess as chance."""
    n, unit = search.graph.weights.size, search.graph.unit
    share = _PAPER_ODDS * search.null_variance / search.excess
    return float(share * unit * unit * unit * n / unit_threshold(n))


def _by_the_paper(
    graph: Graph,
    weights: Floats,
    rule: tuple[float, int],
    law: tuple[float | None, float | None],
    evidence: float,
) -> Estimate:
    from scipy.special import gammaincinv

    members = flag_vertices(weighted_triangles(graph, weights).local, weights, rule[0])
    m = min(rule[1], int(np.count_nonzero(members)))
    if m == 0:
        return Estimate.nothing(graph.n, evidence)
    w0 = law[1] or float(weights[weights > 0].min())
    tau = law[0] or fit_tau(weights, w0)
    # Equal weights have no tail to go by, and then the flagged vertices are all that is known.
    falling = np.sort(weights[members])[::-1].copy()
    one_in = size_estimates(falling, tau, w0, m)[0][-1] / m if tau < math.inf else falling.size / m
    # With perfect flags, k is `one_in` times a Gamma(m) variable.
    factors = (max(m - 1, 1), *np.round(gammaincinv(m, [0.025, 0.975]), 6))
    size, low, high = (float(min(factor * one_in, graph.n)) for factor in factors)
    return Estimate(members, members.astype(np.float64), size, (low, high), evidence=evidence)
