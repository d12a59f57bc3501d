"""The edge probabilities of the full fit, and how they are learned from its tallies.

Two members have the planted model's probability averaged over positions. Any other pair has that
of a Chung–Lu graph, adjusted for each two classes, and times `between` if it holds a member.
Degrees stand in for weights after a `multiplier` for each label and class, which makes every vertex
expect its own degree.
"""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.elementary import exp, log, log1p
from geodetect.core.jit import inline, kernel
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.belief.messages import Tallies
from geodetect.methods.belief.scoring import scoring_step
from geodetect.models.control import averaged_probability

# The entries of `Rates.logs`: logarithms of the members' slope, cap and γ - 1, and of the others'.
SLOPE, CAP, TAIL, OUTSIDE, BETWEEN = range(5)
# Weak priors, each worth one edge, which matter only where the graph is silent.
_USUAL_CAP = 0.3
_USUAL_TAIL = 2.0
_CLASS_EDGES = 20.0  # that two classes need before their own rate counts as much as Chung–Lu's
_MOST_ADJUSTMENT = 2.0  # more edges than this between two classes are a sign of a community
_NUDGE = 1e-4  # for derivatives
_SOFTENING = 0.9  # keeps the odds of a sure edge finite


class Rates(NamedTuple):
    logs: Floats
    multipliers: Floats  # (2, classes), by label
    adjustments: Floats  # (classes, classes)
    table: Floats  # [members, a, b]: a pair's probability over its weights. A lone member is in a.


def start_rates(graph: ClassedGraph, tallies: Tallies) -> Rates:
    """The rates that these tallies would have if no probability were near its cap."""
    classes = graph.typical.size
    (others, members), (none, one, two) = (
        tallies.mass.sum(axis=1) + 1,
        tallies.edges.sum((1, 2)) + 1,
    )
    outside = 2 * none / (others * others)
    between = one / (others * members * outside)
    logs = _logarithms(np.array([2 * two / members**2, _USUAL_CAP, _USUAL_TAIL, outside, between]))
    ones = np.ones((classes, classes))
    return Rates(logs, np.ones((2, classes)), ones, np.empty((3, classes, classes)))


@kernel
def _logarithms(values: Floats) -> Floats:
    return np.array([log(value) for value in values])


@inline
def _inner(slope: float, cap: float, tail: float, product: float) -> float:
    return cap * averaged_probability(slope * product / cap, 1 + tail)


@kernel
def fill_table(graph: ClassedGraph, rates: Rates) -> None:
    logs, multipliers, adjustments, table = rates
    slope, cap, tail = exp(logs[SLOPE]), exp(logs[CAP]), exp(logs[TAIL])
    outside, between = exp(logs[OUTSIDE]), exp(logs[BETWEEN])
    # Given weights, a member's sure edges are thinned too. Degrees show no such difference.
    ceiling = 1.0 if graph.from_degrees else min(between, 1.0)
    for a in range(graph.typical.size):
        for b in range(graph.typical.size):
            product = graph.typical[a] * graph.typical[b]
            usual, sure = outside * multipliers[0, b], 1 / product
            table[0, a, b] = adjustments[a, b] * min(usual * multipliers[0, a], sure)
            table[1, a, b] = adjustments[a, b] * min(
                between * usual * multipliers[1, a], ceiling * sure
            )
            if b <= a:
                chance = _inner(slope, cap, tail, product * multipliers[1, a] * multipliers[1, b])
                table[2, a, b] = table[2, b, a] = chance * sure


@kernel
def expected_degrees(table: Floats, mass: Floats) -> Floats:
    """By label and class, per unit of weight."""
    degrees = np.zeros(mass.shape)
    for a in range(mass.shape[1]):
        for b in range(mass.shape[1]):
            degrees[0, a] += table[0, a, b] * mass[0, b] + table[1, b, a] * mass[1, b]
            degrees[1, a] += table[1, a, b] * mass[0, b] + table[2, a, b] * mass[1, b]
    return degrees


@kernel
def learn_rates(graph: ClassedGraph, rates: Rates, tallies: Tallies, rounds: int) -> None:
    """The maximisation step of EM. Each round improves one group of parameters after another."""
    fill_table(graph, rates)
    for _ in range(rounds):
        _learn_inner(graph, rates, tallies)
        _learn_outer(graph, rates, tallies)
        fill_table(graph, rates)
        if graph.from_degrees:
            _learn_multipliers(rates, tallies.mass)
            fill_table(graph, rates)


@kernel
def _learn_multipliers(rates: Rates, mass: Floats) -> None:
    logs, multipliers, _, table = rates
    multipliers /= np.sqrt(
        expected_degrees(table, mass)
    )  # half a step: both ends of an edge take one
    # A label's multipliers and its rates can stand in for each other, and would drift together.
    others, members = multipliers[0, 0], multipliers[1, 0]
    multipliers[0] /= others
    multipliers[1] /= members
    logs[SLOPE] += 2 * log(members)
    logs[OUTSIDE] += 2 * log(others)
    logs[BETWEEN] += log(members / others)


@kernel
def _learn_outer(graph: ClassedGraph, rates: Rates, tallies: Tallies) -> None:
    (logs, _, adjustments, table), (_, mass, edges) = rates, tallies
    classes = mass.shape[1]
    rooms = np.zeros((2, classes, classes))
    by_band = np.ones((2, 2 * classes))  # seen and expected, by the product of the weights
    for a in range(classes):
        for b in range(a + 1):
            half = (0.5 if a == b else 1.0) / adjustments[a, b]
            rooms[0, a, b] = half * table[0, a, b] * mass[0, a] * mass[0, b]
            rooms[1, a, b] = half * table[1, a, b] * mass[1, a] * mass[0, b]
            rooms[1, a, b] += half * table[1, b, a] * mass[0, a] * mass[1, b]
            by_band[0, a + b] += edges[0, a, b] + edges[1, a, b]
            by_band[1, a + b] += rooms[0, a, b] + rooms[1, a, b]
    seen_none, seen_one, room_none, room_one = 1.0, 1.0, 1.0, 1e-9
    for a in range(classes):
        for b in range(a + 1):
            usual = by_band[0, a + b] / by_band[1, a + b]
            seen, room = edges[0, a, b] + edges[1, a, b], rooms[0, a, b] + rooms[1, a, b]
            new = min((seen + _CLASS_EDGES) / (room + _CLASS_EDGES / usual), _MOST_ADJUSTMENT)
            adjustments[a, b] = adjustments[b, a] = new
            seen_none, seen_one = seen_none + edges[0, a, b], seen_one + edges[1, a, b]
            room_none, room_one = room_none + new * rooms[0, a, b], room_one + new * rooms[1, a, b]
    outside, between = log(seen_none / room_none), log(seen_one / room_one)
    logs[BETWEEN] += _bounded(between - outside)
    if logs[BETWEEN] > 0 and not graph.from_degrees:  # members gain no edges to the others
        room_one *= exp(_bounded(between - outside) - logs[BETWEEN])
        outside, logs[BETWEEN] = log((seen_none + seen_one) / (room_none + room_one)), 0.0
    logs[OUTSIDE] += _bounded(outside)


@inline
def _bounded(step: float) -> float:
    return min(max(step, -1.0), 1.0)


@kernel
def _learn_inner(graph: ClassedGraph, rates: Rates, tallies: Tallies) -> None:
    """One step of Fisher scoring for the slope, the cap and γ."""
    logs, multipliers, mass = rates.logs, rates.multipliers[1], tallies.mass[1]
    slope, cap, tail = exp(logs[SLOPE]), exp(logs[CAP]), exp(logs[TAIL])
    system, slopes = np.zeros((3, 4)), np.empty(3)  # the information, with the score beside it
    for a in range(mass.size):
        for b in range(a + 1):
            product = graph.typical[a] * graph.typical[b]
            pairs = (0.5 if a == b else 1.0) * mass[a] * mass[b] / product
            here = rates.table[2, a, b] * product
            product *= multipliers[a] * multipliers[b]
            slopes[SLOPE] = (_inner(slope * (1 + _NUDGE), cap, tail, product) / here - 1) / _NUDGE
            slopes[CAP] = 1 - slopes[SLOPE]
            slopes[TAIL] = (_inner(slope, cap, tail * (1 + _NUDGE), product) / here - 1) / _NUDGE
            seen, expected = tallies.edges[2, a, b], pairs * here
            for i in range(3):
                system[i, 3] += (seen - expected) * slopes[i]
                for j in range(3):
                    system[i, j] += max(seen, expected) * slopes[i] * slopes[j]
    system[CAP, 3] += log(_USUAL_CAP) - logs[CAP]
    system[TAIL, 3] += log(_USUAL_TAIL) - logs[TAIL]
    scoring_step(system, logs[:3], np.full(3, -np.inf), np.array([np.inf, 0.0, np.inf]))


@kernel
def split_likelihood(graph: ClassedGraph, table: Floats) -> tuple[Floats, Floats]:
    """Each pair's factor for an edge, and the cost that it pays in any case.

    With weights these are nearly p / (1 - p) and -log(1 - p). Given the degrees, edges pair up
    stubs, and both are just p.
    """
    couplings, costs = table.copy(), table.copy()
    if not graph.from_degrees:
        for members in range(3):
            for a in range(graph.typical.size):
                for b in range(graph.typical.size):
                    product = graph.typical[a] * graph.typical[b]
                    chance = min(table[members, a, b] * product, 1.0)
                    couplings[members, a, b] = chance / (product * (1 - _SOFTENING * chance))
                    costs[members, a, b] = -log1p(-_SOFTENING * chance) / (_SOFTENING * product)
    return couplings, costs
