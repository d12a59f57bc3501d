"""The null model, fitted to classes of similar weight.

A *rate* is a pair's probability over the product of its weights.
"""

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.jit import kernel

_NULL_ROUNDS = 200
_PRIOR_EDGES = 0.5
_MOST_EXCESS = 2.0  # of a Chung–Lu probability over that in a uniform graph


@kernel
def rates_given_weights(typical: Floats, totals: Floats, edges: int) -> tuple[float, Floats]:
    """Chung–Lu, min(scale w w', 1), at the scale that expects as many edges as there are."""
    classes = typical.size
    rates = np.empty((classes, classes))
    total = 0.0
    for a in range(classes):
        total += totals[a]
    scale = 2 * edges / (total * total)
    for _ in range(_NULL_ROUNDS):  # Newton's method, which a concave function lets climb safely
        expected, slope = 0.0, 0.0
        for a in range(classes):
            for b in range(classes):
                rates[a, b] = min(scale, 1 / (typical[a] * typical[b]))
                expected += rates[a, b] * totals[a] * totals[b]
                slope += (rates[a, b] == scale) * totals[a] * totals[b]
        if 2 * edges - expected < 1e-12 * edges or slope == 0:
            break
        scale += (2 * edges - expected) / slope
    unit = scale * total
    for a in range(classes):
        for b in range(classes):
            rates[a, b] /= unit * unit
    return unit, rates


@kernel
def rates_given_degrees(typical: Floats, totals: Floats, between: Integers) -> Floats:
    """The rates that the graph itself shows between classes, scaled to fit the degrees.

    Models with the same degrees differ in how often hubs meet, and that is no sign of a community.
    Far more edges than a uniform graph would have are such a sign, so the rates stop short of it.
    """
    classes = typical.size
    rates = np.full((classes, classes), 0.5 / between.sum())
    _fit_degrees(rates, typical, totals, True)
    for a in range(classes):
        for b in range(a + 1):
            room, uniform = totals[a] * totals[b] / (2 if a == b else 1), rates[a, b]
            seen = (between[a, b] + _PRIOR_EDGES) / (room + _PRIOR_EDGES / uniform)
            rates[a, b] = rates[b, a] = min(seen, _MOST_EXCESS * uniform)
    _fit_degrees(rates, typical, totals, False)
    return rates


@kernel
def _fit_degrees(rates: Floats, typical: Floats, totals: Floats, as_odds: bool) -> None:
    """Scale rows and columns until each class expects its degrees.

    With `as_odds` a pair's x becomes x / (1 + x), which is close to uniform given the degrees.
    """
    given, factors = rates.copy(), np.ones(typical.size)
    for _ in range(_NULL_ROUNDS):
        worst = 0.0
        for a in range(typical.size):
            share = 0.0  # of its degree, that a vertex of this class expects
            for b in range(typical.size):
                rate = factors[a] * factors[b] * given[a, b]
                rates[a, b] = rates[b, a] = rate / (1 + as_odds * rate * typical[a] * typical[b])
                share += rates[a, b] * totals[b]
            factors[a] /= np.sqrt(share)
            worst = max(worst, abs(share - 1))
        if worst < 1e-9:
            break
