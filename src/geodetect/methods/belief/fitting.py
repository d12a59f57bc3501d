"""Belief propagation and EM, run together on one graph."""

import math
from functools import partial

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import log
from geodetect.core.jit import kernel
from geodetect.core.threads import over_spans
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
    fill_skew,
    learn,
    null_likelihood,
    usual_parameters,
)

_DAMPING = 0.15
_PATIENCE = 50  # sweeps, after which a run is taken to oscillate, and is damped harder each time
_MOST_DAMPING = 0.75


class Fit:
    """The state of one search for a community."""

    def __init__(self, graph: ClassedGraph, odds: Floats, size: float) -> None:
        """Start from these odds of membership, by place, and this guess at k."""
        classes = graph.typical.size
        self.graph = graph
        self.parameters = usual_parameters(graph, size)
        self.beliefs = start_beliefs(graph, odds)
        self.tallies = empty_tallies(graph)
        tally_vertices(graph, odds, self.tallies)
        self.rates, self.couplings, self.costs = np.empty((3, 3, classes, classes))
        self.boosts, self.field = np.ones((2, classes)), np.zeros(classes)
        self.sweeps = 0
        self.skew = np.zeros(classes)  # each class's prior log odds, less those of the whole graph
        self.learns_skew = False
        self.held_size: float | None = None  # a size that EM must leave alone
        self.favoured = np.empty(0, np.int64), np.empty(0)  # places, and their extra log odds

    @property
    def size(self) -> float:
        """The expected number of members."""
        return math.fsum(self.tallies.members)

    def probabilities(self, places: Integers | Indices) -> Floats:
        chances = np.empty(places.size)
        over_spans(partial(_gather_chances, self.beliefs.odds, places, chances), places.size)
        return chances

    def settle(
        self, tolerance: float, sweeps: int, *, damping: float = _DAMPING, learning: bool = True
    ) -> bool:
        """Sweep until less than `tolerance` of the community moves, and say if that happened."""
        for done in range(sweeps):
            harder = min(damping + 0.2 * (done // _PATIENCE), _MOST_DAMPING)
            if self.sweep(harder, learning=learning) < tolerance:
                return True
        return False

    def sweep(self, damping: float, *, learning: bool, tilt: float = 0.0) -> float:
        """Update everything once, with `tilt` added to the prior log odds.

        Returns how far the probabilities moved, as a share of the community and undamped.
        """
        graph, tallies = self.graph, self.tallies
        damping = damping if self.sweeps else 0.0
        if learning:
            self.parameters = learn(graph, self.parameters, tallies, self.boosts)
        if self.held_size is not None:
            self.parameters = self.parameters._replace(size=self.held_size)
        elif self.learns_skew:
            fill_skew(graph, self.parameters.size, tallies.members, self.skew)
        self.beliefs.spilled[self.favoured[0]] = self.favoured[1]
        fill_rates(graph, self.parameters, self.rates)
        fill_likelihood(graph, self.rates, self.couplings, self.costs)
        pass_messages(graph, self.couplings, damping, self.beliefs, tallies)
        fill_field(graph.from_degrees, self.costs, tallies.mass, damping, self.boosts, self.field)
        prior = log_prior(1.0, -1.0, self.parameters.size / graph.weights.size) + tilt
        moved = update_odds(graph, prior + self.skew, self.field, self.beliefs, tallies)
        self.sweeps += 1
        return moved / (self.parameters.size * (1 - damping))

    def log_ratio(self) -> float:
        """The Bethe approximation to the log likelihood ratio against the null model."""
        graph, n = self.graph, self.graph.weights.size
        return (
            bethe_sum(graph, self.couplings, self.beliefs.odds)
            + field_sum(graph, self.couplings, self.costs, self.tallies.mass, self.boosts)
            - null_likelihood(graph)
            + log_prior(self.size, n - self.size, self.parameters.size / n)
        )


@kernel
def _gather_chances(odds: Floats, places: Indices, chances: Floats, start: int, stop: int) -> None:
    for i in range(np.uint64(start), np.uint64(stop)):
        chances[i] = odds[places[i]] / (1 + odds[places[i]])


@kernel
def log_prior(members: float, others: float, share: float) -> float:
    return members * log(share) + others * log(1 - share)
