"""The evidence for a community: the best of three log likelihood ratios against the null.

Propagation at a fixed, small size finds the communities that are too small to learn from.
Propagation with EM finds the larger ones. W finds those that leave no outside to contrast with.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from geodetect.core.arrays import Floats, Integers
from geodetect.core.checks import InputError
from geodetect.core.elementary import log, total
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.core.threads import parallel_map, threads_for
from geodetect.core.triangles import checked_weights, ranked_weights, weighted_triangles
from geodetect.methods.belief.classes import ClassedGraph, classify, null_moments, weight_range
from geodetect.methods.belief.fitting import Fit

FEWEST_VERTICES = 4
LEARNING_COST = 6.0  # what a ratio pays for its fitted parameters
_TRIANGLE_COST = 4.0  # so that W uses up about a fifth of a 5% level
_TRIANGLE_REBATE = 2.0  # with weights, propagation's ratios run this much higher on null graphs
_SWEEPS = 24
_WARM_SWEEPS = 3
_ROUGHLY = 2e-3
_WIDEST_RATIO = 1e30  # of weights; not far beyond it, the null moments of W overflow


def known_weights(graph: Graph, weights: ArrayLike | None) -> Floats | None:
    """The checked weights, or None if they are missing or merely the degrees, in any unit.

    Degrees fit a graph better than true weights would, so they need a null model of their own.
    """
    values = checked_weights(graph, weights)
    if weights is None or graph.m == 0:
        return None
    # The vertex of the last arc has an edge, so this gives the unit if there is one.
    degrees, vertex = graph.degrees(), int(graph.tails[-1])
    vertex = vertex if graph.vertices is None else int(graph.vertices[vertex])
    unit = values[vertex] / degrees[vertex]
    return None if _are_proportional(values, degrees, unit) else values


@kernel
def _are_proportional(weights: Floats, degrees: np.ndarray, unit: float) -> bool:
    for vertex in range(weights.size):
        if (
            degrees[vertex]
            and abs(weights[vertex] - unit * degrees[vertex]) > 1e-6 * weights[vertex]
        ):
            return False
    return True


@dataclass(frozen=True, eq=False)
class Search:
    """A graph made ready for propagation. Its triangle statistics are in units of degree."""

    graph: ClassedGraph
    total: float  # W
    null_mean: float  # of W
    null_variance: float
    in_triangles: Integers  # the slots of the vertices in a triangle
    local: Floats  # their W(a)

    @classmethod
    def prepare(cls, graph: Graph, weights: Floats | None) -> Self:
        """`weights` come from `known_weights`, and the graph must have an edge."""
        ranked = Graph(graph.offsets, graph.tails, graph.heads)  # spares all reordering
        if weights is None:
            values = ranked_weights(graph, None)
        else:
            values = graph.by_rank(weights)
            _check_ratio(values)
        steps: list[Callable[[], Any]] = [
            partial(classify, ranked, values, from_degrees=weights is None),
            partial(weighted_triangles, ranked, values),
        ]
        classed, triangles = parallel_map(call, steps, min(threads_for(graph.m), 2))
        per_unit = 1 / classed.unit
        in_triangles, cube = np.flatnonzero(triangles.local > 0), per_unit * per_unit * per_unit
        return cls(
            classed,
            triangles.total * cube,
            *null_moments(classed),
            classed.slots[in_triangles].astype(np.int64),
            triangles.local[in_triangles] * (cube * per_unit),
        )

    def small_fit(self) -> Fit:
        """Look for a community near the limit of detection, and learn nothing."""
        fit = self._start(4 * math.sqrt(math.sqrt(self.graph.weights.size)))
        fit.settle(_ROUGHLY, _SWEEPS, damping=0.3, learning=False)
        return fit

    def large_fit(self, tolerance: float = _ROUGHLY) -> Fit:
        """Learn a community, from the size that the excess of W suggests."""
        guess = self.excess * (2500 if self.graph.from_degrees else 500)
        fit = self._start(max(guess, 3 * math.sqrt(self.graph.weights.size)))
        fit.settle(0.0, _WARM_SWEEPS, learning=False)
        fit.settle(tolerance, _SWEEPS - _WARM_SWEEPS)
        return fit

    def _start(self, size: float) -> Fit:
        """Degrees say little by design, so vertices start with more belief the larger W(a) is."""
        n = self.graph.weights.size
        size = min(size, n / 4)
        odds = np.full(n, size / n)
        odds[self.in_triangles] *= 1 + self.enrichment()
        return Fit(self.graph, odds, size)

    @property
    def excess(self) -> float:
        """How far W is above its null mean."""
        return max(self.total - self.null_mean, 0.0)

    def shares(self) -> Floats:
        """For each vertex in a triangle, the part of W that comes from its triangles."""
        return self.local * self.graph.weights[self.in_triangles] / self.graph.weights.size

    def outside(self, odds: Floats) -> float:
        """The part of W that lies outside a community with these odds, by slot."""
        return float(total(self.shares() / (1 + odds[self.in_triangles]))) / 3

    def enrichment(self) -> Floats:
        """For those in a triangle, W(a) over its null mean: n over twice the total weight."""
        return self.local * (2 * math.fsum(self.graph.totals) / self.graph.weights.size)

    def triangle_odds(self, excess: float) -> Floats:
        """For each vertex in a triangle, the rough odds that it adds to this excess of W."""
        return self.shares() * (excess / self.null_variance)

    def triangle_evidence(self, total: float) -> float:
        """The log likelihood ratio of a W, taken as a scaled Poisson count."""
        # A little below the scale that matches the variance, as light triangles fatten the tail.
        scale = 0.6 * self.null_mean / self.null_variance
        return _poisson_ratio(total * scale, self.null_mean * scale) - _TRIANGLE_COST


def _check_ratio(weights: Floats) -> None:
    lightest, heaviest = weight_range(weights)
    if heaviest > _WIDEST_RATIO * lightest:
        raise InputError(
            f"weights run from {lightest:g} to {heaviest:g}, and the limit is a ratio of "
            f"{_WIDEST_RATIO:g}: they should be proportional to the expected degrees"
        )


@kernel
def _poisson_ratio(seen: float, expected: float) -> float:
    return seen * log(seen / expected) - seen + expected if seen > expected else seen - expected


def evidence(graph: Graph, weights: ArrayLike | None = None) -> float:
    """The default statistic of `detect`. It is large if there is a dense or geometric community.

    It is on the scale of a log Bayes factor, and rarely above 0 for a null graph.
    """
    return evidence_given(graph, known_weights(graph, weights))


def evidence_given(graph: Graph, weights: Floats | None) -> float:
    """`evidence`, for weights that come from `known_weights`."""
    if graph.m == 0 or graph.n < FEWEST_VERTICES:
        return -LEARNING_COST
    search = Search.prepare(graph, weights)
    return max(
        search.small_fit().log_ratio(),
        search.large_fit().log_ratio() - LEARNING_COST,
        search.triangle_evidence(search.total) + (0.0 if weights is None else _TRIANGLE_REBATE),
    )
