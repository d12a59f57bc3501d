"""The two-label model that propagation assumes, and how its parameters are learned.

A pair with no member has `outside` times its null probability, and a pair with one has `between`
times it. Two members have `cap` * bend(`slope` w w' / `cap`): the planted model's probability
averaged over positions, which grows with the weights and then levels off.
"""

import math
from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.elementary import exp, log, log1p
from geodetect.core.jit import inline, kernel
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.belief.messages import Tallies

# Where learning starts, and what it leans on while a community has few edges.
_USUAL_BETWEEN = 0.2
_USUAL_CAP = 0.2
_SOFTENING = 0.9
_PRIOR_EDGES = 4.0
_PRIOR_MEMBERS = 1.5  # without them, EM can shrink a small community to its densest part


class Parameters(NamedTuple):
    size: float
    outside: float
    between: float
    slope: float
    cap: float


def usual_parameters(graph: ClassedGraph, size: float) -> Parameters:
    """A community of this size, whose members keep their degrees."""
    n = graph.weights.size
    slope = (1 - _USUAL_BETWEEN) * n / (size * math.fsum(graph.totals))
    return Parameters(size, 1.0, _USUAL_BETWEEN, slope, _USUAL_CAP)


@inline
def _bend(x: float) -> tuple[float, float]:
    """A curve that starts as x and reaches 1 at x = 4/3, and its slope on log-log axes."""
    cube = min(0.75 * x, 1.0) ** 3
    return min(x, 4 / 3) * (1 - cube / 4), (1 - cube) / (1 - cube / 4)


@kernel
def fill_rates(graph: ClassedGraph, parameters: Parameters, rates: Floats) -> None:
    """rates[members in a pair, a, b] is its probability over the product of its weights."""
    _, outside, between, slope, cap = parameters
    for a in range(graph.typical.size):
        for b in range(graph.typical.size):
            product = graph.typical[a] * graph.typical[b]
            rates[0, a, b] = outside * graph.null_rates[a, b]
            rates[1, a, b] = between * graph.null_rates[a, b]
            rates[2, a, b] = cap * _bend(slope * product / cap)[0] / product


@kernel
def fill_likelihood(graph: ClassedGraph, rates: Floats, couplings: Floats, costs: Floats) -> None:
    """Split each pair's likelihood into a factor for an edge, and a cost that every pair pays.

    With weights these are nearly p / (1 - p) and -log(1 - p); the softening keeps them finite for
    sure edges. Given the degrees, edges pair up stubs, and both are just p.
    """
    for members in range(rates.shape[0]):
        for a in range(graph.typical.size):
            for b in range(a + 1):
                coupling = cost = rates[members, a, b]
                if not graph.from_degrees:
                    product = graph.typical[a] * graph.typical[b]
                    chance = min(cost * product, 1.0)
                    coupling = chance / (product * (1 - _SOFTENING * chance))
                    cost = -log1p(-_SOFTENING * chance) / (_SOFTENING * product)
                couplings[members, a, b] = couplings[members, b, a] = coupling
                costs[members, a, b] = costs[members, b, a] = cost


@inline
def _degree_ratio(costs: Floats, mass: Floats, multipliers: Floats, label: int, a: int) -> float:
    """What a vertex pays per unit of its multiplied weight: about the degree that it expects."""
    ratio = 0.0
    for b in range(mass.shape[1]):
        ratio += costs[label, a, b] * mass[0, b] * multipliers[0, b]
        ratio += costs[label + 1, a, b] * mass[1, b] * multipliers[1, b]
    return ratio


@kernel
def fill_field(
    from_degrees: bool,
    costs: Floats,
    mass: Floats,
    damping: float,
    multipliers: Floats,
    field: Floats,
) -> None:
    """The log odds that the non-edges give a vertex, per unit of its weight.

    A degree says nothing of a label if it serves as the weight. Then `multipliers`, a factor on the
    weights of each label and class, is refitted so that every vertex expects its own degree.
    The field must lag just as the messages do: at a hub the two all but cancel.
    """
    ratios = np.empty(multipliers.shape)
    for label in range(2):
        for a in range(field.size):
            ratios[label, a] = _degree_ratio(costs, mass, multipliers, label, a)
    for a in range(field.size):
        if from_degrees:
            for label in range(2):
                multipliers[label, a] = 1 / (
                    damping / multipliers[label, a] + (1 - damping) * ratios[label, a]
                )
            field[a] = log(multipliers[1, a] / multipliers[0, a])
        else:
            field[a] = damping * field[a] + (1 - damping) * (ratios[0, a] - ratios[1, a])


@kernel
def learn(
    graph: ClassedGraph, old: Parameters, tallies: Tallies, multipliers: Floats
) -> Parameters:
    """The maximisation step of EM. The slope and the cap take one step of Fisher scoring."""
    mass, edges = tallies.mass * multipliers, tallies.edges
    size, volume = 0.0, 0.0
    seen_outside, seen_between, room_outside, room_between = 0.0, 0.0, 0.0, 0.0
    by_slope, by_cap, slope_slope, slope_cap, cap_cap = 0.0, 0.0, 0.0, 0.0, 0.0
    for a in range(graph.typical.size):
        size += tallies.members[a]
        volume += graph.totals[a]
        for b in range(a + 1):
            half = 0.5 if a == b else 1.0
            null = half * graph.null_rates[a, b]
            seen_outside += edges[0, a, b]
            seen_between += edges[1, a, b]
            room_outside += null * mass[0, a] * mass[0, b]
            room_between += null * (mass[0, a] * mass[1, b] + mass[1, a] * mass[0, b])
            product = graph.typical[a] * graph.typical[b]
            height, rise = _bend(old.slope * product / old.cap)
            pairs = half * mass[1, a] * mass[1, b] / product
            expected = pairs * old.cap * height
            by_slope += (edges[2, a, b] - expected) * rise
            by_cap += (edges[2, a, b] - expected) * (1 - rise)
            slope_slope += expected * rise * rise
            slope_cap += expected * rise * (1 - rise)
            cap_cap += expected * (1 - rise) * (1 - rise)
    n = graph.weights.size
    size = learned_size(size, n)
    by_slope += _PRIOR_EDGES * log((1 - _USUAL_BETWEEN) * n / (size * volume) / old.slope)
    by_cap += _PRIOR_EDGES * log(_USUAL_CAP / old.cap)
    slope_slope += _PRIOR_EDGES
    cap_cap += _PRIOR_EDGES
    determinant = slope_slope * cap_cap - slope_cap * slope_cap
    slope = old.slope * _step((by_slope * cap_cap - by_cap * slope_cap) / determinant)
    # A full step can overshoot the cap for ever, as pairs cross the bend and back.
    cap = old.cap * _step(0.5 * (by_cap * slope_slope - by_slope * slope_cap) / determinant)
    outside = (seen_outside + _PRIOR_EDGES) / (room_outside + _PRIOR_EDGES)
    between = (seen_between + _PRIOR_EDGES) / (room_between + _PRIOR_EDGES / _USUAL_BETWEEN)
    if graph.from_degrees:
        # The multipliers can stand in for two of the factors, so those stay fixed.
        shift = (old.between / between) ** 2 * (outside / old.outside)
        slope = old.slope * _step(log(slope / old.slope * shift))
        cap = old.cap * _step(log(cap / old.cap * shift))
        return Parameters(size, old.outside, old.between, slope, cap)
    return Parameters(size, outside, between, slope, cap)


@kernel
def learned_size(members: float, n: int) -> float:
    """The prior size that EM takes from the expected number of members."""
    return min(members + _PRIOR_MEMBERS * (1 - 2 * members / n), n - 1.0)


@kernel
def log_prior(members: float, others: float, share: float) -> float:
    return members * log(share) + others * log(1 - share)


@inline
def _step(in_logarithm: float) -> float:
    return exp(min(max(in_logarithm, -1.0), 1.0))


@kernel
def field_sum(
    graph: ClassedGraph, couplings: Floats, costs: Floats, mass: Floats, multipliers: Floats
) -> float:
    """The log likelihood, less the part that `bethe_sum` gives and one that all models share."""
    classes, total = graph.typical.size, 0.0
    for a in range(classes):
        for b in range(a + 1):
            total += graph.between[a, b] * log(couplings[0, a, b])
        for label in range(2):
            paid = multipliers[label, a] * _degree_ratio(costs, mass, multipliers, label, a)
            total += mass[label, a] * (log(multipliers[label, a]) - 0.5 * paid)
    return total


def null_likelihood(graph: ClassedGraph) -> float:
    """`field_sum` under the null model, where it is the whole log likelihood."""
    rates = np.stack([graph.null_rates] * 3)
    couplings, costs = np.empty_like(rates), np.empty_like(rates)
    fill_likelihood(graph, rates, couplings, costs)
    mass = np.stack([graph.totals, 0 * graph.totals])
    return float(field_sum(graph, couplings, costs, mass, np.ones_like(mass)))
