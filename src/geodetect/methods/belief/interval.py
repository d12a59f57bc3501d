"""The size's 95% interval, from three measurements on the fit itself.

The profile likelihood gives the noise that the model expects. Rates are known only by class, an
error that adds up over a vertex's edges, and can turn the label of a hub. The model's own error is
judged as that of a series is, by its last term: whole triangles are the first correction for
geometry, and what they leave is taken to be no larger than what they changed.
"""

import copy
import math

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import exp, log
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import CLASS_WIDTH
from geodetect.methods.belief.full_fit import UNLIKE, FullFit, prior_size
from geodetect.methods.belief.parameters import log_prior
from geodetect.methods.belief.skew import isolated_spread

Z = 1.959964
_RATE_ERROR = CLASS_WIDTH / math.sqrt(12)  # the spread of the log weights that share one rate
_SWEEPS = 40  # for each point of the profile
_POINTS = 8  # on each side, in steps that double
_STEEPEST = 4.0  # a prior that is tilted by this many log odds has said all that it can


def size_interval(fit: FullFit, tolerance: float) -> tuple[float, float]:
    """The interval around `fit.size`. The fit is left as it is."""
    plain, size, n = _copy(fit), fit.size, fit.graph.weights.size
    plain.geometric = False
    plain.settle(tolerance, 2 * _SWEEPS)
    low, high = (_profile_end(fit, side, tolerance) for side in (-1, 1))
    fewer, more = (
        _change(fit.graph.starts, fit.beliefs.odds, fit.degrees, side * _RATE_ERROR)
        for side in (-1, 1)
    )
    factors = [
        _combined(size / min(low, size), 1 + fewer / size),
        _combined(max(high, size) / size, 1 + more / size),
    ]
    if fit.curve is not None:
        # A gentle slope may belong to the lowest degrees, though the curve spreads it over all.
        swing = min(fit.skew, UNLIKE) if fit.graph.totals[0] == 0 else 0.0
        change = max(Z * isolated_spread(fit.graph, fit.curve), swing)
        factors = [
            _combined(factor, 1 + fit.tallies.members[0] / size * (_exp(side * change) - 1))
            for side, factor in zip((-1, 1), factors, strict=True)
        ]
    error = max(plain.size / size, size / plain.size)
    # Edges alone size an ordinary community. Any other leans on the triangles, so their error is a
    # bias and adds in full.
    low, high = (_combined(each, error) if fit.ordinary else each * error for each in factors)
    return size / low, min(size * high, n)


@kernel
def _change(starts: Integers, odds: Floats, degrees: np.ndarray, by_edge: float) -> float:
    """Of the size, if each edge added this to the log odds of its ends. Classes err separately."""
    squares = 0.0
    for a in range(starts.size - 1):
        change = 0.0
        for vertex in range(starts[a], starts[a + 1]):
            against = exp(min(-log(odds[vertex]) - by_edge * degrees[vertex], 700.0))
            change += 1 / (1 + against) - odds[vertex] / (1 + odds[vertex])
        squares += change * change
    return math.sqrt(squares)


@kernel
def _exp(x: float) -> float:
    return exp(x)


@kernel
def _combined(one: float, other: float) -> float:
    """Two factors of error, added in quadrature."""
    return exp(math.sqrt(log(one) * log(one) + log(other) * log(other)))


def _copy(fit: FullFit) -> FullFit:
    return copy.deepcopy(fit, {id(fit.graph): fit.graph})


def _profile_end(fit: FullFit, side: int, tolerance: float) -> float:
    """The size on this side at which the log likelihood has fallen by z² / 2.

    A prior size that is held away from the fit's tilts the posterior, and that tilt is the slope of
    the log likelihood at the size that results. All other parameters are learned anew.
    """
    fit, n = _copy(fit), fit.graph.weights.size
    size, tilt, left = fit.size, 0.0, Z * Z / 2
    prior, step = _log_odds(size, n), 1.5 / math.sqrt(size + 1)
    for _ in range(_POINTS):
        prior, step = prior + side * step, 2 * step
        fit.held_size = _size_at(prior, n)
        fit.settle(tolerance / 3, _SWEEPS)
        move, new_tilt = fit.size - size, prior - _log_odds(fit.size, n)
        if (fall := move * (tilt + new_tilt) / 2) >= left:
            linear, square = move * tilt, move * (new_tilt - tilt) / 2
            return size + move * 2 * left / (
                linear + math.sqrt(max(linear * linear + 4 * square * left, 0))
            )
        size, tilt, left = fit.size, new_tilt, min(left - fall, Z * Z / 2)
        if abs(tilt) > _STEEPEST or not 1 < size < n - 1:
            break
    return size


def _log_odds(size: float, n: int) -> float:
    return log_prior(1.0, -1.0, prior_size(size, n) / n)


@kernel
def _size_at(log_odds: float, n: int) -> float:
    return min(n / (1 + exp(-log_odds)), n - 0.5)
