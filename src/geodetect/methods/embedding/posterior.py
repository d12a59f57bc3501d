"""Draws from the posterior, and the probability of an edge averaged over them."""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import exp
from geodetect.core.jit import kernel
from geodetect.core.threads import over_spans
from geodetect.methods.embedding.levels import (
    STEP,
    WEIGHT_LEVELS,
    WHOLE_TORUS,
    Points,
    pair_level,
)
from geodetect.methods.embedding.link import Link, probabilities


class Posterior(NamedTuple):
    """What the chains drew. Vertices have the graph's own numbers."""

    draws: Points  # (n, draws, d + 1)
    link: Link  # it fits the draws of all vertices
    gamma: float  # the estimate of the true one
    components: Integers

    def probability(self, u: Integers, v: Integers) -> Floats:
        curve, out = probabilities(self.link), np.empty(u.size)
        tables = curve, mean_over_torus(curve)
        over_spans(
            lambda a, b: _average(self.draws, self.components, tables, u[a:b], v[a:b], out[a:b]),
            u.size,
        )
        return out


@kernel
def mean_over_torus(curve: Floats) -> Floats:
    """The probability of a pair at unknown places, by the sum of its levels of weight."""
    out, volume = np.zeros(2 * WEIGHT_LEVELS), 1.0
    for level in range(WHOLE_TORUS - 1, 2 * WEIGHT_LEVELS - 1, -1):
        inside = exp((level - WHOLE_TORUS) * STEP)
        for weights in range(out.size):
            out[weights] += (volume - inside) * curve[level - weights]
        volume = inside
    return out


@kernel
def _average(
    draws: Points,
    components: Integers,
    tables: tuple[np.ndarray, np.ndarray],
    u: Integers,
    v: Integers,
    out: Floats,
) -> None:
    for pair in range(u.size):
        one, other, value = draws[u[pair]], draws[v[pair]], 0.0
        related = components[u[pair]] == components[v[pair]] >= 0
        for draw in range(one.shape[0]):
            if related:
                value += float(tables[0][pair_level(one[draw], other[draw])])
            else:
                value += float(tables[1][one[draw, -1] + other[draw, -1]])
        out[pair] = value / one.shape[0] if u[pair] != v[pair] else 0.0
