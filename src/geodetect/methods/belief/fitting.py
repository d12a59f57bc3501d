"""The scan: a quick fit by propagation and EM, which sees edges alone."""

import math

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.methods.belief.bethe import bethe_sum
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.belief.messages import (
    empty_tallies,
    pass_messages,
    start_beliefs,
    tally_vertices,
    update_odds,
)
from geodetect.methods.belief.parameters import (
    field_sum,
    fill_field,
    fill_likelihood,
    fill_rates,
    learn,
    log_prior,
    null_likelihood,
    usual_parameters,
)

_DAMPING = 0.15


class Fit:
    """The state of one search for a community."""

    def __init__(self, graph: ClassedGraph, odds: Floats, size: float) -> None:
        """Start from these odds of membership, by slot, and this guess at k."""
        classes = graph.typical.size
        self.graph = graph
        self.parameters = usual_parameters(graph, size)
        self.beliefs = start_beliefs(graph, odds)
        self.tallies = empty_tallies(graph)
        tally_vertices(graph, odds, self.tallies)
        self.rates, self.couplings, self.costs = np.empty((3, 3, classes, classes))
        self.multipliers, self.field = np.ones((2, classes)), np.zeros(classes)
        self.sweeps = 0

    @property
    def size(self) -> float:
        """The expected number of members."""
        return math.fsum(self.tallies.members)

    def settle(
        self, tolerance: float, sweeps: int, *, damping: float = _DAMPING, learning: bool = True
    ) -> bool:
        """Sweep until less than `tolerance` of the community moves, and say if that happened."""
        return any(self.sweep(damping, learning=learning) < tolerance for _ in range(sweeps))

    def sweep(self, damping: float, *, learning: bool) -> float:
        """Update everything once.

        Returns how far the probabilities moved, as a share of the community and undamped.
        """
        graph, tallies = self.graph, self.tallies
        damping = damping if self.sweeps else 0.0
        if learning:
            self.parameters = learn(graph, self.parameters, tallies, self.multipliers)
        fill_rates(graph, self.parameters, self.rates)
        fill_likelihood(graph, self.rates, self.couplings, self.costs)
        pass_messages(graph, self.couplings, damping, self.beliefs, tallies)
        fill_field(
            graph.from_degrees, self.costs, tallies.mass, damping, self.multipliers, self.field
        )
        prior = log_prior(1.0, -1.0, self.parameters.size / graph.weights.size)
        moved = update_odds(
            graph, np.full(self.field.size, prior), self.field, self.beliefs, tallies
        )
        self.sweeps += 1
        return moved / (self.parameters.size * (1 - damping))

    def log_ratio(self) -> float:
        """The Bethe approximation to the log likelihood ratio against the null model."""
        graph, n = self.graph, self.graph.weights.size
        return (
            bethe_sum(graph, self.couplings, self.beliefs.odds)
            + field_sum(graph, self.couplings, self.costs, self.tallies.mass, self.multipliers)
            - null_likelihood(graph)
            + log_prior(self.size, n - self.size, self.parameters.size / n)
        )
