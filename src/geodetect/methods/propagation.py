"""Belief propagation: the default test and estimator. It is told nothing of the model."""

import math

from geodetect.core.arrays import Floats
from geodetect.core.checks import check_integer, check_real
from geodetect.core.graph import Graph
from geodetect.methods.belief.evidence import (
    FEWEST_VERTICES,
    LEARNING_COST,
    evidence,
    known_weights,
)
from geodetect.methods.belief.membership import propagate
from geodetect.methods.common.estimate import Estimate

LABEL, COST, FIGURES = "propagation", 14, ("reliability",)


def statistic(graph: Graph, weights: Floats | None) -> float:
    """The evidence for a dense or geometric community. None stands for the degrees."""
    return evidence(graph, weights)


def estimate(
    graph: Graph, weights: Floats | None, *, min_evidence: float = 1.0, max_sweeps: int = 500
) -> Estimate:
    """The communities whose evidence reaches `min_evidence`. None stands for the degrees."""
    min_evidence = check_real("min_evidence", min_evidence, -math.inf, closed="low")
    max_sweeps = check_integer("max_sweeps", max_sweeps, 1)
    known = known_weights(graph, weights)
    if graph.m == 0 or graph.n < FEWEST_VERTICES:
        return Estimate.nothing(graph.n, -LEARNING_COST)
    return propagate(graph, known, min_evidence, max_sweeps)
