"""Expectations at finite n in the planted model with i.i.d. weights.

The limits of the paper are far off at feasible sizes. These are integrals over the weights, and
over positions where three members meet, good to about one part in a thousand. They share no code
with the samplers that they check.
"""

import copy
import math

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError, set_fields
from geodetect.models.control import ControlModel
from geodetect.models.planted import PlantedModel

_NODES = 700
_NEARLY_INFINITE = 10**12
_LOG2_SOBOL_POINTS = 17


def mean_w(model: PlantedModel) -> float:
    """E[W]."""
    weights, mass = _nodes(model)
    sums = (
        count * (mass / weights) @ _mixed_triangles(model, member, weights)
        for member, count in enumerate((model.n - model.k, model.k))
    )
    return float(sum(sums)) / 3 + mean_community_w(model)


def mean_community_w(model: PlantedModel) -> float:
    """The part of E[W] that comes from triangles of three members."""
    return model.k / 3 * _community_triangles(model, model.w0, math.inf, -1)


def limit_per_member(model: PlantedModel) -> float:
    """The limit of E[W] / k as a dense community grows."""
    huge = copy.copy(model)
    set_fields(huge, k=_NEARLY_INFINITE)  # too large to sample, so past the checks
    return mean_community_w(huge) / huge.k


def null_variance_w(model: PlantedModel) -> float:
    """Var(W) in the null model. Triangles that share one vertex are linked by its weight."""
    weights, mass = _nodes(model)
    n, p = model.n, _pair_probability(model, 0, weights[:, None], weights)
    once, twice = mass / weights, mass / weights**2
    wedges = (p * once) @ p
    at_vertex = (p * wedges) @ once / weights
    squared_mean = (mass @ at_vertex) ** 2
    same = null_power_sum(model, 2) / math.comb(n, 3) - squared_mean
    edge = twice @ (p * wedges**2) @ twice - squared_mean
    vertex = mass @ at_vertex**2 - squared_mean
    return math.comb(n, 3) * float(same + 3 * (n - 3) * edge + 3 * math.comb(n - 3, 2) * vertex)


def null_power_sum(model: PlantedModel, power: int) -> float:
    """E Σ (w_a w_b w_c)^-power over the null model's triangles: nearly that cumulant of W."""
    weights, mass = _nodes(model)
    p, term = _pair_probability(model, 0, weights[:, None], weights), mass / weights**power
    return math.comb(model.n, 3) * float(term @ (p * ((p * term) @ p)) @ term)


def mean_local(model: PlantedModel, member: bool, low: float, high: float, power: int = 0) -> float:
    """E[w_a^power W(a)] for a vertex of one type whose weight lies from `low` to `high`."""
    weights, mass = _nodes(model, low, high)
    mixed = (mass * weights ** (power - 2)) @ _mixed_triangles(model, member, weights)
    inside = _community_triangles(model, low, high, power - 2) if member else 0.0
    return model.n * float(mixed + inside)


def degree_per_weight(model: PlantedModel, member: bool, low: float, high: float) -> float:
    """Mean degree over mean weight, for vertices of one type with weights from `low` to `high`."""
    (own, own_mass), (weights, mass) = _nodes(model, low, high), _nodes(model)
    degrees = sum(
        count * _pair_probability(model, member + other, own[:, None], weights) @ mass
        for other, count in enumerate(_others(model, member))
    )
    return float(own_mass @ degrees / (own_mass @ own))


def _others(model: PlantedModel, member: int) -> tuple[int, int]:
    """How many other vertices of each type a vertex has."""
    return max(model.n - model.k - (not member), 0), max(model.k - member, 0)


def _nodes(model: PlantedModel, low: float = 0, high: float = math.inf) -> tuple[Floats, Floats]:
    """The weight distribution within bounds, as the means and the masses of narrow intervals."""
    if model.weights != "iid" or model.host or model.communities > 1 or model.norm != "sup":
        raise InputError("expectations are worked out for the paper's model with weights: iid only")
    low, rate = max(low, model.w0), model.tau - 1
    saturated = max(model.mu * model.n / model.w0, low)  # past this, every probability is capped
    edges = np.geomspace(1, min(high, saturated * math.exp(10 / rate)) / low, _NODES + 1)
    edges[-1] = high / low
    mass = -np.diff(edges**-rate)
    weight = -np.diff(edges ** (1 - rate)) * rate / (rate - 1)
    return low * weight[mass > 0] / mass[mass > 0], mass[mass > 0] / mass.sum()


def _ball(model: PlantedModel, one: Floats, other: Floats) -> Floats:
    """The share of the torus within which two members connect for sure, thinning aside."""
    return np.minimum(2**model.d * one * other / model.community_volume, 1)


def _ball_with_tail(ball: Floats, gamma: float) -> Floats:
    """min(ball / V, 1)^γ averaged over a uniform V: Lemma A.1 without its approximation."""
    return ball + (ball - ball**gamma) / (gamma - 1)


def _pair_probability(model: PlantedModel, members: int, one: Floats, other: Floats) -> Floats:
    if members == 2 and model.k > 0:
        return model.thinning[2] * _ball_with_tail(_ball(model, one, other), model.gamma)
    return model.thinning[members] * np.minimum(one * other / (model.mu * model.n), 1)


def _mixed_triangles(model: PlantedModel, member: int, own: Floats) -> Floats:
    """E Σ 1 / (w_b w_c) over a vertex's triangles with at most two members, by its weight."""
    weights, mass = _nodes(model)
    outside, inside = _others(model, member)
    total = np.zeros(own.size)
    pairs = {(0, 0): math.comb(outside, 2), (0, 1): outside * inside}
    if not member:
        pairs[1, 1] = math.comb(inside, 2)
    for (b, c), count in pairs.items():
        to_b, to_c = (
            _pair_probability(model, member + end, own[:, None], weights) * (mass / weights)
            for end in (b, c)
        )
        closing = _pair_probability(model, b + c, weights[:, None], weights)
        total += count * ((to_b @ closing) * to_c).sum(axis=1)
    return total


def _community_triangles(model: PlantedModel, low: float, high: float, power: int) -> float:
    """E[w_a^power Σ 1 / (w_b w_c)] over a member's triangles with two more members.

    By quasi-Monte Carlo. The two heavier vertices are placed around the lightest in proportion
    to their edge probabilities, which leaves a closing probability that varies little.
    """
    from scipy.stats import qmc

    if model.k < 3:
        return 0.0
    d, gamma, rate = model.d, model.gamma, model.tau - 1
    u = qmc.Sobol(3 + 2 * (d + 1), seed=0).random_base2(_LOG2_SOBOL_POINTS).T + 2.0**-31
    own = low * (1 - u[0] * (1 - (high / low) ** -rate)) ** (-1 / rate)
    partners = model.w0 * u[1:3] ** (-1 / rate)
    terms = own**power / partners.prod(axis=0)
    pairs = math.comb(model.k - 1, 2) * model.thinning[2] ** 3
    if isinstance(model, ControlModel):
        for ends in ((own, partners[0]), (own, partners[1]), partners):
            terms *= _ball_with_tail(_ball(model, *ends), gamma)
        return pairs * float(terms.mean())
    lightest, *heavier = np.sort(np.vstack([own, partners]), axis=0)
    probability, offsets = np.ones(own.size), []
    for weight, draws in zip(heavier, np.split(u[3:], 2), strict=True):
        ball = _ball(model, lightest, weight)
        probability *= _ball_with_tail(ball, gamma)
        volume = draws[0] * _ball_with_tail(ball, gamma)
        tail = volume > ball
        volume[tail] = ball[tail] * (gamma - (gamma - 1) * (volume / ball)[tail]) ** (
            1 / (1 - gamma)
        )
        direction = draws[1:] - 0.5
        offsets.append(direction / np.abs(direction).max(axis=0) * volume ** (1 / d) / 2)
    apart = np.abs(offsets[0] - offsets[1])
    volume = (2 * np.minimum(apart, 1 - apart).max(axis=0)) ** d
    probability *= np.minimum(_ball(model, *heavier) / volume, 1) ** gamma
    return pairs * float((terms * probability).mean())
