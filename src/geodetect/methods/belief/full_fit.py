"""The full fit: propagation with whole triangles, and with every rate learned from the graph."""

import math

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import log
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.belief.closure import (
    keep_degrees_poisson,
    learn_shares,
    pass_triangle_messages,
    split_rates,
    start_triangles,
)
from geodetect.methods.belief.messages import (
    empty_tallies,
    pass_messages,
    start_beliefs,
    tally_vertices,
    update_odds,
)
from geodetect.methods.belief.parameters import log_prior
from geodetect.methods.belief.rates import (
    expected_degrees,
    learn_rates,
    split_likelihood,
    start_rates,
)
from geodetect.methods.belief.skew import learn_curve, priors_at, start_curve, within_sight

# These steer how fast a fit settles, and not where.
_DAMPING, _MOST_DAMPING = 0.15, 0.75
_PATIENCE = 50  # sweeps, after which a run is damped harder and held to less, each time anew
_MOMENTUM = 0.7  # EM creeps where most members are unseen, so it looks this far ahead
_FIRST_ROUNDS, _ROUNDS = 20, 2  # of the maximisation step
_SIZE_SPREAD = 1.5  # of the prior of log k, around the middle of its range
_LEAST_INSIDE = 2 / 3  # of a member's edges: the dense scaling has no less, since C1 ≥ 2
_FEW_TRIANGLES = 0.1  # with a lower closure, a fit shows no sign of a space
UNLIKE = 1.0  # members differ from the rest if their log odds vary by this much with the degree
_COMMON = 0.01  # a class with a lower share of the members only extends the curve of the others
_CERTAIN = 1e4  # log odds that outweigh all edges


class FullFit:
    """The state of one fit, to a graph from which `triangles` have been packed."""

    def __init__(self, graph: ClassedGraph, triangles: Integers, odds: Floats) -> None:
        """Start from these odds of membership, by slot."""
        classes = graph.typical.size
        self.graph, self.triangles = graph, start_triangles(graph, triangles)
        self.beliefs, self.tallies = start_beliefs(graph, odds.copy()), empty_tallies(graph)
        tally_vertices(graph, odds, self.tallies)
        self._pass(np.ones((3, classes, classes)), np.zeros(classes), 0.0)  # only for the tallies
        # The tally of edges is one update behind that of the vertices, and is learned with this.
        self.earlier = self.tallies._replace(
            members=self.tallies.members.copy(), mass=self.tallies.mass.copy()
        )
        self.degrees = graph.weights if graph.from_degrees else _degrees(graph, triangles)
        self.rates = start_rates(graph, self.tallies)
        self.curve = start_curve(graph, self.tallies.members) if graph.from_degrees else None
        self.field = np.zeros(classes)
        self.sweeps = 0
        self.closure = 0.0  # the share of the members' mutual edges that are in whole triangles
        self.geometric = True  # whether there may be whole triangles
        self.favoured = False  # whether, given degrees, members keep the Poisson term of `sweep`
        self.sure: Integers = np.empty(0, np.int64)  # slots that stay members
        self.held_size: float | None = None  # a prior size that EM must leave alone

    @property
    def size(self) -> float:
        """The expected number of members."""
        return math.fsum(self.tallies.members)

    @property
    def weight_share(self) -> float:
        """The members' share of all weight."""
        others, members = self.tallies.mass.sum(axis=1)
        return float(members / (others + members))

    @property
    def inner_share(self) -> float:
        """The share of the members' edges that lead to members."""
        _, outer, inner = self.tallies.edges.sum((1, 2)) + 1
        return float(2 * inner / (2 * inner + outer))

    @property
    def sparse(self) -> bool:
        """Whether members keep fewer edges inside than the dense scaling allows."""
        return self.inner_share < _LEAST_INSIDE

    @property
    def majority(self) -> bool:
        return 2 * self.size > self.graph.weights.size

    @property
    def shapeless(self) -> bool:
        """Whether neither density nor triangles set it apart. It may only mend the null model."""
        return self.closure < _FEW_TRIANGLES and (self.sparse or self.majority)

    @property
    def skew(self) -> float:
        """The range of the prior log odds, up to the highest degrees that members commonly have."""
        if self.curve is None:
            return 0.0
        last = np.flatnonzero(self.tallies.members >= _COMMON * self.size).max(initial=0)
        return float(np.ptp(self.curve[: last + 1]))

    @property
    def skewed(self) -> bool:
        """Whether a degree says much of a label."""
        return self.skew >= UNLIKE

    @property
    def ordinary(self) -> bool:
        """Whether members keep most of their edges inside, and have the degrees of the rest."""
        return not (self.sparse or self.skewed)

    def probabilities(self) -> Floats:
        """Of membership, by slot."""
        chances = self.beliefs.odds + 1
        return np.divide(self.beliefs.odds, chances, out=chances)

    def settle(self, tolerance: float, sweeps: int) -> bool:
        """Sweep until less than `tolerance` of the community moves, and say if that happened."""
        for done in range(sweeps):
            late = done // _PATIENCE
            if self.sweep(min(_DAMPING + 0.2 * late, _MOST_DAMPING)) < tolerance * (1 + late):
                return True
        return False

    def sweep(self, damping: float) -> float:
        """Update everything once. Returns how far the probabilities moved, undamped."""
        graph, tallies, table = self.graph, self.tallies, self.rates.table
        damping, size = damping if self.sweeps else 0.0, self._learn()
        couplings, costs = split_likelihood(graph, table)
        shares = self.triangles.shares * self.geometric
        whole, pulls = split_rates(shares, table[2], tallies.mass[1], couplings[2])
        # Given its degree, a vertex has fewer pairs of edges to offer than a Poisson count has.
        self._pass(couplings, pulls / self.triangles.closing, damping)
        # The field must lag just as the messages do: at a hub the two all but cancel.
        paid = expected_degrees(costs, tallies.mass)
        self.field += (1 - damping) * (paid[0] - paid[1] + whole - self.field)
        if graph.from_degrees:
            # The term is then in favour of every member. That offsets the members that geometry
            # hides in an ordinary community, but would inflate any other without end.
            whole *= self.inner_share * self.inner_share * self.favoured
        keep_degrees_poisson(graph, self.degrees, paid[1], whole, self.beliefs.spilled)
        self.earlier.members[:], self.earlier.mass[:] = tallies.members, tallies.mass
        self.beliefs.spilled[self.sure] = _CERTAIN
        if self.curve is None:
            priors = np.full(self.field.size, log_prior(1.0, -1.0, size / graph.weights.size))
        else:
            priors = priors_at(graph, within_sight(graph, self.curve), size)
        moved = update_odds(graph, priors, self.field, self.beliefs, tallies)
        self.sweeps += 1
        return moved / (size * (1 - damping))

    def _learn(self) -> float:
        """The maximisation step of EM. Returns the prior size."""
        graph, members = self.graph, self.tallies.members
        learn_rates(graph, self.rates, self.earlier, _ROUNDS if self.sweeps else _FIRST_ROUNDS)
        if self.sweeps:
            self.closure = learn_shares(self.triangles, self.tallies.edges[2], graph.from_degrees)
        if self.sweeps > 3 and self.held_size is None:
            step = min(self.sweeps / 16, _MOMENTUM) * (members - self.earlier.members)
            members = np.maximum(members + step, members / 2)
        if self.curve is not None:
            learn_curve(graph, members, self.curve)
        return self.held_size or prior_size(math.fsum(members), graph.weights.size)

    def _pass(self, couplings: Floats, pulls: Floats, damping: float) -> None:
        graph, beliefs, tallies = self.graph, self.beliefs, self.tallies
        pass_messages(graph, couplings, damping, beliefs, tallies)
        pass_triangle_messages(
            graph, self.triangles, couplings, pulls, damping, beliefs, tallies.edges
        )


@kernel
def prior_size(members: float, n: int) -> float:
    """The size that EM takes from the expected number of members, under a weak log-normal prior."""
    pull = log(np.sqrt(n) / (members + 1e-9)) / (_SIZE_SPREAD * _SIZE_SPREAD)
    return min(members + pull * (1 - members / n), n - 1.0)


@kernel
def _degrees(graph: ClassedGraph, triangles: Integers) -> np.ndarray:
    degrees = np.zeros(graph.weights.size, np.float32)
    for edge in range(graph.tails.size):
        degrees[graph.tails[edge]] += 1
        degrees[graph.heads[edge]] += 1
    for vertex in triangles.ravel():
        degrees[vertex] += 2
    return degrees
